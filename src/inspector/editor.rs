//! Edits one look: presets, undo, export, and its settings.

use bevy::{asset::UntypedAssetId, platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers, util::undoer::Undoer};

use super::{preview::NoisePreview, widgets::settings_ui};
use crate::{
    dissolve::DissolveStyle,
    force_field::ForceFieldMaterial,
    noise::NoiseSettings,
    preset::{Preset, PresetError},
    settings::repaired,
};

pub(super) trait Look: Preset {
    fn noise(&self) -> &NoiseSettings;
}

impl Look for ForceFieldMaterial {
    fn noise(&self) -> &NoiseSettings {
        &self.noise.bake
    }
}

impl Look for DissolveStyle {
    fn noise(&self) -> &NoiseSettings {
        &self.noise.bake
    }
}

#[derive(Default)]
pub(super) struct Editor<L> {
    /// Only for the assets that have been edited.
    histories: HashMap<UntypedAssetId, Undoer<L>>,
    preview: NoisePreview,
    #[cfg(not(target_arch = "wasm32"))]
    save: super::save::SaveBar,
    /// The outcome of the last copy or save, until the look changes.
    status: Option<Result<String, PresetError>>,
    shown: Option<UntypedAssetId>,
}

impl<L: Look> Editor<L> {
    /// Edits the look inside an asset, and writes it back only if the artist changed it.
    pub fn edit_asset<A: Asset>(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        id: AssetId<A>,
        look: fn(&mut A) -> &mut L,
    ) {
        let server = world.resource::<AssetServer>().clone();
        let mut assets = world.resource_mut::<Assets<A>>();
        let Some(stored) = assets.bypass_change_detection().get_mut_untracked(id) else {
            ui.weak("That asset is not loaded.");
            return;
        };
        if self.shown.replace(id.untyped()) != Some(id.untyped()) {
            self.forget_requests();
        }
        // Repaired, because a NaN would never equal itself.
        let before = repaired(look(stored), &mut drop);
        let mut edited = before.clone();
        // By asset, so that half-typed text cannot land in the next look that is picked.
        ui.push_id(id.untyped(), |ui| self.edit(ui, id.untyped(), &mut edited, &server));

        let now = ui.input(|input| input.time);
        if edited != before {
            self.forget_requests();
            self.histories.entry(id.untyped()).or_insert_with(|| {
                let mut history = Undoer::default();
                history.add_undo(&before);
                history
            });
            if let Some(mut stored) = assets.get_mut(id) {
                *look(&mut stored) = edited.clone();
            }
        }
        // One drag, or one click, is one step.
        if let Some(history) = self.histories.get_mut(&id.untyped()) {
            history.feed_state(now, &edited);
            if !ui.input(|input| input.pointer.any_down()) {
                history.add_undo(&edited);
            }
        }
    }

    /// What was saved, or was about to be, is no longer what the panel shows.
    fn forget_requests(&mut self) {
        self.status = None;
        #[cfg(not(target_arch = "wasm32"))]
        self.save.cancel();
    }

    fn edit(&mut self, ui: &mut egui::Ui, id: UntypedAssetId, look: &mut L, server: &AssetServer) {
        ui.horizontal_wrapped(|ui| {
            if ui.button("default").clicked() {
                *look = L::default();
            }
            for (name, _) in L::BUILT_IN {
                if ui.button(name.replace('_', " ")).on_hover_text("Apply this preset").clicked() {
                    *look = L::built_in(name).unwrap_or_default();
                }
            }
        });
        ui.horizontal(|ui| {
            self.undo_and_redo(ui, id, look);
            for (label, export) in
                [("Copy RON", L::to_ron as fn(&L) -> _), ("Copy Rust", L::to_rust)]
            {
                if ui.button(label).clicked() {
                    self.status = Some(
                        export(look).map(|text| ui.copy_text(text)).map(|()| "Copied.".into()),
                    );
                }
            }
        });
        #[cfg(not(target_arch = "wasm32"))]
        self.save.show(ui, look, &mut self.status);
        match &self.status {
            Some(Ok(message)) => drop(ui.weak(message)),
            Some(Err(error)) => {
                drop(ui.colored_label(ui.visuals().error_fg_color, error.to_string()))
            }
            None => {}
        }
        ui.separator();
        settings_ui(ui, look, server);
        ui.collapsing("noise preview", |ui| self.preview.show(ui, look.noise()));
    }

    fn undo_and_redo(&mut self, ui: &mut egui::Ui, id: UntypedAssetId, look: &mut L) {
        // A text field has an undo of its own.
        let pressed = |ui: &egui::Ui, modifiers| {
            let shortcut = KeyboardShortcut::new(modifiers, Key::Z);
            !ui.egui_wants_keyboard_input()
                && ui.input_mut(|input| input.consume_shortcut(&shortcut))
        };
        let history = self.histories.get_mut(&id);
        let (can_undo, can_redo) = history
            .as_ref()
            .map_or((false, false), |history| (history.has_undo(look), history.has_redo(look)));
        let redo = pressed(ui, Modifiers::COMMAND | Modifiers::SHIFT);
        let undo = pressed(ui, Modifiers::COMMAND);
        let undo =
            ui.add_enabled(can_undo, egui::Button::new("Undo")).on_hover_text("Ctrl+Z").clicked()
                || undo;
        let redo = ui
            .add_enabled(can_redo, egui::Button::new("Redo"))
            .on_hover_text("Ctrl+Shift+Z")
            .clicked()
            || redo;
        let restored = history.and_then(|history| match (undo, redo) {
            (true, _) => history.undo(look),
            (_, true) => history.redo(look),
            _ => None,
        });
        if let Some(restored) = restored {
            *look = restored.clone();
        }
    }
}
