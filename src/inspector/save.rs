//! Saves a look to a file, asking before it overwrites one.

use std::{io::ErrorKind, path::PathBuf};

use bevy::asset::io::file::FileAssetReader;
use bevy_egui::egui;

use crate::preset::{IfExists, Preset, PresetError};

pub(super) struct SaveBar {
    name: String,
    /// The file that is in the way.
    existing: Option<PathBuf>,
}

impl Default for SaveBar {
    fn default() -> Self {
        Self { name: "assets/my_look".into(), existing: None }
    }
}

impl SaveBar {
    pub fn cancel(&mut self) {
        self.existing = None;
    }

    /// A save leaves its outcome in `status`.
    pub fn show<P: Preset>(
        &mut self,
        ui: &mut egui::Ui,
        look: &P,
        status: &mut Option<Result<String, PresetError>>,
    ) {
        let mut request = None;
        ui.horizontal(|ui| {
            let name = self.name.trim();
            let name = name.strip_suffix(&format!(".{}", P::EXTENSION)).unwrap_or(name);
            let path = FileAssetReader::get_base_path().join(format!("{name}.{}", P::EXTENSION));
            if ui
                .add_enabled(!name.is_empty(), egui::Button::new("Save"))
                .on_hover_text(path.display().to_string())
                .clicked()
            {
                request = Some((path, IfExists::Fail));
            }
            if ui.add(egui::TextEdit::singleline(&mut self.name).desired_width(170.0)).changed() {
                self.cancel();
            }
            ui.weak(format!(".{}", P::EXTENSION));
        });
        if let Some(path) = self.existing.clone() {
            ui.horizontal(|ui| {
                ui.colored_label(ui.visuals().warn_fg_color, "That file exists.");
                if ui.button("Overwrite").clicked() {
                    request = Some((path, IfExists::Overwrite));
                }
                if ui.button("Cancel").clicked() {
                    self.cancel();
                }
            });
        }

        let Some((path, if_exists)) = request else {
            return;
        };
        self.cancel();
        *status = match look.save(&path, if_exists) {
            Err(PresetError::Io(error))
                if error.kind() == ErrorKind::AlreadyExists && path.is_file() =>
            {
                self.existing = Some(path);
                None
            }
            result => Some(result.map(|()| format!("Saved {}", path.display()))),
        };
    }
}
