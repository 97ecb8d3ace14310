//! The settings of a noise.

use bevy::prelude::*;

use crate::settings::{choice, settings};

choice! {
    /// The character of a noise.
    pub enum NoiseKind {
        /// Soft clouds: fractal gradient (Perlin) noise.
        Gradient,
        /// Round cells that meet in creases: Worley noise.
        Cellular,
        /// Sharp veins: folded gradient noise.
        Ridged,
    }
}

settings! {
    /// The recipe of a noise texture. The same settings always bake the same bytes.
    pub struct NoiseSettings {
        /// Clouds, cells or veins.
        kind: NoiseKind = NoiseKind::Gradient,
        /// Picks one of the noises of this kind.
        seed: u32 = 0; 0..=4294967295u32 "",
        /// How many of the largest features fit across the texture before it repeats.
        cells: u32 = 6; 1..=64 "",
        /// Layers of detail, each half the size of the last. Those finer than four texels are
        /// left out, which in a material means those with more than 24 cells.
        octaves: u32 = 3; 1..=12 "",
        /// The strength of each layer against the last.
        roughness: f32 = 0.5; 0.0..=1.0 "",
    }
}
