//! A style's numbers. They are in the table, so styles that differ only in these share a draw.

use bevy::prelude::*;

use crate::{settings::MAX_GRADIENT_COLORS, table::row_layout};

row_layout! {
    pub(crate) struct LookRow in "look.wesl" {
        edge_width: f32,
        scorch_width: f32,
        noise_amount: f32,
        edge_contrast: f32,
        scorch_color: Vec3,
        scorch_strength: f32,
        interior_color: Vec3,
        interior_tint: f32,
        interior_glow: Vec3,
        edge_steps: f32,
        noise_velocity: IVec3,
        /// Tiles of noise to a length.
        noise_frequency: f32,
        displacement: Vec3,
        scatter: f32,
        displacement_reach: f32,
        /// Tiles of noise to a world unit.
        cutter_frequency: f32,
        cutter_shift: f32,
        noise_cells: u32,
        edge_colors: [Vec4; MAX_GRADIENT_COLORS],
        map_velocity: IVec2,
        /// [`MAP_IS_INVERTED`] and [`IS_CAPPED`].
        flags: u32,
        /// As a mesh's, which comes first.
        tint: u32,
        edge_variation: f32,
        edge_streaks: f32,
        /// Lines to a length, or 0.
        scan_frequency: f32,
        scorch_roughness: f32,
        cracks: f32,
        /// Cells between cracks to a tile of noise.
        crack_frequency: f32,
        glint: f32,
        _padding: u32,
    }
}

pub(crate) const MAP_IS_INVERTED: u32 = 1;
pub(crate) const IS_CAPPED: u32 = 2;
mod flags {
    crate::shader_checks::same_in_shader!(
        "look.wesl": MAP_IS_INVERTED = super::MAP_IS_INVERTED, IS_CAPPED = super::IS_CAPPED,
    );
}

/// Blocks across one tile of noise.
pub(crate) const BLOCKS_PER_TILE: f32 = 64.0;
crate::shader_checks::same_in_shader!("../shaders/mask.wesl": BLOCKS_PER_TILE);
