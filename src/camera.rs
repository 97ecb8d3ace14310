//! Gives 3D cameras the depth prepass that force fields read.

use bevy::{
    core_pipeline::{
        core_3d::DEPTH_PREPASS_TEXTURE_SUPPORTED,
        prepass::{DeferredPrepass, DepthPrepass},
    },
    material::OpaqueRendererMethod,
    pbr::{PreparedMaterial, RenderMaterialInstances, SpecializedPrepassMaterialPipelineCache},
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets, renderer::RenderAdapterInfo, settings::Backends,
        view::ExtractedView,
    },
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

/// Bevy skips a deferred material on a forward camera, but panics if that camera has a prepass. Ours
/// must not turn the one into the other. Runs in the render world, before meshes are queued.
pub(crate) fn skip_deferred_materials(
    views: Query<&ExtractedView, (With<DepthPrepass>, Without<DeferredPrepass>)>,
    materials: Res<ErasedRenderAssets<PreparedMaterial>>,
    instances: Res<RenderMaterialInstances>,
    mut pipelines: ResMut<SpecializedPrepassMaterialPipelineCache>,
) {
    let is_deferred = |material: &PreparedMaterial| {
        material.properties.render_method == OpaqueRendererMethod::Deferred
    };
    if !materials.iter().any(|(_, material)| is_deferred(material)) {
        return;
    }
    for view in &views {
        if let Some(pipelines) = pipelines.get_mut(&view.retained_view_entity) {
            pipelines.retain(|entity, _| {
                let instance = instances.instances.get(entity);
                !instance
                    .and_then(|instance| materials.get(instance.asset_id))
                    .is_some_and(is_deferred)
            });
        }
    }
}
