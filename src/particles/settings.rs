//! The settings of one layer of particles.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    settings::{choice, settings},
    textures::read::random,
};

choice! {
    /// What an ember looks like.
    pub enum EmberKind {
        /// A point of added light, stretched a little along its path.
        Spark,
        /// A soft speck that covers what is behind it. Small ones are dust.
        Ash,
        /// A tumbling, sharp-edged scrap.
        Flake,
        /// A billowing puff.
        Smoke,
        /// A splinter that glints as it turns.
        Shard,
        /// A tumbling cube.
        Cube,
        /// A long line of added light, along its path.
        Streak,
        /// A hexagon of added light. It starts flat on the surface that it leaves.
        Cell,
        /// The layer's `image`, turning slowly.
        Image,
    }
}

crate::shader_checks::same_in_shader!(
    "rows/layer.wesl": SPARK = EmberKind::Spark as u32, FLAKE = EmberKind::Flake as u32,
    SMOKE = EmberKind::Smoke as u32, SHARD = EmberKind::Shard as u32, CUBE = EmberKind::Cube as u32,
    STREAK = EmberKind::Streak as u32, CELL = EmberKind::Cell as u32, IMAGE = EmberKind::Image as u32,
);

settings! {
    /// A layer of particles. They live in the world, so a model that moves leaves a trail.
    ///
    /// A [`Dissolve`](crate::Dissolve) sheds them where and when the surface disappears. As a model
    /// appears, they gather instead. A force field throws them from hits, and as it collapses.
    pub struct Embers {
        /// What they look like.
        kind: EmberKind = EmberKind::Spark,
        /// How many there are in one run, hit or collapse. At 0 they cost nothing.
        count: u32 = 0; 0..=100000 "",
        /// The width of a typical one.
        size: f32 = 0.008; 0.0..=100.0 "lengths",
        /// Multiplies that by the end of a life.
        growth: f32 = 1.0; 0.0..=100.0 "",
        /// The longest that one lives. The shortest is half of it.
        lifetime: f32 = 1.0; 0.01..=60.0 "seconds",
        /// Up to eight colours, from birth to death. Alpha fades them.
        colors: Vec<Color> = vec![Color::linear_rgb(24.0, 10.0, 2.0), Color::linear_rgb(9.0, 1.6, 0.1), Color::linear_rgba(1.5, 0.08, 0.0, 0.0)],
        /// Multiplies `colors` by the colour of the surface that each one leaves.
        takes_color: bool = false,
        /// Has the scene's lights and shadows fall on them. Only what is brighter than white then glows.
        lit: bool = false,
        /// The picture for `Image`. It multiplies `colors`.
        image: Option<Handle<Image>> = None,
        /// The wind that carries them, along the world's axes.
        drift: Vec3 = Vec3::new(0.0, 0.25, 0.0); -100.0..=100.0 "lengths a second",
        /// How fast each strays from that path in a way of its own.
        turbulence: f32 = 0.08; 0.0..=100.0 "lengths a second",
        /// How fast neighbours stream together in eddies.
        curl: f32 = 0.0; 0.0..=100.0 "lengths a second",
        /// How fast they are thrown off the surface, at most.
        burst: f32 = 0.0; 0.0..=100.0 "lengths a second",
        /// The share of a dissolving surface's own velocity that they start with.
        inherit: f32 = 0.0; 0.0..=1.0 "",
        /// Their acceleration, along the world's axes.
        gravity: Vec3 = Vec3::ZERO; -100.0..=100.0 "lengths a second²",
        /// How quickly the air takes the speed that `burst`, `inherit` and `gravity` give them.
        drag: f32 = 1.5; 0.0..=100.0 "",
    }
}

/// The layers of one look, which are in range. A new `Arc` stands for an edit.
pub(crate) type Layers = Arc<[Embers]>;

impl EmberKind {
    /// Whether it hides what is behind it.
    pub(super) fn covers(self) -> bool {
        !matches!(self, Self::Spark | Self::Streak | Self::Cell)
    }
}

impl Embers {
    /// The velocity that `burst` gives one that leaves a surface, in lengths a second.
    pub(crate) fn thrown(&self, normal: Vec3, seed: u32) -> Vec3 {
        let spread = random(seed ^ 0x5bd1_e995) * 2.0 - 1.0;
        let speed = self.burst * (0.25 + 0.75 * random(!seed).x);
        (normal + 0.8 * spread).normalize_or_zero() * speed
    }

    /// How far one that starts at rest can get, in lengths.
    pub(super) fn reach(&self) -> f32 {
        let fall = self.gravity.length() * self.coasting();
        let speed = 1.5 * self.drift.length() + 2.0 * self.turbulence + 3.5 * self.curl + fall;
        speed * self.lifetime + 16.0 * self.size * self.growth.max(1.0)
    }

    /// The most seconds' worth of its first velocity that one travels.
    pub(super) fn coasting(&self) -> f32 {
        self.lifetime.min(self.drag.recip())
    }
}
