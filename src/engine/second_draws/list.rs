//! This frame's second draws.

use bevy::{
    asset::UntypedAssetId,
    camera::visibility::VisibilityRange,
    pbr::{Lightmap, MeshPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract,
        render_resource::CachedRenderPipelineId,
        sync_world::{MainEntity, MainEntityHashMap},
    },
};

use crate::engine::{
    overrides::MeshOverride,
    pipelines::{Pass, entity_key_bits},
};

/// On a mesh whose [`MeshOverride`] has a material that is not bindless, and that is used with this
/// second one alone. That material must be in every binned phase that this one is.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SecondDraw {
    /// It is not bindless either.
    pub material: UntypedAssetId,
    /// Whether the first draw serves for both in the passes that write depth alone.
    pub shares_depth: bool,
}

/// The meshes that have all this in common use the same pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub first: UntypedAssetId,
    pub second: SecondDraw,
    pub mesh: AssetId<Mesh>,
    pub entity_bits: MeshPipelineKey,
}

#[derive(Default)]
pub(super) struct Pipelines {
    /// For each of the first material's in a binned phase, the second's.
    pub binned: Vec<[CachedRenderPipelineId; 2]>,
    /// The second's by the view's key, if it is drawn in a sorted phase.
    pub sorted: Vec<(MeshPipelineKey, CachedRenderPipelineId)>,
}

#[derive(Resource, Default)]
pub(crate) struct SecondDraws {
    /// Those that a camera or a light sees.
    pub(super) meshes: MainEntityHashMap<(Kind, GlobalTransform)>,
    /// The kinds of those meshes, and their pipelines once they have been looked up.
    pub(super) kinds: HashMap<Kind, Option<Pipelines>>,
    /// What those were looked up for.
    pub(super) passes: Vec<Pass>,
}

/// The key of a mesh's second item in a sorted phase. Bevy's own has `Entity::PLACEHOLDER`.
pub(crate) fn second_item(mesh: MainEntity) -> (Entity, MainEntity) {
    (mesh.id(), mesh)
}

pub(super) fn extract(
    meshes: Extract<
        Query<(
            Entity,
            (&MeshOverride, &SecondDraw, &Mesh3d),
            (&ViewVisibility, &GlobalTransform),
            (Option<&Lightmap>, Option<&VisibilityRange>),
        )>,
    >,
    draws: ResMut<SecondDraws>,
) {
    let SecondDraws { meshes: listed, kinds, .. } = draws.into_inner();
    let mut before = core::mem::take(kinds);
    listed.clear();
    for (entity, (values, &second, mesh), (in_view, transform), (lightmap, range)) in &meshes {
        if let Some(first) = values.material.filter(|_| in_view.get()) {
            let kind = Kind {
                first,
                second,
                mesh: mesh.id(),
                entity_bits: entity_key_bits(lightmap, range),
            };
            kinds.entry(kind).or_insert_with(|| before.remove(&kind).flatten());
            listed.insert(entity.into(), (kind, *transform));
        }
    }
}
