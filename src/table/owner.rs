//! Ties a row to the mesh that is drawn from it.

use core::any::TypeId;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    layout::{Row, RowLayout},
    storage::InstanceTable,
};
use crate::engine::overrides::MeshOverride;

/// Owns a row of the table. A mesh has one tag, so it has one row, of whichever effect came last.
///
/// A [`MeshOverride`] comes and goes with it, and is written by the effect that the row is for.
#[derive(Component)]
#[component(immutable, clone_behavior = Ignore, on_discard = free_row)]
pub(crate) struct InstanceRow {
    address: u32,
    lines: usize,
    layout: TypeId,
}

impl<L: RowLayout> From<Row<L>> for InstanceRow {
    fn from(row: Row<L>) -> Self {
        Self { address: row.address(), lines: L::LINES, layout: TypeId::of::<L>() }
    }
}

impl InstanceRow {
    /// `None` if the row is another effect's.
    pub fn get<L: RowLayout>(&self) -> Option<Row<L>> {
        (self.layout == TypeId::of::<L>()).then_some(Row::at(self.address))
    }
}

fn free_row(mut world: DeferredWorld, context: HookContext) {
    if let Some(&InstanceRow { address, lines, .. }) = world.get(context.entity) {
        world.resource_mut::<InstanceTable>().free_lines(address, lines);
    }
}

/// A command that frees an entity's row, unless another effect has claimed the entity since.
pub(crate) fn release_row<L: RowLayout>(entity: Entity) -> impl Command<Out = ()> {
    move |world: &mut World| {
        if world.get::<InstanceRow>(entity).and_then(InstanceRow::get::<L>).is_some() {
            world.entity_mut(entity).remove::<(InstanceRow, MeshOverride)>();
        }
    }
}
