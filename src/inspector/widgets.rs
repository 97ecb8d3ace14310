//! Widgets for settings. Each returns whether the artist changed the value.

use bevy::{asset::AssetPath, prelude::*};
use bevy_egui::egui::{self, DragValue, Ui, emath::Numeric};

use crate::{
    preset::resolve_image_path,
    settings::{
        Choice, Field, List, MAX_BRIGHTNESS, MAX_GRADIENT_COLORS, Settings, Value, problem_with,
    },
};

const LABEL_WIDTH: f32 = 92.0;

/// Edits every field of a [`ForceFieldMaterial`](crate::ForceFieldMaterial), a
/// [`DissolveStyle`](crate::DissolveStyle), a [`Cutter`](crate::Cutter) or any of their parts.
/// `asset_server` loads the images that are typed in.
pub fn settings_ui<T: Settings + Default>(
    ui: &mut Ui,
    settings: &mut T,
    asset_server: &AssetServer,
) -> bool {
    group_ui(ui, settings, &mut T::default(), asset_server)
}

fn group_ui(
    ui: &mut Ui,
    settings: &mut dyn Settings,
    defaults: &mut dyn Settings,
    server: &AssetServer,
) -> bool {
    let mut changed = false;
    for (index, field) in settings.fields().iter().enumerate() {
        let label = field.name.replace('_', " ");
        match settings.value(index).zip(defaults.value(index)) {
            Some((Value::Group(group), Value::Group(defaults))) => {
                let section =
                    ui.collapsing(label, |ui| changed |= group_ui(ui, group, defaults, server));
                section.header_response.on_hover_text(field.description);
            }
            Some((Value::List(list), _)) => {
                let section =
                    ui.collapsing(label, |ui| changed |= list_ui(ui, field, list, server));
                section.header_response.on_hover_text(field.description);
            }
            Some((mut value, default)) => {
                let row = |ui: &mut Ui| {
                    let was_reset = reset_ui(ui, &mut value, default);
                    let width = ui.label(label).on_hover_text(tooltip(field)).rect.width();
                    ui.add_space((LABEL_WIDTH - width).max(0.0));
                    value_ui(ui, field, &mut value, server) || was_reset
                };
                if ui.push_id(field.name, |ui| ui.horizontal(row).inner).inner {
                    // Typing can go past the end of a slider.
                    problem_with(field, &mut value);
                    changed = true;
                }
            }
            None => {}
        }
    }
    changed
}

