//! Works the panel with pointer and key events.

use std::path::Path;

use bevy::{prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{
    bevy_egui::{egui, input::EguiInputEvent},
    prelude::*,
};

use crate::{
    labels::{self, Labels, button},
    picture::Picture,
    studio::{Options, Studio},
};

/// Long enough for egui to notice, and too short for an effect to.
pub const TICK: f32 = 1e-4;

pub fn alone(app: &mut App) {
    app.add_plugins(MaterialFxInspectorPlugin::default());
}

fn with_options(options: Options) -> Studio {
    let mut studio = Studio::new(options);
    labels::install(&mut studio.app);
    // The panel covers the left half.
    studio.retarget(UVec2::splat(800), TextureFormat::Rgba16Float);
    studio
}

pub fn inspected(plugins: fn(&mut App)) -> Studio {
    with_options(Options { plugins, ..default() })
}

/// A game with this folder of assets.
pub fn game_in(folder: &Path) -> Studio {
    let mut options = Options { plugins: alone, ..default() };
    options.assets.file_path = folder.display().to_string();
    with_options(options)
}

pub fn press(key: egui::Key, modifiers: egui::Modifiers) -> egui::Event {
    egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

impl Studio {
    pub fn label(&mut self, text: &str) -> Option<egui::Pos2> {
        self.world().resource::<Labels>().find(text)
    }

    pub fn says(&mut self, part: &str) -> bool {
        self.world().resource::<Labels>().all.iter().any(|(label, _)| label.contains(part))
    }

    #[track_caller]
    pub fn place_of(&mut self, text: &str) -> egui::Pos2 {
        let labels = self.world().resource::<Labels>();
        labels.find(text).unwrap_or_else(|| {
            panic!("no `{text}` among {:?}", labels.all.iter().map(|it| &it.0).collect::<Vec<_>>())
        })
    }

    pub fn post(&mut self, event: egui::Event) {
        let context = self.camera;
        self.world().write_message(EguiInputEvent { context, event });
    }

    pub fn send(&mut self, event: egui::Event) {
        self.post(event);
        self.step(TICK);
    }

    pub fn refresh(&mut self) {
        self.settle();
        self.play(TICK, 7);
    }

    /// Replaces the text of the field that was clicked last.
    pub fn retype(&mut self, text: &str) {
        self.send(press(egui::Key::A, egui::Modifiers::COMMAND));
        self.send(egui::Event::Paste(text.into()));
    }

    pub fn enter(&mut self, text: &str) {
        self.retype(text);
        self.send(press(egui::Key::Enter, default()));
        self.refresh();
    }

    pub fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        self.send(egui::Event::PointerMoved(from));
        self.send(button(from, true));
        if from != to {
            self.send(egui::Event::PointerMoved(to));
            self.step(TICK);
        }
        self.send(button(to, false));
        self.play(TICK, 2);
        self.settle();
    }

    /// This far to the right of a label.
    #[track_caller]
    pub fn click(&mut self, text: &str, offset: f32) {
        let pos = self.place_of(text) + egui::vec2(offset, 0.0);
        self.drag(pos, pos);
    }

    #[track_caller]
    pub fn click_each(&mut self, labels: &[&str]) {
        for label in labels {
            self.click(label, 0.0);
        }
    }

    /// At a place in the default camera's plane.
    pub fn click_scene(&mut self, x: f32, y: f32) {
        let pos = egui::pos2(400.0 + 200.0 * x, 400.0 - 200.0 * y);
        self.drag(pos, pos);
    }

    /// The middle of a preset's card in the library, once every thumbnail in view is drawn.
    pub fn thumbnail(&mut self, name: &str) -> Picture {
        self.until(|studio| studio.label(name).is_some() && studio.label("…").is_none());
        let card = self.place_of(name) - egui::vec2(30.0, 80.0);
        self.shoot().cropped(uvec2(card.x as u32, card.y as u32), UVec2::splat(60))
    }

    pub fn asset<A: Asset + Clone>(&mut self, handle: &Handle<A>) -> A {
        self.world().resource::<Assets<A>>().get(handle).unwrap().clone()
    }
}
