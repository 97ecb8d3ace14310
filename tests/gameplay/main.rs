//! Tests that need no GPU. Their app is a dedicated server: it has no renderer at all.

#[path = "../../examples/common/figure.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod figure;
#[path = "../common/mannequin.rs"]
mod mannequin;

mod clips;
mod groups;
mod imports;
mod level;
mod manual;
mod noise;
mod playback;
mod preset_files;
mod preset_text;
mod rays;
mod scenes;
mod shells;
mod shields;
#[cfg(feature = "inspector")]
mod widgets;

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_material_fx::prelude::*;

fn server_with<M>(plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugins, MaterialFxPlugin::default()));
    app.finish();
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    step(&mut app, 0.0);
    app
}

fn server() -> App {
    server_with(())
}

/// With an asset server on `folder`.
fn server_with_assets(folder: impl AsRef<std::path::Path>) -> App {
    let file_path = folder.as_ref().display().to_string();
    let mut app =
        server_with(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() });
    app.init_asset::<Image>();
    app
}

fn step(app: &mut App, seconds: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
    app.update();
}

#[track_caller]
fn until(app: &mut App, mut done: impl FnMut(&mut App) -> bool) {
    let start = Instant::now();
    while !done(app) {
        assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
        step(app, 0.0);
    }
}

#[test]
fn default_plugins_with_no_backend_have_the_assets_and_play() {
    use bevy::render::{RenderPlugin, settings::WgpuSettings};

    let render = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(render)
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>(),
    )
    .add_plugins(MaterialFxPlugin::default());
    #[cfg(feature = "inspector")]
    app.add_plugins(MaterialFxInspectorPlugin::default());
    app.finish();
    app.cleanup();
    let field = app.world_mut().add_asset::<ForceFieldMaterial>(ForceFieldMaterial::hex());
    app.world_mut().add_asset::<DissolveMaterial>(DissolveMaterial::default());
    let entity = app.world_mut().spawn((MeshMaterial3d(field), Dissolve::vanish(0.1))).id();
    step(&mut app, 0.0);
    step(&mut app, 0.2);
    assert!(app.world().get::<Dissolve>(entity).unwrap().is_finished());
    assert!(app.world().get::<ForceField>(entity).unwrap().is_up());
}
