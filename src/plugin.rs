//! The plugin.

use core::time::Duration;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    cast_light::{self, CastLightBudget},
    dissolve, engine, force_field,
    frame::{
        Drawing,
        activity::{self, Activity},
        schedule,
        warnings::Warnings,
    },
    mask, model, particles, readiness, scene_migration, table, textures, volumes,
};

/// Adds force fields and dissolves to an app. Add it after `DefaultPlugins`.
///
/// With no renderer, as on a dedicated server, playback and events still run.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// # use core::time::Duration;
/// let impatient = MaterialFxPlugin { max_wait: Duration::from_millis(500), ..default() };
/// App::new().add_plugins((DefaultPlugins, impatient)).run();
/// ```
#[derive(Clone, Debug)]
pub struct MaterialFxPlugin {
    /// The longest, in real time, that a dissolve or a rising shield is held at its start while its
    /// shaders compile or its assets load. It then plays on, and a warning says what it waited for.
    /// Only an `appear` whose model is still loading waits longer. Default: 3 seconds.
    pub max_wait: Duration,
}

impl Default for MaterialFxPlugin {
    fn default() -> Self {
        Self { max_wait: Duration::from_secs(3) }
    }
}

impl Plugin for MaterialFxPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((schedule::plugin, model::plugin, scene_migration::plugin))
            .init_resource::<Warnings>()
            .init_resource::<Activity>()
            .init_resource::<CastLightBudget>()
            .add_systems(Last, activity::count_down);
        if app.get_sub_app(RenderApp).is_some() {
            app.insert_resource(Drawing).add_plugins((
                engine::plugin,
                table::plugin,
                textures::plugin,
                volumes::plugin,
                mask::plugin,
                particles::plugin,
                cast_light::plugin,
            ));
            // A module's name is its path, so those that games import are beside this file.
            load_shader_library!(app, "dissolve.wesl");
            load_shader_library!(app, "dissolve_inputs.wesl");
        }
        readiness::plugin(app, self.max_wait);
        app.add_plugins((
            force_field::plugin,
            dissolve::plugin,
            dissolve::second_look_plugin::<force_field::CutField>,
        ));
    }

    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() && !app.world().contains_resource::<Drawing>() {
            error!(
                "no effect will be drawn: add MaterialFxPlugin after DefaultPlugins, not before"
            );
        }
    }
}
