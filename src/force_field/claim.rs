//! Gives each shield its row, and keeps out of the picture those that are down.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    cuts::{Drawn, FieldCut},
    material::FieldMaterial,
    rows::{group::GroupRow, impacts::ImpactsRow, shield::FieldRow},
    shell::members::Shell,
    shield::ForceField,
};
use crate::{
    engine::{
        culling::{set_marker, withhold},
        overrides::MeshOverride,
    },
    frame::warnings::Warnings,
    mask::follower::Masking,
    readiness::MaterialFxReadiness,
    table::{InstanceRow, InstanceTable, Row, release_row},
};

/// On each shield that can be drawn.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore, on_discard = free_rows)]
pub(crate) struct FieldRows {
    /// A shell's. A field that is a mesh has an [`InstanceRow`] instead.
    pub own: Option<Row<FieldRow>>,
    pub impacts: Option<Row<ImpactsRow>>,
    pub group: Option<Row<GroupRow>>,
}

impl FieldRows {
    pub fn main(&self, of_mesh: Option<&InstanceRow>) -> Option<Row<FieldRow>> {
        self.own.or_else(|| of_mesh?.get())
    }
}

fn free_rows(mut world: DeferredWorld, context: HookContext) {
    if let Some(&FieldRows { own, impacts, group }) = world.get(context.entity) {
        let mut table = world.resource_mut::<InstanceTable>();
        own.inspect(|&row| table.free(row));
        impacts.inspect(|&row| table.free(row));
        group.inspect(|&row| table.free(row));
    }
}

/// Conceals a field that is down.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Lowered;

pub(super) fn claim_rows(
    mut commands: Commands,
    new: Query<Entity, (With<FieldMaterial>, Without<FieldRows>)>,
    new_shells: Query<Entity, (With<Shell>, Without<FieldRows>)>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    for entity in &new_shells {
        if let own @ Some(_) = table.allocate(&warnings) {
            commands.entity(entity).try_insert(FieldRows { own, ..default() });
        }
    }
    for entity in &new {
        match table.allocate::<FieldRow>(&warnings) {
            Some(row) => {
                let tag = MeshOverride::tagged(row.address());
                commands.entity(entity).try_insert((
                    InstanceRow::from(row),
                    tag,
                    FieldRows::default(),
                ))
            }
            None => commands.entity(entity).try_insert(Lowered),
        };
    }
}

pub(super) fn release_rows(
    mut commands: Commands,
    former: Query<Entity, (With<FieldRows>, Without<FieldMaterial>, Without<Shell>)>,
) {
    for entity in &former {
        commands.entity(entity).try_remove::<(FieldRows, Lowered)>();
        commands.queue(release_row::<FieldRow>(entity));
    }
}

/// For the fields that are meshes: gives each its cut, or conceals it.
pub(super) fn choose_materials(
    mut commands: Commands,
    mut fields: Query<
        (
            Entity,
            &ForceField,
            Option<(&Masking, &FieldCut)>,
            &InstanceRow,
            &mut MeshOverride,
            Has<Lowered>,
        ),
        (With<FieldRows>, With<FieldMaterial>),
    >,
    mut table: ResMut<InstanceTable>,
    readiness: Res<MaterialFxReadiness>,
) {
    for (entity, field, cut, row, mut values, concealed) in &mut fields {
        let (drawn, mut material) = (Drawn::of(cut), None);
        if let (Drawn::Cut(cut_field, mask_row), Some(row)) = (drawn, row.get()) {
            material = Some(cut_field.untyped());
            table.set(row, FieldRow::mask_row, mask_row);
        }
        values.set_if_neq(MeshOverride { material, ..*values });
        // One that waits to start goes through Bevy's visibility check, to learn whether it is seen.
        let waits_to_appear =
            cut.is_some_and(|(it, _)| it.progress == 1.0 && readiness.is_holding(it.root));
        let is_lowered = (field.is_down() && !readiness.is_holding(entity))
            || (drawn == Drawn::Withheld && !waits_to_appear);
        set_marker::<Lowered>(&mut commands, entity, concealed, is_lowered);
    }
}

/// For a field that waits to rise, or was spawned or lowered too late for the stages before.
pub(super) fn withhold_unready(
    mut commands: Commands,
    fields: Query<(Entity, &ForceField, &ViewVisibility, Has<FieldRows>), With<FieldMaterial>>,
    mut readiness: ResMut<MaterialFxReadiness>,
) {
    let unready = (fields.iter())
        .filter(|&(_, field, in_view, has_row)| in_view.get() && (field.is_down() || !has_row))
        .map(|(entity, ..)| entity);
    withhold(&mut commands, unready.inspect(|&entity| readiness.note_seen(entity)));
}
