//! A few points of a mesh, from which its extent in any pose is quick to find.

use bevy::{camera::primitives::MeshAabb, math::Affine3A, prelude::*};

use super::{
    attributes::{Attribute, Skin},
    sampler::SurfaceSampler,
    vertices::{Triangles, stratified},
};

/// How many vertices are read in one frame, over all meshes.
pub(crate) const VERTICES_PER_FRAME: usize = 1 << 16;
/// A mesh that is past that budget starts with this many, spread over it.
const FIRST_VERTICES: usize = 256;
const SAMPLES: u32 = 32;
const MAX_SAMPLED_TRIANGLES: usize = 1 << 10;

/// Rest positions, grouped by the joint that moves them most. A rigid mesh has one group.
type JointPoints = Vec<(usize, Vec<Vec3>)>;

/// The farthest vertices in 26 directions. For a large mesh they are found over several frames.
#[derive(Default)]
pub(crate) struct Hull {
    extremes: JointPoints,
    /// For each joint, until every vertex has been read.
    search: Vec<Farthest>,
    next_vertex: usize,
    is_complete: bool,
    /// Points spread evenly over the surface, and the area that each stands for.
    samples: Option<(JointPoints, f32)>,
}

/// Toward the faces, edges and corners of a cube.
fn directions() -> [Vec3; 26] {
    core::array::from_fn(|index| {
        let cell = index as i32 + i32::from(index >= 13);
        IVec3::new(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1).as_vec3()
    })
}

/// Four directions to a SIMD vector. The last two repeat the first.
const GROUPS: usize = 7;

#[derive(Clone)]
struct Farthest {
    reach: [Vec4; GROUPS],
    points: [Vec3; 4 * GROUPS],
}

impl Farthest {
    const NONE: Self = Self { reach: [Vec4::MIN; GROUPS], points: [Vec3::NAN; 4 * GROUPS] };

    /// `axes` holds the x, y and z of each group of directions.
    fn offer(&mut self, point: Vec3, axes: &[[Vec4; 3]; GROUPS]) {
        for (group, [x, y, z]) in axes.iter().enumerate() {
            let reach = x * point.x + y * point.y + z * point.z;
            let is_farther = reach.cmpgt(self.reach[group]);
            if is_farther.any() {
                self.reach[group] = Vec4::select(is_farther, reach, self.reach[group]);
                for lane in (0..4).filter(|lane| is_farther.bitmask() >> lane & 1 == 1) {
                    self.points[4 * group + lane] = point;
                }
            }
        }
    }

    fn distinct(&self) -> Vec<Vec3> {
        let mut points = Vec::new();
        for point in self.points {
            if !point.is_nan() && !points.contains(&point) {
                points.push(point);
            }
        }
        points
    }
}

fn strongest_joint(mesh: &Mesh) -> impl Fn(usize) -> usize {
    let skin = Skin::of(mesh);
    move |vertex| {
        let own = skin.and_then(|skin| skin.get(vertex));
        own.map_or(0, |(joints, weights)| joints[Vec4::from(weights).max_position()].into())
    }
}

impl Hull {
    /// Reads more of the mesh, out of `budget`. Returns whether it has read it all.
    pub fn refine(&mut self, mesh: &Mesh, budget: &mut usize) -> bool {
        if self.is_complete {
            return true;
        }
        let Some(positions) = Attribute::positions(mesh) else {
            (self.extremes, self.is_complete) = (Self::corners_of_bounds(mesh), true);
            return true;
        };
        let next = self.next_vertex..positions.len().min(self.next_vertex + *budget);
        *budget -= next.len();
        self.next_vertex += next.len();
        self.is_complete = self.next_vertex >= positions.len();
        let spread = if self.search.is_empty() && !self.is_complete { FIRST_VERTICES } else { 0 };
        if next.is_empty() && spread == 0 {
            return self.is_complete;
        }

        let (directions, joint_of) = (directions(), strongest_joint(mesh));
        let axes = core::array::from_fn(|group| {
            [0, 1, 2].map(|axis| {
                Vec4::from([0, 1, 2, 3].map(|lane| directions[(4 * group + lane) % 26][axis]))
            })
        });
        stratified(positions.len(), spread).chain(next).for_each(|index| {
            let joint = joint_of(index);
            if joint >= self.search.len() {
                self.search.resize(joint + 1, Farthest::NONE);
            }
            self.search[joint].offer(positions.get(index).unwrap_or_default(), &axes);
        });
        let groups = self.search.iter().map(Farthest::distinct).enumerate();
        self.extremes = groups.filter(|(_, points)| !points.is_empty()).collect();
        if self.is_complete {
            self.search = Vec::new();
        }
        self.is_complete
    }

    /// Adds the points that [`Extent::samples`] gives. A mesh that is only on the GPU has none.
    pub fn sample(&mut self, mesh: &Mesh) {
        let (None, Some(triangles)) = (&self.samples, Triangles::of(mesh)) else {
            return;
        };
        let (sampler, joint_of) =
            (SurfaceSampler::new(&triangles, MAX_SAMPLED_TRIANGLES), strongest_joint(mesh));
        let mut samples = JointPoints::new();
        for point in (0..SAMPLES).filter_map(|number| sampler.point(&triangles, number)) {
            let joint = joint_of(point.corners[0]);
            match samples.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, points)) => points.push(point.position),
                None => samples.push((joint, vec![point.position])),
            }
        }
        self.samples = Some((samples, sampler.area() / SAMPLES as f32));
    }

    /// For a mesh whose vertices are only on the GPU.
    fn corners_of_bounds(mesh: &Mesh) -> JointPoints {
        let corners = |center: Vec3, half_size: Vec3| {
            let corners = directions().into_iter().filter(|to| to.length_squared() == 3.0);
            corners.map(|to| center + to * half_size).collect()
        };
        match (mesh.skinned_mesh_bounds(), mesh.get_aabb()) {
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
        if with_samples && let Some((samples, area)) = &hull.samples {
            let samples = samples.iter().filter_map(posed);
            self.samples.extend(samples.map(|(pose, points)| (pose, points, *area)));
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
        let spans = |hull: &Hull| {
            let mut extent = Extent::default();
            extent.add(hull, |_| Some(Affine3A::IDENTITY), false);
            Vec3A::AXES.map(|axis| extent.span(axis))
        };
        let mut hull = Hull::default();
        assert!(!hull.refine(&statue, &mut 0));
        assert!(spans(&hull).iter().all(|&(min, max)| min < -0.9 && max > 0.9), "it starts close");
        let frames = (1..).find(|_| hull.refine(&statue, &mut 10_000));
        assert_eq!(frames, Some(statue.count_vertices().div_ceil(10_000)));
        assert_eq!(spans(&hull), [(-3.0, 3.0), (-1.5, 1.0), (-2.0, 2.0)]);
    }
}
