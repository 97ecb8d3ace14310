//! A few of a mesh's outermost vertices, from which its extent in any pose is quick to find.

use bevy::{camera::primitives::MeshAabb, prelude::*};

use crate::mesh_cache::{skin_weights, vectors};

/// Rest positions, grouped by the joint that moves them most. A rigid mesh has one group.
pub(super) struct Hull(pub Vec<(usize, Vec<Vec3>)>);

/// Toward the faces, edges and corners of a cube.
fn directions() -> [Vec3; 26] {
    core::array::from_fn(|index| {
        let cell = index as i32 + i32::from(index >= 13);
        IVec3::new(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1).as_vec3()
    })
}

impl Hull {
    pub fn of(mesh: &Mesh) -> Self {
        let Some(positions) = vectors(mesh, Mesh::ATTRIBUTE_POSITION) else {
            return Self::from_bounds(mesh);
        };
        let skin = skin_weights(mesh);
        let directions = directions();
        let mut farthest: Vec<[(f32, Vec3); 26]> = Vec::new();
        for (index, &position) in positions.iter().enumerate() {
            let position = Vec3::from(position);
            let joint = skin.and_then(|(joints, weights)| {
                let strongest = Vec4::from(*weights.get(index)?).max_position();
                Some(usize::from(joints.get(index)?[strongest]))
            });
            let joint = joint.unwrap_or(0);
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
        Self(groups.filter(|(_, points)| !points.is_empty()).collect())
    }

    /// For a mesh whose vertices are only on the GPU.
    fn from_bounds(mesh: &Mesh) -> Self {
        let corners = |center: Vec3, half_size: Vec3| {
            let corners = directions().into_iter().filter(|to| to.length_squared() == 3.0);
            corners.map(|to| center + to * half_size).collect()
        };
        Self(match (mesh.skinned_mesh_bounds(), mesh.compute_aabb()) {
            (Some(joints), _) => (joints.iter())
                .map(|(joint, bounds)| {
                    (usize::from(joint.0), corners(bounds.center, bounds.half_size))
                })
                .collect(),
            (None, Some(bounds)) => {
                vec![(0, corners(bounds.center.into(), bounds.half_extents.into()))]
            }
            (None, None) => Vec::new(),
        })
    }
}
