//! Draws a part with its derived material.
//!
//! The swap is made in the render world only. The game's `MeshMaterial3d` never changes, so its
//! queries, clones and saved scenes all see the real material throughout.

use std::sync::Arc;

use bevy::{
    pbr::RenderMaterialInstances,
    prelude::*,
    render::{Extract, sync_world::MainEntity},
};

use super::{
    Dissolve,
    fit::{OwnLook, PROGRESS},
    hierarchy::Part,
};
use crate::{
    conceal::set_concealed,
    instance::{InstanceRow, InstanceTable, RowKind},
};

/// Conceals a mesh that has wholly dissolved.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Vanished;

/// The meshes that go back to their own material this frame.
#[derive(Resource, Default)]
pub(super) struct Released(pub Vec<Entity>);

pub(super) fn show_parts(
    mut commands: Commands,
    mut parts: Query<(
        (Entity, &mut Part, &mut Mesh3d),
        (Option<&InstanceRow>, Has<OwnLook>, Has<Vanished>),
    )>,
    dissolves: Query<&Dissolve>,
    mut table: ResMut<InstanceTable>,
    mut released: ResMut<Released>,
) {
    for ((entity, part, mut mesh), (row, has_own_look, concealed)) in &mut parts {
        let part = part.into_inner();
        let dissolve = dissolves.get(part.root).ok();
        let progress = dissolve.map_or(0.0, Dissolve::progress);
        if let Some(row) = row.filter(|row| row.kind == RowKind::Dissolve) {
            let value = if dissolve.is_none() && has_own_look { -1.0 } else { progress };
            table.set_word(row.address, PROGRESS, f32::to_bits(value));
        }

        let mut is_waiting = false;
        if let Some(ticket) = &part.ticket {
            is_waiting = !part.warmed && dissolve.is_some_and(Dissolve::is_gathering);
            let is_shown = part.shown.as_ref().is_some_and(|shown| Arc::ptr_eq(shown, ticket));
            // An untouched model costs nothing extra.
            let is_idle =
                progress == 0.0 && !part.is_cut && !dissolve.is_some_and(Dissolve::is_playing);
            if is_idle {
                released.0.extend(part.shown.take().map(|_| entity));
            } else if !is_shown {
                // Too early, the mesh is not drawn at all, which is right only if it was not there before.
                let can_show = match &part.shown {
                    Some(shown) => shown.shares_pipelines_with(ticket),
                    None => progress == 1.0 || (progress > 0.0 && !part.seen),
                };
                if can_show || ticket.is_ready() {
                    part.shown = Some(ticket.clone());
                    mesh.set_changed();
                }
            }
        }
        // One that waits to appear must stay in view, or we could not tell that a camera sees it.
        set_concealed::<Vanished>(&mut commands, entity, concealed, progress == 1.0 && !is_waiting);
    }
}

/// Has Bevy read the real material again.
pub(super) fn restore<M: Material>(
    released: Res<Released>,
    mut materials: Query<&mut MeshMaterial3d<M>>,
) {
    for &entity in &released.0 {
        if let Ok(mut material) = materials.get_mut(entity) {
            material.set_changed();
        }
    }
}

/// Bevy writes the real material whenever one of these two changes, just before this runs.
pub(super) fn substitute(
    parts: Extract<Query<(Entity, &Part), Or<(Changed<Mesh3d>, Changed<ViewVisibility>)>>>,
    mut instances: ResMut<RenderMaterialInstances>,
) {
    for (entity, part) in &parts {
        if let Some(shown) = &part.shown
            && let Some(instance) = instances.instances.get_mut(&MainEntity::from(entity))
        {
            instance.asset_id = shown.derived.handle.id();
        }
    }
}
