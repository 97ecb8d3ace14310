//! Has materials prepared again, and edits what Bevy has prepared.

use core::hash::Hash;
use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    material::{
        MaterialProperties,
        labels::{DrawFunctionId, InternedDrawFunctionLabel},
    },
    pbr::{PreparedMaterial, set_mesh_motion_vector_flags},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderSystems,
        erased_render_asset::{
            AssetExtractionSystems, ErasedRenderAssets, ExtractedAssets, prepare_erased_assets,
        },
        render_asset::prepare_assets,
        texture::GpuImage,
    },
};

use super::overrides::{OverrideSystems, Overrides};
use crate::frame::schedule::Extraction;

/// A material that Bevy's `MaterialPlugin` accepts.
pub(crate) trait PluginMaterial: Material<Data: Eq + Hash + Clone> {}

impl<M: Material<Data: Eq + Hash + Clone>> PluginMaterial for M {}

/// The `M`s that Bevy is about to prepare, and those that it is about to drop.
pub(crate) type Extracted<M> = ExtractedAssets<MeshMaterial3d<M>>;

/// The `M`s to prepare again this frame. Unlike `Assets::get_mut`, this sends the game no event.
#[derive(Resource, Deref, DerefMut)]
pub(crate) struct Stale<M: Material>(HashSet<AssetId<M>>);

/// In the render world: the `M`s that have been extracted, until the system that edits what Bevy
/// prepares from them takes them out. Preparing can take several frames.
#[derive(Resource, Deref, DerefMut)]
pub(crate) struct Unedited<M: Material>(HashMap<AssetId<M>, M>);

/// In the render world: the `M`s that were dropped or replaced this frame.
pub(crate) fn outdated<M: PluginMaterial>(
    extracted: &Extracted<M>,
) -> impl Iterator<Item = AssetId<M>> {
    extracted.removed.iter().chain(&extracted.added).copied()
}

pub(crate) fn any_unedited<M: Material>(unedited: Res<Unedited<M>>) -> bool {
    !unedited.is_empty()
}

/// The systems in `ExtractSchedule` after which [`Extracted`] is complete.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MaterialsExtracted;

/// The systems in `Render` that edit prepared materials, before any pass reads them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MaterialEdits;

/// Has no systems. It only stands between two of Bevy's, which have no order of their own.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ImagesPrepared;

pub(super) fn order_edits(app: &mut App) {
    // The prepass is specialised within `PrepareMeshes`, by a private system that follows this one.
    app.sub_app_mut(RenderApp)
        .configure_sets(
            Render,
            MaterialEdits.in_set(RenderSystems::PrepareMeshes).before(set_mesh_motion_vector_flags),
        )
        .configure_sets(Render, ImagesPrepared.after(prepare_assets::<GpuImage>));
}

pub(crate) fn plugin<M: PluginMaterial>(app: &mut App) {
    app.insert_resource(Stale::<M>(default()))
        .sub_app_mut(RenderApp)
        .insert_resource(Unedited::<M>(default()))
        // A material that was prepared before a new image would wait a frame, and its meshes would blink.
        .configure_sets(Render, ImagesPrepared.before(prepare_erased_assets::<MeshMaterial3d<M>>))
        .add_systems(
            ExtractSchedule,
            (
                extract_stale::<M>.in_set(Extraction),
                note_extracted::<M>
                    .run_if(|changes: Res<Extracted<M>>| outdated(&changes).next().is_some()),
            )
                .chain()
                .in_set(MaterialsExtracted)
                .after(AssetExtractionSystems)
                .before(OverrideSystems),
        );
}

fn extract_stale<M: PluginMaterial>(
    mut main_world: ResMut<MainWorld>,
    mut extracted: ResMut<Extracted<M>>,
) {
    for id in core::mem::take(&mut main_world.resource_mut::<Stale<M>>().0) {
        if let Some(material) = main_world.resource::<Assets<M>>().get(id)
            && extracted.added.insert(id)
        {
            extracted.extracted.push((id, material.clone()));
        }
    }
}

fn note_extracted<M: PluginMaterial>(
    extracted: Res<Extracted<M>>,
    mut unedited: ResMut<Unedited<M>>,
    mut overrides: ResMut<Overrides>,
) {
    for id in &extracted.removed {
        unedited.remove(id);
    }
    unedited.extend(extracted.extracted.iter().cloned());
    overrides.reprepared.extend(extracted.added.iter().map(|id| id.untyped()));
}

/// `None` until the material is prepared. Nothing else holds them while no mesh is being
/// specialised.
pub(crate) fn properties_mut(
    prepared: &mut ErasedRenderAssets<PreparedMaterial>,
    material: impl Into<UntypedAssetId>,
) -> Option<&mut MaterialProperties> {
    Arc::get_mut(&mut prepared.get_mut(material)?.properties)
}

/// Replaces the draw functions that have these labels.
pub(crate) fn set_draw_functions(
    properties: &mut MaterialProperties,
    draws: &[(InternedDrawFunctionLabel, DrawFunctionId)],
) {
    for (label, function) in &mut properties.draw_functions {
        if let Some((_, ours)) = draws.iter().find(|(ours, _)| ours == label) {
            *function = *ours;
        }
    }
}
