//! Facts that are worked out once per mesh asset, and access to a mesh's data and pose.

use bevy::{
    asset::AssetEventSystems,
    ecs::system::SystemParam,
    math::Affine3A,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    platform::collections::HashMap,
    prelude::*,
};

use crate::schedule::MaterialFxSystems;

#[derive(Resource)]
pub(crate) struct MeshCache<T>(HashMap<AssetId<Mesh>, T>);

impl<T: Send + Sync + 'static> MeshCache<T> {
    pub fn plugin(app: &mut App) {
        app.insert_resource(Self(default())).add_systems(
            PostUpdate,
            Self::forget_changed
                .after(AssetEventSystems)
                .before(MaterialFxSystems::Upload)
                .run_if(on_message::<AssetEvent<Mesh>>),
        );
    }

    /// `None` until the mesh has loaded.
    pub fn get_or(
        &mut self,
        id: AssetId<Mesh>,
        meshes: &Assets<Mesh>,
        measure: impl FnOnce(&Mesh) -> T,
    ) -> Option<&mut T> {
        let mesh = meshes.get(id)?;
        Some(self.0.entry(id).or_insert_with(|| measure(mesh)))
    }

    /// What [`get_or`](Self::get_or) has worked out.
    pub fn get(&self, id: AssetId<Mesh>) -> Option<&T> {
        self.0.get(&id)
    }

    fn forget_changed(mut cache: ResMut<Self>, mut events: MessageReader<AssetEvent<Mesh>>) {
        for event in events.read() {
            if let AssetEvent::Modified { id } | AssetEvent::Unused { id } = event {
                cache.0.remove(id);
            }
        }
    }
}

/// `None` if the mesh lacks the attribute, or keeps its data only on the GPU.
pub(crate) fn vectors(
    mesh: &Mesh,
    attribute: bevy::mesh::MeshVertexAttribute,
) -> Option<&[[f32; 3]]> {
    mesh.try_attribute(attribute).ok()?.as_float3()
}

/// Equal for the copies of a vertex, whose positions can differ by rounding. `size` is the mesh's.
pub(crate) fn weld(position: Vec3, size: f32) -> IVec3 {
    // Not a round number, so that round positions do not fall on the line between two cells.
    const CELLS: f32 = 16_381.3;
    (position * (CELLS / size)).round().as_ivec3()
}

/// Each vertex's joints and their weights.
pub(crate) fn skin_weights(mesh: &Mesh) -> Option<(&[[u16; 4]], &[[f32; 4]])> {
    match (
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX).ok()?,
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT).ok()?,
    ) {
        (VertexAttributeValues::Uint16x4(joints), VertexAttributeValues::Float32x4(weights)) => {
            Some((joints, weights))
        }
        _ => None,
    }
}

pub(crate) fn axis_lengths(axes: &Mat3A) -> Vec3 {
    Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

/// The axes at unit length. Unlike a rotation, they can be had from a mirrored or flattened transform.
pub(crate) fn unit_axes(transform: &GlobalTransform) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = transform.affine().matrix3;
    Mat3A::from_cols(
        x_axis.normalize_or_zero(),
        y_axis.normalize_or_zero(),
        z_axis.normalize_or_zero(),
    )
}

/// Where meshes are now, skinned or not.
#[derive(SystemParam)]
pub(crate) struct Poses<'w, 's> {
    pub transforms: Query<'w, 's, Ref<'static, GlobalTransform>>,
    pub skins: Query<'w, 's, &'static SkinnedMesh>,
    bindposes: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

impl Poses<'_, '_> {
    /// For each joint, what takes the rest pose to the world. A rigid mesh answers alike for all.
    pub fn world_from_rest(&self, entity: Entity) -> impl Fn(usize) -> Option<Affine3A> {
        let skin = self.skins.get(entity).ok();
        let bindposes = skin.and_then(|skin| self.bindposes.get(&skin.inverse_bindposes));
        move |joint| {
            let Some(skin) = skin else {
                return Some(self.transforms.get(entity).ok()?.affine());
            };
            let world_from_joint = self.transforms.get(*skin.joints.get(joint)?).ok()?.affine();
            Some(world_from_joint * Affine3A::from_mat4(*bindposes?.get(joint)?))
        }
    }

    /// World units per unit of the rest pose, along each of its axes.
    pub fn rest_scale(&self, entity: Entity) -> Option<Vec3> {
        let scale = axis_lengths(&self.world_from_rest(entity)(0)?.matrix3);
        scale.is_finite().then_some(scale)
    }
}
