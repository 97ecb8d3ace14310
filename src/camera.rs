//! Gives 3D cameras the depth prepass that force fields read.

use bevy::{
    core_pipeline::{core_3d::DEPTH_PREPASS_TEXTURE_SUPPORTED, prepass::DepthPrepass},
    prelude::*,
    render::{renderer::RenderAdapterInfo, settings::Backends},
};

/// Spawn a camera with this to keep the plugin from giving it a `DepthPrepass`.
///
/// Without one, force fields have no contact glow, and their distortion can pick up objects in
/// front of them.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_material_fx"]
pub struct NoAutoDepthPrepass;

/// At spawn, because adding it later would recompile every pipeline of the view.
pub(crate) fn add_depth_prepass(
    mut commands: Commands,
    cameras: Query<Entity, (Added<Camera3d>, Without<NoAutoDepthPrepass>)>,
    adapter: Res<RenderAdapterInfo>,
) {
    // Shaders cannot read a depth texture on OpenGL.
    if DEPTH_PREPASS_TEXTURE_SUPPORTED && Backends::from(adapter.backend) != Backends::GL {
        for camera in &cameras {
            commands.entity(camera).try_insert_if_new(DepthPrepass);
        }
    }
}
