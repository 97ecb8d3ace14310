//! Lays a group of settings out as rows.

use bevy::prelude::*;
use bevy_egui::egui::{self, DragValue, Ui, emath::Numeric};

use super::{
    color::{color_ui, hue_ui, optional_color_ui},
    gradient::gradient_ui,
    image::{ImageShelf, image_ui},
    relevance::relevant,
};
use crate::settings::{Choice, Field, List, Settings, Value, problem_with};

const LABEL_WIDTH: f32 = 92.0;

/// Edits every field of a [`ForceFieldMaterial`](crate::ForceFieldMaterial), a
/// [`DissolveStyle`](crate::DissolveStyle), a [`Cutter`](crate::Cutter) or any of their parts.
/// `asset_server` loads the images that are typed in.
pub fn settings_ui<T: Settings + Default>(
    ui: &mut Ui,
    settings: &mut T,
    asset_server: &AssetServer,
) -> bool {
    Form { server: asset_server, shelf: None, shows_all: true }.show(
        ui,
        settings,
        &mut T::default(),
    )
}

pub(crate) struct Form<'a> {
    pub server: &'a AssetServer,
    /// Without one, images are typed in.
    pub shelf: Option<ImageShelf<'a>>,
    /// Whether settings that have no effect are shown too.
    pub shows_all: bool,
}

impl Form<'_> {
    /// The reset buttons go back to `preset`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        settings: &mut dyn Settings,
        preset: &mut dyn Settings,
    ) -> bool {
        let (fields, mut changed) = (settings.fields(), false);
        let shown = if self.shows_all { (0..fields.len()).collect() } else { relevant(settings) };
        for index in shown {
            let field = &fields[index];
            let section = egui::CollapsingHeader::new(field.name.replace('_', " "));
            let section = match settings.value(index).zip(preset.value(index)) {
                Some((Value::Group(group), Value::Group(preset))) => {
                    section.show(ui, |ui| self.show(ui, group, preset))
                }
                Some((Value::List(list), Value::List(preset))) => {
                    section.show(ui, |ui| self.list(ui, field, list, preset))
                }
                Some((mut value, preset)) => {
                    // Its ids must not depend on how many rows come before it.
                    let scope = egui::UiBuilder::new().id(ui.id().with(field.name));
                    let row = |ui: &mut Ui| {
                        ui.horizontal(|ui| self.row(ui, field, &mut value, preset)).inner
                    };
                    if ui.scope_builder(scope, row).inner {
                        // Typing can go past the end of a slider.
                        problem_with(field, &mut value);
                        changed = true;
                    }
                    continue;
                }
                None => continue,
            };
            section.header_response.on_hover_text(field.description);
            changed |= section.body_returned == Some(true);
        }
        changed
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        list: &mut dyn List,
        preset: &mut dyn List,
    ) -> bool {
        let has_room = (list.items().len() as f64) < *field.range.end();
        let mut changed = ui.add_enabled(has_room, egui::Button::new("Add")).clicked();
        if changed {
            list.push_default();
        }
        let (mut removed, mut plain) = (None, list.default_item());
        let mut presets = preset.items().into_iter();
        for (index, item) in list.items().into_iter().enumerate() {
            let preset = presets.next();
            ui.collapsing((index + 1).to_string(), |ui| {
                if ui.button("Remove").clicked() {
                    removed = Some(index);
                }
                changed |= match preset {
                    Some(preset) => self.show(ui, item, preset),
                    None => self.show(ui, item, &mut *plain),
                };
            });
        }
        if let Some(index) = removed {
            list.remove_item(index);
        }
        changed || removed.is_some()
    }

    fn row(&mut self, ui: &mut Ui, field: &Field, value: &mut Value, preset: Value) -> bool {
        let typical = match &preset {
            Value::Number(number) => f64::from(number.abs()),
            Value::Count(count) => f64::from(**count),
            _ => 0.0,
        };
        // That of a text box, which may appear in the row.
        ui.set_min_height(19.0);
        let was_reset = reset_ui(ui, value, preset);
        let label =
            ui.label(field.name.replace('_', " ")).on_hover_ui(|ui| _ = ui.label(tooltip(field)));
        ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
        let changed = match value {
            Value::Number(number) => number_ui(ui, field, *number, typical),
            Value::Count(count) => number_ui(ui, field, *count, typical),
            Value::Flag(flag) => ui.checkbox(flag, "").changed(),
            Value::Vec2(vector) => vector_ui(ui, vector.as_mut()),
            Value::Vec3(vector) => vector_ui(ui, vector.as_mut()),
            Value::Color(color) => color_ui(ui, color),
            Value::OptionalColor(color) if field.name == "tint" => hue_ui(ui, "", color),
            Value::OptionalColor(color) => optional_color_ui(ui, color),
            Value::Gradient(colors) => gradient_ui(ui, colors),
            Value::Texture(image) => image_ui(ui, image, self.server, self.shelf.as_mut()),
            Value::Choice(choice) => choice_ui(ui, *choice),
            Value::Group(_) | Value::List(_) => false,
        };
        if !field.unit.is_empty() {
            let unit =
                field.unit.replace("world ", "").replace(" a second", "/s").replace("seconds", "s");
            ui.add(egui::Label::new(egui::RichText::new(unit).weak()).truncate());
        }
        changed || was_reset
    }
}

