//! What the examples share. None of it is needed in a game.
#![allow(dead_code, reason = "each example uses only some of this")]

pub mod bounds;
pub mod figure;
pub mod hard_surface;
#[cfg(not(target_arch = "wasm32"))]
pub mod headless;
pub mod house;
pub mod input;
pub mod mirror;
pub mod orbit;
pub mod outpost;
#[cfg(not(target_arch = "wasm32"))]
mod screenshot;
pub mod sky;
pub mod stage;
pub mod trooper;
pub mod turret;

use std::path::PathBuf;

use bevy::{
    asset::{AssetMetaCheck, UnapprovedPathMode},
    prelude::*,
};
use clap::Parser;

/// An example of bevy_material_fx.
#[derive(Parser, Resource, Clone)]
pub struct Arguments {
    /// For `viewer`, a glTF file. For `gallery`, `dissolves` or `fields`.
    pub subject: Option<PathBuf>,
    /// For `viewer` and `showcase`, a preset file to open in the inspector.
    #[arg(long, value_name = "FILE")]
    pub look: Option<PathBuf>,
    /// Start by day. N switches between day and night.
    #[arg(long)]
    pub day: bool,
    /// Render to this PNG without a window, and exit.
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// The moment of the screenshot, in seconds from the start.
    #[arg(long, default_value_t = 1.5)]
    pub at: f32,
    /// Save this many numbered screenshots.
    #[arg(long, default_value_t = 1)]
    pub frames: u32,
    /// Screenshots to a second.
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: u32,
    /// The width in pixels.
    #[arg(long, default_value_t = 1280, value_parser = clap::value_parser!(u32).range(16..=8192))]
    pub width: u32,
    /// The height in pixels.
    #[arg(long, default_value_t = 720, value_parser = clap::value_parser!(u32).range(16..=8192))]
    pub height: u32,
}

/// A screenshot waits while any entity has this.
#[derive(Component)]
pub struct Loading;

/// `DefaultPlugins`, with `--screenshot` and an orbit camera. A game writes `DefaultPlugins`.
pub fn default_plugins(app: &mut App) {
    let arguments = Arguments::parse();
    let assets = AssetPlugin {
        meta_check: AssetMetaCheck::Never,
        // So that `viewer` can ask for a file outside the assets folder.
        unapproved_path_mode: UnapprovedPathMode::Deny,
        ..default()
    };
    app.insert_resource(arguments.clone()).add_plugins(sky::plugin);

    #[cfg(not(target_arch = "wasm32"))]
    if arguments.screenshot.is_some() {
        app.add_plugins(headless::plugins(default(), true).set(assets)).set_runner(screenshot::run);
        return;
    }
    let window = Window {
        title: "bevy_material_fx".into(),
        resolution: (arguments.width, arguments.height).into(),
        fit_canvas_to_parent: true,
        ..default()
    };
    let windows = WindowPlugin { primary_window: Some(window), ..default() };
    app.add_plugins(DefaultPlugins.set(assets).set(windows)).add_systems(Update, orbit::orbit);
}

/// The inspector, closed until F1 is pressed.
#[cfg_attr(not(feature = "inspector"), expect(unused_variables, reason = "nothing to add"))]
pub fn inspector(app: &mut App) {
    #[cfg(feature = "inspector")]
    app.add_plugins(bevy_material_fx::prelude::MaterialFxInspectorPlugin {
        open: false,
        ..default()
    });
}
