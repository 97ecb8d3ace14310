//! Lets a shader read the opaque scene's depth and colour, with no change to the camera.
//!
//! A copy is made only for a view that asks, in the frames that it asks. The colour copy is not
//! Bevy's transmission texture, because filling that changes how the game's own glass looks.

mod depth;

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{core_3d::CORE_3D_DEPTH_FORMAT, prepass::ViewPrepassTextures},
    ecs::{
        entity::EntityHashMap,
        system::{SystemParam, SystemParamItem, lifetimeless::SRes},
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        render_phase::{PhaseItem, RenderCommand, RenderCommandResult, TrackedRenderPass},
        render_resource::{binding_types::*, *},
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::{CachedTexture, FallbackImageZero, TextureCache},
        view::{ViewDepthStencilTexture, ViewTarget},
    },
    shader::load_shader_library,
};

use depth::{CopyPipelines, DepthCopier, DepthCopy, DepthSource, DepthSources};

/// Bevy's light probes and decals are here. A shader that is not lit has no use for them, and
/// WebGL2 has no fifth group.
pub(crate) const SCENE_GROUP: usize = 1;
/// The first of three in `scene.wesl`.
const FIRST_BINDING: u32 = 100;

/// What a view's shaders read of the scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct SceneReads {
    pub depth: bool,
    pub color: bool,
}

/// The views that bind the scene this frame. They are entered in `RenderSystems::QueueMeshes`.
#[derive(Resource, Default)]
pub(crate) struct SceneReaders(EntityHashMap<Reader>);

#[derive(Default)]
struct Reader {
    reads: SceneReads,
    depth_source: Option<DepthSource>,
    depth_copy: Option<DepthCopy>,
    color_copy: Option<CachedTexture>,
    bind_group: Option<BindGroup>,
}

impl SceneReaders {
    pub fn add(&mut self, view: Entity, reads: SceneReads) {
        self.0.insert(view, Reader { reads, ..default() });
    }
}

#[derive(Resource)]
struct SceneSamplers {
    linear: Sampler,
    /// OpenGL ES reads 0 from a depth texture that has no such sampler, even in `textureLoad`.
    nearest: Sampler,
}

impl FromWorld for SceneSamplers {
    fn from_world(world: &mut World) -> Self {
        let [linear, nearest] = [FilterMode::Linear, FilterMode::Nearest].map(|filter| {
            let descriptor =
                SamplerDescriptor { mag_filter: filter, min_filter: filter, ..default() };
            world.resource::<RenderDevice>().create_sampler(&descriptor)
        });
        Self { linear, nearest }
    }
}

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "scene.wesl");
    load_shader_library!(app, "depth_copy.wesl");
    app.sub_app_mut(RenderApp)
        .init_resource::<SceneReaders>()
        .init_gpu_resource::<CopyPipelines>()
        .init_gpu_resource::<SceneSamplers>()
        .add_systems(
            Render,
            (
                choose_depth_sources.in_set(RenderSystems::QueueSweep),
                prepare_copies.in_set(RenderSystems::PrepareBindGroups),
                forget_readers.in_set(RenderSystems::Cleanup),
            )
                .run_if(is_read),
        );
}

/// A run condition.
pub(crate) fn is_read(readers: Res<SceneReaders>) -> bool {
    !readers.0.is_empty()
}

pub(crate) fn scene_layout() -> BindGroupLayoutDescriptor {
    let entries = [
        texture_2d(TextureSampleType::Float { filterable: false }),
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
        sampler(SamplerBindingType::NonFiltering),
    ];
    let entries: Vec<_> = (entries.into_iter().zip(FIRST_BINDING..))
        .map(|(entry, binding)| entry.build(binding, ShaderStages::FRAGMENT))
        .collect();
    BindGroupLayoutDescriptor::new("material_fx_scene", &entries)
}

fn choose_depth_sources(
    mut readers: ResMut<SceneReaders>,
    mut cameras: Query<&mut Camera3d>,
    sources: DepthSources,
) {
    for (&view, reader) in readers.0.iter_mut().filter(|(_, reader)| reader.reads.depth) {
        reader.depth_source = sources.of(view);
        if reader.depth_source == Some(DepthSource::MainPass)
            && let Ok(mut camera) = cameras.get_mut(view)
        {
            // This is the render world's copy of the camera, which lasts one frame.
            camera.depth_texture_usages.0 |= TextureUsages::TEXTURE_BINDING.bits();
        }
    }
}

