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
    appearance::{Appearance, SecondSide},
    fitter::{Fit, Measure},
    members::{Model, Ownership, Part},
    own_material::OwnMaterial,
    solidity::Solidity,
    swap::{AnyWithheld, Swap},
};
use crate::{
    axes::unit_axes,
    dissolve::{playback::Dissolve, second_look::SecondLook},
    engine::{
        culling::{set_marker, withhold},
        overrides::MeshOverride,
        second_draws::list::SecondDraw,
    },
    mask::rows::{MeshRow, mesh_tag},
    model::{hierarchy::DirtySubtrees, sheet::Enclosure},
    readiness::MaterialFxReadiness,
    table::{InstanceRow, InstanceTable},
};

/// On a closed mesh that is drawn cut, and whose look has caps or may be given them by a sight line.
#[derive(Component, Default)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
pub(crate) struct Capped;

pub(crate) fn write_overrides(
    mut commands: Commands,
    mut meshes: Query<
        (
            (Entity, &Swap, &Fit, &Solidity, Has<OwnMaterial>, &InstanceRow),
            (&mut MeshOverride, Option<&SecondDraw>, Has<Capped>),
        ),
        Or<(
            Changed<Swap>,
            Changed<Fit>,
            Changed<Solidity>,
            Changed<InstanceRow>,
            Added<MeshOverride>,
        )>,
    >,
    mut table: ResMut<InstanceTable>,
) {
    for ((entity, swap, fit, solidity, has_own_material, row), (mut values, drawn, is_capped)) in
        &mut meshes
    {
        let Some(row) = row.get() else {
            continue;
        };
        let (mut material, mut second_draw, mut reads_row) = (None, None, has_own_material);
        if let Some(Appearance { material: first, look, second, .. }) = swap.appearance() {
            table.set(row, MeshRow::look, look.row.address());
            (material, reads_row) = (Some(first.to_draw.id), true);
            match (swap, second.as_deref()) {
                (_, None) => {}
                (Swap::Transformed(_), Some(SecondSide { whole, source, .. })) => {
                    material = Some(whole.as_ref().map_or(*source, |whole| whole.to_draw.id));
                    reads_row = whole.is_some();
                }
                (_, Some(second)) => {
                    let mut sides = [first.to_draw.id, second.material.to_draw.id];
                    sides.rotate_left(second.is_queued.into());
                    material = Some(sides[0]);
                    second_draw =
                        Some(SecondDraw { material: sides[1], shares_depth: second.shares_depth });
                }
            }
        }
        table.set(row, MeshRow::longest_edge, solidity.longest_edge);
        let has_caps = matches!(swap, Swap::StandIn(shown) if shown.cap.is_some());
        set_marker::<Capped>(
            &mut commands,
            entity,
            is_capped,
            has_caps && solidity.enclosure.is_closed(),
        );
        let tag = reads_row.then(|| mesh_tag(row, solidity.enclosure == Enclosure::Sheet));
        values.set_if_neq(MeshOverride { material, tag, margin: fit.margin });
        match second_draw {
            _ if second_draw.as_ref() == drawn => {}
            Some(second_draw) => _ = commands.entity(entity).try_insert(second_draw),
            None => _ = commands.entity(entity).try_remove::<SecondDraw>(),
        }
    }
}

/// A force field that is a second look lays its pattern out in the model's own axes.
pub(crate) fn write_model_frames(
    parts: Query<(&Part, &Swap, &InstanceRow)>,
    roots: Query<(&GlobalTransform, &Measure), With<SecondLook>>,
    second_looks: Query<&SecondLook>,
    mut table: ResMut<InstanceTable>,
) {
    if !second_looks.iter().any(|second| second.usable().is_some_and(|it| it.is_field)) {
        return;
    }
    for (part, swap, row) in &parts {
        if swap.appearance().and_then(|shown| shown.second.as_ref()).is_some_and(|it| it.is_field)
            && let (Some(row), Ok((transform, measure))) = (row.get(), roots.get(part.root))
        {
            let axes = unit_axes(transform);
            let rotation = Quat::from_mat3a(&(axes * axes.determinant().signum()));
            table.set(row, MeshRow::root_origin, transform.translation());
            table.set(row, MeshRow::model_size, measure.longest_side());
            table.set(row, MeshRow::root_rotation, Vec4::from(rotation).normalize_or(Vec4::W));
        }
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
    dissolves: Query<(&Dissolve, Has<SecondLook>)>,
    meshes: Query<(Ref<ViewVisibility>, Option<&Swap>), With<Mesh3d>>,
    mut enabled: RemovedComponents<Disabled>,
) {
    let enabled: EntityHashSet = enabled.read().collect();
    let late = ownership.below(&dirty.0).into_iter().filter_map(|(entity, owners)| {
        let (in_view, swap) = meshes.get(entity).ok()?;
        let (dissolve, has_second_look) = dissolves.get(owners.dissolve?).ok()?;
        let progress = dissolve.progress();
        let is_gone = progress == 1.0 && !has_second_look;
        let is_new = in_view.is_changed() || enabled.contains(&entity);
        let is_whole = swap.and_then(Swap::appearance).is_none();
        (in_view.get() && (is_gone || (progress > 0.0 && is_new && is_whole))).then_some(entity)
    });
    withhold(&mut commands, late);
}
