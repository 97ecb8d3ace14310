//! Finds a view's depth in a form that a shader can read while the view draws.

use bevy::{
    camera::Viewport,
    core_pipeline::{
        FullscreenShader,
        core_3d::CORE_3D_DEPTH_FORMAT,
        prepass::{DepthPrepass, ViewPrepassTextures},
    },
    ecs::system::SystemParam,
    pbr::{PreparedMaterial, ScreenSpaceTransmission},
    platform::collections::HashMap,
    prelude::*,
    render::{
        camera::ExtractedCamera,
        diagnostic::RecordDiagnostics,
        erased_render_asset::ErasedRenderAssets,
        render_resource::{binding_types::*, *},
        renderer::{RenderAdapterInfo, RenderContext, RenderDevice},
        settings::Backends,
        view::{ExtractedView, ViewDepthStencilTexture},
    },
    shader::ShaderDefVal,
};

use crate::engine::pipelines::is_solid;

const SHADER: &str = "embedded://bevy_material_fx/engine/scene_copy/depth_copy.wesl";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DepthSource {
    /// The texture of the game's own prepass.
    Prepass,
    /// The depth buffer, after the opaque pass.
    MainPass,
}

#[derive(SystemParam)]
pub(super) struct DepthSources<'w, 's> {
    views: Query<
        'w,
        's,
        (
            &'static ExtractedCamera,
            &'static ExtractedView,
            &'static Msaa,
            (Has<DepthPrepass>, Has<ScreenSpaceTransmission>),
        ),
    >,
    materials: Res<'w, ErasedRenderAssets<PreparedMaterial>>,
    adapter: Res<'w, RenderAdapterInfo>,
}

impl DepthSources<'_, '_> {
    /// `None` if the view's depth cannot be read.
    pub fn of(&self, view: Entity) -> Option<DepthSource> {
        let (camera, view, _, (has_prepass, has_transmission)) = self.views.get(view).ok()?;
        if Backends::from(self.adapter.backend) == Backends::GL {
            // OpenGL never fills the prepass texture, and cannot read a multisampled one. Bevy
            // gives all the depth buffers of a target the same usages.
            let mut sharers = self.views.iter().filter(|(other, ..)| other.target == camera.target);
            return sharers
                .all(|(_, _, msaa, _)| *msaa == Msaa::Off)
                .then_some(DepthSource::MainPass);
        }
        // A mirror's prepass culls the wrong faces.
        let is_whole = has_prepass
            && !view.invert_culling
            && !self.any_solid_skips_the_prepass(has_transmission);
        Some(if is_whole { DepthSource::Prepass } else { DepthSource::MainPass })
    }

    /// Glass is never in the prepass, and is drawn as a solid by a camera without transmission.
    fn any_solid_skips_the_prepass(&self, has_transmission: bool) -> bool {
        self.materials.iter().any(|(_, PreparedMaterial { properties, .. })| {
            let skips = match properties.reads_view_transmission_texture {
                true => !has_transmission,
                false => !properties.prepass_enabled,
            };
            skips && is_solid(properties.alpha_mode)
        })
    }
}

impl DepthSource {
    /// The depth buffer is attached while fields draw. A multisampled prepass could be read as it
    /// is, but at several times the cost for each pixel of each field.
    pub fn needs_copy(self, msaa: Msaa) -> bool {
        self == Self::MainPass || msaa != Msaa::Off
    }

    pub fn texture<'a>(
        self,
        main: &'a ViewDepthStencilTexture,
        prepass: Option<&'a ViewPrepassTextures>,
    ) -> Option<(&'a Texture, &'a TextureView)> {
        match self {
            Self::MainPass => {
                Some((main.texture(), main.attachment.depth_stencil_views().depth_only_view()?))
            }
            Self::Prepass => {
                let depth = &prepass?.depth.as_ref()?.texture;
                Some((&depth.texture, &depth.default_view))
            }
        }
    }
}

/// A pass that copies a depth texture to one with one sample a pixel.
pub(super) struct DepthCopy {
    pipeline: CachedRenderPipelineId,
    source: BindGroup,
    pub target: TextureView,
}

/// By the source's number of samples.
#[derive(Resource, Default)]
pub(super) struct CopyPipelines(HashMap<u32, CachedRenderPipelineId>);

#[derive(SystemParam)]
pub(super) struct DepthCopier<'w> {
    pipelines: ResMut<'w, CopyPipelines>,
    cache: Res<'w, PipelineCache>,
    fullscreen: Res<'w, FullscreenShader>,
    server: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
}

fn source_layout(samples: u32) -> BindGroupLayoutDescriptor {
    let texture = if samples > 1 { texture_2d_multisampled } else { texture_2d };
    let source = texture(TextureSampleType::Float { filterable: false });
    let nearest = sampler(SamplerBindingType::NonFiltering);
    let entries = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, (source, nearest));
    BindGroupLayoutDescriptor::new("material_fx_depth_source", &entries)
}

impl DepthCopier<'_> {
    fn pipeline(&mut self, samples: u32) -> CachedRenderPipelineId {
        *self.pipelines.0.entry(samples).or_insert_with(|| {
            self.cache.queue_render_pipeline(RenderPipelineDescriptor {
                label: Some("material_fx_depth_copy".into()),
                layout: vec![source_layout(samples)],
                vertex: self.fullscreen.to_vertex_state(),
                fragment: Some(FragmentState {
                    shader: self.server.load(SHADER),
                    shader_defs: vec![
                        ShaderDefVal::Bool("MULTISAMPLED".into(), samples > 1),
                        ShaderDefVal::Int("SAMPLES".into(), samples as i32),
                    ],
                    ..default()
                }),
                depth_stencil: Some(DepthStencilState {
                    format: CORE_3D_DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(CompareFunction::Always),
                    stencil: default(),
                    bias: default(),
                }),
                ..default()
            })
        })
    }

    pub fn copy(
        &mut self,
        source: &TextureView,
        nearest: &Sampler,
        samples: u32,
        target: TextureView,
    ) -> DepthCopy {
        let pipeline = self.pipeline(samples);
        let layout = self.cache.get_bind_group_layout(&source_layout(samples));
        let entries = BindGroupEntries::sequential((source, nearest));
        let source = self.device.create_bind_group(None, &layout, &entries);
        DepthCopy { pipeline, source, target }
    }
}

impl DepthCopy {
    /// Until its pipeline has compiled, it leaves the depth of an empty scene.
    pub fn run(
        &self,
        context: &mut RenderContext,
        cache: &PipelineCache,
        viewport: Option<&Viewport>,
    ) {
        let diagnostics = context.diagnostic_recorder();
        let diagnostics = diagnostics.as_deref();
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("material_fx_depth_copy"),
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &self.target,
                depth_ops: Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store }),
                stencil_ops: None,
            }),
            ..default()
        });
        let span = diagnostics.pass_span(&mut pass, "material_fx_depth_copy");
        if let Some(viewport) = viewport {
            // The depths have been through the viewport's range once already.
            pass.set_camera_viewport(&Viewport { depth: 0.0..1.0, ..viewport.clone() });
        }
        if let Some(pipeline) = cache.get_render_pipeline(self.pipeline) {
            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(0, &self.source, &[]);
            pass.draw(0..3, 0..1);
        }
        span.end(&mut pass);
    }
}
