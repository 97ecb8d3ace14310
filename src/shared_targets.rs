//! Lets unlike cameras share a render target.
//!
//! Bevy gives all the cameras of a target one prepass depth texture and one screen copy, made for
//! whichever came first. It then fails on a camera with other MSAA or HDR settings. A game may have
//! had neither texture before it added this plugin, so that is ours to mend.

use bevy::{
    core_pipeline::prepass::ViewPrepassTextures,
    pbr::ViewTransmissionTexture,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems, render_resource::*, renderer::RenderDevice,
        texture::TextureCache, view::ExtractedView,
    },
};

pub(crate) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(
        Render,
        replace_unfit_textures
            .after(RenderSystems::PrepareResourcesFlush)
            .before(RenderSystems::PrepareBindGroups),
    );
}

fn replace_unfit_textures(
    mut views: Query<(
        &ExtractedView,
        &Msaa,
        AnyOf<(&mut ViewPrepassTextures, &mut ViewTransmissionTexture)>,
    )>,
    mut textures: ResMut<TextureCache>,
    device: Res<RenderDevice>,
) {
    let mut fitting = |texture: &Texture, format, sample_count| {
        let descriptor = TextureDescriptor {
            label: Some("material_fx_view_texture"),
            size: texture.size(),
            mip_level_count: 1,
            sample_count,
            dimension: TextureDimension::D2,
            format,
            usage: texture.usage(),
            view_formats: &[],
        };
        (texture.format() != format || texture.sample_count() != sample_count)
            .then(|| textures.get(&device, descriptor))
    };
    for (view, msaa, (mut prepass, copy)) in &mut views {
        if let Some(depth) = prepass.as_mut().and_then(|prepass| prepass.depth.as_mut())
            && let Some(own) =
                fitting(&depth.texture.texture, depth.texture.texture.format(), msaa.samples())
        {
            depth.texture = own;
        }
        if let Some(mut copy) = copy
            && let Some(own) = fitting(&copy.texture, view.target_format, 1)
        {
            (copy.texture, copy.view) = (own.texture, own.default_view);
        }
    }
}
