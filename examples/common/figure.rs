//! A skinned figure of three meshes, built in code. It is 1.8 units tall and faces +Z.

use bevy::{
    camera::visibility::DynamicSkinnedMeshBounds,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};

const HIPS: u16 = 0;
const CHEST: u16 = 1;
const HEAD: u16 = 2;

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

/// An ellipsoid, or a capsule if `length` is not zero.
fn pod(half_size: Vec3, length: f32, at: Vec3) -> Mesh {
    let capsule = Capsule3d::new(1.0, length / half_size.y).mesh().longitudes(16).latitudes(10);
    capsule.rings(if length > 0.5 { 6 } else { 0 }).build().scaled_by(half_size).translated_by(at)
}

/// Binds a mesh to `upper`, blending to `lower` below the height `bend`.
fn bound(mut mesh: Mesh, upper: u16, lower: u16, bend: f32) -> Mesh {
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

/// The suit, the armour and the lights.
fn meshes() -> [Mesh; 3] {
    let rigid = |joint, half_size: [f32; 3], length, at: [f32; 3]| {
        bound(pod(half_size.into(), length, at.into()), joint, joint, 0.0)
    };
    let mut suit = vec![
        bound(pod(Vec3::new(0.145, 0.12, 0.11), 0.42, Vec3::Y * 1.17), CHEST, HIPS, 1.12),
        rigid(HEAD, [0.055; 3], 0.1, [0.0, 1.53, 0.0]),
    ];
    let mut armour = vec![
        rigid(CHEST, [0.215, 0.165, 0.155], 0.06, [0.0, 1.32, 0.01]),
        rigid(CHEST, [0.14, 0.07, 0.08], 0.2, [0.0, 1.3, -0.16]),
        rigid(HIPS, [0.18, 0.09, 0.13], 0.03, [0.0, 0.96, 0.0]),
        rigid(HEAD, [0.125, 0.12, 0.135], 0.03, [0.0, 1.67, 0.0]),
    ];
    let mut lights = vec![
        rigid(HEAD, [0.1, 0.03, 0.075], 0.01, [0.0, 1.675, 0.072]),
        rigid(CHEST, [0.04, 0.04, 0.02], 0.0, [0.0, 1.35, 0.155]),
    ];
    for (side, shoulder) in [(1.0, 3), (-1.0, 7)] {
        let [elbow, hip, knee] = [1, 2, 3].map(|next| shoulder + next);
        suit.extend([
            bound(
                pod(Vec3::splat(0.055), 0.6, Vec3::new(0.3 * side, 1.11, 0.0)),
                shoulder,
                elbow,
                1.12,
            ),
            bound(pod(Vec3::splat(0.075), 0.8, Vec3::new(0.115 * side, 0.52, 0.0)), hip, knee, 0.5),
        ]);
        armour.extend([
            rigid(shoulder, [0.11, 0.095, 0.11], 0.02, [0.285 * side, 1.42, 0.0]),
            rigid(elbow, [0.072; 3], 0.13, [0.3 * side, 0.96, 0.0]),
            rigid(hip, [0.092, 0.1, 0.098], 0.13, [0.12 * side, 0.74, 0.01]),
            rigid(knee, [0.088, 0.09, 0.095], 0.18, [0.115 * side, 0.29, 0.01]),
            rigid(knee, [0.085, 0.05, 0.15], 0.02, [0.115 * side, 0.06, 0.05]),
        ]);
    }
    [&mut suit, &mut armour, &mut lights].map(|pieces| {
        let mut whole = pieces.swap_remove(0);
        for piece in pieces {
            whole.merge(piece).expect("the pieces have the same attributes");
        }
        whole.with_generated_skinned_mesh_bounds().expect("the pieces are skinned")
    })
}

/// The assets that all figures share.
#[derive(Resource, Clone)]
pub struct Figure {
    pub meshes: [Handle<Mesh>; 3],
    pub materials: [Handle<StandardMaterial>; 3],
    bindposes: Handle<SkinnedMeshInverseBindposes>,
}

impl FromWorld for Figure {
    fn from_world(world: &mut World) -> Self {
        let materials = [
            StandardMaterial {
                base_color: Color::srgb(0.55, 0.16, 0.1),
                perceptual_roughness: 0.7,
                ..default()
            },
            StandardMaterial {
                base_color: Color::srgb(0.8, 0.8, 0.78),
                perceptual_roughness: 0.35,
                ..default()
            },
            StandardMaterial {
                base_color: Color::BLACK,
                emissive: LinearRgba::rgb(0.3, 2.5, 4.0),
                ..default()
            },
        ];
        let bindposes: Vec<_> =
            skeleton().iter().map(|(_, place, _)| Mat4::from_translation(-*place)).collect();
        Self {
            meshes: meshes().map(|mesh| world.add_asset(mesh)),
            materials: materials.map(|material| world.add_asset(material)),
            bindposes: world.add_asset(bindposes),
        }
    }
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
                    .spawn((Transform::from_translation(place - origin), swing, ChildOf(parent)))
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

/// Adds the [`Figure`] resource, and makes every figure walk on the spot.
pub fn plugin(app: &mut App) {
    app.init_resource::<Figure>().add_systems(Update, walk);
}

fn walk(mut joints: Query<(&mut Transform, &Swing)>, time: Res<Time>) {
    for (mut transform, swing) in &mut joints {
        let angle = swing.lean
            + swing.reach * (swing.phase + time.elapsed_secs() * std::f32::consts::PI).sin();
        transform.rotation = Quat::from_rotation_x(angle);
    }
}
