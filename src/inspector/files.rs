//! Opening, saving and pasting a look, and the questions that go with them.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::{document::Document, folder::AssetFolder, look::Look, state::Source};
use crate::preset::{IfExists, PresetError, byte_colors};

pub(super) enum Status {
    Done(String),
    Warning(String),
    Failed(String),
}

/// A change of the whole look.
pub(super) struct Replacement<L> {
    look: L,
    /// `None` for text, which counts as an edit.
    source: Option<Source>,
}

pub(super) enum Dialog<L> {
    Load(String),
    SaveAs(String),
    Paste(String),
    Overwrite(PathBuf),
    Discard(Replacement<L>),
}

pub(super) struct Files<'a, L> {
    pub document: &'a mut Document<L>,
    pub dialog: &'a mut Option<Dialog<L>>,
    pub status: &'a mut Option<Status>,
    pub folder: &'a mut AssetFolder,
    pub server: &'a AssetServer,
}

pub(super) fn read_source<L: Look>(
    source: &Source,
    folder: &AssetFolder,
    server: &AssetServer,
) -> Result<L, String> {
    match source {
        Source::File(file) => {
            folder.read(file, server).map_err(|error| format!("{}: {error}", folder.name_of(file)))
        }
        Source::BuiltIn(_, name) => Ok(L::built_in(name).unwrap_or_default()),
        Source::Code => Ok(L::default()),
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn write<L: Look>(look: &L, file: &Path, if_exists: IfExists) -> Result<(), PresetError> {
    look.save(file, if_exists)
}

#[cfg(target_arch = "wasm32")]
fn write<L: Look>(look: &L, file: &Path, _: IfExists) -> Result<(), PresetError> {
    Ok(super::download::download(file, &look.to_ron()?)?)
}

impl<L: Look> Files<'_, L> {
    pub fn open(&mut self, source: Source) {
        let look = read_source(&source, self.folder, self.server);
        self.offer(look, Some(source));
    }

    /// A file is read again, since it may have changed.
    pub fn revert(&mut self) {
        match self.document.now().source.clone() {
            file @ Source::File(_) if cfg!(not(target_arch = "wasm32")) => self.open(file),
            source => self.offer(Ok(self.document.original().clone()), Some(source)),
        }
    }

    fn offer(&mut self, look: Result<L, String>, source: Option<Source>) {
        match look {
            Ok(look) if self.document.is_edited() => {
                *self.dialog = Some(Dialog::Discard(Replacement { look, source }))
            }
            Ok(look) => self.replace(Replacement { look, source }),
            Err(error) => *self.status = Some(Status::Failed(error)),
        }
    }

    fn replace(&mut self, Replacement { mut look, source }: Replacement<L>) {
        (*self.dialog, *self.status) = (None, byte_colors(&mut look).pop().map(Status::Warning));
        match source {
            Some(source) => self.document.adopt(look, source),
            None => *self.document.look_mut() = look,
        }
    }

    pub fn save(&mut self) {
        let Source::File(file) = self.document.now().source.clone() else {
            return self.ask_for_a_name();
        };
        // Someone else may have edited it since it was opened.
        let on_disk = self.folder.read::<L>(&file, self.server).and_then(|look| look.to_ron()).ok();
        let is_ours = on_disk == self.document.original().to_ron().ok();
        self.save_to(file, if is_ours { IfExists::Overwrite } else { IfExists::Fail });
    }

    pub fn ask_for_a_name(&mut self) {
        *self.dialog = Some(Dialog::SaveAs(match &self.document.now().source {
            Source::File(file) => self.folder.name_of(file),
            _ => default(),
        }));
    }

    fn save_to(&mut self, file: PathBuf, if_exists: IfExists) {
        let look = self.document.now().look.clone();
        match write(&look, &file, if_exists) {
            Ok(()) => {
                *self.status = Some(Status::Done(format!("Saved {}", self.folder.name_of(&file))));
                self.document.adopt(look, Source::File(file));
                (*self.dialog, self.folder.rescan_at) = (None, 0.0);
            }
            Err(PresetError::Io(error))
                if error.kind() == std::io::ErrorKind::AlreadyExists && file.is_file() =>
            {
                *self.dialog = Some(Dialog::Overwrite(file));
            }
            Err(error) => *self.status = Some(Status::Failed(format!("Not saved: {error}"))),
        }
    }

    fn accept(&mut self, dialog: Dialog<L>) {
        *self.status = None;
        let file = |typed: &str| self.folder.preset_file::<L>(typed).map_err(Status::Failed);
        let outcome = match dialog {
            Dialog::Discard(replacement) => return self.replace(replacement),
            Dialog::Overwrite(file) => return self.save_to(file, IfExists::Overwrite),
            Dialog::Load(ref typed) => file(typed).map(|file| self.open(Source::File(file))),
            Dialog::SaveAs(ref typed) => file(typed).map(|file| self.save_to(file, IfExists::Fail)),
            Dialog::Paste(ref text) => {
                let look = L::from_ron(text, |path| self.server.load(path));
                self.offer(look.map_err(|error| error.to_string()), None);
                Ok(())
            }
        };
        *self.status = outcome.err().or(self.status.take());
        // What was typed stays, to be mended.
        if matches!(self.status, Some(Status::Failed(_))) {
            *self.dialog = Some(dialog);
        }
    }

    pub fn show_dialog(&mut self, ui: &Ui) {
        let Some(mut dialog) = self.dialog.take() else {
            return;
        };
        // It finds its size over several passes, so the panel may not rest.
        ui.request_repaint();
        let modal =
            egui::Modal::new(egui::Id::new("bevy_material_fx dialog")).show(ui.ctx(), |ui| {
                ui.set_width(340.0);
                let (question, verb) = match &dialog {
                    Dialog::Load(_) => {
                        ("The preset's path, from the assets folder:".into(), "Open")
                    }
                    Dialog::SaveAs(_) => (
                        format!("Its path from the assets folder; .{} is added:", L::EXTENSION),
                        "Save file",
                    ),
                    Dialog::Paste(_) => ("Paste a preset's text:".into(), "Apply"),
                    Dialog::Overwrite(file) => (
                        format!("{} holds something else.", self.folder.name_of(file)),
                        "Overwrite",
                    ),
                    Dialog::Discard(_) => {
                        ("This look has edits that are not saved.".into(), "Discard them")
                    }
                };
                ui.label(question);
                let mut is_accepted = false;
                match &mut dialog {
                    Dialog::Load(typed) | Dialog::SaveAs(typed) => {
                        is_accepted = ui.input(|input| input.key_pressed(egui::Key::Enter));
                        ui.add(
                            egui::TextEdit::singleline(typed)
                                .hint_text("looks/acid")
                                .desired_width(f32::INFINITY),
                        )
                        .request_focus();
                    }
                    Dialog::Paste(text) => {
                        let edit = egui::TextEdit::multiline(text)
                            .code_editor()
                            .desired_rows(12)
                            .desired_width(f32::INFINITY);
                        egui::ScrollArea::vertical()
                            .max_height(190.0)
                            .show(ui, |ui| ui.add(edit).request_focus());
                    }
                    Dialog::Overwrite(_) | Dialog::Discard(_) => {}
                }
                let answer = ui.horizontal(|ui| {
                    (ui.button(verb).clicked() || is_accepted, ui.button("Cancel").clicked())
                });
                if let Some(Status::Failed(error)) = &self.status {
                    ui.colored_label(ui.visuals().error_fg_color, error);
                }
                answer.inner
            });
        match modal.inner {
            (true, _) => self.accept(dialog),
            (_, is_cancelled) if is_cancelled || modal.should_close() => {}
            _ => *self.dialog = Some(dialog),
        }
    }
}
