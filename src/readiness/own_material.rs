//! Checks the meshes whose own material is an effect.

use bevy::prelude::*;

use super::checks::{Checks, MaterialToDraw, MeshChanged, MeshToDraw};
use crate::{
    engine::{materials::PluginMaterial, pipelines::PipelineKey},
    textures::EffectMaterial,
};

/// Hidden meshes are checked too, which is how they are warmed up.
pub(crate) fn check_meshes_with<M: EffectMaterial + PluginMaterial>(
    meshes: Query<(Entity, &MeshMaterial3d<M>, MeshToDraw)>,
    changed: Query<
        Entity,
        (
            With<MeshMaterial3d<M>>,
            Or<(Changed<MeshMaterial3d<M>>, AssetChanged<MeshMaterial3d<M>>, MeshChanged)>,
        ),
    >,
    materials: Res<Assets<M>>,
    mut checks: Checks,
    mut unfinished: Local<Vec<Entity>>,
) {
    let mut due = core::mem::take(&mut *unfinished);
    if checks.are_outdated() {
        due.extend(meshes.iter().map(|(entity, ..)| entity));
    }
    due.extend(&changed);
    due.sort_unstable();
    due.dedup();
    for (entity, handle, mesh) in meshes.iter_many(due).matched() {
        let id = handle.id().untyped();
        if let Some(material) = materials.get(handle) {
            checks.waits_for_textures(entity, id, |warnings| material.texture_needs(warnings));
            let variants = material.key_variants();
            let key = PipelineKey::of(material).and(variants);
            let to_draw =
                MaterialToDraw { id, source: None, key, variants, name: M::short_type_path() };
            checks.pipelines(entity, to_draw, mesh.id(), mesh.entity_bits());
        } else {
            checks.note_absent(entity, id);
        }
        if checks.take_unfinished() {
            unfinished.push(entity);
        }
    }
}
