//! A row that holds several particles of one layer.

use bevy::prelude::*;

use crate::table::clock_ticks;

pub(in crate::particles) const BLOCK_SIZE: usize = 16;

crate::table::row_layout! {
    pub(crate) struct BlockRow in "block.wesl" {
        /// These two are from [`Particle::packed`]. An empty slot has no size.
        births: [UVec4; BLOCK_SIZE],
        traits: [UVec4; BLOCK_SIZE],
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Particle {
    /// In the world. In a cloud that has an anchor, it is in the rest pose.
    pub place: Vec3,
    /// Which of the anchor's joints carries it.
    pub joint: u8,
    /// The virtual time at which it is at `place`.
    pub moment: f64,
    /// Of the surface, in the world.
    pub normal: Vec3,
    /// In world units a second.
    pub velocity: Vec3,
    /// World units to each of its layer's lengths.
    pub unit: f32,
    /// Linear, and no brighter than white.
    pub color: Vec3,
    /// Picks its size, its life and its path.
    pub seed: u32,
}

/// The upper halves of two floats, which is precise enough for a speed or a size.
fn pack_pair(first: f32, second: f32) -> u32 {
    let upper = |number: f32| number.to_bits().wrapping_add(0x8000) >> 16;
    upper(first) << 16 | upper(second)
}

impl Particle {
    pub(in crate::particles) fn packed(&self) -> [UVec4; 2] {
        let Self { velocity, unit, .. } = *self;
        let color = (self.color.saturate().map(f32::sqrt) * 255.0).round().as_uvec3();
        let normal = (self.normal * 15.0 + 15.5).as_uvec3() & 31;
        let traits = UVec4::new(
            pack_pair(velocity.x, velocity.y),
            pack_pair(velocity.z, unit),
            color.x | color.y << 8 | color.z << 16 | u32::from(self.joint) << 24,
            normal.x | normal.y << 5 | normal.z << 10 | self.seed << 15,
        );
        let place = UVec3::from(self.place.to_array().map(f32::to_bits));
        [place.extend(clock_ticks(self.moment)), traits]
    }
}
