//! Writes each shield's rows of the table.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    claim::FieldRows,
    impacts::{Impact, Impacts, MAX_HITS, MAX_TOUCHES},
    material::{FieldMaterial, ForceFieldMaterial},
    rows::{
        group::{GroupRow, IS_BOX, IS_SENIOR},
        impacts::{ImpactsRow, pack},
        shield::FieldRow,
    },
    shape::{
        form::FormKind,
        placement::{Merged, Placed, Placement, Reach},
    },
    shell::look::ShellLook,
    shield::ForceField,
};
use crate::{
    engine::overrides::MeshOverride,
    frame::warnings::Warnings,
    table::{InstanceRow, InstanceTable, Row},
};

/// Takes the world to a shield's look space.
struct LookSpace<'a> {
    placed: &'a Placed,
    unit: f32,
}

impl LookSpace<'_> {
    fn of_field(&self, point: Vec3) -> Vec3 {
        (point - self.placed.form.center) / self.unit
    }

    fn of_world(&self, point: Vec3) -> Vec3 {
        self.of_field(self.placed.field_from_world.transform_point3(point))
    }
}

#[derive(QueryData)]
pub(super) struct Material {
    own: Option<&'static FieldMaterial>,
    shell: Option<&'static ShellLook>,
}

impl MaterialItem<'_, '_> {
    fn get<'a>(&self, materials: &'a Assets<ForceFieldMaterial>) -> Option<&'a ForceFieldMaterial> {
        materials.get(self.own.map(|own| &own.0).or(self.shell.map(|shell| &shell.material))?)
    }
}

/// Notes what each shield's look makes of it.
pub(super) fn follow_looks(
    mut shields: Query<
        (Material, &mut Placement, &mut Impacts, Option<&mut MeshOverride>),
        With<FieldRows>,
    >,
    materials: Res<Assets<ForceFieldMaterial>>,
) {
    for (material, mut placement, mut impacts, values) in &mut shields {
        let (Some(look), Some(placed)) = (material.get(&materials), &placement.0) else {
            continue;
        };
        let unit = look.unit.in_world_units(placed.natural_unit());
        let duration = look.ripple.duration.clamp(0.0, 60.0);
        if (impacts.unit, impacts.duration.to_bits()) != (unit, duration.to_bits()) {
            (impacts.unit, impacts.duration) = (unit, duration);
            placement.set_changed();
        }
        if let Some(mut values) = values.filter(|_| material.own.is_some()) {
            values.set_if_neq(MeshOverride { margin: look.greatest_lift() * unit, ..*values });
        }
    }
}

pub(super) fn write_shields(
    shields: Query<
        (&ForceField, &Placement, &Impacts, &FieldRows, Option<&InstanceRow>),
        Or<(Changed<ForceField>, Changed<Placement>, Added<FieldRows>)>,
    >,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    for (field, placement, &Impacts { unit, .. }, rows, of_mesh) in &shields {
        let (Some(row), Some(placed)) = (rows.main(of_mesh), &placement.0) else {
            continue;
        };
        let Placed { form, front, .. } = placed;
        let content = FieldRow {
            scale: placed.rest_scale / unit,
            form: form.kind_for_patterns() as u32,
            tint: field.tint.map_or(Vec3::NEG_ONE, |tint| hue(tint, &warnings)),
            health: warnings.share("ForceField::health", field.health, 1.0),
            front_center: LookSpace { placed, unit }.of_field(front.center),
            front_side: front.side,
            thickness: placed.thickness,
            front_radius: front.radius / unit,
            front_travel: front.travelled,
            center: form.center / unit,
            has_creases: (form.has_creases && !form.is_flat()).into(),
            half_size: form.half_size / unit,
            unit,
            ..table.read(row)
        };
        table.write(row, &content);
    }
}

