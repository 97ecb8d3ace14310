//! What the writers of all three rows need.

use bevy::{ecs::query::QueryData, prelude::*};

use crate::{
    force_field::{
        material::{FieldMaterial, ForceFieldMaterial},
        rows::shield::FieldRow,
        shape::placement::Placed,
        shell::look::ShellLook,
    },
    table::{InstanceTable, Row},
};

/// Takes the world to a shield's look space.
pub(super) struct LookSpace<'a> {
    pub placed: &'a Placed,
    pub unit: f32,
}

impl LookSpace<'_> {
    pub fn of_field(&self, point: Vec3) -> Vec3 {
        (point - self.placed.form.center) / self.unit
    }

    pub fn of_world(&self, point: Vec3) -> Vec3 {
        self.of_field(self.placed.field_from_world.transform_point3(point))
    }
}

#[derive(QueryData)]
pub(crate) struct Material {
    pub own: Option<&'static FieldMaterial>,
    shell: Option<&'static ShellLook>,
}

impl MaterialItem<'_, '_> {
    pub fn get<'a>(
        &self,
        materials: &'a Assets<ForceFieldMaterial>,
    ) -> Option<&'a ForceFieldMaterial> {
        materials.get(self.id()?)
    }

    pub fn id(&self) -> Option<AssetId<ForceFieldMaterial>> {
        Some(self.own.map(|own| &own.0).or(self.shell.map(|shell| &shell.material))?.id())
    }
}

/// Sets two of the four bytes of [`FieldRow::counts`].
pub(super) fn set_counts(
    table: &mut InstanceTable,
    row: Row<FieldRow>,
    first: usize,
    counts: [usize; 2],
) {
    let mut bytes = table.get(row, FieldRow::counts).to_le_bytes();
    bytes[first..first + 2].copy_from_slice(&counts.map(|count| count as u8));
    table.set(row, FieldRow::counts, u32::from_le_bytes(bytes));
}
