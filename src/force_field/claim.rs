//! Gives each field its row, and keeps out of the picture those that are down.

use bevy::prelude::*;

use super::{form::Form, material::ForceFieldMaterial, row::FieldRow, shield::ForceField};
use crate::{
    engine::{
        culling::{set_concealed, withhold},
        overrides::MeshOverride,
    },
    frame::warnings::Warnings,
    readiness::MaterialFxReadiness,
    table::{InstanceRow, InstanceTable, release_row},
};

pub(super) type FieldMaterial = MeshMaterial3d<ForceFieldMaterial>;

/// On each drawn field: its form in world units.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct FieldForm(pub Option<Form>);

/// Conceals a field that is down.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Lowered;

pub(super) fn claim_rows(
    mut commands: Commands,
    new: Query<Entity, (With<FieldMaterial>, Without<FieldForm>)>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    for entity in &new {
        match table.allocate::<FieldRow>(&warnings) {
            Some(row) => {
                let tag = MeshOverride::tagged(row.address());
                commands.entity(entity).try_insert((
                    InstanceRow::from(row),
                    tag,
                    FieldForm::default(),
                ))
            }
            None => commands.entity(entity).try_insert(Lowered),
        };
    }
}

pub(super) fn release_rows(
    mut commands: Commands,
    former: Query<Entity, (With<FieldForm>, Without<FieldMaterial>)>,
) {
    for entity in &former {
        commands.entity(entity).try_remove::<(FieldForm, Lowered)>();
        commands.queue(release_row::<FieldRow>(entity));
    }
}

pub(super) fn conceal_lowered(
    mut commands: Commands,
    fields: Query<(Entity, &ForceField, Has<Lowered>), With<FieldForm>>,
    readiness: Res<MaterialFxReadiness>,
) {
    for (entity, field, concealed) in &fields {
        // One that waits to rise goes through Bevy's visibility check, to learn whether it is seen.
        let is_lowered = field.is_down() && !readiness.is_holding(entity);
        set_concealed::<Lowered>(&mut commands, entity, concealed, is_lowered);
    }
}

/// For a field that waits to rise, or was spawned or lowered too late for the stages before.
pub(super) fn withhold_unready(
    mut commands: Commands,
    fields: Query<(Entity, &ForceField, &ViewVisibility, Has<FieldForm>), With<FieldMaterial>>,
    mut readiness: ResMut<MaterialFxReadiness>,
) {
    let unready = (fields.iter())
        .filter(|&(_, field, in_view, has_row)| in_view.get() && (field.is_down() || !has_row))
        .map(|(entity, ..)| entity);
    withhold(&mut commands, unready.inspect(|&entity| readiness.note_seen(entity)));
}
