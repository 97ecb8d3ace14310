//! Plays the selection: a dissolve's run, a shield's health and hits, and the pace of time.

use core::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use crate::{
    dissolve::{Dissolve, DissolveMaterial, Origin, Repeat},
    force_field::{ForceField, ForceFieldHit, Reach},
};

const STEP: Duration = Duration::from_micros(16_667);
const EASINGS: [EaseFunction; 7] = {
    use EaseFunction::*;
    [Linear, SmoothStep, QuadraticIn, QuadraticOut, CubicIn, CubicOut, CubicInOut]
};

/// What the panel has borrowed from the game, and gives back when it closes.
#[derive(Resource, Default)]
pub(super) struct Timeline {
    /// The game's own speed, and whether it was paused.
    pace: Option<(f32, bool)>,
    is_stepping: bool,
    /// A shield whose level is held, with its own `transition`.
    held: Option<(Entity, f32)>,
    /// A shield under fire, with the hits to a second and the share of a hit that is due.
    barrage: Option<(Entity, f32, f32)>,
    pub sets_origin: bool,
}

/// Just after Bevy's clocks have been updated.
pub(super) fn step_time(
    mut timeline: ResMut<Timeline>,
    mut game: ResMut<Time<Virtual>>,
    mut current: ResMut<Time>,
) {
    if core::mem::take(&mut timeline.is_stepping) {
        game.advance_by(STEP);
        *current = game.as_generic();
    }
}

