//! Finds points on a mesh in any pose: along a ray, or nearest to another point.

use std::sync::{Arc, Once, OnceLock};

use bevy::{
    asset::RenderAssetUsages,
    camera::primitives::MeshAabb,
    math::Affine3A,
    mesh::{VertexAttributeValues, skinning::SkinnedMeshBounds},
    prelude::*,
    shape::{Aabb3d, BoundingSphere, BoundingVolume, RayCast3d},
    tasks::AsyncComputeTaskPool,
};

use super::{
    attributes::Attribute,
    inflation::{Inflation, MAX_MITRE},
    pose::Pose,
    posed_mesh::PosedMesh,
    triangle,
    triangle_tree::{JointBox, TriangleTree},
    vertices::{Triangles, morph_targets},
};

/// A tree of this many triangles takes a millisecond or two to build.
const QUICK_TREE: usize = 4096;

/// What is worked out once for a mesh.
pub(crate) struct MeshSurface {
    boxes: Vec<JointBox>,
    /// The farthest that each morph target moves a vertex.
    morph_reach: Vec<f32>,
    /// For a mesh that gives up its data to the GPU: a copy, or its boxes if it is too late.
    substitute: Option<Mesh>,
    /// Built for the first search.
    tree: OnceLock<TriangleTree>,
    /// Has the tree built on another thread.
    in_background: Once,
}

impl MeshSurface {
    pub fn of(mesh: &Mesh) -> Self {
        let of_joints = mesh.skinned_mesh_bounds().cloned();
        let vertices = Triangles::of(mesh).map(|triangles| triangles.positions.len());
        let of_joints =
            of_joints.or_else(|| vertices.and_then(|_| SkinnedMeshBounds::from_mesh(mesh).ok()));
        let boxes: Vec<JointBox> = match of_joints {
            Some(joints) => {
                joints.iter().map(|(joint, &bounds)| (joint.0.into(), bounds.into())).collect()
            }
            None => Vec::from_iter(
                mesh.get_aabb().map(|all| (0, Aabb3d { min: all.min(), max: all.max() })),
            ),
        };
        let targets = morph_targets(mesh).chunks(vertices.unwrap_or(0).max(1));
        Self {
            morph_reach: targets
                .map(|target| {
                    target.iter().map(|morph| morph.position.length()).fold(0.0, f32::max)
                })
                .collect(),
            substitute: match vertices {
                Some(_) => {
                    (mesh.asset_usage == RenderAssetUsages::RENDER_WORLD).then(|| mesh.clone())
                }
                None => mesh_of_boxes(&boxes),
            },
            boxes,
            tree: OnceLock::new(),
            in_background: Once::new(),
        }
    }

    /// Whether a search would be quick. If not, it will be in some later frame.
    pub fn prepare(self: &Arc<Self>, mesh: &Mesh) -> bool {
        let mesh = self.substitute.as_ref().unwrap_or(mesh);
        if self.tree.get().is_some() || Triangles::of(mesh).is_none_or(|all| all.count < QUICK_TREE)
        {
            return true;
        }
        self.in_background.call_once(|| {
            let (surface, mesh) = (self.clone(), mesh.clone());
            let build = async move { drop(surface.tree.set(TriangleTree::new(&mesh))) };
            AsyncComputeTaskPool::get().spawn(build).detach();
        });
        false
    }

    /// Holds the mesh in this pose, grown by `thickness`.
    pub fn bounds(&self, pose: &Pose, thickness: f32) -> Option<Aabb3d> {
        self.posed_bounds(pose, thickness)(&self.boxes)
    }

