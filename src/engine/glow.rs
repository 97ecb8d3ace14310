//! How added light is blended into the picture. `glow.wesl` is the shader's side.

use bevy::{
    pbr::MeshPipelineKey, prelude::*, render::render_resource::*, shader::load_shader_library,
};

use super::pipelines::define;

/// In the view's group, where the device can do order-independent transparency.
const OIT_NODES_BINDING: u32 = 28;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "glow.wesl");
}

/// Sets up a premultiplied pipeline for `glow_output`. `covers` says whether the glow also holds
/// back some of what is behind it. The material's `enable_oit` must be false, or Bevy would turn
/// blending off.
pub(crate) fn specialize(
    descriptor: &mut RenderPipelineDescriptor,
    key: MeshPipelineKey,
    covers: bool,
) {
    let uses_oit = key.contains(MeshPipelineKey::OIT_ENABLED)
        && descriptor.layout[0].entries.iter().any(|entry| entry.binding == OIT_NODES_BINDING);
    let only_adds = uses_oit || !covers;
    define(descriptor, [(uses_oit, "GLOW_USES_OIT"), (only_adds, "GLOW_ONLY_ADDS")]);
    if only_adds && let Some(fragment) = &mut descriptor.fragment {
        let color = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::OVER };
        for target in fragment.targets.iter_mut().flatten() {
            target.blend = Some(BlendState { color, alpha: BlendComponent::OVER });
        }
    }
}
