//! Works out of a style what its shaders are given.

use bevy::prelude::*;

use super::{
    settings::{DissolveStyle, SCENERY_SIZE, Scorch},
    shape::{Breakup, MapProjection, ShapeKind},
};
use crate::{
    mask::{
        features::{Cap, Cut, Features, MapFeatures, Order, Pairing, Side},
        rows::{BLOCKS_PER_TILE, IS_CAPPED, LookRow, MAP_IS_INVERTED, pack_tint},
        textures::MaskTextures,
    },
    settings::gradient_roots,
    table::scroll_velocity,
};

impl Features {
    pub fn of(style: &DissolveStyle) -> Self {
        let DissolveStyle { shape, noise, edge, scorch, .. } = style;
        let is_projected = shape.mapping.projection == MapProjection::Triplanar;
        let map = MapFeatures {
            breaks_up: shape.breakup == Breakup::Map,
            is_projected,
            moves: shape.mapping.scroll != Vec2::ZERO
                || (is_projected && noise.scroll != Vec3::ZERO),
        };
        Self {
            cut: style.cut,
            order: match shape.kind {
                ShapeKind::Noise => Order::NoiseAlone,
                ShapeKind::Texture => Order::Map,
                ShapeKind::Sweep => Order::Sweep,
                ShapeKind::GrowingSphere | ShapeKind::ShrinkingSphere => Order::Sphere,
            },
            map: if shape.uses_map() { map } else { default() },
            interior: style.interior.visible,
            cap: if style.interior.capped { Cap::Color } else { Cap::None },
            displaces: style.displacement.moves_vertices(),
            has_finish: edge.variation
                + edge.streaks
                + edge.scan_lines
                + scorch.glint
                + scorch.cracks
                > 0.0
                || scorch.roughness != Scorch::default().roughness,
            cutters: false,
            dissolves: true,
            tints: true,
            shown: None,
            side: Side::Alone,
            pairing: Pairing::Abutting,
            kept: default(),
        }
    }
}

impl MaskTextures {
    /// `style` must be in range.
    pub fn of(style: &DissolveStyle) -> Self {
        Self {
            noise: style.noise.shared_bake(),
            map: if style.shape.uses_map() { style.shape.map.clone() } else { default() },
        }
    }
}

impl LookRow {
    /// `style` must be in range.
    pub fn new(style: &DissolveStyle) -> Self {
        let DissolveStyle { noise, edge, scorch, interior, displacement, .. } = style;
        let features_per_tile =
            if style.cut.has_blocks() { BLOCKS_PER_TILE } else { noise.bake.cells as f32 };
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
            edge_colors: gradient_roots(&edge.colors),
            map_velocity: scroll_velocity(style.shape.mapping.scroll.extend(0.0)).truncate(),
            flags: (MAP_IS_INVERTED * u32::from(style.shape.mapping.inverted))
                | (IS_CAPPED * u32::from(interior.capped)),
            tint: pack_tint(style.tint),
            edge_variation: edge.variation,
            edge_streaks: edge.streaks,
            scan_frequency: if edge.scan_lines > 1e-6 { edge.scan_lines.recip() } else { 0.0 },
            scorch_roughness: scorch.roughness,
            cracks: scorch.cracks,
            crack_frequency: if style.cut == Cut::Shattered {
                BLOCKS_PER_TILE
            } else {
                (scorch.crack_size * frequency).recip()
            },
            glint: scorch.glint,
            _padding: 0,
        }
    }
}
