//! The two draws of caps.
//!
//! Bevy's depth buffer has no stencil, so a pass of ours counts in a texture how many solids each
//! pixel's cut lies in. The fill then draws where that is more than none, and writes depth. It is the
//! last item of Bevy's opaque pass, as a pass of its own would resolve the picture's samples again.

use core::ops::Range;

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{AlphaMask3d, main_opaque_pass_3d},
        prepass::{OpaqueNoLightmap3dBatchSetKey, OpaqueNoLightmap3dBinKey},
    },
    ecs::{
        entity::EntityHashMap,
        system::{StaticSystemParam, SystemParamItem, lifetimeless::SRes},
    },
    pbr::{
        MeshPipelineKey, MeshViewBindGroup, SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup,
    },
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        diagnostic::RecordDiagnostics,
        render_phase::*,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::TextureCache,
        view::ViewTarget,
    },
};

use super::{
    batch::Batches,
    draw::{self, Drawing, draw_runs},
    list::{CompanionKind, Companions, item_key},
    poses::{self, POSE_GROUP, PoseGroups},
    queue::{Queuer, Seen, Views, seen_companions},
};

/// The only format that can go below zero and be blended everywhere.
const COUNT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Caps that differ are counted apart, each kind in one of these. A companion whose `row` is past them
/// needs no count.
pub(crate) const COUNT_CHANNELS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum CapPass {
    Count,
    Fill,
}

/// The views that have caps in this frame.
#[derive(Resource, Default)]
struct CappedViews(EntityHashMap<CappedView>);

struct CappedView {
    /// For each pass.
    runs: [Range<usize>; 2],
    /// With the group that binds it.
    count: Option<(TextureView, BindGroup)>,
}

type DrawFill = (SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>, FillCaps);

pub(super) fn plugin(app: &mut App) {
    let has_caps = |views: Res<CappedViews>| !views.0.is_empty();
    let is_cap = |kind| matches!(kind, CompanionKind::Cap(_));
    app.sub_app_mut(RenderApp)
        .init_resource::<CappedViews>()
        .add_render_command::<AlphaMask3d, DrawFill>()
        .add_systems(
            Render,
            (
                queue.in_set(RenderSystems::QueueMeshes).run_if(move |all: Res<Companions>| {
                    all.list.iter().any(|(companion, _)| is_cap(companion.kind))
                }),
                prepare_counts.in_set(RenderSystems::PrepareBindGroups).run_if(has_caps),
                forget.in_set(RenderSystems::Cleanup).run_if(has_caps),
            ),
        )
        .add_systems(
            Core3d,
            count_pass.in_set(Core3dSystems::MainPass).before(main_opaque_pass_3d).run_if(has_caps),
        );
}

/// Turns an opaque mesh's pipeline into that of one of the passes.
pub(crate) fn specialize(
    descriptor: &mut RenderPipelineDescriptor,
    key: MeshPipelineKey,
    pass: CapPass,
) {
    draw::specialize(descriptor);
    if key.contains(MeshPipelineKey::INVERT_CULLING) {
        descriptor.primitive.front_face = FrontFace::Cw;
    }
    if pass == CapPass::Fill {
        descriptor.layout[POSE_GROUP] = poses::layout(ShaderStages::FRAGMENT);
    } else if let Some(fragment) = &mut descriptor.fragment {
        let sum = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
        let blend = Some(BlendState { color: sum, alpha: sum });
        fragment.targets = vec![Some(ColorTargetState { blend, ..COUNT_FORMAT.into() })];
        descriptor.primitive.cull_mode = None;
        (descriptor.depth_stencil, descriptor.multisample) = (None, default());
    }
}

