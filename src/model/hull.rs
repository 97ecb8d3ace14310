//! A few points of a mesh, from which its extent in any pose is quick to find.

use bevy::{camera::primitives::MeshAabb, math::Affine3A, prelude::*};

use super::{
    sampler::SurfaceSampler,
    vertices::{Triangles, skin_weights, stratified},
};

const SAMPLES: u32 = 32;
/// A larger mesh is measured from this many of its triangles and vertices.
const MAX_TRIANGLES: usize = 1 << 11;
const MAX_VERTICES: usize = 1 << 13;
/// A rigid mesh's bounds are cheap enough to take from many more.
const MAX_VERTICES_FOR_BOUNDS: usize = 1 << 20;

/// Rest positions, grouped by the joint that moves them most. A rigid mesh has one group.
type JointPoints = Vec<(usize, Vec<Vec3>)>;

pub(crate) struct Hull {
    extremes: JointPoints,
    /// Points spread evenly over the surface. Empty if the vertices are only on the GPU.
    samples: JointPoints,
    /// The area that each sample stands for.
    sample_area: f32,
}

/// Toward the faces, edges and corners of a cube.
fn directions() -> [Vec3; 26] {
    core::array::from_fn(|index| {
        let cell = index as i32 + i32::from(index >= 13);
        IVec3::new(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1).as_vec3()
    })
}

fn strongest_joint(mesh: &Mesh) -> impl Fn(usize) -> usize {
    let skin = skin_weights(mesh);
    move |vertex| {
        let joint = skin.and_then(|(joints, weights)| {
            Some(joints.get(vertex)?[Vec4::from(*weights.get(vertex)?).max_position()])
        });
        joint.map_or(0, usize::from)
    }
}

/// A share of the vertices can miss the few that are the corners of a plinth.
fn stretch_to_bounds(points: &mut Vec<Vec3>, positions: &[[f32; 3]]) {
    let (mut min, mut max) = (Vec3A::MAX, Vec3A::MIN);
    for &position in positions.iter().step_by(positions.len().div_ceil(MAX_VERTICES_FOR_BOUNDS)) {
        (min, max) = (min.min(position.into()), max.max(position.into()));
    }
    for (axis, bound) in (0..3).flat_map(|axis| [(axis, min[axis]), (axis, max[axis])]) {
        let gap = |point: &Vec3| (point[axis] - bound).abs();
        if let Some(mut nearest) = points.iter().copied().min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            nearest[axis] = bound;
            points.push(nearest);
        }
    }
}

impl Hull {
    pub fn of(mesh: &Mesh) -> Self {
        let Some(triangles) = Triangles::of(mesh) else {
            return Self {
                extremes: Self::corners_of_bounds(mesh),
                samples: Vec::new(),
                sample_area: 0.0,
            };
        };
        let joint_of = strongest_joint(mesh);
        let sampler = SurfaceSampler::new(&triangles, MAX_TRIANGLES);
        let mut samples = JointPoints::new();
        for point in (0..SAMPLES).filter_map(|number| sampler.point(&triangles, number)) {
            let joint = joint_of(point.corners[0]);
            match samples.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, points)) => points.push(point.position),
                None => samples.push((joint, vec![point.position])),
            }
        }
        let mut extremes = Self::extremes(triangles.positions, joint_of);
        if let [(_, points)] = &mut extremes[..]
            && triangles.positions.len() > MAX_VERTICES
        {
            stretch_to_bounds(points, triangles.positions);
        }
        Self { extremes, samples, sample_area: sampler.area() / SAMPLES as f32 }
    }

    fn extremes(positions: &[[f32; 3]], joint_of: impl Fn(usize) -> usize) -> JointPoints {
        let directions = directions();
        let mut farthest: Vec<[(f32, Vec3); 26]> = Vec::new();
        for index in stratified(positions.len(), MAX_VERTICES) {
            let position = Vec3::from(positions[index]);
            let joint = joint_of(index);
            farthest.resize(farthest.len().max(joint + 1), [(f32::MIN, Vec3::ZERO); 26]);
            for (best, direction) in farthest[joint].iter_mut().zip(directions) {
                if direction.dot(position) > best.0 {
                    *best = (direction.dot(position), position);
                }
            }
        }
        let groups = farthest.iter().enumerate().map(|(joint, farthest)| {
            let mut points = Vec::new();
            for &(reach, point) in farthest {
                if reach > f32::MIN && !points.contains(&point) {
                    points.push(point);
                }
            }
            (joint, points)
        });
        groups.filter(|(_, points)| !points.is_empty()).collect()
    }

    /// For a mesh whose vertices are only on the GPU.
    fn corners_of_bounds(mesh: &Mesh) -> JointPoints {
        let corners = |center: Vec3, half_size: Vec3| {
            let corners = directions().into_iter().filter(|to| to.length_squared() == 3.0);
            corners.map(|to| center + to * half_size).collect()
        };
        match (mesh.skinned_mesh_bounds(), mesh.compute_aabb()) {
            (Some(joints), _) => (joints.iter())
                .map(|(joint, bounds)| {
                    (usize::from(joint.0), corners(bounds.center, bounds.half_size))
                })
                .collect(),
            (None, Some(bounds)) => {
                vec![(0, corners(bounds.center.into(), bounds.half_extents.into()))]
            }
            (None, None) => Vec::new(),
        }
    }
}

