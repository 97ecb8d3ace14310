//! Tells a sheet, such as a leaf or a cape, from a solid. Both sides of a two-sided sheet are
//! surface, so neither is drawn as an interior.

use core::hash::BuildHasher;

use bevy::{
    camera::primitives::MeshAabb,
    platform::{
        collections::{HashMap, hash_map::Entry},
        hash::FixedHasher,
    },
    prelude::*,
};

use crate::{
    engine::overrides::MeshOverride,
    model::{
        cache::MeshCache,
        sampler::SurfaceSampler,
        vertices::{vectors, weld},
    },
    table::{InstanceRow, RowKind},
};

/// In a dissolving mesh's tag, above its row's address.
const TAG_IS_SHEET: u32 = 1 << 23;
crate::shader_numbers::same_in_shader!("shaders/inputs.wgsl": TAG_IS_SHEET);

/// The open edges' length squared, over the area. It is 0 for a closed mesh, 3.2 for a box with no
/// bottom, 6.3 for a bowl, and at least 12.6 for anything flat.
const MAX_OPENNESS_OF_A_SOLID: f32 = 4.0;
/// In a mesh with more, only a share of the edges is looked at.
const MAX_TRIANGLES: usize = 1 << 15;

pub(super) struct IsSheet(bool);

impl IsSheet {
    /// A mesh whose data is only on the GPU counts as one, and so keeps its colour.
    fn of(mesh: &Mesh) -> Self {
        Self(openness(mesh).is_none_or(|openness| openness > MAX_OPENNESS_OF_A_SOLID))
    }
}

fn openness(mesh: &Mesh) -> Option<f32> {
    let (positions, surface) =
        (vectors(mesh, Mesh::ATTRIBUTE_POSITION)?, SurfaceSampler::new(mesh)?);
    let size = mesh.compute_aabb()?.half_extents.max_element();
    let hashes: Vec<_> = (positions.iter())
        .map(|&position| FixedHasher.hash_one(weld(position.into(), size)))
        .collect();
    let stride = surface.triangles().len().div_ceil(MAX_TRIANGLES).max(1);

    // Both triangles on an edge give it the same key, so both or neither are looked at.
    let mut open_edges = HashMap::new();
    for (from, to) in surface.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
        let key = hashes[from].wrapping_add(hashes[to]);
        if (key >> 32).is_multiple_of(stride as u64) {
            match open_edges.entry(key) {
                Entry::Occupied(shared) => _ = shared.remove(),
                Entry::Vacant(new) => {
                    new.insert(Vec3::from(positions[from]).distance(positions[to].into()));
                }
            }
        }
    }
    Some((open_edges.values().sum::<f32>() * stride as f32).powi(2) / surface.area())
}

pub(super) fn tag_sheets(
    mut changed: Query<
        (&Mesh3d, &InstanceRow, &mut MeshOverride),
        Or<(Changed<MeshOverride>, Changed<Mesh3d>, AssetChanged<Mesh3d>)>,
    >,
    meshes: Res<Assets<Mesh>>,
    mut sheets: ResMut<MeshCache<IsSheet>>,
) {
    for (mesh, row, mut values) in &mut changed {
        if row.kind == RowKind::Dissolve && values.tag.is_some() {
            let is_sheet = sheets.get_or(mesh.id(), &meshes, IsSheet::of).is_some_and(|is| is.0);
            let tag = Some(row.address | if is_sheet { TAG_IS_SHEET } else { 0 });
            values.set_if_neq(MeshOverride { tag, ..*values });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_and_sheets_are_told_apart_at_any_density() {
        let mut leaves = Mesh::from(Rectangle::default());
        for turn in 1..9 {
            let leaf = Mesh::from(Rectangle::default()).translated_by(Vec3::Z * turn as f32);
            leaves.merge(&leaf.rotated_by(Quat::from_rotation_y(turn as f32))).unwrap();
        }
        for (name, mesh, is_sheet) in [
            ("leaves", leaves, true),
            ("cloth", Plane3d::default().mesh().subdivisions(400).build(), true),
            ("tube", Cylinder::default().mesh().without_caps().build(), true),
            ("box", Cuboid::default().into(), false),
            ("thin wall", Cuboid::new(9.0, 3.0, 0.02).into(), false),
            ("dense ball", Sphere::new(300.0).mesh().uv(400, 300), false),
            ("torus", Torus::default().into(), false),
        ] {
            assert_eq!(IsSheet::of(&mesh).0, is_sheet, "{name}: {:?}", openness(&mesh));
        }
    }
}
