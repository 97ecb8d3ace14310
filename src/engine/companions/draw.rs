//! Puts companions in sorted phases, batches them, and draws them.

use core::ops::Range;

use bevy::{
    asset::UntypedAssetId,
    camera::{primitives::Frustum, visibility::RenderLayers},
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    mesh::VertexBufferLayout,
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets,
        mesh::{RenderMesh, RenderMeshBufferInfo, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_phase::*,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        view::{ExtractedView, RetainedViewEntity},
    },
};

use super::{
    list::{CompanionKind, Companions, item_key},
    poses::{self, POSE_GROUP, PoseGroups},
};
use crate::engine::pipelines::{Drawable, KeyVariant};

/// A companion's row, the places of a piece's first and last joint and of its extras, and the bits of
/// its share that is seen.
type Instance = [u32; 5];

/// Turns a mesh's pipeline into a companion's.
pub(crate) fn specialize(descriptor: &mut RenderPipelineDescriptor) {
    descriptor.layout[POSE_GROUP] = poses::layout();
    let attributes = vec![
        VertexAttribute { format: VertexFormat::Uint32x4, offset: 0, shader_location: 8 },
        VertexAttribute { format: VertexFormat::Float32, offset: 16, shader_location: 9 },
    ];
    descriptor.vertex.buffers.push(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes,
    });
}

/// The pieces that have all this in common can share a draw.
#[derive(Clone, Copy, PartialEq)]
struct DrawKey {
    pipeline: CachedRenderPipelineId,
    mesh: AssetId<Mesh>,
    vertex_data: Option<AssetId<Image>>,
}

/// What the items of this frame's phases draw.
#[derive(Resource)]
pub(crate) struct Batches {
    /// An item's `batch_range` is a range of these, until it is batched.
    queued: Vec<(DrawKey, Instance)>,
    /// The first item of each run of like companions then has a range that starts at its run.
    runs: Vec<(UntypedAssetId, Range<usize>)>,
    draws: Vec<(DrawKey, Range<u32>)>,
    instances: RawBufferVec<Instance>,
}

impl Default for Batches {
    fn default() -> Self {
        let instances = RawBufferVec::new(BufferUsages::VERTEX);
        Self { queued: Vec::new(), runs: Vec::new(), draws: Vec::new(), instances }
    }
}

