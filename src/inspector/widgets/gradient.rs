//! A gradient, with stops that can be dragged.
//!
//! A look holds evenly spaced colours, so stops that have been moved are sampled to as many as it can hold.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::color::{color_ui, paint_ramp, swatch};
use crate::settings::MAX_GRADIENT_COLORS;

const SIZE: egui::Vec2 = egui::vec2(176.0, 28.0);

#[derive(Clone, Default)]
struct Stops {
    /// Each with its share of the way along. They keep their order as they pass each other.
    all: Vec<(f32, Color)>,
    selected: usize,
    /// The gradient that they stand for.
    colors: Vec<Color>,
}

fn even_place(index: usize, count: usize) -> f32 {
    index as f32 / (count.max(2) - 1) as f32
}

impl Stops {
    fn of(colors: &[Color], selected: usize) -> Self {
        let all = colors
            .iter()
            .enumerate()
            .map(|(index, color)| (even_place(index, colors.len()), *color));
        Self { all: all.collect(), selected, colors: colors.into() }
    }

    fn color_at(&self, along: f32) -> LinearRgba {
        let before =
            self.all.iter().filter(|stop| stop.0 <= along).max_by(|a, b| a.0.total_cmp(&b.0));
        let after =
            self.all.iter().filter(|stop| stop.0 > along).min_by(|a, b| a.0.total_cmp(&b.0));
        let (Some(before), Some(after)) = (before, after) else {
            return before.or(after).map_or_default(|stop| stop.1.to_linear());
        };
        // As the shaders blend them.
        let share = f32::inverse_lerp(before.0, after.0, along);
        let roots = |color: Color| color.to_linear().to_vec3().map(f32::sqrt).extend(color.alpha());
        let mixed = roots(before.1).lerp(roots(after.1), share);
        LinearRgba::from_vec3(mixed.xyz() * mixed.xyz()).with_alpha(mixed.w)
    }

    fn sampled(&self) -> Vec<Color> {
        let count = self.all.len();
        if count == 1
            || self.all.iter().enumerate().all(|(index, stop)| stop.0 == even_place(index, count))
        {
            return self.all.iter().map(|stop| stop.1).collect();
        }
        let places = (0..MAX_GRADIENT_COLORS).map(|index| even_place(index, MAX_GRADIENT_COLORS));
        places.map(|along| self.color_at(along).into()).collect()
    }

    fn strip_ui(&mut self, ui: &mut Ui) {
        let (area, click) = ui.allocate_exact_size(SIZE, egui::Sense::click());
        let strip = area.shrink2(egui::vec2(6.0, 0.0)).with_max_y(area.top() + 15.0);
        let along = |pointer: egui::Pos2| egui::remap_clamp(pointer.x, strip.x_range(), 0.0..=1.0);
        paint_ramp(ui, strip, |along| self.color_at(along));
        let has_room = self.all.len() < MAX_GRADIENT_COLORS;
        if let Some(pointer) = click.interact_pointer_pos().filter(|_| click.clicked() && has_room)
        {
            self.selected = self.all.len();
            self.all.push((along(pointer), self.color_at(along(pointer)).into()));
        }
        for (index, (place, color)) in self.all.iter_mut().enumerate() {
            let middle = egui::pos2(egui::lerp(strip.x_range(), *place), area.bottom() - 6.0);
            let reach = egui::Rect::from_center_size(middle, egui::Vec2::splat(14.0));
            let handle = ui.interact(reach, click.id.with(index), egui::Sense::click_and_drag());
            if let Some(pointer) = handle.interact_pointer_pos() {
                self.selected = index;
                if handle.dragged() {
                    *place = along(pointer);
                }
            }
            let outline = if index == self.selected {
                (2.0, egui::Color32::WHITE)
            } else {
                (1.0, egui::Color32::GRAY)
            };
            ui.painter().circle(middle, 5.0, swatch(color.to_linear().with_alpha(1.0)), outline);
        }
        click.on_hover_text("Click to add a stop, and drag one to move it");
    }
}

/// Edits a gradient of one to eight evenly spaced colours.
pub fn gradient_ui(ui: &mut Ui, colors: &mut Vec<Color>) -> bool {
    let id = ui.next_auto_id();
    let mut stops = ui.data_mut(|data| data.remove_temp::<Stops>(id)).unwrap_or_default();
    if stops.colors != *colors {
        stops = Stops::of(colors, stops.selected);
    }
    let before = stops.all.clone();
    ui.vertical(|ui| {
        stops.strip_ui(ui);
        stops.selected = stops.selected.min(stops.all.len().saturating_sub(1));
        ui.horizontal(|ui| {
            if let Some((_, color)) = stops.all.get_mut(stops.selected) {
                color_ui(ui, color);
            }
            let remove = ui.add_enabled(stops.all.len() > 1, egui::Button::new("✖").small());
            if remove.on_hover_text("Remove this stop").clicked() {
                stops.all.remove(stops.selected);
            }
        });
    });
    let changed = stops.all != before;
    if changed {
        stops.colors = stops.sampled();
        colors.clone_from(&stops.colors);
    }
    ui.data_mut(|data| data.insert_temp(id, stops));
    changed
}
