//! A gradient as shaders read it.

use bevy::prelude::*;

/// The most colours that a gradient holds.
pub const MAX_GRADIENT_COLORS: usize = 8;

/// Square roots, so that blending does not drown a dim colour in a bright neighbour.
pub(crate) fn gradient_roots(colors: &[Color]) -> [Vec4; MAX_GRADIENT_COLORS] {
    core::array::from_fn(|index| {
        let color = colors.get(index).or(colors.last()).copied().unwrap_or_default().to_linear();
        color.to_vec3().map(|channel| channel.max(0.0).sqrt()).extend(color.alpha)
    })
}
