//! The plugin.

use bevy::{
    pbr::queue_prepass_material_meshes,
    prelude::*,
    render::{Render, RenderApp, RenderSystems},
    shader::load_shader_library,
};

use crate::{
    activity::{self, Activity},
    camera, conceal, dissolve, force_field, instance, schedule, shared_targets, textures,
    warnings::Warnings,
};

/// Adds force fields and dissolves to an app. Add it after `DefaultPlugins`.
///
/// With no renderer, as on a dedicated server, playback and events still run.
#[derive(Clone, Debug)]
pub struct MaterialFxPlugin {
    /// Whether each new 3D camera gets a `DepthPrepass`, which force fields need for contact glow.
    /// [`NoAutoDepthPrepass`](crate::NoAutoDepthPrepass) opts one camera out.
    ///
    /// Default: `true`
    pub add_depth_prepass: bool,
}

impl Default for MaterialFxPlugin {
    fn default() -> Self {
        Self { add_depth_prepass: true }
    }
}

/// Present when the plugin was built into an app that has a renderer.
#[derive(Resource)]
pub(crate) struct Drawing;

impl Plugin for MaterialFxPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(schedule::plugin)
            .init_resource::<Warnings>()
            .init_resource::<Activity>()
            .add_systems(Last, activity::count_down)
            .register_type::<camera::NoAutoDepthPrepass>()
            .register_type::<instance::DisplacedTag>();
        if app.get_sub_app(RenderApp).is_some() {
            load_shader_library!(app, "glow.wgsl");
            app.insert_resource(Drawing).add_plugins((
                instance::plugin,
                textures::plugin,
                conceal::plugin,
                shared_targets::plugin,
            ));
            if self.add_depth_prepass {
                app.add_systems(
                    PostUpdate,
                    camera::add_depth_prepass.run_if(any_match_filter::<Added<Camera3d>>),
                );
                app.sub_app_mut(RenderApp).add_systems(
                    Render,
                    camera::skip_deferred_materials
                        .in_set(RenderSystems::QueueMeshes)
                        .before(queue_prepass_material_meshes),
                );
            }
        }
        app.add_plugins((force_field::plugin, dissolve::plugin));
    }

    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() && !app.world().contains_resource::<Drawing>() {
            error!(
                "no effect will be drawn: add MaterialFxPlugin after DefaultPlugins, not before"
            );
        }
    }
}
