//! Takes a mesh's rest pose to the world.

use bevy::{
    ecs::system::SystemParam,
    math::Affine3A,
    mesh::{
        morph::MeshMorphWeights,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};

use crate::axes::axis_lengths;

/// One mesh at one moment.
#[derive(Clone, Default)]
pub(crate) struct Pose {
    /// For each joint, what takes the rest pose to the world. A rigid mesh has one.
    pub joints: Vec<Affine3A>,
    pub morph_weights: Vec<f32>,
}

impl Pose {
    /// A joint that the mesh names and its skin lacks is taken as the last.
    pub fn joint(&self, joint: usize) -> &Affine3A {
        self.joints.get(joint).or(self.joints.last()).unwrap_or(&Affine3A::IDENTITY)
    }
}

/// Where meshes are now, skinned or not.
#[derive(SystemParam)]
pub(crate) struct Poses<'w, 's> {
    pub transforms: Query<'w, 's, Ref<'static, GlobalTransform>>,
    pub skins: Query<'w, 's, &'static SkinnedMesh>,
    /// A server may have none.
    bindposes: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
    mesh_weights: Query<'w, 's, &'static MeshMorphWeights>,
    shared_weights: Query<'w, 's, &'static MorphWeights>,
}

impl Poses<'_, '_> {
    /// For each joint, what takes the rest pose to the world. A rigid mesh answers alike for all.
    pub fn world_from_rest(&self, entity: Entity) -> impl Fn(usize) -> Option<Affine3A> {
        let skin = self.skins.get(entity).ok();
        let bindposes = skin.and_then(|skin| self.bindposes.as_ref()?.get(&skin.inverse_bindposes));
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

    /// `other` is a mesh that has just been posed. The meshes of a character often share a skin.
    pub fn capture(&self, entity: Entity, pose: &mut Pose, other: Option<(Entity, &Pose)>) {
        let same_skin = other.filter(|&(other, _)| {
            self.skins.get_many([entity, other]).is_ok_and(|[a, b]| {
                a.inverse_bindposes == b.inverse_bindposes && a.joints == b.joints
            })
        });
        match same_skin {
            Some((_, known)) => pose.joints.clone_from(&known.joints),
            None => self.joints(entity, &mut pose.joints),
        }
        pose.morph_weights.clear();
        pose.morph_weights.extend(match self.mesh_weights.get(entity) {
            Ok(MeshMorphWeights::Value { weights }) => weights,
            Ok(MeshMorphWeights::Reference(owner)) => {
                self.shared_weights.get(*owner).map_or(&[][..], MorphWeights::weights)
            }
            Err(_) => &[][..],
        });
    }

    pub fn is_mirrored(&self, entity: Entity) -> bool {
        self.world_from_rest(entity)(0).is_some_and(|pose| pose.matrix3.determinant() < 0.0)
    }

    /// World units per unit of the rest pose, along each of its axes.
    pub fn rest_scale(&self, entity: Entity) -> Option<Vec3> {
        let scale = axis_lengths(&self.world_from_rest(entity)(0)?.matrix3);
        scale.is_finite().then_some(scale)
    }
}
