//! The settings of a dissolve's particles.

use bevy::prelude::*;

use crate::settings::{choice, settings};

choice! {
    /// What an ember looks like.
    pub enum EmberKind {
        /// A point of added light, stretched along its path.
        Spark,
        /// A soft speck that covers what is behind it.
        Ash,
        /// A tumbling, sharp-edged scrap.
        Flake,
    }
}

settings! {
    /// Particles born where and when the surface disappears. As a model appears, they gather instead.
    ///
    /// They need a [`Dissolve`](crate::Dissolve) on a mesh with an ordinary material, and they move
    /// with the model.
    pub struct Embers {
        /// What they look like.
        kind: EmberKind = EmberKind::Spark,
        /// How many the whole model sheds in one run. At 0 they cost nothing.
        count: u32 = 0; 0..=100000 "",
        /// The width of a typical one.
        size: f32 = 0.008; 0.0..=100.0 "lengths",
        /// The longest that one lives. The shortest is half of it.
        lifetime: f32 = 1.0; 0.01..=60.0 "seconds",
        /// Up to eight colours, from birth to death. They ignore lighting, and alpha fades them.
        colors: Vec<Color> = vec![Color::linear_rgb(24.0, 10.0, 2.0), Color::linear_rgb(9.0, 1.6, 0.1), Color::linear_rgba(1.5, 0.08, 0.0, 0.0)],
        /// Their velocity, along the world's axes.
        drift: Vec3 = Vec3::new(0.0, 0.25, 0.0); -100.0..=100.0 "lengths a second",
        /// How fast they swirl away from that path.
        turbulence: f32 = 0.08; 0.0..=100.0 "lengths a second",
    }
}
