//! Tells a sheet, such as a leaf or a cape, from a solid. Both sides of a two-sided sheet are
//! surface, so neither is drawn as an interior.

use core::hash::BuildHasher;

use bevy::{
    platform::{
        collections::{HashMap, hash_map::Entry},
        hash::FixedHasher,
    },
    prelude::*,
};

use super::vertices::{Triangles, deforms, longest_edge, morph_targets, stratified, weld};

/// The open edges' length squared, over the area. It is 0 for a closed mesh, 3.2 for a box with no
/// bottom, 6.3 for a bowl, and at least 12.6 for anything flat.
const MAX_OPENNESS_OF_A_SOLID: f32 = 4.0;
/// With room for an edge or two that rounding has split.
const MAX_OPENNESS_IF_CLOSED: f32 = 1e-3;
/// In a mesh with more triangles, only a share of the edges is tracked.
const MAX_TRACKED_TRIANGLES: usize = 1 << 15;
/// How many triangles are read in one frame, over all meshes.
pub(crate) const TRIANGLES_PER_FRAME: usize = 1 << 13;

/// Finds a mesh's open edges, and its longest. That takes every triangle, so a large mesh takes several frames.
pub(crate) enum SheetTest {
    Running(OpenEdges),
    Done(Findings),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Findings {
    pub enclosure: Enclosure,
    /// 0 if it is not known, as under morphs.
    pub longest_edge: f32,
}

/// How well a mesh encloses an inside.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Enclosure {
    #[default]
    Sheet,
    /// A solid with an opening, or one that faces inward.
    Hollow,
    Closed,
    /// Closed, and it fills its bounding box.
    Block,
}

impl Enclosure {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Closed | Self::Block)
    }
}

#[derive(Default)]
pub(crate) struct OpenEdges {
    /// The lengths of the edges that have been met an odd number of times.
    lengths: HashMap<u64, f32>,
    longest_edge: f32,
    area: f64,
    /// Six times the volume that it holds. Negative if it faces inward.
    volume: f64,
    bounds: Option<(Vec3, Vec3)>,
    next_triangle: usize,
    /// Roughly the mesh's, for welding.
    size: f32,
}

impl SheetTest {
    pub fn new(mesh: &Mesh) -> Self {
        let some = Triangles::of(mesh).into_iter().flat_map(|Triangles { positions, .. }| {
            stratified(positions.len(), 256).filter_map(move |index| positions.get(index))
        });
        let (min, max) =
            some.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Self::Running(OpenEdges { size: (max - min).max_element() / 2.0, ..default() })
    }

    /// Takes the triangles that it reads out of `budget`. `None` until it has read them all.
    pub fn advance(&mut self, mesh: &Mesh, budget: &mut usize) -> Option<Findings> {
        let findings = match (&mut *self, Triangles::of(mesh)) {
            (Self::Done(findings), _) => *findings,
            // Its data is only on the GPU. As a sheet, it keeps its colour.
            (_, None) => default(),
            (Self::Running(edges), Some(triangles)) => {
                let openness = edges.openness(&triangles, budget)?;
                // A sheet with its back modelled has no open edge, and no volume.
                let has_inside = edges.volume > 1e-5 * edges.area * f64::from(edges.size);
                let of_box = edges.bounds.map_or(0.0, |(min, max)| (max - min).element_product());
                let fills_box = (edges.volume as f32 / (6.0 * of_box) - 1.0).abs() < 1e-4;
                let enclosure = match openness {
                    MAX_OPENNESS_OF_A_SOLID.. => Enclosure::Sheet,
                    ..MAX_OPENNESS_IF_CLOSED if fills_box && !deforms(mesh) => Enclosure::Block,
                    ..MAX_OPENNESS_IF_CLOSED if has_inside => Enclosure::Closed,
                    _ => Enclosure::Hollow,
                };
                let is_morphed = !morph_targets(mesh).is_empty();
                Findings {
                    enclosure,
                    longest_edge: if is_morphed { 0.0 } else { edges.longest_edge },
                }
            }
        };
        *self = Self::Done(findings);
        Some(findings)
    }
}

impl OpenEdges {
    fn openness(&mut self, triangles: &Triangles, budget: &mut usize) -> Option<f32> {
        let stride = triangles.count.div_ceil(MAX_TRACKED_TRIANGLES).max(1) as u32;
        let numbers = self.next_triangle..triangles.count.min(self.next_triangle + *budget);
        *budget -= numbers.len();
        self.next_triangle += numbers.len();
        for (_, triangle) in numbers.filter_map(|number| triangles.get(number)) {
            let area = triangle.area();
            if !area.is_finite() {
                continue;
            }
            self.area += f64::from(area);
            self.longest_edge = self.longest_edge.max(longest_edge(&triangle));
            let [a, b, c] = triangle.vertices.map(|corner| corner.as_dvec3());
            self.volume += a.dot(b.cross(c));
            for corner in triangle.vertices {
                let (min, max) = self.bounds.unwrap_or((corner, corner));
                self.bounds = Some((min.min(corner), max.max(corner)));
            }
            let hashes = triangle.vertices.map(|at| FixedHasher.hash_one(weld(at, self.size)));
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                // Both triangles on an edge give it the same key, so both or neither are tracked.
                let key = hashes[from].wrapping_add(hashes[to]);
                if ((key >> 32) as u32).is_multiple_of(stride) {
                    match self.lengths.entry(key) {
                        Entry::Occupied(shared) => _ = shared.remove(),
                        Entry::Vacant(new) => {
                            new.insert(triangle.vertices[from].distance(triangle.vertices[to]));
                        }
                    }
                }
            }
        }
        (self.next_triangle >= triangles.count).then(|| {
            (self.lengths.values().sum::<f32>() * stride as f32).powi(2) / self.area as f32
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Enclosure::*, *};

    #[test]
    fn solids_and_sheets_are_told_apart_at_any_density() {
        let mut leaves = Mesh::from(Rectangle::default());
        for turn in 1..9 {
            let leaf = Mesh::from(Rectangle::default()).translated_by(Vec3::Z * turn as f32);
            leaves.merge(&leaf.rotated_by(Quat::from_rotation_y(turn as f32))).unwrap();
        }
        let mut cup = Mesh::from(Cuboid::default());
        let sides = cup.indices().unwrap().iter().take(30).map(|index| index as u32).collect();
        cup.insert_indices(bevy::mesh::Indices::U32(sides));
        for (name, mesh, enclosure) in [
            ("leaves", leaves, Sheet),
            ("cloth", Plane3d::default().mesh().subdivisions(400).build(), Sheet),
            ("tube", Cylinder::default().mesh().without_caps().build(), Sheet),
            ("box", Cuboid::default().into(), Block),
            ("thin wall", Cuboid::new(9.0, 3.0, 0.02).into(), Block),
            ("dense ball", Sphere::new(300.0).mesh().uv(400, 300), Closed),
            ("room", Mesh::from(Cuboid::default()).with_inverted_winding().unwrap(), Hollow),
            ("cup", cup, Hollow),
            ("torus", Torus::default().into(), Closed),
        ] {
            let mut test = SheetTest::new(&mesh);
            let found =
                (1..).find_map(|frame| Some((test.advance(&mesh, &mut 1000)?.enclosure, frame)));
            let frames = Triangles::of(&mesh).unwrap().count.div_ceil(1000);
            assert_eq!(found, Some((enclosure, frames)), "{name}");
        }
    }
}