fn share_slider(ui: &mut egui::Ui, label: &str, value: &mut f32) -> bool {
    let mut shown = if value.is_nan() { 0.0 } else { *value };
    let changed = ui
        .add(
            egui::Slider::new(&mut shown, 0.0..=1.0)
                .clamping(egui::SliderClamping::Edits)
                .custom_formatter(|share, _| format!("{share:.2}"))
                .text(label),
        )
        .changed();
    if changed {
        *value = shown;
    }
    changed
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

impl Timeline {
    /// Lets go of all but the shield that is still selected.
    pub fn release(&mut self, world: &mut World, kept: Option<Entity>) {
        self.barrage.take_if(|(shield, ..)| Some(*shield) != kept);
        if let Some((shield, transition)) = self.held.take_if(|(shield, _)| Some(*shield) != kept)
            && let Some(mut field) = world.get_mut::<ForceField>(shield)
        {
            field.transition = transition;
        }
    }

    pub fn restore_pace(&mut self, world: &mut World) {
        if let Some((speed, was_paused)) = self.pace.take() {
            let mut time = world.resource_mut::<Time<Virtual>>();
            time.set_relative_speed(speed);
            if was_paused { time.pause() } else { time.unpause() }
        }
    }

    /// It acts on the whole game, so that animations and particles keep in step.
    pub fn pace_ui(&mut self, ui: &mut Ui, world: &mut World) {
        let mut time = world.resource_mut::<Time<Virtual>>();
        let before @ (mut speed, mut is_frozen) = (time.relative_speed(), time.is_paused());
        ui.horizontal(|ui| {
            ui.toggle_value(&mut is_frozen, "Freeze").on_hover_text("Pause the whole game");
            if ui.button("Step").on_hover_text("One frame on").clicked() {
                (is_frozen, self.is_stepping) = (true, true);
            }
            let slider =
                egui::Slider::new(&mut speed, 0.02..=1.0).clamping(egui::SliderClamping::Edits);
            ui.add(slider.logarithmic(true).fixed_decimals(2).text("game speed"));
        });
        if (speed, is_frozen) != before && speed.is_finite() {
            self.pace.get_or_insert(before);
            time.set_relative_speed(speed);
            if is_frozen { time.pause() } else { time.unpause() }
        }
    }

    pub fn shield_ui(&mut self, ui: &mut Ui, world: &mut World, entity: Entity) {
        let seconds = world.resource::<Time<Virtual>>().delta_secs();
        let Some(mut stored) = world.get_mut::<ForceField>(entity) else {
            return;
        };
        let (mut field, mut hits) = (stored.clone(), false);
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 76.0;
            share_slider(ui, "health", &mut field.health);
            if share_slider(ui, "level", &mut field.level) {
                self.held.get_or_insert((entity, field.transition));
                field.transition = f32::MAX;
            }
        });
        let goal = (field.raised, field.health > 0.0);
        ui.horizontal(|ui| {
            let button =
                |ui: &mut Ui, label| ui.add_sized([62.0, 18.0], egui::Button::new(label)).clicked();
            field.raised ^= button(ui, if goal.0 { "Lower" } else { "Raise" });
            if button(ui, if goal.1 { "Collapse" } else { "Restore" }) {
                field.health = f32::from(!goal.1);
            }
            hits = button(ui, "Test hit");
        });
        let (_, rate, due) = self.barrage.get_or_insert((entity, 0.0, 0.0));
        ui.add(egui::Slider::new(rate, 0.0..=3.0).text("hits a second"));
        if *rate > 0.0 {
            // It fires from here, so the panel may not rest.
            ui.request_repaint();
        }
        *due += *rate * seconds;
        hits |= *due >= 1.0;
        *due %= 1.0;
        if goal != (field.raised, field.health > 0.0)
            && let Some((_, transition)) = self.held.take()
        {
            field.transition = transition;
        }
        stored.set_if_neq(field);
        if hits {
            let point = point_in_view(world, entity, ui.input(|input| input.time) as f32);
            world.trigger(ForceFieldHit::new(entity, point));
        }
    }

    /// `model` is the entity's dissolve, or the last that it had.
    pub fn dissolve_ui(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        entity: Entity,
        model: &Dissolve,
    ) {
        let current = world.get::<Dissolve>(entity).cloned();
        let (mut dissolve, mut changed) =
            (current.unwrap_or_else(|| Dissolve::at(0.0).looking_like(model)), false);
        ui.horizontal(|ui| {
            let is_paused = dissolve.is_paused();
            if ui
                .add_sized(
                    [44.0, 18.0],
                    egui::Button::new(if is_paused { "Play" } else { "Pause" }),
                )
                .clicked()
            {
                if is_paused {
                    dissolve.resume()
                } else {
                    dissolve.pause()
                }
                changed = true;
            }
            let mut progress = dissolve.progress();
            ui.spacing_mut().slider_width = 190.0;
            if share_slider(ui, "progress", &mut progress) {
                dissolve.pause();
                dissolve.set_progress(progress);
                changed = true;
            }
        });
        ui.horizontal(|ui| {
            let actions: [(_, fn(&mut Dissolve)); _] = [
                ("Vanish", |it| *it = Dissolve::vanish(0.0).looking_like(it)),
                ("Appear", |it| *it = Dissolve::appear(0.0).looking_like(it)),
                ("Reverse", Dissolve::reverse),
            ];
            for (label, action) in actions {
                if ui.button(label).clicked() {
                    action(&mut dissolve);
                    changed = true;
                }
            }
            ui.toggle_value(&mut self.sets_origin, "Set origin")
                .on_hover_text("Then click on the model");
            if ui.add_enabled(dissolve.has_origin(), egui::Button::new("No origin")).clicked() {
                (dissolve.origin, changed) = (Origin::FromStyle, true);
            }
        });
        let mut timing = dissolve.timing();
        ui.horizontal(|ui| {
            egui::ComboBox::from_id_salt("easing")
                .selected_text(format!("{:?}", timing.easing))
                .truncate()
                .show_ui(ui, |ui| {
                    for easing in EASINGS {
                        ui.selectable_value(&mut timing.easing, easing, format!("{easing:?}"));
                    }
                });
            for (label, repeat) in
                [("Once", Repeat::Once), ("Loop", Repeat::Loop), ("To and fro", Repeat::PingPong)]
            {
                ui.selectable_value(&mut timing.repeat, repeat, label);
            }
            let seconds = egui::DragValue::new(&mut timing.seconds)
                .range(0.0..=600.0)
                .clamp_existing_to_range(false);
            ui.add(seconds.speed(0.02).suffix(" s")).on_hover_text("Duration");
        });
        if changed || timing != dissolve.timing() {
            // In place, since one that is inserted would carry on from where the last had got to.
            *world.entity_mut(entity).entry().or_insert(Dissolve::at(0.0)).into_mut() =
                dissolve.with_timing(timing);
        }
    }
}

pub(super) fn material_progress(ui: &mut Ui, world: &mut World, id: AssetId<DissolveMaterial>) {
    let mut progress = world
        .resource::<Assets<DissolveMaterial>>()
        .get(id)
        .map_or(0.0, |material| material.progress);
    if share_slider(ui, "progress", &mut progress)
        && let Some(mut material) = world.resource_mut::<Assets<DissolveMaterial>>().get_mut(id)
    {
        material.progress = progress;
    }
}
