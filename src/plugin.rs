//! The plugin.

use bevy::{prelude::*, render::RenderApp};

use crate::{
    dissolve, engine, force_field,
    frame::{
        Drawing,
        activity::{self, Activity},
        schedule,
        warnings::Warnings,
    },
    scene_migration, table, textures,
};

/// Adds force fields and dissolves to an app. Add it after `DefaultPlugins`.
///
/// With no renderer, as on a dedicated server, playback and events still run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MaterialFxPlugin {}

impl Plugin for MaterialFxPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((schedule::plugin, scene_migration::plugin))
            .init_resource::<Warnings>()
            .init_resource::<Activity>()
            .add_systems(Last, activity::count_down);
        if app.get_sub_app(RenderApp).is_some() {
            app.insert_resource(Drawing).add_plugins((
                engine::plugin,
                table::plugin,
                textures::plugin,
            ));
        }
        app.add_plugins((force_field::plugin, dissolve::plugin));
        dissolve::refuse::<force_field::ForceFieldMaterial>(
            app,
            "force fields do not dissolve. Lower the shield with `ForceField::raised`",
        );
    }

    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() && !app.world().contains_resource::<Drawing>() {
            error!(
                "no effect will be drawn: add MaterialFxPlugin after DefaultPlugins, not before"
            );
        }
    }
}
