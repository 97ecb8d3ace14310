//! Puts companions in sorted phases.

use core::ops::Range;

use bevy::{
    asset::UntypedAssetId,
    camera::{primitives::Frustum, visibility::RenderLayers},
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_phase::*,
        render_resource::*,
        view::{ExtractedView, RetainedViewEntity},
    },
};

use super::{
    batch::{Batches, DrawKey},
    list::{CompanionKind, Companions, item_key},
};
use crate::engine::pipelines::{Drawable, KeyVariant};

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
            let (row, joints, mask_row) = (companion.row, piece.joints.clone(), piece.mask_row);
            let instances = (piece.extras..piece.extras + piece.copies).map(move |extras| {
                [row, joints.start, joints.end - 1, extras, share.to_bits(), mask_row]
            });
            let key = seen.view_key ^ mirror_bits(piece.is_mirrored);
            let pipeline = *self.0.entry((key, material, mesh, variant)).or_insert_with(|| {
                let drawable = Drawable::find(world, material, mesh).ok()?;
                drawable.main_pass(world, key, drawable.material_key(variant))
            });
            if let Some(pipeline) = pipeline {
                let key = DrawKey { pipeline, mesh, vertex_data };
                world.resource_mut::<Batches>().queued.extend(instances.map(|each| (key, each)));
            }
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
