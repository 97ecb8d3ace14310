//! Fades the lights below a dissolve.

use bevy::prelude::*;

use super::{meshes::members::Ownership, playback::Dissolve};
use crate::engine::lights::DimmedLights;

/// It runs last in the frame, so that a light which was spawned late is not seen at full strength.
pub(super) fn fade_lights(
    lights: Query<
        Entity,
        Or<(With<PointLight>, With<SpotLight>, With<RectLight>, With<DirectionalLight>)>,
    >,
    dissolves: Query<&Dissolve>,
    ownership: Ownership,
    mut dimmed: ResMut<DimmedLights>,
) {
    dimmed.0.clear();
    if !dissolves.is_empty() {
        dimmed.0.extend(ownership.of(lights.iter()).filter_map(|(light, owners)| {
            let progress = dissolves.get(owners.dissolve?).ok()?.progress();
            (progress > 0.0).then_some((light, 1.0 - progress))
        }));
    }
}
