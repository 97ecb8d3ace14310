//! The rig of a skinned figure with three meshes. It is 1.8 units tall and faces +Z.

use bevy::{
    camera::visibility::DynamicSkinnedMeshBounds,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};

pub const HIPS: u16 = 0;
pub const CHEST: u16 = 1;
pub const HEAD: u16 = 2;

/// On a figure that does not just walk on the spot.
#[derive(Component, Clone, Copy)]
pub struct Gait {
    /// 0 stands, 1 walks and 2 sprints.
    pub stride: f32,
    /// In radians. A turn is two steps.
    pub phase: f32,
}

#[derive(Component)]
struct JointOf(Entity);

/// A joint that swings about its X axis: `lean + reach * sin(phase + time * pace)`.
#[derive(Component, Clone, Copy)]
pub struct Swing {
    lean: f32,
    reach: f32,
    phase: f32,
}

/// Each joint's parent, place and swing. After the head come a shoulder, elbow, hip and knee for
/// each side.
fn skeleton() -> Vec<(Option<u16>, Vec3, Swing)> {
    let swing = |lean, reach, phase| Swing { lean, reach, phase };
    let mut joints = vec![
        (None, Vec3::Y * 0.95, swing(0.0, 0.0, 0.0)),
        (Some(HIPS), Vec3::Y * 1.15, swing(0.04, 0.02, 0.0)),
        (Some(CHEST), Vec3::Y * 1.52, swing(-0.03, 0.03, 1.0)),
    ];
    for (side, phase) in [(1.0, 0.0), (-1.0, std::f32::consts::PI)] {
        let first = joints.len() as u16;
        joints.extend([
            (Some(CHEST), Vec3::new(0.28 * side, 1.42, 0.0), swing(0.05, -0.45, phase)),
            (Some(first), Vec3::new(0.31 * side, 1.12, 0.0), swing(-0.5, -0.25, phase)),
            (Some(HIPS), Vec3::new(0.11 * side, 0.92, 0.0), swing(-0.12, 0.38, phase)),
            (Some(first + 2), Vec3::new(0.12 * side, 0.5, 0.0), swing(0.33, 0.3, phase - 1.2)),
        ]);
    }
    joints
}

/// Binds a mesh to `upper`, blending to `lower` below the height `bend`.
pub fn bound(mut mesh: Mesh, upper: u16, lower: u16, bend: f32) -> Mesh {
    let positions =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(VertexAttributeValues::as_float3);
    let weights: Vec<[f32; 4]> = (positions.into_iter().flatten())
        .map(|position| ((position[1] - bend) / 0.2 + 0.5).clamp(0.0, 1.0))
        .map(|weight| [weight, 1.0 - weight, 0.0, 0.0])
        .collect();
    let joints = VertexAttributeValues::Uint16x4(vec![[upper, lower, 0, 0]; weights.len()]);
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints);
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
}

/// The assets that all figures share.
#[derive(Resource, Clone)]
pub struct Figure {
    pub meshes: [Handle<Mesh>; 3],
    pub materials: [Handle<StandardMaterial>; 3],
    bindposes: Handle<SkinnedMeshInverseBindposes>,
}

impl Figure {
    /// Returns the root, which has the meshes as its last three children.
    pub fn spawn(&self, commands: &mut Commands, at: Transform) -> Entity {
        self.spawn_with(commands, at, self.materials.clone())
    }

    pub fn spawn_with<M: Material>(
        &self,
        commands: &mut Commands,
        at: Transform,
        materials: [Handle<M>; 3],
    ) -> Entity {
        let root = commands.spawn((at, Visibility::default())).id();
        let skeleton = skeleton();
        let mut joints: Vec<Entity> = Vec::new();
        for &(parent, place, swing) in &skeleton {
            let (parent, origin) = parent.map_or((root, Vec3::ZERO), |index| {
                (joints[usize::from(index)], skeleton[usize::from(index)].1)
            });
            joints.push(
                commands
                    .spawn((
                        Transform::from_translation(place - origin),
                        swing,
                        JointOf(root),
                        ChildOf(parent),
                    ))
                    .id(),
            );
        }
        for (mesh, material) in self.meshes.iter().zip(materials) {
            let skin =
                SkinnedMesh { inverse_bindposes: self.bindposes.clone(), joints: joints.clone() };
            commands.spawn((
                Mesh3d(mesh.clone()),
                MeshMaterial3d(material),
                skin,
                DynamicSkinnedMeshBounds,
                ChildOf(root),
            ));
        }
        root
    }
}

/// Adds the [`Figure`] resource, from the pieces and the material of each mesh, and makes every
/// figure walk on the spot.
pub fn install(app: &mut App, pieces: [Vec<Mesh>; 3], materials: [StandardMaterial; 3]) {
    let world = app.world_mut();
    let meshes = pieces.map(|mut pieces| {
        let mut whole = pieces.swap_remove(0);
        for piece in &pieces {
            whole.merge(piece).expect("the pieces have the same attributes");
        }
        world.add_asset(whole.with_generated_skinned_mesh_bounds().expect("it is skinned"))
    });
    let materials = materials.map(|material| world.add_asset(material));
    let bindposes: Vec<_> =
        skeleton().iter().map(|(_, place, _)| Mat4::from_translation(-*place)).collect();
    let figure = Figure { meshes, materials, bindposes: world.add_asset(bindposes) };
    app.insert_resource(figure).add_systems(Update, walk);
}

fn walk(
    mut joints: Query<(&mut Transform, &Swing, &JointOf)>,
    gaits: Query<&Gait>,
    time: Res<Time>,
) {
    for (mut transform, swing, JointOf(root)) in &mut joints {
        let walking = Gait { stride: 1.0, phase: time.elapsed_secs() * std::f32::consts::PI };
        let Gait { stride, phase } = gaits.get(*root).copied().unwrap_or(walking);
        let angle = stride * (swing.lean + swing.reach * (swing.phase + phase).sin());
        transform.rotation = Quat::from_rotation_x(angle);
    }
}
