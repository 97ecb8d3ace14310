//! Takes a mesh's rest pose to the world.

use bevy::{
    ecs::system::SystemParam,
    math::Affine3A,
    mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    prelude::*,
};

use crate::axes::axis_lengths;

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

    /// Fills `joints` with what takes the rest pose to the world. A rigid mesh has one.
    pub fn joints(&self, entity: Entity, joints: &mut Vec<Affine3A>) {
        let count = self.skins.get(entity).map_or(1, |skin| skin.joints.len().max(1));
        let pose_of = self.world_from_rest(entity);
        let unposed = || self.transforms.get(entity).map_or(default(), |own| own.affine());
        joints.clear();
        joints.extend((0..count).map(|joint| pose_of(joint).unwrap_or_else(unposed)));
    }

    /// World units per unit of the rest pose, along each of its axes.
    pub fn rest_scale(&self, entity: Entity) -> Option<Vec3> {
        let scale = axis_lengths(&self.world_from_rest(entity)(0)?.matrix3);
        scale.is_finite().then_some(scale)
    }
}
