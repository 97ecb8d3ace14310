//! The row of a shield that shows hits or touches.

use bevy::prelude::*;

use crate::force_field::impacts::{MAX_HITS, MAX_TOUCHES};

/// The square root of a strength is kept in this many steps to 1.
const STRENGTH_STEPS: f32 = 256.0;
/// The bits of 1/256 as an `f32`. A scale is kept as the ten bits by which it exceeds that.
const LEAST_SCALE: u32 = 0x3b80_0000;
crate::shader_checks::same_in_shader!("../shaders/ripple.wesl": STRENGTH_STEPS, LEAST_SCALE);

crate::table::row_layout! {
    pub(crate) struct ImpactsRow in "impacts.wesl" {
        /// Touches, then hits. Each is made by [`pack`].
        impacts: [UVec4; MAX_TOUCHES + MAX_HITS],
    }
}

/// The point, and then 12 bits of age, 10 of strength and 10 of scale. `age` is from 0 to 1.
/// `scale` takes the shield's lengths to those of the member of its group that was struck.
pub(crate) fn pack(point: Vec3, age: f32, strength: f32, scale: f32) -> UVec4 {
    let age = (age.clamp(0.0, 1.0) * 4095.0) as u32;
    let strength = ((strength.sqrt() * STRENGTH_STEPS).round() as u32).min(1023);
    let scale = ((scale.to_bits().saturating_sub(LEAST_SCALE) + (1 << 16)) >> 17).min(1023);
    UVec3::from(point.to_array().map(f32::to_bits)).extend(age << 20 | strength << 10 | scale)
}