/// The tint at full brightness.
fn hue(tint: Color, warnings: &Warnings) -> Vec3 {
    let channels = tint.to_linear().to_vec3();
    let channels = channels.map(|channel| warnings.amount("ForceField::tint", channel));
    channels / channels.max_element().max(1e-6)
}

/// Sets two of the four bytes of [`FieldRow::counts`].
fn set_counts(table: &mut InstanceTable, row: Row<FieldRow>, first: usize, counts: [usize; 2]) {
    let mut bytes = table.get(row, FieldRow::counts).to_le_bytes();
    bytes[first..first + 2].copy_from_slice(&counts.map(|count| count as u8));
    table.set(row, FieldRow::counts, u32::from_le_bytes(bytes));
}

pub(super) fn write_groups(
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

/// A shield shows its own impacts, and those of the fields that it is merged with.
pub(super) fn write_impacts(
    mut shields: Query<(
        Entity,
        Material,
        Ref<Merged>,
        Ref<Placement>,
        Ref<Impacts>,
        &mut FieldRows,
        Option<&InstanceRow>,
    )>,
    sources: Query<(Ref<Impacts>, &Placement)>,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
    (mut touches, mut hits): (Local<Vec<(f32, UVec4)>>, Local<Vec<(f32, UVec4)>>),
) {
    for (entity, material, merged, placement, own, mut rows, of_mesh) in &mut shields {
        let has_changed = own.is_changed()
            || merged.is_changed()
            || placement.is_changed()
            || rows.is_added()
            || merged
                .others
                .iter()
                .any(|&other| sources.get(other).is_ok_and(|(impacts, _)| impacts.is_changed()));
        let (true, Some(main), Some(placed)) = (has_changed, rows.main(of_mesh), &placement.0)
        else {
            continue;
        };
        let (space, look) = (LookSpace { placed, unit: own.unit }, material.get(&materials));
        // A form says nothing of where a limb is.
        let look = look.filter(|_| !placed.build.deforms() && placed.form.half_size != Vec3::ZERO);
        touches.clear();
        hits.clear();
        for (impacts, source) in sources.iter_many([&entity].into_iter().chain(&merged.others)) {
            let Some(source) = &source.0 else {
                continue;
            };
            let packed = |impact: &Impact, point: Vec3| {
                let age = impact.age / impacts.duration;
                let glow = impact.strength * (1.0 - age).powi(2);
                (glow, pack(space.of_field(point), age, impact.strength, own.unit / impacts.unit))
            };
            let to_field = |point: Vec3| placed.field_from_world.transform_point3(point);
            touches
                .extend(impacts.touches.iter().map(|touch| packed(touch, to_field(touch.point))));
            let is_own = core::ptr::eq(source, placed);
            for hit in impacts.hits.iter().filter(|hit| hit.has_landed) {
                let point = if is_own {
                    hit.point * placed.scale
                } else {
                    to_field(source.world_from_own(hit.point))
                };
                let (nearest, farthest) = placed.form.distances_from(point);
                let as_if_own = Impact { age: hit.age * (own.duration / impacts.duration), ..*hit };
                if look.is_none_or(|look| {
                    as_if_own.shows(look, nearest / impacts.unit, farthest / impacts.unit)
                }) {
                    hits.push(packed(hit, point));
                }
            }
        }
        for (list, limit) in [(&mut *touches, MAX_TOUCHES), (&mut *hits, MAX_HITS)] {
            if list.len() > limit {
                list.sort_by(|a, b| b.0.total_cmp(&a.0));
                list.truncate(limit);
            }
        }

        let row = table.keep_while(&mut rows.impacts, touches.len() + hits.len() > 0, &warnings);
        set_counts(&mut table, main, 0, row.map_or([0; 2], |_| [touches.len(), hits.len()]));
        if let Some(row) = row {
            table.set(main, FieldRow::impacts_row, row.address());
            for (index, &(_, packed)) in touches.iter().chain(&*hits).enumerate() {
                table.set(row, ImpactsRow::impacts.element(index), packed);
            }
        }
    }
}
