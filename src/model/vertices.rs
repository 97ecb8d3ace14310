//! Reads a mesh's vertices.

use bevy::{mesh::VertexAttributeValues, prelude::*};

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
