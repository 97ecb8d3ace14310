//! Ties a row to what owns it.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::storage::{InstanceTable, RowKind};
use crate::{engine::overrides::MeshOverride, frame::warnings::Warnings};

/// Owns a row of the table. A clone of the entity gets a row of its own.
///
/// It comes and goes with a [`MeshOverride`], which is written by the effect that the row is for.
#[derive(Component)]
#[component(immutable, clone_behavior = Ignore, on_discard = free_row)]
pub(crate) struct InstanceRow {
    pub address: u32,
    pub kind: RowKind,
}

impl InstanceRow {
    pub fn allocate(kind: RowKind, table: &mut InstanceTable, warnings: &Warnings) -> Option<Self> {
        let address = table.allocate(kind);
        if address.is_none() {
            warnings.once(
                "too many live effects: there is room for 417,000 dissolving meshes, 299,000 \
                 ember emitters or 79,000 force fields. The rest are not drawn with their effect"
                    .into(),
            );
        }
        address.map(|address| Self { address, kind })
    }

    /// For a row that is not on an entity.
    pub fn free(self, table: &mut InstanceTable) {
        table.free(self.kind, self.address);
    }
}

fn free_row(mut world: DeferredWorld, context: HookContext) {
    if let Some(&InstanceRow { address, kind }) = world.get(context.entity) {
        world.resource_mut::<InstanceTable>().free(kind, address);
    }
}

/// A command that frees an entity's row, unless another effect has claimed the entity since.
pub(crate) fn release_row(entity: Entity, kind: RowKind) -> impl Command<Out = ()> {
    move |world: &mut World| {
        if world.get::<InstanceRow>(entity).is_some_and(|row| row.kind == kind) {
            world.entity_mut(entity).remove::<(InstanceRow, MeshOverride)>();
        }
    }
}
