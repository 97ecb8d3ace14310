//! Fades the lights below a dissolve, and has its edge throw light of its own.

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    looks::Looks,
    meshes::members::{Model, Ownership, Part},
    playback::Dissolve,
};
use crate::{
    cast_light::Glows,
    engine::lights::DimmedLights,
    mask::rows::{MeshRow, SHAPE_SWEEP, unpack_tint},
    table::{InstanceRow, InstanceTable},
    volumes::world_bounds,
};

/// A light comes up over this share of a run, and dies down over as much.
const RAMP: f32 = 0.2;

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

/// Where the edge is, roughly, on a model with this middle.
fn front_near(middle: Vec3, row: &MeshRow) -> Vec3 {
    let terms = row.shape_terms;
    match row.shape_code {
        0 => middle,
        SHAPE_SWEEP => {
            let ahead = row.progress - terms.dot(middle.extend(1.0));
            middle + terms.xyz() * (ahead / terms.xyz().length_squared())
        }
        _ if terms.w > 0.0 => terms.xyz().lerp(middle, row.progress),
        _ => middle.lerp(terms.xyz(), row.progress),
    }
}

/// Each model has one light.
pub(super) fn cast_lights(
    parts: Query<
        (
            &Part,
            &InstanceRow,
            &GlobalTransform,
            Option<&Aabb>,
            &InheritedVisibility,
            Option<&RenderLayers>,
        ),
        Without<Disabled>,
    >,
    models: Query<(&Model, &Dissolve)>,
    looks: Res<Looks>,
    table: Res<InstanceTable>,
    mut glows: ResMut<Glows>,
) {
    if !looks.any_casts_light() {
        return;
    }
    let mut lit = EntityHashMap::new();
    for (part, row, transform, bounds, visibility, layers) in &parts {
        if visibility.get()
            && let Ok((model, dissolve)) = models.get(part.root)
            && (0.0 < dissolve.progress() && dissolve.progress() < 1.0)
            && let Some(look) = looks.parts(model.style.id())
            && look.light.intensity > 0.0
            && let Some(row) = row.get()
        {
            let bounds = world_bounds(&bounds.copied().unwrap_or_default(), transform);
            let (min, max, ..) =
                lit.entry(part.root).or_insert((Vec3A::MAX, Vec3A::MIN, row, look, layers));
            (*min, *max) = (min.min(bounds.min()), max.max(bounds.max()));
        }
    }
    for (root, (min, max, row, look, layers)) in lit {
        let row: MeshRow = table.read(row);
        let colors = look.numbers.edge_colors.iter().take(look.numbers.edge_steps as usize + 1);
        let edge: Vec3 = colors.map(|roots| roots.xyz() * roots.xyz()).sum();
        let hue = (unpack_tint(row.tint).or(unpack_tint(look.numbers.tint)))
            .unwrap_or(edge / edge.max_element().max(1e-6));
        let strength =
            EaseFunction::SmoothStep.sample_clamped(row.progress.min(1.0 - row.progress) / RAMP);
        let place = front_near(min.midpoint(max).into(), &row);
        glows.add(root, &look.light, hue * strength, (place, row.length_unit), layers);
    }
}
