//! Edits one look: its toolbar, its library and its settings.

use bevy::{asset::UntypedAssetId, platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};

use super::{
    document::Document,
    files::{Dialog, Files, Status},
    folder::AssetFolder,
    library::Library,
    look::{Look, View},
    place::Place,
    preview::NoisePreview,
    state::Source,
    widgets::{Form, ImageShelf},
};
use crate::settings::repaired;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Page {
    #[default]
    Settings,
    Library,
    Effects,
}

/// What the editors of both kinds share.
#[derive(Default)]
pub(super) struct Desk {
    pub folder: AssetFolder,
    pub library: Library,
    pub page: Page,
    pub view: View,
    pub status: Option<Status>,
    /// Of all that is above the page.
    pub bars_height: f32,
    preview: NoisePreview,
}

#[derive(Default)]
pub(super) struct Editor<L> {
    documents: HashMap<UntypedAssetId, Document<L>>,
    dialog: Option<Dialog<L>>,
    shown: Option<Place<L>>,
}

/// Where a look that the panel has not met came from.
fn source_of<L: Look>(look: &L, place: Place<L>, world: &World, folder: &AssetFolder) -> Source {
    let path = world.resource::<AssetServer>().get_path(place.id);
    if let Some(file) =
        path.filter(|path| path.source().as_str().is_none() && path.label().is_none())
    {
        return Source::File(folder.file(file.path()));
    }
    let built_in = L::BUILT_IN.iter().find(|(name, _)| L::built_in(name).as_ref() == Some(look));
    built_in.map_or(Source::Code, |(name, _)| Source::BuiltIn(L::EXTENSION, name))
}

/// Repaired, because a NaN would never equal itself.
fn comparable<L: Look>(look: &L) -> L {
    repaired(look, &mut drop)
}

/// What the game has put in the asset since the panel last saw it.
fn replacement<L: Look>(stored: &L, document: &Document<L>) -> Option<L> {
    let differs = |look: &L| *look != document.in_asset;
    differs(stored).then(|| comparable(stored)).filter(differs)
}

/// Leaves the asset alone if it holds that already.
fn store<L: Look>(world: &mut World, place: Place<L>, document: &mut Document<L>, view: View) {
    let stand_in = document.now().look.seen_as(view);
    let seen = stand_in.as_ref().unwrap_or(&document.now().look);
    if *seen != document.in_asset {
        document.in_asset = seen.clone();
        document.keeper = place.set(world, document.in_asset.clone());
    }
}

impl<L: Look> Editor<L> {
    pub fn has_unsaved_edits(&self) -> bool {
        self.documents.values().any(Document::has_unsaved_edits)
    }

    /// The look that it showed is no longer on show.
    pub fn leave(&mut self, world: &mut World) {
        let Some(place) = self.shown.take() else {
            return;
        };
        self.dialog = None;
        if let Some(document) = self.documents.get_mut(&place.id) {
            if place.get(world).is_some_and(|stored| replacement(stored, document).is_none()) {
                store(world, place, document, View::Look);
            }
            document.keeper = document.keeper.take().filter(|_| document.has_unsaved_edits());
        }
        self.documents.retain(|_, document| document.is_worth_keeping());
    }

    /// `name` is what a look made in code is called. Returns a copy of the look, if one is asked for.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        desk: &mut Desk,
        (place, name): (Place<L>, &str),
        request: Option<Source>,
    ) -> Option<L> {
        if self.shown.is_none_or(|shown| shown.id != place.id) {
            self.leave(world);
            desk.status = None;
        }
        self.shown = Some(place);
        let Some(stored) = place.get(world) else {
            ui.weak("That look is not loaded.");
            return None;
        };
        let new =
            || Document::new(comparable(stored), source_of(stored, place, world, &desk.folder));
        let document = self.documents.entry(place.id).or_insert_with(new);
        if replacement(stored, document).is_some_and(|look| document.follow(look)) {
            let warning = "The game has replaced this look. Undo brings your edits back.";
            desk.status = Some(Status::Warning(warning.into()));
        }

        let server = world.resource::<AssetServer>().clone();
        let Desk { folder, library, page, view, status, bars_height, preview } = desk;
        let mut files =
            Files { document, dialog: &mut self.dialog, status, folder, server: &server };
        request.into_iter().for_each(|source| files.open(source));
        let top = ui.cursor().top();
        title_bar(ui, &mut files, name);
        let wants_copy = file_bar(ui, &mut files);
        page_bar::<L>(ui, page, view);
        *bars_height = ui.cursor().top() - top;
        match page {
            Page::Library => library
                .show::<L>(ui, world, files.folder, &files.document.now().source)
                .into_iter()
                .for_each(|source| files.open(source)),
            // By asset, so that half-typed text cannot land in the next look that is picked.
            Page::Settings => {
                let images = world.resource();
                ui.push_id(place.id, |ui| {
                    scrolled(ui, |ui| settings_page(ui, &mut files, images, preview))
                });
            }
            Page::Effects => {}
        }
        files.show_dialog(ui);

        // One drag, or one click, is one step.
        if !ui.input(|input| input.pointer.any_down()) {
            document.commit();
        }
        store(world, place, document, *view);
        wants_copy.then(|| document.now().look.clone())
    }
}

