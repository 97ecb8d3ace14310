//! Asks before the window is closed on edits that are not saved.

use bevy::{prelude::*, window::WindowCloseRequested};
use bevy_egui::egui;

#[derive(Default)]
pub(super) struct QuitGuard {
    held: Option<Entity>,
    is_waived: bool,
}

impl QuitGuard {
    /// Takes this frame's request away from Bevy, and returns whether there was one.
    pub fn hold(&mut self, requests: &mut Messages<WindowCloseRequested>) -> bool {
        let window = (!self.is_waived).then(|| requests.drain().last()).flatten();
        self.held = window.as_ref().map(|request| request.window).or(self.held);
        window.is_some()
    }

    pub fn ask(&mut self, context: &egui::Context, world: &mut World) {
        let Some(window) = self.held else {
            return;
        };
        egui::Modal::new(egui::Id::new("bevy_material_fx quit")).show(context, |ui| {
            ui.label("A look has edits that are not saved.");
            ui.horizontal(|ui| {
                if ui.button("Close anyway").clicked() {
                    (self.held, self.is_waived) = (None, true);
                    world.write_message(WindowCloseRequested { window });
                }
                if ui.button("Go back").clicked() {
                    self.held = None;
                }
            });
        });
    }
}