/// Views draw one after another, so those of one size and format can share a copy.
#[derive(SystemParam)]
struct CopyTextures<'w, 's> {
    in_use: Local<'s, HashMap<(Extent3d, TextureFormat), CachedTexture>>,
    cache: ResMut<'w, TextureCache>,
    device: Res<'w, RenderDevice>,
}

impl CopyTextures<'_, '_> {
    fn get(&mut self, size: Extent3d, format: TextureFormat) -> CachedTexture {
        let filled_by = if format.is_depth_stencil_format() {
            TextureUsages::RENDER_ATTACHMENT
        } else {
            TextureUsages::COPY_DST
        };
        let descriptor = TextureDescriptor {
            label: Some("material_fx_scene_copy"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | filled_by,
            view_formats: &[],
        };
        let texture = self.in_use.entry((size, format));
        texture.or_insert_with(|| self.cache.get(&self.device, descriptor)).clone()
    }
}

fn prepare_copies(
    mut readers: ResMut<SceneReaders>,
    views: Query<(&ViewTarget, &ViewDepthStencilTexture, Option<&ViewPrepassTextures>, &Msaa)>,
    mut textures: CopyTextures,
    mut copier: DepthCopier,
    samplers: Res<SceneSamplers>,
    nothing: Res<FallbackImageZero>,
    pipelines: Res<PipelineCache>,
) {
    for (&view, reader) in &mut readers.0 {
        let Ok((target, main_depth, prepass, &msaa)) = views.get(view) else {
            continue;
        };
        let mut depth = None;
        if let Some(source) = reader.depth_source
            && let Some((texture, texture_view)) = source.texture(main_depth, prepass)
        {
            if source.needs_copy(msaa) {
                let copy = textures.get(texture.size(), CORE_3D_DEPTH_FORMAT).default_view;
                let samples = texture.sample_count();
                reader.depth_copy =
                    Some(copier.copy(texture_view, &samplers.nearest, samples, copy));
                depth = reader.depth_copy.as_ref().map(|copy| &copy.target);
            } else {
                depth = Some(texture_view);
            }
        }
        let picture = target.main_texture();
        reader.color_copy =
            reader.reads.color.then(|| textures.get(picture.size(), picture.format()));
        let color = reader.color_copy.as_ref().map(|copy| &copy.default_view);

        let entries = BindGroupEntries::with_indices((
            (FIRST_BINDING, depth.unwrap_or(&nothing.texture_view)),
            (FIRST_BINDING + 1, color.unwrap_or(&nothing.texture_view)),
            (FIRST_BINDING + 2, &samplers.linear),
            (FIRST_BINDING + 3, &samplers.nearest),
        ));
        let layout = pipelines.get_bind_group_layout(&scene_layout());
        reader.bind_group =
            Some(textures.device.create_bind_group("material_fx_scene", &layout, &entries));
    }
    textures.in_use.clear();
}

/// The pass of `Core3d` that makes the copies. What reads them adds it, after the opaque pass.
pub(crate) fn copy_scene(
    view: ViewQuery<(&ExtractedCamera, &ViewTarget, Option<&MainPassResolutionOverride>)>,
    readers: Res<SceneReaders>,
    pipelines: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let Some(reader) = readers.0.get(&view.entity()) else {
        return;
    };
    let (camera, target, resolution) = view.into_inner();
    if let Some(copy) = &reader.depth_copy {
        let viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
        copy.run(&mut context, &pipelines, viewport.as_ref());
    }
    if let Some(CachedTexture { texture, .. }) = &reader.color_copy {
        context.command_encoder().copy_texture_to_texture(
            target.main_texture().as_image_copy(),
            texture.as_image_copy(),
            texture.size(),
        );
    }
}

fn forget_readers(mut readers: ResMut<SceneReaders>) {
    readers.0.clear();
}

/// Binds [`SCENE_GROUP`].
pub(crate) struct SetSceneGroup;

impl<P: PhaseItem> RenderCommand<P> for SetSceneGroup {
    type Param = SRes<SceneReaders>;
    type ViewQuery = Entity;
    type ItemQuery = ();

    fn render<'w>(
        _item: &P,
        view: Entity,
        _entity: Option<()>,
        readers: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let reader = readers.into_inner().0.get(&view);
        let Some(bind_group) = reader.and_then(|reader| reader.bind_group.as_ref()) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(SCENE_GROUP, bind_group, &[]);
        RenderCommandResult::Success
    }
}
