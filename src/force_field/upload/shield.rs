//! Writes a shield's shape, health and front.

use super::common::{LookSpace, Material};
use bevy::prelude::*;

use crate::{
    engine::overrides::MeshOverride,
    force_field::{
        claim::FieldRows,
        glow_color::hue,
        impacts::Impacts,
        material::ForceFieldMaterial,
        rows::shield::FieldRow,
        shape::placement::{Placed, Placement},
        shield::ForceField,
    },
    frame::warnings::Warnings,
    table::{InstanceRow, InstanceTable},
};

/// Notes what each shield's look makes of it.
pub(crate) fn follow_looks(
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

pub(crate) fn write_shields(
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
            longest_edge: form.longest_edge / unit,
            unit,
            ..table.read(row)
        };
        table.write(row, &content);
    }
}
