//! A dissolving mesh's row.

use bevy::prelude::*;

use crate::table::{Row, row_layout};

row_layout! {
    pub(crate) struct MeshRow in "mesh.wesl" {
        progress: f32,
        /// The address of its style's `LookRow`.
        look: u32,
        /// World units to each of the style's lengths.
        length_unit: f32,
        seed: u32,
        /// These two take a rest position to its place in the model, in world units.
        rest_scale: Vec3,
        /// 0 for no shape, or [`SHAPE_SWEEP`]. For a sphere, a byte for each of the radii that hold
        /// 0, 1, 2 and 3 quarters of the surface.
        shape_code: u32,
        rest_offset: Vec3,
        /// In the mesh's own units. 0 if it is not known.
        longest_edge: f32,
        /// A sweep's plane, or a sphere's centre and the inverse of its radius, negative if it shrinks.
        shape_terms: Vec4,
        /// A list of volumes.
        cutters: UVec2,
        /// The game's `MeshTag`, whose place this row's address takes.
        game_tag: u32,
        /// From [`pack_tint`].
        tint: u32,
        /// These three lay out the pattern of a force field that is its second look.
        root_origin: Vec3,
        model_size: f32,
        /// A quaternion.
        root_rotation: Vec4,
    }
}

pub(crate) const SHAPE_SWEEP: u32 = 1;
/// The bit of a tag above every address. It is in the tag because the fragment stage may have no
/// room for the table.
const TAG_IS_SHEET: u32 = 1 << 23;
crate::shader_checks::same_in_shader!("mesh.wesl": SHAPE_SWEEP, TAG_IS_SHEET);

/// What shaders get from `get_tag` while the mesh dissolves.
pub(crate) fn mesh_tag(row: Row<MeshRow>, is_sheet: bool) -> u32 {
    row.address() | if is_sheet { TAG_IS_SHEET } else { 0 }
}

/// The square roots of its channels at full brightness, in ten bits each. 0 for no tint, or black.
pub(crate) fn pack_tint(tint: Option<Color>) -> u32 {
    let Some(channels) = tint.map(|tint| tint.to_linear().to_vec3().max(Vec3::ZERO)) else {
        return 0;
    };
    let levels = ((channels / channels.max_element()).map(f32::sqrt) * 1023.0).round().as_uvec3();
    levels.x | levels.y << 10 | levels.z << 20
}

pub(crate) fn unpack_tint(tint: u32) -> Option<Vec3> {
    let roots = (UVec3::new(tint, tint >> 10, tint >> 20) & 1023).as_vec3() / 1023.0;
    (tint != 0).then_some(roots * roots)
}
