//! The colour that a shield has now, for its particles and its light.

use bevy::prelude::*;

use super::{material::ForceFieldMaterial, shield::ForceField};
use crate::frame::warnings::Warnings;

const RUINED: f32 = 0.15;
const SOUND: f32 = 0.85;
const MAX_STRETCH: f32 = 4.0;
crate::shader_checks::same_in_shader!("shaders/varyings.wesl": RUINED, SOUND, MAX_STRETCH);

/// A colour at full brightness.
pub(super) fn hue(tint: Color, warnings: &Warnings) -> Vec3 {
    let channels = tint.to_linear().to_vec3();
    let channels = channels.map(|channel| warnings.amount("ForceField::tint", channel));
    channels / channels.max_element().max(1e-6)
}

/// The hue of `glow_color` in the shader.
pub(super) fn glow_hue(look: &ForceFieldMaterial, field: &ForceField, warnings: &Warnings) -> Vec3 {
    let [ruined, sound] =
        [look.damage.color, field.tint.unwrap_or(look.color)].map(|color| hue(color, warnings));
    let soundness =
        EaseFunction::SmoothStep.sample_clamped(f32::inverse_lerp(RUINED, SOUND, field.health));
    let spread = |color: Vec3| color.max_element() - color.min_element();
    let mixed = ruined.lerp(sound, soundness);
    let stretch = spread(ruined).lerp(spread(sound), soundness) / spread(mixed).max(1e-6);
    let top = ruined.max_element().lerp(sound.max_element(), soundness);
    (top - (mixed.max_element() - mixed) * stretch.min(MAX_STRETCH)).max(Vec3::ZERO)
}
