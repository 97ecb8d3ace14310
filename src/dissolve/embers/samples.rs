//! The points of a mesh that embers are born at.

use std::sync::Arc;

use bevy::{mesh::morph::MorphAttributes, prelude::*};

use crate::model::{
    attributes::{Attribute, Skin},
    pose::Pose,
    sampler::{SurfacePoint, SurfaceSampler},
    vertices::Triangles,
};

/// Embers come from all the triangles of a mesh that has at most this many.
pub(super) const MAX_TRIANGLES: usize = 1 << 14;
/// And otherwise from this many, each of which costs a cache miss.
const SPREAD_TRIANGLES: usize = 1 << 13;

pub(crate) struct Surface {
    /// `None` if the vertices are only on the GPU.
    pub sampler: Option<SurfaceSampler>,
    /// Any run of them is itself evenly spread, so emitters and their layers can share these.
    samples: Arc<[Sample]>,
}

/// In the rest pose.
#[derive(Clone)]
pub(super) struct Sample {
    pub position: Vec3,
    /// Of its triangle.
    pub normal: Vec3,
    pub uv: Option<Vec2>,
    pub color: Vec3,
    /// The strongest first.
    pub joints: [u16; 4],
    weights: [f32; 4],
    corners: [u32; 3],
    shares: Vec3,
}

impl Surface {
    pub fn of(mesh: &Mesh) -> Self {
        let sampler = Triangles::of(mesh).map(|all| {
            let most = if all.count <= MAX_TRIANGLES { all.count } else { SPREAD_TRIANGLES };
            SurfaceSampler::new(&all, most)
        });
        Self { sampler, samples: default() }
    }

    /// At least `count` of them.
    pub(super) fn samples(&mut self, mesh: &Mesh, count: usize) -> Option<Arc<[Sample]>> {
        if self.samples.len() < count {
            let (triangles, sampler) = (Triangles::of(mesh)?, self.sampler.as_ref()?);
            let (uvs, colors, skin) =
                (Attribute::uvs(mesh), Attribute::colors(mesh), Skin::of(mesh));
            let samples =
                (self.samples.len() as u32..count.next_multiple_of(256) as u32).map(|number| {
                    let SurfacePoint { position, corners, shares } =
                        sampler.point(&triangles, number)?;
                    let at_corners = |attribute: Attribute| {
                        let [a, b, c] = corners.map(|corner| attribute.get(corner));
                        Some(Mat3::from_cols(a?, b?, c?))
                    };
                    let Mat3 { x_axis: a, y_axis: b, z_axis: c } = at_corners(triangles.positions)?;
                    let (joints, weights) = skin.map_or(([0; 4], Vec4::X.into()), |skin| {
                        blend_joints(skin, corners, shares)
                    });
                    Some(Sample {
                        position,
                        normal: (b - a).cross(c - a).normalize_or(Vec3::Z),
                        uv: uvs.and_then(at_corners).map(|uvs| (uvs * shares).xy()),
                        color: colors
                            .and_then(at_corners)
                            .map_or(Vec3::ONE, |colors| colors * shares),
                        joints,
                        weights,
                        corners: corners.map(|corner| corner as u32),
                        shares,
                    })
                });
            self.samples =
                self.samples.iter().cloned().map(Some).chain(samples).collect::<Option<_>>()?;
        }
        Some(self.samples.clone())
    }
}

impl Sample {
    /// How far a pose's weights move it. `morphs` has each target's entries in turn.
    pub fn morph_offset(&self, pose: &Pose, morphs: &[MorphAttributes], vertices: usize) -> Vec3 {
        let targets = pose.morph_weights.iter().zip(morphs.chunks_exact(vertices.max(1)));
        let moves = targets.filter(|(weight, _)| **weight != 0.0).map(|(weight, target)| {
            let [a, b, c] = self
                .corners
                .map(|corner| target.get(corner as usize).map_or_default(|it| it.position));
            Mat3::from_cols(a, b, c) * self.shares * *weight
        });
        moves.sum()
    }

    /// Takes a point at or near it to the world.
    pub fn skinned(&self, point: Vec3, pose: &Pose) -> Vec3 {
        let influences =
            self.joints.iter().zip(self.weights).take_while(|(_, weight)| *weight > 0.0);
        influences
            .map(|(&joint, weight)| pose.joint(joint.into()).transform_point3(point) * weight)
            .sum()
    }
}

/// The four strongest of the joints that move a point between three vertices.
fn blend_joints(skin: Skin, corners: [usize; 3], shares: Vec3) -> ([u16; 4], [f32; 4]) {
    let mut blend: Vec<(u16, f32)> = Vec::with_capacity(12);
    for (corner, share) in corners.into_iter().zip(shares.to_array()) {
        let (joints, weights) = skin.get(corner).unwrap_or_default();
        for (joint, weight) in joints.into_iter().zip(weights) {
            match blend.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, sum)) => *sum += weight * share,
                None => blend.push((joint, weight * share)),
            }
        }
    }
    blend.sort_by(|a, b| b.1.total_cmp(&a.1));
    blend.resize(4, (0, 0.0));
    let total = blend.iter().map(|(_, weight)| weight).sum::<f32>().max(1e-9);
    (core::array::from_fn(|slot| blend[slot].0), core::array::from_fn(|slot| blend[slot].1 / total))
}