/// Exclusive, because Bevy specialises materials through the whole world.
fn queue(world: &mut World, views: &mut Views) {
    let companion = |world: &World, seen: &Seen| {
        let (companion, _) = &world.resource::<Companions>().list[seen.index];
        (companion.material, companion.kind)
    };
    let mut seen = seen_companions(world, views, |kind| matches!(kind, CompanionKind::Cap(_)));
    seen.sort_by_key(|each| (each.camera, companion(world, each).0));
    let mut queuer = Queuer::default();
    for in_view in seen.chunk_by(|a, b| a.camera == b.camera) {
        let runs = [CapPass::Count, CapPass::Fill].map(|pass| {
            let first_run = world.resource::<Batches>().runs.len();
            let is_like = |a: &Seen, b: &Seen| companion(world, a).0 == companion(world, b).0;
            for like in in_view.chunk_by(is_like).collect::<Vec<_>>() {
                let (material, CompanionKind::Cap(keys)) = companion(world, &like[0]) else {
                    continue;
                };
                let first = world.resource::<Batches>().queued.len();
                for each in like {
                    let channel = world.resource::<Companions>().list[each.index].0.row;
                    if pass == CapPass::Count && channel >= COUNT_CHANNELS {
                        continue;
                    }
                    queuer.item(
                        world,
                        each,
                        if pass == CapPass::Count { keys.also } else { keys.instead },
                    );
                }
                let mut batches = world.resource_mut::<Batches>();
                let mut pieces = batches.queued[first..].to_vec();
                if !pieces.is_empty() {
                    batches.add_run(material, &mut pieces);
                }
            }
            first_run..world.resource::<Batches>().runs.len()
        });
        world
            .resource_mut::<CappedViews>()
            .0
            .insert(in_view[0].camera, CappedView { runs, count: None });
        let bin = OpaqueNoLightmap3dBatchSetKey {
            pipeline: CachedRenderPipelineId::INVALID,
            draw_function: world.resource::<DrawFunctions<AlphaMask3d>>().read().id::<DrawFill>(),
            material_bind_group_index: None,
            slabs: default(),
        };
        let asset = OpaqueNoLightmap3dBinKey { asset_id: companion(world, &in_view[0]).0 };
        let mut phases = world.resource_mut::<ViewBinnedRenderPhases<AlphaMask3d>>();
        if let Some(phase) = phases.get_mut(&in_view[0].view) {
            phase.add(bin, asset, item_key(0), default(), BinnedRenderPhaseType::NonMesh);
        }
    }
}

fn forget(mut views: ResMut<CappedViews>, mut phases: ResMut<ViewBinnedRenderPhases<AlphaMask3d>>) {
    views.0.clear();
    phases.values_mut().for_each(|phase| phase.remove(item_key(0).1));
}

fn prepare_counts(
    mut views: ResMut<CappedViews>,
    targets: Query<&ViewTarget>,
    groups: Res<PoseGroups>,
    mut textures: ResMut<TextureCache>,
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
) {
    let layout = pipelines.get_bind_group_layout(&poses::layout(ShaderStages::FRAGMENT));
    for (&view, capped) in &mut views.0 {
        let (Ok(target), Some(poses)) = (targets.get(view), &groups.poses) else {
            continue;
        };
        let is_counted = !capped.runs[CapPass::Count as usize].is_empty();
        let descriptor = TextureDescriptor {
            label: Some("material_fx_cap_count"),
            size: if is_counted { target.main_texture().size() } else { default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: COUNT_FORMAT,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        };
        let count = textures.get(&device, descriptor).default_view;
        let group = poses::group(&device, &layout, [poses, &count]);
        capped.count = Some((count, group));
    }
}

fn count_pass(
    view: ViewQuery<(&ExtractedCamera, &MeshViewBindGroup, Option<&MainPassResolutionOverride>)>,
    views: Res<CappedViews>,
    drawing: StaticSystemParam<Drawing>,
    mut context: RenderContext,
) {
    let Some(CappedView { runs, count: Some((count, _)) }) = views.0.get(&view.entity()) else {
        return;
    };
    let runs = runs[CapPass::Count as usize].clone();
    if runs.is_empty() {
        return;
    }
    let (camera, groups, resolution) = view.into_inner();
    let cleared = RenderPassColorAttachment {
        view: count,
        depth_slice: None,
        resolve_target: None,
        ops: default(),
    };
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("material_fx_cap_count"),
        color_attachments: &[Some(cleared)],
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, "material_fx_cap_count");
    if let Some(viewport) =
        Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution)
    {
        pass.set_camera_viewport(&viewport);
    }
    pass.set_bind_group(0, &groups.main, &groups.main_offsets);
    pass.set_bind_group(1, &groups.binding_array, &[]);
    draw_runs(runs, None, drawing.into_inner(), &mut pass);
    span.end(&mut pass);
}

struct FillCaps;

impl<P: PhaseItem> RenderCommand<P> for FillCaps {
    type Param = (SRes<CappedViews>, Drawing);
    type ViewQuery = Entity;
    type ItemQuery = ();

    fn render<'w>(
        _item: &P,
        view: Entity,
        _entity: Option<()>,
        (views, drawing): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        if let Some(CappedView { runs, count: Some((_, group)) }) = views.into_inner().0.get(&view)
        {
            draw_runs(runs[CapPass::Fill as usize].clone(), Some(group), drawing, pass);
        }
        RenderCommandResult::Success
    }
}
