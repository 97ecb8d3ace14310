//! An egui panel that edits force fields and dissolves while the game runs.
//!
//! [`settings_ui`] and the other widgets also work in a game's own egui windows.

mod document;
#[cfg(target_arch = "wasm32")]
mod download;
mod editor;
mod effects;
mod files;
mod folder;
mod host;
mod library;
mod list;
mod look;
mod panel;
mod place;
mod pointer;
mod preview;
mod quitting;
mod resting;
mod state;
mod thumbnails;
mod timeline;
mod widgets;

use bevy::{prelude::*, time::TimeSystems, window::WindowCloseRequested};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass};

use crate::{
    dissolve::{DissolveStyle, Previewed},
    force_field::ForceFieldMaterial,
    preset::Preset,
};
pub use state::{Inspected, MaterialFxInspector};
use thumbnails::Thumbnails;
pub use widgets::{color_ui, gradient_ui, settings_ui};

/// Adds the inspector. It uses the game's `EguiPlugin` if there is one, and otherwise adds its own.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// let inspector = MaterialFxInspectorPlugin { open: false, ..default() };
/// App::new().add_plugins((DefaultPlugins, MaterialFxPlugin::default(), inspector)).run();
/// ```
#[derive(Clone, Debug)]
pub struct MaterialFxInspectorPlugin {
    /// Shows and hides the panel. Default: `F1`.
    pub toggle_key: KeyCode,
    /// Whether the panel shows from the start. Default: `true`.
    pub open: bool,
}

impl Default for MaterialFxInspectorPlugin {
    fn default() -> Self {
        Self { toggle_key: KeyCode::F1, open: true }
    }
}

impl Plugin for MaterialFxInspectorPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(MaterialFxInspector {
            open: self.open,
            toggle_key: self.toggle_key,
            selected: None,
            request: None,
        });
    }

    /// Only now is it known whether the game adds `EguiPlugin`, which cannot be added twice.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<crate::frame::Drawing>() {
            warn!("the inspector needs MaterialFxPlugin and a renderer, so it will not show");
            return;
        }
        if !app.is_plugin_added::<EguiPlugin>() {
            let egui = EguiPlugin::default();
            egui.build(app);
            egui.finish(app);
            // It would pick the first camera, which may be one that draws off screen.
            app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context =
                false;
            app.insert_resource(host::OwnsEgui);
            resting::plugin(app);
        }
        let is_drawing = |thumbnails: Res<Thumbnails>| thumbnails.is_busy();
        let has_closed =
            |inspector: Res<MaterialFxInspector>| inspector.is_changed() && !inspector.open;
        let panel = panel::Panel::new(folder::AssetFolder::of(app));
        app.insert_resource(panel)
            .init_resource::<Thumbnails>()
            .init_resource::<timeline::Timeline>()
            .add_systems(
                First,
                (
                    timeline::step_time,
                    thumbnails::hide_studio.run_if(is_drawing),
                    panel::guard_unsaved_edits.run_if(on_message::<WindowCloseRequested>),
                )
                    .chain()
                    .after(TimeSystems),
            )
            .add_systems(SpawnScene, thumbnails::show_studio.run_if(is_drawing))
            .add_systems(
                Update,
                (toggle, open_dropped, preview_embers, panel::close.run_if(has_closed)).chain(),
            )
            // After bevy_egui has had its chance to put the game's primary context on a new camera.
            .add_systems(
                PreUpdate,
                host::choose_host
                    .after(EguiPreUpdateSet::InitContexts)
                    .before(EguiPreUpdateSet::ProcessInput),
            )
            .add_systems(EguiPrimaryContextPass, panel::show::<true>)
            .add_systems(host::InspectorPass, panel::show::<false>);
    }
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut inspector: ResMut<MaterialFxInspector>) {
    if keys.just_pressed(inspector.toggle_key) {
        inspector.open = !inspector.open;
    }
}

fn open_dropped(
    mut drops: MessageReader<FileDragAndDrop>,
    mut inspector: ResMut<MaterialFxInspector>,
) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop
            && (DissolveStyle::is_kind_of(path_buf) || ForceFieldMaterial::is_kind_of(path_buf))
        {
            inspector.open_look(path_buf);
        }
    }
}

/// So that embers can be tuned on a dissolve that is held.
fn preview_embers(inspector: Res<MaterialFxInspector>, mut previewed: ResMut<Previewed>) {
    *previewed = match inspector.selected.filter(|_| inspector.open) {
        Some(Inspected::Entity(root)) => Previewed { root: Some(root), style: None },
        Some(Inspected::DissolveStyle(style)) => Previewed { root: None, style: Some(style) },
        _ => default(),
    };
}
