//! Single colours.

use bevy::prelude::*;
use bevy_egui::egui::{self, DragValue, Ui};

use crate::settings::MAX_BRIGHTNESS;

/// A box whose text is handed back once it has been changed and left.
pub(super) fn committed_text(ui: &mut Ui, stored: &str, hint: &str, width: f32) -> Option<String> {
    let id = ui.next_auto_id().with("typed");
    let mut typed =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| stored.into());
    let field = ui.add(egui::TextEdit::singleline(&mut typed).hint_text(hint).desired_width(width));
    // Not `Response::has_focus`, which is false while the user is in another window, copying a path.
    if ui.memory(|memory| memory.has_focus(field.id)) {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (field.lost_focus() && typed.trim() != stored).then(|| typed.trim().into())
}

/// Text that is no colour is dropped.
fn hex_ui(ui: &mut Ui, linear: &mut [f32; 4]) -> bool {
    let hex = Srgba::from(LinearRgba::from_f32_array(*linear).with_alpha(1.0)).to_hex();
    let typed = committed_text(ui, &hex, "#rrggbb", 62.0).and_then(|typed| Srgba::hex(typed).ok());
    if let Some(typed) = typed {
        let alpha = if typed.alpha < 1.0 { typed.alpha } else { linear[3] };
        *linear = LinearRgba::from(typed).with_alpha(alpha).to_f32_array();
    }
    typed.is_some()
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
    let picked = hex_ui(ui, &mut hue) || picked;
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

fn is_toggled(ui: &mut Ui, label: &str, color: &mut Option<Color>) -> bool {
    let mut is_set = color.is_some();
    let is_toggled = ui.checkbox(&mut is_set, label).changed();
    if is_toggled {
        *color = is_set.then_some(Color::srgb(0.3, 1.0, 0.4));
    }
    is_toggled
}

pub(super) fn optional_color_ui(ui: &mut Ui, color: &mut Option<Color>) -> bool {
    is_toggled(ui, "", color) | color.as_mut().is_some_and(|color| color_ui(ui, color))
}

/// Paints a strip from left to right. `color_at` takes a share of its length.
pub(super) fn paint_ramp(ui: &Ui, strip: egui::Rect, color_at: impl Fn(f32) -> LinearRgba) {
    const STEPS: u32 = 42;
    let mut mesh = egui::Mesh::default();
    for step in 0..=STEPS {
        let along = step as f32 / STEPS as f32;
        let (color, x) = (swatch(color_at(along)), egui::lerp(strip.x_range(), along));
        mesh.colored_vertex(egui::pos2(x, strip.top()), color);
        mesh.colored_vertex(egui::pos2(x, strip.bottom()), color);
        if let Some(left) = (2 * step).checked_sub(2) {
            mesh.add_triangle(left, left + 1, left + 2);
            mesh.add_triangle(left + 1, left + 2, left + 3);
        }
    }
    ui.painter().add(mesh);
}

/// What is brighter than white keeps its hue.
pub(super) fn swatch(color: LinearRgba) -> egui::Color32 {
    let hue = color.to_vec3() / color.to_vec3().max_element().max(1.0);
    egui::Rgba::from_rgba_unmultiplied(hue.x, hue.y, hue.z, color.alpha).into()
}

/// An optional tint, with a rainbow to slide along.
pub(crate) fn hue_ui(ui: &mut Ui, label: &str, tint: &mut Option<Color>) -> bool {
    let mut changed = is_toggled(ui, label, tint);
    let (strip, drag) =
        ui.allocate_exact_size(egui::vec2(96.0, 14.0), egui::Sense::click_and_drag());
    paint_ramp(ui, strip, |along| Hsva::hsv(359.9 * along, 1.0, 1.0).into());
    if let Some(pointer) = drag.on_hover_text("Recolour the whole look").interact_pointer_pos() {
        let hue = egui::remap_clamp(pointer.x, strip.x_range(), 0.0..=359.9);
        let picked = Some(LinearRgba::from(Hsva::hsv(hue, 0.9, 1.0)).into());
        changed |= core::mem::replace(tint, picked) != picked;
    }
    if let Some(tint) = tint {
        let x = egui::lerp(strip.x_range(), Hsva::from(*tint).hue / 360.0);
        ui.painter().vline(x, strip.y_range().expand(2.0), (2.0, egui::Color32::WHITE));
        let mut linear = tint.to_linear().to_f32_array();
        if hex_ui(ui, &mut linear) {
            (*tint, changed) = (LinearRgba::from_f32_array(linear).into(), true);
        }
    }
    changed
}