fn settings_page<L: Look>(
    ui: &mut Ui,
    files: &mut Files<L>,
    images: &Assets<Image>,
    preview: &mut NoisePreview,
) {
    let (before, mut preset) =
        (files.document.now().look.clone(), files.document.original().clone());
    let shelf = Some(ImageShelf { folder: files.folder, images });
    let look = files.document.look_mut();
    if (Form { server: files.server, shelf, shows_all: false }).show(ui, look, &mut preset) {
        look.use_new_images(&before);
        *files.status = None;
    }
    ui.collapsing("noise preview", |ui| preview.show(ui, look.noise()));
}

/// The room at the end keeps rows from sliding when a section near the bottom closes.
pub(super) fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let height = ui.available_height();
    egui::ScrollArea::both().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        ui.set_min_height(viewport.top() + height - 1.0);
        contents(ui);
    });
}

fn title_bar<L: Look>(ui: &mut Ui, files: &mut Files<L>, name: &str) {
    let document = &mut *files.document;
    // A text field has an undo of its own.
    let pressed = |ui: &Ui, modifiers| {
        let shortcut = KeyboardShortcut::new(modifiers, Key::Z);
        !ui.egui_wants_keyboard_input() && ui.input_mut(|input| input.consume_shortcut(&shortcut))
    };
    ui.horizontal(|ui| {
        for (label, is_b) in [("A", false), ("B", true)] {
            let slot = ui.add(egui::Button::new(label).selected(document.is_b == is_b));
            if slot.on_hover_text("Two variants to flip between").clicked() && document.is_b != is_b
            {
                document.flip();
            }
        }
        let keys =
            [pressed(ui, Modifiers::COMMAND | Modifiers::SHIFT), pressed(ui, Modifiers::COMMAND)];
        let [can_undo, can_redo] = document.can_undo_and_redo();
        for (label, hint, is_enabled, is_forward) in
            [("Undo", "Ctrl+Z", can_undo, false), ("Redo", "Ctrl+Shift+Z", can_redo, true)]
        {
            if ui.add_enabled(is_enabled, egui::Button::new(label)).on_hover_text(hint).clicked()
                || keys[usize::from(!is_forward)]
            {
                document.step(is_forward);
                *files.status = None;
            }
        }
        let name = match &document.now().source {
            Source::Code => name.into(),
            Source::BuiltIn(_, name) => name.replace('_', " "),
            Source::File(file) => {
                files.folder.name_of(file).replace(&format!(".{}", L::EXTENSION), "")
            }
        };
        let title = if document.is_edited() { format!("{name} (unsaved)") } else { name };
        ui.add(egui::Label::new(egui::RichText::new(title).strong()).truncate());
    });
}

/// Returns whether a duplicate is asked for.
fn file_bar<L: Look>(ui: &mut Ui, files: &mut Files<L>) -> bool {
    let first_row = ui.horizontal(|ui| {
        let actions: [(_, fn(&mut Files<L>)); _] = [
            ("Load", |files| *files.dialog = Some(Dialog::Load(default()))),
            ("Save", |files| files.save()),
            ("Save as", |files| files.ask_for_a_name()),
            ("Revert", |files| files.revert()),
        ];
        for (label, action) in actions {
            if ui.button(label).clicked() {
                *files.status = None;
                action(files);
            }
        }
        ui.button("Duplicate").on_hover_text("Give the selection a copy of its own").clicked()
    });
    ui.horizontal(|ui| {
        for (label, export) in [("Copy RON", L::to_ron as fn(&L) -> _), ("Copy Rust", L::to_rust)] {
            if ui.button(label).clicked() {
                let copied = export(&files.document.now().look).map(|text| ui.copy_text(text));
                *files.status = Some(copied.map_or_else(
                    |error| Status::Failed(error.to_string()),
                    |()| Status::Done("Copied.".into()),
                ));
            }
        }
        if ui.button("Paste RON").clicked() {
            (*files.dialog, *files.status) = (Some(Dialog::Paste(default())), None);
        }
    });
    status_line(ui, files.status.as_ref());
    first_row.inner
}

/// It is always there, and one line high, so that a message moves nothing. Hovering shows all of it.
fn status_line(ui: &mut Ui, status: Option<&Status>) {
    let (text, color) = match status {
        None => (" ", ui.visuals().text_color()),
        Some(Status::Done(text)) => (&**text, ui.visuals().text_color()),
        Some(Status::Warning(text)) => (&**text, ui.visuals().warn_fg_color),
        Some(Status::Failed(text)) => (&**text, ui.visuals().error_fg_color),
    };
    ui.add(egui::Label::new(egui::RichText::new(text.replace('\n', " ")).color(color)).truncate());
}

fn page_bar<L: Look>(ui: &mut Ui, page: &mut Page, view: &mut View) {
    if !L::VIEWS.contains(view) {
        *view = View::Look;
    }
    ui.horizontal(|ui| {
        for (label, each) in
            [("Settings", Page::Settings), ("Library", Page::Library), ("Effects", Page::Effects)]
        {
            ui.selectable_value(page, each, label);
        }
        ui.separator();
        for each in L::VIEWS {
            ui.selectable_value(view, *each, format!("{each:?}"))
                .on_hover_text("What the model shows");
        }
    });
    ui.separator();
}
