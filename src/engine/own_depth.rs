//! Has a masked mesh lay its own depth before it is shaded, where the camera has no prepass.
//!
//! A GPU cannot reject a fragment early if its shader both discards and writes depth. So the batch
//! is drawn first with a twin of its pipeline that only cuts, and then shaded at equal depth.

use bevy::{
    core_pipeline::core_3d::AlphaMask3d,
    ecs::{
        query::ROQueryItem,
        system::{SystemParamItem, lifetimeless::SRes},
    },
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, RenderApp,
        render_phase::*,
        render_resource::*,
        renderer::{RenderGraph, RenderGraphSystems},
    },
    shader::ShaderDefVal,
};

/// The shader defs of the two fragment stages.
const SHADES: &str = "AFTER_OWN_DEPTH";
const LAYS_DEPTH: &str = "LAYS_OWN_DEPTH";

/// Bevy's `DrawMaterial`, for pipelines that may have a twin.
pub(super) type DrawMasked = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    LayOwnDepth,
    DrawMesh,
);

#[derive(Resource, Default)]
pub(super) struct DepthTwins {
    by_pipeline: HashMap<CachedRenderPipelineId, CachedRenderPipelineId>,
    /// How many of the cache's pipelines have been looked at.
    seen: usize,
}

impl DepthTwins {
    pub fn of(&self, pipeline: CachedRenderPipelineId) -> Option<CachedRenderPipelineId> {
        self.by_pipeline.get(&pipeline).copied()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<DepthTwins>()
        .add_render_command::<AlphaMask3d, DrawMasked>()
        // The first moment at which this frame's new pipelines can be read.
        .add_systems(RenderGraph, make_twins.in_set(RenderGraphSystems::Begin));
}

/// Gives a twin to a pipeline that shades at equal depth. Its position must be invariant.
pub(crate) fn ask_for_twin(descriptor: &mut RenderPipelineDescriptor) {
    descriptor.fragment.iter_mut().for_each(|stage| stage.shader_defs.push(SHADES.into()));
}

fn twin_of(descriptor: &RenderPipelineDescriptor) -> Option<RenderPipelineDescriptor> {
    let shades = ShaderDefVal::from(SHADES);
    let place = descriptor.fragment.as_ref()?.shader_defs.iter().position(|def| *def == shades)?;
    let mut twin = descriptor.clone();
    let (fragment, depth) = twin.fragment.as_mut().zip(twin.depth_stencil.as_mut())?;
    fragment.shader_defs[place] = LAYS_DEPTH.into();
    fragment
        .targets
        .iter_mut()
        .flatten()
        .for_each(|target| target.write_mask = ColorWrites::empty());
    depth.depth_write_enabled = Some(true);
    depth.depth_compare = Some(CompareFunction::GreaterEqual);
    Some(twin)
}

fn make_twins(mut twins: ResMut<DepthTwins>, mut cache: ResMut<PipelineCache>) {
    let before = twins.by_pipeline.len();
    for (id, pipeline) in cache.pipelines().enumerate().skip(twins.seen) {
        if let PipelineDescriptor::RenderPipelineDescriptor(descriptor) = &pipeline.descriptor
            && let Some(twin) = twin_of(descriptor)
        {
            let twin = cache.queue_render_pipeline(twin);
            twins.by_pipeline.insert(CachedRenderPipelineId::new(id), twin);
        }
        twins.seen = id + 1;
    }
    // Or a mesh would be missing from the frame in which its camera changes.
    if twins.by_pipeline.len() > before {
        cache.process_queue();
    }
}

/// Draws the batch with its pipeline's twin, if that has one. Its bind groups must be set.
pub(super) struct LayOwnDepth;

impl<P: CachedRenderPipelinePhaseItem> RenderCommand<P> for LayOwnDepth {
    type Param = (SRes<DepthTwins>, SRes<PipelineCache>, <DrawMesh as RenderCommand<P>>::Param);
    type ViewQuery = <DrawMesh as RenderCommand<P>>::ViewQuery;
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        view: ROQueryItem<'w, '_, Self::ViewQuery>,
        entity: Option<()>,
        (twins, cache, meshes): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Some(twin) = twins.of(item.cached_pipeline()) else {
            return RenderCommandResult::Success;
        };
        let cache = cache.into_inner();
        let pipelines = [twin, item.cached_pipeline()].map(|id| cache.get_render_pipeline(id));
        let [Some(twin), Some(own)] = pipelines else {
            return RenderCommandResult::Skip;
        };
        pass.set_render_pipeline(twin);
        let result = DrawMesh::render(item, view, entity, meshes, pass);
        pass.set_render_pipeline(own);
        result
    }
}