/// The hulls of a model's meshes in their current pose, along the world's axes from its root.
#[derive(Default)]
pub(crate) struct Extent<'a> {
    extremes: Vec<(Affine3A, &'a [Vec3])>,
    /// With the area that each point stood for at rest.
    samples: Vec<(Affine3A, &'a [Vec3], f32)>,
}

impl<'a> Extent<'a> {
    pub fn add(
        &mut self,
        hull: &'a Hull,
        pose_of: impl Fn(usize) -> Option<Affine3A>,
        with_samples: bool,
    ) {
        let posed = |(joint, points): &'a (usize, Vec<Vec3>)| Some((pose_of(*joint)?, &points[..]));
        self.extremes.extend(hull.extremes.iter().filter_map(posed));
        if with_samples {
            let samples = hull.samples.iter().filter_map(posed);
            self.samples.extend(samples.map(|(pose, points)| (pose, points, hull.sample_area)));
        }
    }

    /// The least and the most that the model reaches along `direction`.
    pub fn span(&self, direction: Vec3A) -> (f32, f32) {
        self.extremes.iter().fold((f32::MAX, f32::MIN), |(min, max), (pose, points)| {
            // Turning the direction is one transform, where posing the points is one for each.
            let at_rest = Vec3::from(pose.matrix3.mul_transpose_vec3a(direction));
            let start = pose.translation.dot(direction);
            points.iter().map(|point| start + point.dot(at_rest)).fold(
                (min, max),
                |(min, max), reach| {
                    (if reach < min { reach } else { min }, if reach > max { reach } else { max })
                },
            )
        })
    }

    pub fn extremes(&self) -> impl Iterator<Item = Vec3A> {
        self.extremes.iter().flat_map(|(pose, points)| posed(pose, points))
    }

    /// Each with the area that it stands for.
    pub fn samples(&self) -> impl Iterator<Item = (Vec3A, f32)> {
        self.samples.iter().flat_map(|(pose, points, rest_area)| {
            let area = rest_area * pose.matrix3.determinant().abs().powf(2.0 / 3.0);
            posed(pose, points).map(move |point| (point, area))
        })
    }
}

fn posed(pose: &Affine3A, points: &[Vec3]) -> impl Iterator<Item = Vec3A> {
    points.iter().map(|&point| pose.transform_point3a(point.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dense_statue_keeps_the_corners_of_its_plinth() {
        let mut statue = Sphere::new(1.0).mesh().uv(600, 400);
        statue.merge(&Mesh::from(Cuboid::new(6.0, 1.0, 4.0)).translated_by(Vec3::NEG_Y)).unwrap();
        let (hull, mut extent) = (Hull::of(&statue), Extent::default());
        extent.add(&hull, |_| Some(Affine3A::IDENTITY), false);
        assert_eq!(
            Vec3A::AXES.map(|axis| extent.span(axis)),
            [(-3.0, 3.0), (-1.5, 1.0), (-2.0, 2.0)]
        );
    }
}
