//! A game's own noise image.

use bevy::prelude::*;

use crate::settings::{choice, settings};

choice! {
    /// One channel of an image.
    pub enum Channel {
        /// Red, or the grey of a greyscale image.
        Red,
        /// Green.
        Green,
        /// Blue.
        Blue,
        /// Alpha.
        Alpha,
    }
}

settings! {
    /// A noise image of the game's, laid on the mesh's first UV set.
    pub struct NoiseMap {
        /// Any 2D image. Only the order of its grey levels matters, not their spread.
        image: Option<Handle<Image>> = None,
        /// The channel to read.
        channel: Channel = Channel::Red,
        /// How often the image repeats across the UVs.
        tiling: Vec2 = Vec2::ONE; -1000.0..=1000.0 "repeats",
        /// Shifts the image.
        offset: Vec2 = Vec2::ZERO; -1000.0..=1000.0 "repeats",
    }
}
