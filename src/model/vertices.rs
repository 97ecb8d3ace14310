//! Reads a mesh's vertices and triangles.

use bevy::{
    mesh::{Indices, PrimitiveTopology, morph::MorphAttributes},
    prelude::*,
};

use super::attributes::Attribute;

/// Equal for the copies of a vertex, whose positions can differ by rounding. `size` is the mesh's.
pub(crate) fn weld(position: Vec3, size: f32) -> IVec3 {
    // Not a round number, so that round positions do not fall on the line between two cells.
    const CELLS: f32 = 16_381.3;
    (position * (CELLS / size)).round().as_ivec3()
}

/// Target after target, each with an entry for every vertex.
pub(crate) fn morph_targets(mesh: &Mesh) -> &[MorphAttributes] {
    mesh.try_morph_targets().map_or(&[], Vec::as_slice)
}

/// Whether it is skinned or morphed.
pub(crate) fn deforms(mesh: &Mesh) -> bool {
    let is_skinned = mesh.try_contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX);
    is_skinned.unwrap_or(mesh.skinned_mesh_bounds().is_some()) || !morph_targets(mesh).is_empty()
}

/// Up to `most` of the numbers below `count`, in order: one from each stretch of equal length.
/// This bounds the work on a mesh of any size.
pub(crate) fn stratified(
    count: usize,
    most: usize,
) -> impl ExactSizeIterator<Item = usize> + Clone {
    let taken = count.min(most);
    let stretch = count as f64 / taken as f64;
    (0..taken).map(move |number| {
        // Golden-ratio jitter, which no grid of vertices can line up with.
        let jitter = (number as f64 * 0.618_033_988_75).fract();
        ((number as f64 + jitter) * stretch) as usize
    })
}

pub(crate) fn longest_edge(&Triangle3d { vertices: [a, b, c] }: &Triangle3d) -> f32 {
    a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
}

/// A mesh's triangles, by number. Lines and points have none.
pub(crate) struct Triangles<'a> {
    pub positions: Attribute<'a>,
    indices: Option<&'a Indices>,
    step: usize,
    pub count: usize,
}

impl<'a> Triangles<'a> {
    /// `None` if the vertices are only on the GPU.
    pub fn of(mesh: &'a Mesh) -> Option<Self> {
        let positions = Attribute::positions(mesh)?;
        let indices = mesh.try_indices_option().ok()?;
        let corners = indices.map_or(positions.len(), Indices::len);
        let (step, count) = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => (3, corners / 3),
            PrimitiveTopology::TriangleStrip => (1, corners.saturating_sub(2)),
            _ => (1, 0),
        };
        Some(Self { positions, indices, step, count })
    }

    /// Its vertices, and where they are. `None` if it names one that does not exist.
    pub fn get(&self, number: usize) -> Option<([u32; 3], Triangle3d)> {
        let first = number * self.step;
        let mut corners: [u32; 3] = match self.indices {
            Some(Indices::U16(list)) => list.get(first..)?.first_chunk()?.map(u32::from),
            Some(Indices::U32(list)) => *list.get(first..)?.first_chunk()?,
            None => [0, 1, 2].map(|corner| first as u32 + corner),
        };
        // Every other triangle of a strip is listed backwards.
        if self.step == 1 && number % 2 == 1 {
            corners.swap(0, 1);
        }
        let at = |corner: usize| self.positions.get(corners[corner] as usize);
        Some((corners, Triangle3d::new(at(0)?, at(1)?, at(2)?)))
    }
}