fn tooltip(field: &Field) -> String {
    let Field { description, range, unit, .. } = field;
    if range.start() == range.end() {
        return (*description).into();
    }
    format!("{description}\n\nFrom {} to {} {unit}", range.start(), range.end())
}

fn reset_ui(ui: &mut Ui, value: &mut Value, default: Value) -> bool {
    fn button<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, default: &mut T) -> bool {
        let button = ui.add_enabled(value != default, egui::Button::new("⟲").small().frame(false));
        let clicked = button.on_hover_text("Reset").clicked();
        if clicked {
            value.clone_from(default);
        }
        clicked
    }
    match (value, default) {
        (Value::Number(value), Value::Number(default)) => button(ui, *value, default),
        (Value::Count(value), Value::Count(default)) => button(ui, *value, default),
        (Value::Flag(value), Value::Flag(default)) => button(ui, *value, default),
        (Value::Vec2(value), Value::Vec2(default)) => button(ui, *value, default),
        (Value::Vec3(value), Value::Vec3(default)) => button(ui, *value, default),
        (Value::Color(value), Value::Color(default)) => button(ui, *value, default),
        (Value::OptionalColor(value), Value::OptionalColor(default)) => button(ui, *value, default),
        (Value::Gradient(value), Value::Gradient(default)) => button(ui, *value, default),
        (Value::Texture(value), Value::Texture(default)) => button(ui, *value, default),
        (Value::Choice(value), Value::Choice(default)) => {
            let mut chosen = value.chosen();
            let clicked = button(ui, &mut chosen, &mut default.chosen());
            value.choose(chosen);
            clicked
        }
        _ => false,
    }
}

/// A slider spans a few times the preset's value, which is `typical`. Typing reaches the rest.
fn number_ui<N: Numeric>(ui: &mut Ui, field: &Field, number: &mut N, typical: f64) -> bool {
    let (min, max) = (*field.range.start(), *field.range.end());
    // Seeds and bit masks have no order to slide along.
    if max >= f64::from(u32::MAX) {
        return ui.add(DragValue::new(number).speed(0.1)).changed();
    }
    let useful = match field.unit {
        _ if max <= 1.0 => max,
        _ if N::INTEGRAL && max > 64.0 => (4.0 * typical).max(1000.0),
        "" => (4.0 * typical).max(4.0),
        _ if typical > 0.0 => 4.0 * typical,
        "lengths" => 0.1,
        _ => 2.0,
    };
    ui.spacing_mut().slider_width = 110.0;
    let range = N::from_f64(min.max(-useful))..=N::from_f64(max.min(useful));
    ui.add(egui::Slider::new(number, range).clamping(egui::SliderClamping::Never).max_decimals(4))
        .changed()
}

fn vector_ui(ui: &mut Ui, components: &mut [f32]) -> bool {
    let drags =
        components.iter_mut().map(|component| ui.add(DragValue::new(component).speed(0.005)));
    drags.filter(egui::Response::changed).count() > 0
}

fn choice_ui(ui: &mut Ui, choice: &mut dyn Choice) -> bool {
    let (options, mut chosen) = (choice.options(), choice.chosen());
    let combo = egui::ComboBox::from_id_salt("choice").show_index(
        ui,
        &mut chosen,
        options.len(),
        |index| options[index],
    );
    choice.choose(chosen);
    combo.changed()
}
