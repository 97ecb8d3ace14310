//! Writes the fields that a shield is merged with.

use super::common::{LookSpace, set_counts};
use bevy::prelude::*;

use crate::{
    force_field::{
        claim::FieldRows,
        impacts::Impacts,
        rows::{
            group::{GroupRow, IS_BOX, IS_SENIOR},
            shield::FieldRow,
        },
        shape::{
            form::FormKind,
            placement::{Merged, Placed, Placement, Reach},
        },
    },
    frame::warnings::Warnings,
    table::{InstanceRow, InstanceTable, Row},
};

pub(crate) fn write_groups(
    mut shields: Query<
        (Entity, &Merged, &Placement, &Impacts, &mut FieldRows, Option<&InstanceRow>),
        Or<(Changed<Merged>, Changed<Placement>, Added<FieldRows>)>,
    >,
    placements: Query<&Placement>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    for (entity, merged, placement, &Impacts { unit, .. }, mut rows, of_mesh) in &mut shields {
        let (Some(main), Some(placed)) = (rows.main(of_mesh), &placement.0) else {
            continue;
        };
        let row = table.keep_while(&mut rows.group, !merged.others.is_empty(), &warnings);
        set_counts(
            &mut table,
            main,
            2,
            row.map_or([0; 2], |_| [merged.touching, merged.others.len()]),
        );
        let Some(row) = row else {
            continue;
        };
        let space = LookSpace { placed, unit };
        let Reach { center, radius } = merged.reach;
        table.set(main, FieldRow::group_row, row.address());
        table.set(row, GroupRow::reach, space.of_world(center).extend(radius / unit));
        for (index, &neighbour) in merged.others.iter().enumerate() {
            if let Ok(Placement(Some(other))) = placements.get(neighbour) {
                write_neighbour(&mut table, row, index, &space, other, neighbour < entity);
            }
        }
    }
}

fn write_neighbour(
    table: &mut InstanceTable,
    row: Row<GroupRow>,
    index: usize,
    space: &LookSpace,
    other: &Placed,
    is_senior: bool,
) {
    let (half_size, front) = (other.form.half_size / space.unit, other.front);
    let center = space.of_world(other.center());
    let overlap = 2.0 * space.placed.tolerance(other) / space.unit;
    let is_box = other.form.kind == FormKind::Box;
    let is_sphere = !is_box && half_size.max_element() < 1.0001 * half_size.min_element();
    // Spheres coincide only if their centres do.
    let radius = if is_sphere && front.side == 0.0 && center.length() > overlap {
        half_size.x - overlap
    } else {
        -((1 + u32::from(is_box) * IS_BOX + u32::from(is_senior) * IS_SENIOR) as f32)
    };
    table.set(row, GroupRow::spheres.element(index), center.extend(radius));
    if radius < 0.0 {
        let turn = other.field_from_world.matrix3 * space.placed.world_from_field.matrix3;
        // Both shapes are their own mirror images.
        let turn = Quat::from_mat3a(&(turn * turn.determinant().signum())).normalize();
        let front_center = space.of_world(other.world_from_field.transform_point3(front.center));
        table.set(row, GroupRow::rotations.element(index), turn.into());
        table.set(row, GroupRow::half_sizes.element(index), half_size.extend(front.side));
        table.set(
            row,
            GroupRow::fronts.element(index),
            front_center.extend(front.radius / space.unit),
        );
    }
}
