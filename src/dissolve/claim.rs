//! Gives each mesh its row, and the material that it will dissolve with.

use core::{any::TypeId, hash::Hash};

use bevy::{
    camera::visibility::VisibilityRange,
    ecs::{entity::EntityHashSet, system::SystemParam},
    pbr::Lightmap,
    prelude::*,
};

use super::{
    Dissolve, Dissolving,
    derived::{Deriver, Extras},
    fit::{OwnLook, Unfitted},
    hierarchy::{Model, Part},
    playback::clock::Waiting,
    registration::{Check, Explainer, Refusals},
    warm_up::Tickets,
};
use crate::{
    engine::{culling::withhold, overrides::MeshOverride, pipelines::entity_key_bits},
    frame::warnings::Warnings,
    table::{InstanceRow, InstanceTable, RowKind, release_row},
};

/// The parts whose material must be chosen again. Each type of material takes its own out.
#[derive(Resource, Default)]
pub(super) struct Unclaimed(pub Vec<Entity>);

fn has_row(row: Option<&InstanceRow>) -> bool {
    row.is_some_and(|row| row.kind == RowKind::Dissolve)
}

/// The parts that want a material made from an `M`.
#[derive(SystemParam)]
pub(super) struct Backlog<'w, 's, M: Material> {
    unclaimed: ResMut<'w, Unclaimed>,
    changed: Query<'w, 's, Entity, (With<Part>, Changed<MeshMaterial3d<M>>)>,
    /// Those to try again next frame.
    deferred: Local<'s, Vec<Entity>>,
    check: Res<'w, Check<M>>,
    refusals: Res<'w, Refusals>,
    waiting: ResMut<'w, Waiting>,
}

impl<M: Material> Backlog<'_, '_, M> {
    fn take(&mut self, has_an_m: impl Fn(Entity) -> bool) -> Vec<Entity> {
        let mut claims = core::mem::take(&mut *self.deferred);
        if self.refusals.contains::<M>() {
            self.unclaimed.0.append(&mut claims);
            return claims;
        }
        claims.extend(self.unclaimed.0.extract_if(.., |entity| has_an_m(*entity)));
        claims.extend(&self.changed);
        claims.retain(|entity| has_an_m(*entity));
        // Rows are handed out in this order, which keeps a crowd's writes close together.
        claims.sort_unstable_by_key(|entity| entity.index_u32());
        claims.dedup();
        claims
    }
}

/// For parts whose material is an `M`.
pub(super) fn claim_parts<M: Material<Data: Hash>>(
    mut commands: Commands,
    mut backlog: Backlog<M>,
    mut unfitted: ResMut<Unfitted>,
    mut parts: Query<(
        (&mut Part, &MeshMaterial3d<M>, &Mesh3d),
        (Option<&InstanceRow>, Option<&Lightmap>, Option<&VisibilityRange>),
    )>,
    models: Query<(&Model, Option<&Dissolve>)>,
    (mut deriver, mut tickets): (Deriver<M>, ResMut<Tickets>),
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    let mut new_rows = Vec::new();
    for entity in backlog.take(|entity| parts.contains(entity)) {
        let Ok(((mut part, material, mesh), (row, lightmap, range))) = parts.get_mut(entity) else {
            continue;
        };
        if !backlog.check.is_done {
            if backlog.check.is_loading {
                backlog.waiting.add(part.root, true);
            }
            backlog.deferred.push(entity);
            continue;
        }
        let ticket = models.get(part.root).ok().and_then(|(model, dissolve)| {
            let extras = Extras::new(dissolve, part.cut_layers != 0);
            let derived = deriver.derive(material.id(), &model.style, extras)?;
            if !has_row(row) {
                let row = InstanceRow::allocate(RowKind::Dissolve, &mut table, &warnings)?;
                new_rows.push((entity, (row, MeshOverride::default())));
                part.placed = false;
            }
            // A dissolve that is not under way can afford to wait for its new look.
            part.warmed &= part.shown.is_some() && dissolve.is_some_and(Dissolve::is_under_way);
            Some(tickets.request(derived, mesh.id(), entity_key_bits(lightmap, range)))
        });
        match ticket {
            Some(_) => _ = unfitted.0.insert(part.root),
            None => backlog.deferred.push(entity),
        }
        (part.ticket, part.fresh) = (ticket, true);
    }
    if !new_rows.is_empty() {
        commands.try_insert_batch(new_rows);
    }
}

