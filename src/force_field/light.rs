//! The light that a shield's hits and its collapse throw.

use bevy::{camera::visibility::RenderLayers, prelude::*};

use super::{
    glow_color::glow_hue,
    impacts::Impacts,
    material::ForceFieldMaterial,
    shape::placement::{Placement, Reach},
    shield::ForceField,
    upload::common::Material,
};
use crate::{cast_light::Glows, frame::warnings::Warnings};

/// A collapse is as bright as a hit of this strength.
const COLLAPSE: f32 = 3.0;

/// Each shield has one light. Its brightest hit sets the strength, so rapid fire does not strobe.
pub(super) fn cast_lights(
    shields: Query<
        (Entity, &ForceField, &Impacts, &Placement, &Reach, Material, Option<&RenderLayers>),
        Or<(Changed<Impacts>, Changed<ForceField>)>,
    >,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut glows: ResMut<Glows>,
    warnings: Res<Warnings>,
) {
    for (shield, field, impacts, placement, reach, material, layers) in &shields {
        let look = material.get(&materials).filter(|look| look.light.intensity > 0.0);
        let (Some(look), Some(placed), true) = (look, &placement.0, reach.is_present()) else {
            continue;
        };
        let hits = impacts
            .hits
            .iter()
            .filter(|hit| hit.has_landed)
            .map(|hit| (placed.world_from_own(hit.point), hit.glow(impacts.duration)));
        let touches = impacts.touches.iter().map(|touch| (touch.point, touch.strength));
        let surge = 6.75 * field.level * field.level * (1.0 - field.level);
        let collapse = (field.health <= 0.0).then_some((placed.center(), COLLAPSE * surge));

        let (mut sum, mut strength) = (Vec4::ZERO, 0.0_f32);
        for (point, glow) in hits.chain(touches).chain(collapse) {
            sum += point.extend(1.0) * glow * glow;
            strength = strength.max(glow);
        }
        // It stands off the wall, or it would scorch what the shield hugs.
        let point = sum.xyz() / sum.w;
        let place = point + (point - placed.center()).clamp_length_max(0.5 * impacts.unit);
        let light = glow_hue(look, field, &warnings) * strength;
        glows.add(shield, &warnings.repaired(&look.light), light, (place, impacts.unit), layers);
    }
}
