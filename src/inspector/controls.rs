//! Controls for an entity's own state: playback, health, hits.

use bevy::prelude::*;
use bevy_egui::egui;

use super::widgets::{optional_color_ui, settings_ui};
use crate::{
    dissolve::{Cutter, Dissolve, DissolveMaterial},
    force_field::{ForceField, ForceFieldHit, Reach},
};

const TRIAL_SECONDS: f32 = 2.0;

fn share_slider(ui: &mut egui::Ui, label: &str, value: &mut f32) -> bool {
    let mut shown = if value.is_nan() { 0.0 } else { *value };
    let changed = ui
        .add(
            egui::Slider::new(&mut shown, 0.0..=1.0)
                .clamping(egui::SliderClamping::Edits)
                .text(label),
        )
        .changed();
    if changed {
        *value = shown;
    }
    changed
}

pub(super) fn force_field(ui: &mut egui::Ui, world: &mut World, entity: Entity) {
    let Some(mut stored) = world.get_mut::<ForceField>(entity) else {
        return;
    };
    let mut field = stored.clone();
    share_slider(ui, "health", &mut field.health);
    let row = ui.horizontal(|ui| {
        if ui.button(if field.raised { "Lower" } else { "Raise" }).clicked() {
            field.raised = !field.raised;
        }
        let hit = ui.button("Test hit").clicked();
        optional_color_ui(ui, "team tint", &mut field.tint);
        hit
    });
    stored.set_if_neq(field);
    if row.inner {
        let point = point_in_view(world, entity, ui.input(|input| input.time) as f32);
        world.trigger(ForceFieldHit::new(entity, point));
    }
    ui.separator();
}

/// Somewhere off the side of the shield that faces the camera, different each time.
fn point_in_view(world: &mut World, entity: Entity, seed: f32) -> Vec3 {
    let mut cameras = world.query_filtered::<(&Camera, &GlobalTransform), With<Camera3d>>();
    let camera = cameras.iter(world).max_by_key(|(camera, _)| (camera.is_active, camera.order));
    let eye = camera.map_or(Vec3::Z, |(_, transform)| transform.translation());
    let Reach { center, radius } = world.get(entity).copied().unwrap_or_default();
    let jitter = (Vec3::new(37.0, 53.0, 71.0) * seed).map(f32::sin) * 0.45;
    let direction = ((eye - center).normalize_or(Vec3::Z) + jitter).normalize_or(Vec3::Z);
    center + direction * radius
}

/// A dissolve that is started here takes its look from `model`.
pub(super) fn dissolve(ui: &mut egui::Ui, world: &mut World, entity: Entity, model: &Dissolve) {
    let mut progress = world.get::<Dissolve>(entity).map_or(0.0, Dissolve::progress);
    let scrubbed = share_slider(ui, "progress", &mut progress);
    let mut restart = None;
    ui.horizontal(|ui| {
        if let Some(mut dissolve) = world.get_mut::<Dissolve>(entity) {
            if scrubbed {
                dissolve.pause();
                dissolve.set_progress(progress);
            }
            let is_paused = dissolve.is_paused();
            if ui.button(if is_paused { "Play" } else { "Pause" }).clicked() {
                if is_paused { dissolve.resume() } else { dissolve.pause() }
            }
            if ui.button("Reverse").clicked() {
                dissolve.reverse();
            }
        } else if scrubbed {
            restart = Some(Dissolve::at(progress));
        }
        for (label, trial) in [
            ("Vanish", Dissolve::vanish(TRIAL_SECONDS)),
            ("Appear", Dissolve::appear(TRIAL_SECONDS)),
            ("Repeat", Dissolve::vanish(TRIAL_SECONDS).ping_pong()),
        ] {
            if ui.button(label).clicked() {
                restart = Some(trial);
            }
        }
    });
    if let Some(dissolve) = restart {
        world.entity_mut(entity).insert(dissolve.looking_like(model));
    }
    ui.separator();
}

pub(super) fn material_progress(
    ui: &mut egui::Ui,
    world: &mut World,
    id: AssetId<DissolveMaterial>,
) {
    let mut progress = world
        .resource::<Assets<DissolveMaterial>>()
        .get(id)
        .map_or(0.0, |material| material.progress);
    if share_slider(ui, "progress", &mut progress)
        && let Some(mut material) = world.resource_mut::<Assets<DissolveMaterial>>().get_mut(id)
    {
        material.progress = progress;
    }
    ui.separator();
}

pub(super) fn cutter(ui: &mut egui::Ui, world: &mut World, entity: Entity) {
    let server = world.resource::<AssetServer>().clone();
    if let Some(mut cutter) = world.get_mut::<Cutter>(entity) {
        if settings_ui(ui, cutter.bypass_change_detection(), &server) {
            cutter.set_changed();
        }
        ui.separator();
    }
}