/// For meshes whose own material is a `Dissolving<M>`, whether or not they are parts.
pub(super) fn claim_own<M: Material>(
    mut commands: Commands,
    mut meshes: Query<
        (Entity, &MeshMaterial3d<Dissolving<M>>, Option<&mut OwnLook>, Option<&InstanceRow>),
        Or<(
            Without<OwnLook>,
            Changed<MeshMaterial3d<Dissolving<M>>>,
            AssetChanged<MeshMaterial3d<Dissolving<M>>>,
        )>,
    >,
    (mut unclaimed, owners): (ResMut<Unclaimed>, Query<(), With<MeshMaterial3d<Dissolving<M>>>>),
    materials: Res<Assets<Dissolving<M>>>,
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    unclaimed.0.retain(|entity| !owners.contains(*entity));
    for (entity, material, own, row) in &mut meshes {
        let Some(material) = materials.get(material) else {
            continue;
        };
        let look = OwnLook::new(&material.style, own.as_deref());
        if let Some(mut own) = own {
            *own = look;
        } else if has_row(row) {
            commands.entity(entity).try_insert(look);
        } else if let Some(row) = InstanceRow::allocate(RowKind::Dissolve, &mut table, &warnings) {
            commands.entity(entity).try_insert((look, row, MeshOverride::default()));
        }
    }
}

/// A mesh that was given a `Dissolving<M>` since `claim_own` ran has no row to be drawn from.
pub(super) fn withhold_unclaimed<M: Material>(
    mut commands: Commands,
    meshes: Query<
        (Entity, &ViewVisibility),
        (With<MeshMaterial3d<Dissolving<M>>>, Without<OwnLook>),
    >,
) {
    let late: EntityHashSet =
        meshes.iter().filter(|(_, in_view)| in_view.get()).map(|(entity, _)| entity).collect();
    if !late.is_empty() {
        commands.queue(withhold(late));
    }
}

/// For meshes whose material is no longer an `M` or a `Dissolving<M>`.
pub(super) fn unclaim<M: Material>(
    mut commands: Commands,
    mut lost_source: RemovedComponents<MeshMaterial3d<M>>,
    mut lost_own: RemovedComponents<MeshMaterial3d<Dissolving<M>>>,
    mut parts: Query<&mut Part>,
    owners: Query<(), With<OwnLook>>,
    mut unclaimed: ResMut<Unclaimed>,
) {
    let lost_own: Vec<_> = lost_own.read().filter(|entity| owners.contains(*entity)).collect();
    for &entity in &lost_own {
        commands.entity(entity).try_remove::<OwnLook>();
    }
    for entity in lost_source.read().chain(lost_own) {
        if let Ok(mut part) = parts.get_mut(entity) {
            unclaimed.0.push(entity);
            part.ticket = None;
            part.shown.take_if(|shown| shown.derived.source.type_id() == TypeId::of::<M>());
        }
    }
}

pub(super) fn release_rows(
    mut commands: Commands,
    rows: Query<(Entity, &InstanceRow), (Without<Part>, Without<OwnLook>)>,
) {
    for (entity, _) in rows.iter().filter(|(_, row)| row.kind == RowKind::Dissolve) {
        commands.queue(release_row(entity, RowKind::Dissolve));
    }
}

/// For the parts that no type of material has claimed.
pub(super) fn warn_of_unsupported(
    mut unclaimed: ResMut<Unclaimed>,
    parts: Query<Entity, With<Part>>,
    explainer: Explainer,
) {
    for part in parts.iter_many(unclaimed.0.drain(..)) {
        explainer.warn(part);
    }
}
