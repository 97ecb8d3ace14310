//! Gathers like pieces into instanced draws.

use core::ops::Range;

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::core_3d::Transparent3d,
    prelude::*,
    render::{
        render_phase::*,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::{list::Companions, poses::PoseGroups};

/// A companion's row, the places of a piece's first and last joint and of its extras, the bits of
/// its share that is seen, and its mask's row.
pub(super) type Instance = [u32; 6];

/// The pieces that have all this in common can share a draw.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DrawKey {
    pub(super) pipeline: CachedRenderPipelineId,
    pub(super) mesh: AssetId<Mesh>,
    pub(super) vertex_data: Option<AssetId<Image>>,
}

/// What the items of this frame's phases draw.
#[derive(Resource)]
pub(crate) struct Batches {
    /// An item's `batch_range` is a range of these, until it is batched.
    pub(super) queued: Vec<(DrawKey, Instance)>,
    /// The first item of each run of like companions then has a range that starts at its run.
    pub(super) runs: Vec<(UntypedAssetId, Range<usize>)>,
    pub(super) draws: Vec<(DrawKey, Range<u32>)>,
    pub(super) instances: RawBufferVec<Instance>,
}

impl Default for Batches {
    fn default() -> Self {
        let instances = RawBufferVec::new(BufferUsages::VERTEX);
        Self { queued: Vec::new(), runs: Vec::new(), draws: Vec::new(), instances }
    }
}

impl Batches {
    /// Empties `pieces` into a new run, and returns its place. Like pieces share a draw, whichever
    /// is nearer: a crowd's heads are drawn together, and then its bodies.
    pub(super) fn add_run(
        &mut self,
        material: UntypedAssetId,
        pieces: &mut Vec<(DrawKey, Instance)>,
    ) -> usize {
        pieces.sort_by_key(|(key, _)| (key.mesh, key.vertex_data, key.pipeline));
        let first_draw = self.draws.len();
        for like in pieces.chunk_by(|a, b| a.0 == b.0) {
            let start = self.instances.len() as u32;
            self.instances.extend(like.iter().map(|(_, instance)| *instance));
            self.draws.push((like[0].0, start..self.instances.len() as u32));
        }
        pieces.clear();
        self.runs.push((material, first_draw..self.draws.len()));
        self.runs.len() - 1
    }
}

/// Joins each run of a phase's companions that have one material.
pub(super) fn batch<P: SortedPhaseItem>(
    mut phases: ResMut<ViewSortedRenderPhases<P>>,
    companions: Res<Companions>,
    mut batches: ResMut<Batches>,
) {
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
                pieces.extend(&batches.queued[range.start as usize..range.end as usize]);
            };
            take_pieces(first);
            while let Some((_, item)) = items.next_if(|(next, _)| *next == Some(material)) {
                take_pieces(item);
            }
            let run = batches.add_run(material, &mut pieces) as u32;
            *first.batch_range_mut() = run..run + 1;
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
    *groups = default();
}
