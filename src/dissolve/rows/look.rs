//! A style's numbers. They are in the table, so styles that differ only in these share a draw.

use bevy::prelude::*;

use crate::{
    dissolve::style::{Cut, DissolveStyle, SCENERY_SIZE},
    settings::MAX_GRADIENT_COLORS,
    table::{row_layout, scroll_velocity},
};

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
        ember_drift: Vec3,
        ember_turbulence: f32,
        ember_size: f32,
        ember_lifetime: f32,
        ember_kind: u32,
        ember_steps: f32,
        ember_colors: [Vec4; MAX_GRADIENT_COLORS],
    }
}

/// Blocks across one tile of noise.
const BLOCKS_PER_TILE: f32 = 64.0;
crate::shader_checks::same_in_shader!("../shaders/mask.wesl": BLOCKS_PER_TILE);

impl LookRow {
    /// `style` must be in range.
    pub fn new(style: &DissolveStyle) -> Self {
        let DissolveStyle { noise, edge, scorch, interior, displacement, embers, .. } = style;
        let features_per_tile =
            if style.cut == Cut::Blocky { BLOCKS_PER_TILE } else { noise.bake.cells as f32 };
        let frequency = (noise.size * features_per_tile).recip();
        let rgb = |color: Color| color.to_linear().to_vec3();
        Self {
            edge_width: edge.width,
            scorch_width: scorch.width,
            noise_amount: style.shape.noise_amount,
            edge_contrast: edge.contrast,
            scorch_color: rgb(scorch.color),
            scorch_strength: if scorch.width > 0.0 { scorch.strength } else { 0.0 },
            interior_color: rgb(interior.color),
            interior_tint: interior.tint,
            interior_glow: rgb(interior.glow),
            edge_steps: edge.colors.len() as f32 - 1.0,
            noise_velocity: scroll_velocity(frequency * noise.scroll),
            noise_frequency: frequency,
            displacement: displacement.offset,
            scatter: displacement.scatter,
            displacement_reach: displacement.reach,
            cutter_frequency: frequency / style.unit.in_world_units(SCENERY_SIZE),
            // Off the round numbers at which walls stand, where blocks would meet.
            cutter_shift: 0.3713 + noise.shift() as f32 / u32::MAX as f32,
            noise_cells: noise.bake.cells,
            edge_colors: gradient(&edge.colors),
            ember_drift: embers.drift,
            ember_turbulence: embers.turbulence,
            ember_size: embers.size,
            ember_lifetime: embers.lifetime,
            ember_kind: embers.kind as u32,
            ember_steps: embers.colors.len() as f32 - 1.0,
            ember_colors: gradient(&embers.colors),
        }
    }
}

/// Square roots, so that blending does not drown a dim colour in a bright neighbour.
fn gradient(colors: &[Color]) -> [Vec4; MAX_GRADIENT_COLORS] {
    core::array::from_fn(|index| {
        let color = colors.get(index).or(colors.last()).copied().unwrap_or_default().to_linear();
        color.to_vec3().map(|channel| channel.max(0.0).sqrt()).extend(color.alpha)
    })
}
