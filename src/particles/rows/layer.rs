//! The row of one layer of one cloud.

use bevy::prelude::*;

use crate::{
    particles::settings::Embers,
    settings::{MAX_GRADIENT_COLORS, gradient_roots},
};

crate::table::row_layout! {
    pub(crate) struct LayerRow in "layer.wesl" {
        lifetime: f32,
        /// 1 if its particles fly to their places, and not from them.
        gathers: u32,
        opacity: f32,
        /// From `pack_tint`.
        tint: u32,
        drift: Vec3,
        turbulence: f32,
        gravity: Vec3,
        drag: f32,
        size: f32,
        growth: f32,
        curl: f32,
        color_steps: f32,
        kind: u32,
        is_lit: u32,
        _padding: UVec2,
        colors: [Vec4; MAX_GRADIENT_COLORS],
    }
}

impl From<&Embers> for LayerRow {
    fn from(embers: &Embers) -> Self {
        let Embers { lifetime, drift, turbulence, gravity, drag, size, growth, curl, .. } = *embers;
        Self {
            lifetime,
            drift,
            turbulence,
            gravity,
            drag,
            size,
            growth,
            curl,
            color_steps: embers.colors.len() as f32 - 1.0,
            kind: embers.kind as u32,
            is_lit: embers.lit.into(),
            colors: gradient_roots(&embers.colors),
            ..default()
        }
    }
}
