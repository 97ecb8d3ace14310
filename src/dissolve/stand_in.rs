//! Draws a part with its derived material.
//!
//! The swap is made in the render world only. The game's `MeshMaterial3d` never changes, so its
//! queries, clones and saved scenes all see the real material throughout.

use std::sync::Arc;

use bevy::{mesh::MeshTag, prelude::*};

use super::{
    Dissolve,
    fit::{MESH_TAG, OwnLook, PROGRESS},
    hierarchy::Part,
};
use crate::{
    engine::{culling::set_concealed, overrides::MeshOverride},
    table::{InstanceRow, InstanceTable, RowKind},
};

/// Conceals a mesh that has wholly dissolved.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Vanished;

pub(super) fn show_parts(
    mut commands: Commands,
    mut parts: Query<(
        (Entity, &mut Part),
        (Option<(&InstanceRow, &mut MeshOverride)>, Has<OwnLook>, Has<Vanished>),
    )>,
    dissolves: Query<&Dissolve>,
    mut table: ResMut<InstanceTable>,
) {
    for ((entity, part), (row, has_own_look, concealed)) in &mut parts {
        let part = part.into_inner();
        let dissolve = dissolves.get(part.root).ok();
        let progress = dissolve.map_or(0.0, Dissolve::progress);

        let mut is_waiting = false;
        if let Some(ticket) = &part.ticket {
            is_waiting = !part.warmed && dissolve.is_some_and(Dissolve::is_gathering);
            let is_shown = part.shown.as_ref().is_some_and(|shown| Arc::ptr_eq(shown, ticket));
            // An untouched model costs nothing extra.
            let is_idle =
                progress == 0.0 && !part.is_cut && !dissolve.is_some_and(Dissolve::is_playing);
            if is_idle {
                part.shown = None;
            } else if !is_shown {
                // Too early, the mesh is not drawn at all, which is right only if it was not there before.
                let can_show = match &part.shown {
                    Some(shown) => shown.shares_pipelines_with(ticket),
                    None => progress == 1.0 || (progress > 0.0 && !part.seen),
                };
                if can_show || ticket.is_ready() {
                    part.shown = Some(ticket.clone());
                }
            }
        }
        if let Some((row, mut values)) = row.filter(|(row, _)| row.kind == RowKind::Dissolve) {
            let value = if dissolve.is_none() && has_own_look { -1.0 } else { progress };
            table.set_word(row.address, PROGRESS, f32::to_bits(value));
            let material = part.shown.as_ref().map(|shown| shown.derived.handle.id());
            let reads_row = material.is_some() || has_own_look;
            let tag = reads_row.then(|| values.tag.unwrap_or(row.address));
            values.set_if_neq(MeshOverride { material, tag, ..*values });
        }
        // One that waits to appear must stay in view, or we could not tell that a camera sees it.
        set_concealed::<Vanished>(&mut commands, entity, concealed, progress == 1.0 && !is_waiting);
    }
}

/// Shaders get a row's address in place of the game's tag, so that goes in the row.
pub(super) fn copy_mesh_tags(
    changed: Query<(&InstanceRow, &MeshTag), Or<(Changed<MeshTag>, Changed<InstanceRow>)>>,
    untagged: Query<&InstanceRow, Without<MeshTag>>,
    mut removed: RemovedComponents<MeshTag>,
    mut table: ResMut<InstanceTable>,
) {
    let cleared = untagged.iter_many(removed.read()).map(|row| (row, 0));
    for (row, tag) in changed.iter().map(|(row, tag)| (row, tag.0)).chain(cleared) {
        if row.kind == RowKind::Dissolve {
            table.set_word(row.address, MESH_TAG, tag);
        }
    }
}
