//! The plugin and its system sets.

use bevy::{
    asset::AssetEventSystems,
    camera::visibility::VisibilitySystems,
    mesh::mark_3d_meshes_as_changed_if_their_assets_changed,
    pbr::queue_prepass_material_meshes,
    prelude::*,
    render::{Render, RenderApp, RenderSystems},
    shader::load_shader_library,
};

use crate::{
    activity::{self, Activity},
    camera, conceal, dissolve, force_field, instance, shared_targets, textures,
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

/// The plugin's systems. They run in `PostUpdate`, in this order, while any effect is in use.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialFxSystems {
    /// Finds the meshes that effects apply to. To take effect in the same frame, a system in
    /// `PostUpdate` that starts an effect runs before this.
    Prepare,
    /// Advances dissolves and shields, and triggers their events.
    Playback,
    /// Writes each entity's state for the GPU, after transforms have propagated.
    Upload,
}

/// The steps around [`MaterialFxSystems`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Decides which effect each mesh belongs to.
    Release,
    /// Gives meshes their rows and materials. The table grows only here.
    Claim,
    /// Finds the dissolves that must wait for their pipelines.
    Gate,
    /// After playback: sets tags, and has stale materials prepared again.
    Show,
    /// Once asset events are sent and transforms are known: chooses what each mesh is drawn with.
    Restyle,
}

/// Present when the plugin was built into an app that has a renderer.
#[derive(Resource)]
pub(crate) struct Drawing;

impl Plugin for MaterialFxPlugin {
    fn build(&self, app: &mut App) {
        order_systems(app);
        app.init_resource::<Warnings>()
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
                    camera::add_depth_prepass.before(MaterialFxSystems::Playback),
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

fn order_systems(app: &mut App) {
    use MaterialFxSystems::*;

    app.configure_sets(
        PostUpdate,
        (
            (Stage::Release, Stage::Claim, Stage::Gate).chain().in_set(Prepare),
            (Prepare, Playback, Stage::Show)
                .chain()
                .before(AssetEventSystems)
                .before(TransformSystems::Propagate),
            Stage::Restyle
                .after(AssetEventSystems)
                .after(TransformSystems::Propagate)
                .before(mark_3d_meshes_as_changed_if_their_assets_changed),
            Upload
                .after(Stage::Restyle)
                .after(TransformSystems::Propagate)
                .after(VisibilitySystems::VisibilityPropagate)
                .before(VisibilitySystems::CheckVisibility),
        ),
    )
    .configure_sets(
        PostUpdate,
        (Prepare, Playback, Stage::Show, Stage::Restyle, Upload).run_if(activity::is_awake),
    );
}