pub(in crate::engine) type Views = QueryState<
    (Entity, &'static ExtractedView, &'static Frustum, Option<&'static RenderLayers>),
    With<Camera3d>,
>;

/// A companion in a view.
pub(in crate::engine) struct Seen {
    pub camera: Entity,
    pub view: RetainedViewEntity,
    view_key: MeshPipelineKey,
    /// Its place in the list.
    pub index: usize,
    /// The places of the pieces that are seen, each with its share.
    pieces: Vec<(usize, f32)>,
}

pub(in crate::engine) fn seen_companions(
    world: &World,
    views: &mut Views,
    is_wanted: impl Fn(CompanionKind) -> bool,
) -> Vec<Seen> {
    let (companions, mut seen) = (world.resource::<Companions>(), Vec::new());
    for (camera, extracted, frustum, layers) in views.iter(world) {
        let (view, layers) = (extracted.retained_view_entity, layers.unwrap_or_default());
        let Some(&view_key) = world.resource::<ViewKeyCache>().get(&view) else {
            continue;
        };
        let list = companions.list.iter().enumerate();
        for (index, (_, pieces)) in list.filter(|(_, (each, _))| is_wanted(each.kind)) {
            let pieces: Vec<_> = (pieces.clone())
                .map(|at| (at, companions.pieces[at].share_seen(extracted, frustum, layers)))
                .filter(|(_, share)| *share > 0.0)
                .collect();
            if !pieces.is_empty() {
                seen.push(Seen { camera, view, view_key, index, pieces });
            }
        }
    }
    seen
}

/// Lasts one frame, and asks Bevy for each pipeline once.
#[derive(Default)]
pub(in crate::engine) struct Queuer(
    HashMap<
        (MeshPipelineKey, UntypedAssetId, AssetId<Mesh>, Option<KeyVariant>),
        Option<CachedRenderPipelineId>,
    >,
);

impl Queuer {
    /// The pipeline and the `batch_range` of an item that draws the companion in this variant of
    /// its material. `None` if nothing of it can be drawn.
    pub fn item(
        &mut self,
        world: &mut World,
        seen: &Seen,
        variant: Option<KeyVariant>,
    ) -> Option<(CachedRenderPipelineId, Range<u32>)> {
        let first = world.resource::<Batches>().queued.len();
        for &(at, share) in &seen.pieces {
            let companions = world.resource::<Companions>();
            let ((companion, _), piece) = (&companions.list[seen.index], &companions.pieces[at]);
            let (material, mesh, vertex_data) = (companion.material, piece.mesh, piece.vertex_data);
            let instance = [
                companion.row,
                piece.joints.start,
                piece.joints.end - 1,
                piece.extras,
                share.to_bits(),
            ];
            let key = seen.view_key ^ mirror_bits(piece.is_mirrored);
            let pipeline = *self.0.entry((key, material, mesh, variant)).or_insert_with(|| {
                let drawable = Drawable::find(world, material, mesh).ok()?;
                drawable.main_pass(world, key, drawable.material_key(variant))
            });
            let draw = pipeline.map(|pipeline| (DrawKey { pipeline, mesh, vertex_data }, instance));
            world.resource_mut::<Batches>().queued.extend(draw);
        }
        let queued = &world.resource::<Batches>().queued;
        Some((queued.get(first)?.0.pipeline, first as u32..queued.len() as u32))
    }

    pub fn add_glow(
        &mut self,
        world: &mut World,
        seen: &Seen,
        variant: Option<KeyVariant>,
        draw_function: DrawFunctionId,
    ) {
        if let Some((pipeline, batch_range)) = self.item(world, seen, variant)
            && let Some(phase) =
                world.resource_mut::<ViewSortedRenderPhases<Transparent3d>>().get_mut(&seen.view)
        {
            phase.add_retained(Transparent3d {
                // `place_glows` sets it.
                sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
                distance: 0.0,
                pipeline,
                entity: item_key(seen.index),
                draw_function,
                batch_range,
                extra_index: PhaseItemExtraIndex::None,
                indexed: false,
            });
        }
    }
}

/// What a piece adds to its pipelines' keys.
pub(crate) fn mirror_bits(is_mirrored: bool) -> MeshPipelineKey {
    if is_mirrored { MeshPipelineKey::INVERT_CULLING } else { MeshPipelineKey::empty() }
}

/// Joins each run of companions that have one material. Within it, like pieces share a draw,
/// whichever is nearer: a crowd's heads are drawn together, and then its bodies.
pub(super) fn batch<P: SortedPhaseItem>(
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    companions: Res<Companions>,
    batches: ResMut<Batches>,
) {
    let Batches { queued, runs, draws, instances } = batches.into_inner();
    let mut pieces: Vec<(DrawKey, Instance)> = Vec::new();
    for phase in phases.values_mut() {
        let mut items = (phase.items.iter_mut())
            .map(|(key, item)| (companions.material_of(*key), item))
            .peekable();
        while let Some((material, first)) = items.next() {
            let Some(material) = material else {
                continue;
            };
            let mut take_pieces = |item: &mut P| {
                let range = core::mem::take(item.batch_range_mut());
                pieces.extend(&queued[range.start as usize..range.end as usize]);
            };
            take_pieces(first);
            while let Some((_, item)) = items.next_if(|(next, _)| *next == Some(material)) {
                take_pieces(item);
            }
            pieces.sort_by_key(|(key, _)| (key.mesh, key.vertex_data));
            let first_draw = draws.len();
            for like in pieces.chunk_by(|a, b| a.0 == b.0) {
                let start = instances.len() as u32;
                instances.extend(like.iter().map(|(_, instance)| *instance));
                draws.push((like[0].0, start..instances.len() as u32));
            }
            pieces.clear();
            *first.batch_range_mut() = runs.len() as u32..runs.len() as u32 + 1;
            runs.push((material, first_draw..draws.len()));
        }
    }
}

pub(super) fn any_queued(batches: Res<Batches>) -> bool {
    !batches.queued.is_empty()
}

pub(super) fn upload(
    mut batches: ResMut<Batches>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    batches.instances.write_buffer(&device, &queue);
}

/// Bevy's own removal swaps items about, which would make the game's coplanar meshes flicker.
pub(super) fn forget(
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    companions: Res<Companions>,
    mut batches: ResMut<Batches>,
    mut groups: ResMut<PoseGroups>,
) {
    for phase in phases.values_mut() {
        phase.items.retain(|key, _| companions.material_of(*key).is_none());
    }
    batches.queued.clear();
    batches.runs.clear();
    batches.draws.clear();
    batches.instances.clear();
    groups.0.clear();
}

/// Sets the pipeline, and all groups but the first two.
pub(in crate::engine) struct DrawCompanions;

impl<P: PhaseItem> RenderCommand<P> for DrawCompanions {
    type Param = (
        (SRes<Batches>, SRes<PoseGroups>, SRes<PipelineCache>),
        (SRes<RenderAssets<RenderMesh>>, SRes<MeshAllocator>),
        (SRes<ErasedRenderAssets<PreparedMaterial>>, SRes<MaterialBindGroupAllocators>),
    );
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        param: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let ((batches, groups, pipelines), (meshes, slabs), (materials, allocators)) = param;
        let (batches, groups) = (batches.into_inner(), groups.into_inner());
        let (pipelines, slabs) = (pipelines.into_inner(), slabs.into_inner());
        let allocators = allocators.into_inner();
        let Some((material, draws)) = batches.runs.get(item.batch_range().start as usize) else {
            return RenderCommandResult::Skip;
        };
        let mut draw = |key: &DrawKey, instances: Range<u32>| {
            let group = materials.get(*material)?.binding.group;
            let slab = allocators.get(&material.type_id())?.get(group)?;
            let (mesh, vertices) = (meshes.get(key.mesh)?, slabs.mesh_vertex_slice(&key.mesh)?);
            pass.set_render_pipeline(pipelines.get_render_pipeline(key.pipeline)?);
            pass.set_bind_group(POSE_GROUP, groups.0.get(&key.vertex_data)?, &[]);
            pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
            // From the mesh's first vertex, so that shaders count vertices as the mesh does.
            let start = u64::from(vertices.range.start) * mesh.layout.0.layout().array_stride;
            pass.set_vertex_buffer(0, vertices.buffer.slice(start..));
            pass.set_vertex_buffer(1, batches.instances.buffer()?.slice(..));
            if let RenderMeshBufferInfo::Indexed { count, index_format } = mesh.buffer_info {
                let indices = slabs.mesh_index_slice(&key.mesh)?;
                pass.set_index_buffer(indices.buffer.slice(..), index_format);
                pass.draw_indexed(indices.range.start..indices.range.start + count, 0, instances);
            } else {
                pass.draw(0..mesh.vertex_count, instances);
            }
            Some(())
        };
        for (key, instances) in &batches.draws[draws.clone()] {
            draw(key, instances.clone());
        }
        RenderCommandResult::Success
    }
}
