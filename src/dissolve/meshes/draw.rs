//! Carries each mesh's [`Swap`] out.
//!
//! Materials and tags are swapped in the render world only. The game's `MeshMaterial3d` never
//! changes, so its queries, clones and saved scenes all see the real material throughout.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    mesh::MeshTag,
    prelude::*,
};

use super::{
    fitter::Fit,
    members::{Model, Ownership, Part},
    own_material::OwnMaterial,
    sheet::IsSolid,
    swap::{AnyWithheld, Swap},
};
use crate::{
    dissolve::{
        playback::Dissolve,
        rows::{MeshRow, mesh_tag},
    },
    engine::{culling::withhold, overrides::MeshOverride},
    model::hierarchy::DirtySubtrees,
    readiness::MaterialFxReadiness,
    table::{InstanceRow, InstanceTable},
};

pub(crate) fn write_overrides(
    mut meshes: Query<
        (&Swap, &Fit, &IsSolid, Has<OwnMaterial>, &InstanceRow, &mut MeshOverride),
        Or<(Changed<Swap>, Changed<Fit>, Changed<IsSolid>, Changed<InstanceRow>)>,
    >,
    mut table: ResMut<InstanceTable>,
) {
    for (swap, fit, is_solid, has_own_material, row, mut values) in &mut meshes {
        let Some(row) = row.get() else {
            continue;
        };
        let mut material = None;
        if let Swap::StandIn(appearance) = swap {
            material = Some(appearance.material.to_draw.id);
            table.set(row, MeshRow::look, appearance.look.row.address());
        }
        let tag = (material.is_some() || has_own_material).then(|| mesh_tag(row, !is_solid.0));
        values.set_if_neq(MeshOverride { material, tag, margin: fit.margin });
    }
}

/// Shaders get a row's address in place of the game's tag, so that goes in the row.
pub(crate) fn copy_game_tags(
    changed: Query<(&InstanceRow, &MeshTag), Or<(Changed<MeshTag>, Changed<InstanceRow>)>>,
    untagged: Query<&InstanceRow, Without<MeshTag>>,
    mut removed: RemovedComponents<MeshTag>,
    mut table: ResMut<InstanceTable>,
) {
    let cleared = untagged.iter_many(removed.read()).matched().map(|row| (row, 0));
    for (row, tag) in changed.iter().map(|(row, tag)| (row, tag.value)).chain(cleared) {
        if let Some(row) = row.get() {
            table.set(row, MeshRow::game_tag, tag);
        }
    }
}

/// Notes which held dissolves are seen, and takes [`Swap::Withheld`] meshes out of the frame.
pub(crate) fn withhold_waiting(
    mut commands: Commands,
    parts: Query<(Entity, &Part, &Swap, &ViewVisibility), Without<Disabled>>,
    any_withheld: Res<AnyWithheld>,
    mut readiness: ResMut<MaterialFxReadiness>,
) {
    if !any_withheld.0 && !readiness.is_holding_any() {
        return;
    }
    let seen = parts.iter().filter(|(.., in_view)| in_view.get());
    let withheld = seen
        .inspect(|(_, part, ..)| readiness.note_seen(part.root))
        .filter(|(_, _, swap, _)| matches!(swap, Swap::Withheld));
    withhold(&mut commands, withheld.map(|(entity, ..)| entity));
}

/// A mesh that came under a `Dissolve` too late for this frame's stages would be drawn whole. It is
/// left out, unless it was whole on screen in the last frame too and would blink.
pub(crate) fn withhold_latecomers(
    mut commands: Commands,
    dirty: Res<DirtySubtrees<Model>>,
    ownership: Ownership,
    dissolves: Query<&Dissolve>,
    meshes: Query<(Ref<ViewVisibility>, Option<&Swap>), With<Mesh3d>>,
    mut enabled: RemovedComponents<Disabled>,
) {
    let enabled: EntityHashSet = enabled.read().collect();
    let late = ownership.below(&dirty.0).into_iter().filter_map(|(entity, owners)| {
        let (in_view, swap) = meshes.get(entity).ok()?;
        let progress = dissolves.get(owners.dissolve?).ok()?.progress();
        let is_new = in_view.is_changed() || enabled.contains(&entity);
        let is_whole = !matches!(swap, Some(Swap::StandIn(_)));
        (in_view.get() && (progress == 1.0 || (progress > 0.0 && is_new && is_whole)))
            .then_some(entity)
    });
    withhold(&mut commands, late);
}
