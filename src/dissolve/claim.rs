//! Gives each mesh its row, and the material that it will dissolve with.

use core::{any::TypeId, hash::Hash};

use bevy::{asset::AssetId, camera::visibility::VisibilityRange, pbr::Lightmap, prelude::*};

use super::{
    Dissolve, Dissolving,
    derived::{Deriver, Extras},
    fit::OwnLook,
    hierarchy::{Look, Model, Part},
    shape::ShapeRequest,
    warm_up::{Tickets, entity_key_bits},
};
use crate::{
    instance::{InstanceRow, InstanceTable, RowKind, release_row},
    warnings::Warnings,
};

fn has_row(row: Option<&InstanceRow>) -> bool {
    row.is_some_and(|row| row.kind == RowKind::Dissolve)
}

/// For parts whose material is an `M`.
pub(super) fn claim_parts<M: Material<Data: Hash>>(
    mut commands: Commands,
    mut parts: Query<(
        (Entity, &mut Part, Ref<MeshMaterial3d<M>>, &Mesh3d),
        (Option<&InstanceRow>, Option<&Lightmap>, Option<&VisibilityRange>),
    )>,
    models: Query<(&Model, Option<&Dissolve>)>,
    (mut deriver, mut tickets): (Deriver<M>, ResMut<Tickets>),
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    let mut new_rows = Vec::new();
    for ((entity, mut part, material, mesh), (row, lightmap, range)) in &mut parts {
        if !(part.unclaimed || material.is_changed()) {
            continue;
        }
        let derived = (models.get(part.root).ok()).and_then(|(model, dissolve)| {
            let extras = Extras {
                origin: dissolve.is_some_and(Dissolve::has_origin),
                cutters: part.cut_layers != 0,
            };
            deriver.derive(material.id(), &model.style, extras)
        });
        let Some(derived) = derived else {
            (part.look, part.unclaimed) = (Look::Loading, true);
            continue;
        };
        if !has_row(row) {
            let Some(row) = InstanceRow::allocate(RowKind::Dissolve, &mut table, &warnings) else {
                part.look = Look::Loading;
                continue;
            };
            new_rows.push((entity, row));
            (part.placed, part.fitted) = (false, false);
        }
        let ticket = tickets.request(derived, mesh.id(), entity_key_bits(lightmap, range));
        // A dissolve that is not under way can afford to wait for its new look.
        let is_under_way = matches!(models.get(part.root), Ok((_, Some(dissolve))) if dissolve.progress().fract() != 0.0);
        part.warmed &= part.shown.is_some() && is_under_way;
        (part.look, part.unclaimed, part.fresh) = (Look::Derived(ticket), false, true);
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
    mut parts: Query<&mut Part, With<MeshMaterial3d<Dissolving<M>>>>,
    materials: Res<Assets<Dissolving<M>>>,
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    for mut part in &mut parts {
        if part.unclaimed || !matches!(part.look, Look::Own) {
            (part.look, part.unclaimed) = (Look::Own, false);
        }
    }
    for (entity, material, own, row) in &mut meshes {
        let Some(material) = materials.get(material) else {
            continue;
        };
        let request = ShapeRequest::from(&material.style);
        if let Some(mut own) = own {
            own.request = request;
        } else if has_row(row) {
            commands.entity(entity).try_insert(OwnLook::new(request));
        } else if let Some(row) = InstanceRow::allocate(RowKind::Dissolve, &mut table, &warnings) {
            commands.entity(entity).try_insert((OwnLook::new(request), row));
        }
    }
}

/// For meshes whose material is no longer an `M` or a `Dissolving<M>`.
pub(super) fn unclaim<M: Material>(
    mut commands: Commands,
    mut lost_source: RemovedComponents<MeshMaterial3d<M>>,
    mut lost_own: RemovedComponents<MeshMaterial3d<Dissolving<M>>>,
    mut parts: Query<&mut Part>,
    owners: Query<(), With<OwnLook>>,
) {
    let lost_own: Vec<_> = lost_own.read().filter(|entity| owners.contains(*entity)).collect();
    for &entity in &lost_own {
        commands.entity(entity).try_remove::<OwnLook>();
    }
    for entity in lost_source.read().chain(lost_own) {
        if let Ok(mut part) = parts.get_mut(entity) {
            (part.look, part.unclaimed) = (Look::Unsupported, true);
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

pub(super) fn warn_of_unsupported(
    mut parts: Query<(NameOrEntity, &mut Part, &Mesh3d)>,
    warnings: Res<Warnings>,
) {
    for (name, mut part, mesh) in &mut parts {
        if part.unclaimed && matches!(part.look, Look::Unsupported) {
            part.unclaimed = false;
            let mesh: AssetId<Mesh> = mesh.id();
            warnings.once_for(format!("{:?} {mesh}", name.name), || {
                format!(
                    "the material of {name} cannot dissolve, so that mesh stays whole until the \
                     rest has gone. Add DissolvePlugin::<ItsMaterial>::default() to the app, or put \
                     NoDissolve on the entity"
                )
            });
        }
    }
}
