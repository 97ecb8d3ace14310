//! A mesh's triangles where the GPU draws them: morphed, skinned and perhaps inflated.

use bevy::{math::Affine3A, mesh::morph::MorphAttributes, prelude::*};

use super::{
    attributes::Skin,
    inflation::Inflation,
    pose::Pose,
    vertices::{Triangles, morph_targets},
};
use crate::axes::axis_lengths;

pub(crate) struct PosedMesh<'a> {
    pub triangles: Triangles<'a>,
    skin: Option<Skin<'a>>,
    morphs: &'a [MorphAttributes],
    pub pose: &'a Pose,
    /// With a thickness in world units.
    pub inflation: Option<(&'a Inflation, f32)>,
}

impl<'a> PosedMesh<'a> {
    /// `None` if the vertices are only on the GPU.
    pub fn new(mesh: &'a Mesh, pose: &'a Pose) -> Option<Self> {
        let (skin, morphs) = (Skin::of(mesh), morph_targets(mesh));
        Some(Self { triangles: Triangles::of(mesh)?, skin, morphs, pose, inflation: None })
    }

    fn world_from_rest(&self, vertex: usize) -> Affine3A {
        let Some((joints, weights)) = self.skin.and_then(|skin| skin.get(vertex)) else {
            return *self.pose.joint(0);
        };
        joints.iter().zip(weights).fold(Affine3A::ZERO, |sum, (&joint, weight)| {
            let Affine3A { matrix3, translation } = *self.pose.joint(joint.into());
            Affine3A {
                matrix3: sum.matrix3 + matrix3 * weight,
                translation: sum.translation + translation * weight,
            }
        })
    }

    /// In the world.
    pub fn vertex(&self, vertex: usize) -> Option<Vec3> {
        let positions = self.triangles.positions;
        let (inflation, thickness) = self.inflation.unzip();
        let of = |list: Option<&Vec<Vec3>>, index| {
            *list.and_then(|list| list.get(index)).unwrap_or(&Vec3::ZERO)
        };
        let mut position = positions.get(vertex)?;
        let mut offset = of(inflation.map(|inflation| &inflation.offsets), vertex);
        for (target, &weight) in self.pose.morph_weights.iter().enumerate() {
            let index = target * positions.len() + vertex;
            if let Some(morph) = self.morphs.get(index).filter(|_| weight != 0.0) {
                position += weight * morph.position;
                offset += weight * of(inflation.map(|inflation| &inflation.morph_offsets), index);
            }
        }
        let to_world = self.world_from_rest(vertex);
        let unscaled = offset / axis_lengths(&to_world.matrix3).max(Vec3::splat(1e-15));
        Some(to_world.transform_point3(position + unscaled * thickness.unwrap_or(0.0)))
    }

    pub fn triangle(&self, number: usize) -> Option<Triangle3d> {
        let [a, b, c] = self.triangles.get(number)?.0.map(|corner| self.vertex(corner as usize));
        Some(Triangle3d::new(a?, b?, c?))
    }
}