    /// What takes the box from -1 to 1 to one that holds the mesh in this pose, and a sphere round that.
    /// A rigid mesh's turns with it.
    pub fn oriented_bounds(&self, pose: &Pose) -> Option<(Affine3A, BoundingSphere)> {
        let in_world = self.bounds(pose, 0.0)?;
        let (frame, bounds) = match (&pose.joints[..], &self.boxes[..]) {
            ([frame], [(_, own)]) => (*frame, *own),
            _ => (Affine3A::IDENTITY, in_world),
        };
        let stretch = Affine3A {
            matrix3: Mat3A::from_diagonal(bounds.half_size().into()),
            translation: bounds.center(),
        };
        Some((frame * stretch, in_world.bounding_sphere()))
    }

    fn posed_bounds(&self, pose: &Pose, thickness: f32) -> impl Fn(&[JointBox]) -> Option<Aabb3d> {
        let morphs = self.morph_reach.iter().zip(&pose.morph_weights);
        let morph_reach: f32 = morphs.map(|(reach, weight)| reach * weight.abs()).sum();
        move |boxes| {
            let posed = boxes.iter().map(|(joint, bounds)| {
                let to_world = pose.joint(*joint);
                let center = to_world.transform_point3a(bounds.center());
                // With room for rounding, as a flat mesh has a flat box.
                let half_size = to_world.matrix3.abs() * (bounds.half_size() + morph_reach);
                let reach = half_size + MAX_MITRE * thickness + 1e-5 * half_size.max_element();
                Aabb3d { min: center - reach, max: center + reach }
            });
            posed
                .reduce(|a, b| a.merge(&b))
                .filter(|all| all.min.is_finite() && all.max.is_finite())
        }
    }

    /// `mesh` is the one that this was made of.
    pub fn posed<'a>(
        &'a self,
        mesh: &'a Mesh,
        pose: &'a Pose,
        inflation: Option<(&'a Inflation, f32)>,
    ) -> Option<PosedSurface<'a>> {
        let source = self.substitute.as_ref().unwrap_or(mesh);
        let mut mesh = PosedMesh::new(source, pose)?;
        mesh.inflation = inflation;
        Some(PosedSurface { surface: self, source, mesh })
    }
}

/// A box on each joint.
fn mesh_of_boxes(boxes: &[JointBox]) -> Option<Mesh> {
    let meshes = boxes.iter().map(|&(joint, bounds)| {
        let mesh = Mesh::from(Cuboid::from_corners(bounds.min.into(), bounds.max.into()));
        let count = mesh.count_vertices();
        let joints = VertexAttributeValues::Uint16x4(vec![[joint as u16, 0, 0, 0]; count]);
        mesh.translated_by(bounds.center().into())
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count])
    });
    meshes.reduce(|mut all, next| {
        // It fails only for meshes with different attributes.
        all.merge(&next).ok();
        all
    })
}

/// A place on a mesh that is the same in every pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeshPoint {
    triangle: usize,
    /// The barycentric weights of its corners.
    pub shares: Vec3,
}

pub(crate) struct Corners {
    pub rest: [Vec3; 3],
    /// In the world.
    pub posed: [Vec3; 3],
    pub uvs: Option<[Vec3; 3]>,
}

pub(crate) struct PosedSurface<'a> {
    surface: &'a MeshSurface,
    source: &'a Mesh,
    mesh: PosedMesh<'a>,
}