fn list_ui(ui: &mut Ui, field: &Field, list: &mut dyn List, server: &AssetServer) -> bool {
    let (mut changed, mut removed, mut defaults) = (false, None, list.default_item());
    let items = list.items();
    let has_room = (items.len() as f64) < *field.range.end();
    for (index, item) in items.into_iter().enumerate() {
        ui.collapsing((index + 1).to_string(), |ui| {
            changed |= group_ui(ui, item, &mut *defaults, server);
            if ui.button("Remove").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(index) = removed {
        list.remove_item(index);
    }
    let is_added = ui.add_enabled(has_room, egui::Button::new("Add")).clicked();
    if is_added {
        list.push_default();
    }
    changed || is_added || removed.is_some()
}

fn tooltip(field: &Field) -> String {
    let Field { description, range, unit, .. } = field;
    if range.start() == range.end() {
        return (*description).into();
    }
    format!("{description}\n\nFrom {} to {} {unit}", range.start(), range.end())
}

fn reset_ui(ui: &mut Ui, value: &mut Value, default: Value) -> bool {
    fn button<T: PartialEq>(ui: &mut Ui, value: &mut T, default: &mut T) -> bool {
        let button = ui.add_enabled(value != default, egui::Button::new("⟲").small().frame(false));
        let clicked = button.on_hover_text("Reset to the default").clicked();
        if clicked {
            core::mem::swap(value, default);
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

fn value_ui(ui: &mut Ui, field: &Field, value: &mut Value, server: &AssetServer) -> bool {
    let changed = match value {
        Value::Number(number) => number_ui(ui, field, *number),
        Value::Count(count) => number_ui(ui, field, *count),
        Value::Flag(flag) => ui.checkbox(flag, "").changed(),
        Value::Vec2(vector) => vector_ui(ui, vector.as_mut()),
        Value::Vec3(vector) => vector_ui(ui, vector.as_mut()),
        Value::Color(color) => color_ui(ui, color),
        Value::OptionalColor(color) => optional_color_ui(ui, "", color),
        Value::Gradient(colors) => gradient_ui(ui, colors),
        Value::Texture(image) => texture_ui(ui, image, server),
        Value::Choice(choice) => choice_ui(ui, *choice),
        Value::Group(_) | Value::List(_) => false,
    };
    let unit = field.unit.replace("world ", "").replace(" a second", "/s").replace("seconds", "s");
    if !unit.is_empty() {
        ui.weak(unit).on_hover_text(field.unit);
    }
    changed
}

fn number_ui<N: Numeric>(ui: &mut Ui, field: &Field, number: &mut N) -> bool {
    let (min, max) = (*field.range.start(), *field.range.end());
    // Seeds and bit masks have no order to slide along.
    if max >= f64::from(u32::MAX) {
        return ui.add(DragValue::new(number).speed(0.1)).changed();
    }
    ui.spacing_mut().slider_width = 110.0;
    let slider = egui::Slider::new(number, N::from_f64(min)..=N::from_f64(max))
        .clamping(egui::SliderClamping::Edits)
        .logarithmic(max > 12.0 || (max >= 10.0 && !N::INTEGRAL))
        .smallest_positive(if N::INTEGRAL { 1.0 } else { 0.001 });
    ui.add(slider).changed()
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

fn texture_ui(ui: &mut Ui, image: &mut Option<Handle<Image>>, server: &AssetServer) -> bool {
    let id = ui.id().with("path");
    let stored = image.as_ref().and_then(Handle::path).map(ToString::to_string).unwrap_or_default();
    let mut typed =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| stored.clone());
    let hint = if image.is_some() { "made in code" } else { "asset path" };
    let field = ui.add(egui::TextEdit::singleline(&mut typed).hint_text(hint).desired_width(140.0));
    // Not `Response::has_focus`, which is false while the user is in another window, copying a path.
    if ui.memory(|memory| memory.has_focus(field.id)) {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    if image.is_some() && ui.small_button("✖").on_hover_text("Use no image").clicked() {
        *image = None;
        return true;
    }
    let typed = typed.trim();
    if !field.lost_focus() || typed == stored {
        return false;
    }
    if typed.is_empty() {
        return image.take().is_some();
    }
    match resolve_image_path(&AssetPath::default(), typed) {
        Ok(path) if !path.is_unapproved() => {
            *image = Some(server.load(path));
            return true;
        }
        Ok(_) => warn!("`{typed}` is outside the assets folder"),
        Err(error) => warn!("`{typed}` is not an asset path: {error}"),
    }
    false
}

/// Edits a colour that may be brighter than white, as a hue and a brightness.
pub fn color_ui(ui: &mut Ui, color: &mut Color) -> bool {
    let linear = color.to_linear();
    // Kept while the picker is in use, or darkening the hue would pull the brightness down with it.
    let id = ui.next_auto_id();
    let remembered =
        ui.data(|data| data.get_temp::<(LinearRgba, f32)>(id)).filter(|(of, _)| *of == linear);
    let mut brightness =
        remembered.map_or(linear.to_vec3().max_element().max(1.0), |(_, brightness)| brightness);
    let mut hue = (linear.to_vec3() / brightness).extend(linear.alpha).to_array();

    // An open picker reports its own rounding as a change.
    let shown = Vec4::from(hue);
    let picked = ui.color_edit_button_rgba_unmultiplied(&mut hue).changed()
        && !shown.abs_diff_eq(hue.into(), 1e-5);
    let speed = 0.01 * brightness;
    let drag =
        DragValue::new(&mut brightness).range(1.0..=MAX_BRIGHTNESS).clamp_existing_to_range(false);
    let scaled =
        ui.add(drag.speed(speed).max_decimals(2).prefix("×")).on_hover_text("Brightness").changed();
    if picked || scaled {
        let edited = (LinearRgba::from_f32_array(hue) * brightness).with_alpha(hue[3]);
        ui.data_mut(|data| data.insert_temp(id, (edited, brightness)));
        *color = edited.into();
    }
    picked || scaled
}

pub(super) fn optional_color_ui(ui: &mut Ui, label: &str, color: &mut Option<Color>) -> bool {
    let mut is_set = color.is_some();
    let is_toggled = ui.checkbox(&mut is_set, label).changed();
    if is_toggled {
        *color = is_set.then_some(Color::srgb(0.3, 1.0, 0.4));
    }
    color.as_mut().is_some_and(|color| color_ui(ui, color)) || is_toggled
}

/// Edits a gradient of one to eight evenly spaced colours.
pub fn gradient_ui(ui: &mut Ui, colors: &mut Vec<Color>) -> bool {
    let mut changed = false;
    ui.vertical(|ui| {
        gradient_bar(ui, colors);
        let count = colors.len();
        let mut edit: Option<(usize, fn(&mut Vec<Color>, usize))> = None;
        for (index, color) in colors.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                changed |= color_ui(ui, color);
                let mut button = |enabled, label, hint| {
                    ui.add_enabled(enabled, egui::Button::new(label).small())
                        .on_hover_text(hint)
                        .clicked()
                };
                if button(index > 0, "⏶", "Move up") {
                    edit = Some((index, |colors, index| colors.swap(index - 1, index)));
                }
                if button(count < MAX_GRADIENT_COLORS, "+", "Add a colour after this one") {
                    edit = Some((index, |colors, index| colors.insert(index, colors[index])));
                }
                if button(count > 1, "✖", "Remove") {
                    edit = Some((index, |colors, index| _ = colors.remove(index)));
                }
            });
        }
        if let Some((index, edit)) = edit {
            edit(colors, index);
            changed = true;
        }
    });
    changed
}

fn gradient_bar(ui: &mut Ui, colors: &[Color]) {
    let (bar, _) = ui.allocate_exact_size(egui::vec2(160.0, 10.0), egui::Sense::hover());
    let mut mesh = egui::Mesh::default();
    let stops = colors.len().max(2) as u32;
    for (stop, color) in (0..stops).zip(colors.iter().cycle()) {
        let hue = color.to_linear().to_vec3();
        let hue = hue / hue.max_element().max(1.0);
        let color = egui::Rgba::from_rgba_unmultiplied(hue.x, hue.y, hue.z, color.alpha()).into();
        let x = egui::lerp(bar.x_range(), stop as f32 / (stops - 1) as f32);
        mesh.colored_vertex(egui::pos2(x, bar.top()), color);
        mesh.colored_vertex(egui::pos2(x, bar.bottom()), color);
        if let Some(left) = (2 * stop).checked_sub(2) {
            mesh.add_triangle(left, left + 1, left + 2);
            mesh.add_triangle(left + 1, left + 2, left + 3);
        }
    }
    ui.painter().add(mesh);
}