impl PosedSurface<'_> {
    fn least(
        &self,
        limit: f32,
        at_least: impl Fn(Aabb3d) -> Option<f32>,
        measure: impl Fn(&Triangle3d) -> Option<f32>,
    ) -> Option<(usize, Triangle3d, f32)> {
        let thickness = self.mesh.inflation.map_or(0.0, |(_, thickness)| thickness);
        let bounds = self.surface.posed_bounds(self.mesh.pose, thickness);
        let (number, value) =
            self.surface.tree.get_or_init(|| TriangleTree::new(self.source)).least(
                limit,
                |boxes| at_least(bounds(boxes)?),
                |number| measure(&self.mesh.triangle(number)?),
            )?;
        Some((number, self.mesh.triangle(number)?, value))
    }

    /// The least distance along the ray that `counts`, and the outward normal there.
    pub fn along_ray(
        &self,
        ray: Ray3d,
        limit: f32,
        counts: impl Fn(f32) -> bool,
    ) -> Option<(f32, Vec3)> {
        let cast = RayCast3d::from_ray(ray, limit);
        let (_, triangle, distance) = self.least(
            limit,
            |bounds| cast.aabb_intersection_at(&bounds),
            |triangle| triangle::distance_along(triangle, ray).filter(|&distance| counts(distance)),
        )?;
        let [a, b, c] = triangle.vertices;
        Some((
            distance,
            (b - a).cross(c - a) * self.mesh.pose.joint(0).matrix3.determinant().signum(),
        ))
    }

    /// If any is nearer than `limit`.
    pub fn nearest(&self, point: Vec3, limit: f32) -> Option<(Vec3, MeshPoint)> {
        let (number, triangle, _) = self.least(
            limit,
            |bounds| Some(bounds.closest_point(point).distance(point.into())),
            |triangle| Some(triangle::nearest_point(triangle, point).distance(point)),
        )?;
        let nearest = triangle::nearest_point(&triangle, point);
        Some((
            nearest,
            MeshPoint { triangle: number, shares: triangle::shares_at(&triangle, nearest) },
        ))
    }

    /// The corners of the point's triangle.
    pub fn corners(&self, point: MeshPoint) -> Option<Corners> {
        let (vertices, rest) = self.mesh.triangles.get(point.triangle)?;
        let uvs = Attribute::uvs(self.source).and_then(|uvs| {
            let [a, b, c] = vertices.map(|vertex| uvs.get(vertex as usize));
            Some([a?, b?, c?])
        });
        Some(Corners {
            rest: rest.vertices,
            posed: self.mesh.triangle(point.triangle)?.vertices,
            uvs,
        })
    }

    pub fn locate(&self, point: MeshPoint) -> Option<Vec3> {
        let [a, b, c] = self.mesh.triangle(point.triangle)?.vertices;
        Some(Mat3::from_cols(a, b, c) * point.shares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_trying_every_triangle_of_a_bent_mesh() {
        let mut tube = Capsule3d::new(0.3, 2.0).mesh().rings(12).build();
        let heights = Triangles::of(&tube)
            .unwrap()
            .positions
            .to_vec()
            .into_iter()
            .map(|at| (at.y + 0.5).clamp(0.0, 1.0));
        let weights: Vec<_> = heights.map(|up| Vec4::new(1.0 - up, up, 0.0, 0.0)).collect();
        let joints = VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; weights.len()]);
        tube.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints);
        tube.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
        let pose =
            Pose { joints: vec![Affine3A::IDENTITY, Affine3A::from_rotation_z(1.7)], ..default() };
        let surface = MeshSurface::of(&tube);
        let posed = surface.posed(&tube, &pose, None).unwrap();
        let triangles: Vec<_> = (0..).map_while(|number| posed.mesh.triangle(number)).collect();

        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let mut hits = 0;
        for _ in 0..200 {
            let from = point() * 2.0;
            let ray = Ray3d::new(from, Dir3::new(point() * 0.7 - from).unwrap());
            let all = triangles.iter().filter_map(|each| triangle::distance_along(each, ray));
            let found = posed.along_ray(ray, f32::MAX, |distance| distance > 0.0).map(|hit| hit.0);
            assert_eq!(found, all.filter(|&distance| distance > 0.0).reduce(f32::min));
            hits += usize::from(found.is_some());

            let all =
                triangles.iter().map(|each| triangle::nearest_point(each, from).distance(from));
            let (nearest, place) = posed.nearest(from, f32::MAX).unwrap();
            assert!((nearest.distance(from) - all.fold(f32::MAX, f32::min)).abs() < 1e-5);
            assert!(posed.locate(place).unwrap().abs_diff_eq(nearest, 1e-3));
        }
        assert!(hits > 50, "{hits} rays hit");
    }
}
