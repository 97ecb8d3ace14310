//! Writes each shield's row of the table.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
};

use super::{
    claim::{FieldForm, FieldMaterial},
    form::Form,
    impacts::{Impacts, MAX_STRENGTH},
    material::ForceFieldMaterial,
    row::FieldRow,
    shield::{ForceField, Transition},
};
use crate::{
    engine::overrides::MeshOverride,
    frame::warnings::Warnings,
    model::{cache::MeshCache, pose::Poses},
    table::{InstanceRow, InstanceTable},
};

pub(super) fn set_margins(
    mut fields: Query<(&FieldMaterial, &mut MeshOverride), With<FieldForm>>,
    materials: Res<Assets<ForceFieldMaterial>>,
) {
    for (material, mut values) in &mut fields {
        let margin = materials.get(material).map_or(0.0, ForceFieldMaterial::greatest_lift);
        values.set_if_neq(MeshOverride { margin, ..*values });
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct DrawnField {
    entity: Entity,
    field: Ref<'static, ForceField>,
    transition: &'static Transition,
    impacts: &'static mut Impacts,
    form: &'static mut FieldForm,
    row: &'static InstanceRow,
    mesh: Ref<'static, Mesh3d>,
    material: &'static FieldMaterial,
    transform: Ref<'static, GlobalTransform>,
}

#[derive(SystemParam)]
pub(super) struct Forms<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    cache: ResMut<'w, MeshCache<Form>>,
    poses: Poses<'w, 's>,
}

impl Forms<'_, '_> {
    /// In world units, with the scale that takes it there.
    fn of(&mut self, entity: Entity, mesh: AssetId<Mesh>) -> Option<(Form, Vec3)> {
        let scale = self.poses.rest_scale(entity)?;
        Some((self.cache.get_or(mesh, &self.meshes, Form::of)?.scaled(scale), scale))
    }
}

pub(super) fn write_rows(
    mut fields: Query<DrawnField>,
    mut forms: Forms,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut mesh_events: MessageReader<AssetEvent<Mesh>>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    let edited_meshes: HashSet<_> = (mesh_events.read())
        .filter_map(|event| match event {
            AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();

    for drawn in &mut fields {
        let DrawnFieldItem {
            entity,
            field,
            transition,
            mut impacts,
            form: mut placed_form,
            row,
            mesh,
            material,
            transform,
        } = drawn;
        let reshaped = placed_form.0.is_none()
            || transform.is_changed()
            || mesh.is_changed()
            || edited_meshes.contains(&mesh.id());
        if !(reshaped || field.is_changed() || impacts.is_changed()) {
            continue;
        }
        let Some(row) = row.get::<FieldRow>() else {
            continue;
        };

        if reshaped {
            placed_form.0 = None;
        }
        if reshaped && let Some((form, scale)) = forms.of(entity, mesh.id()) {
            table.set(row, FieldRow::scale, scale);
            table.set(row, FieldRow::form, form.kind as u32);
            table.set(row, FieldRow::center, form.center);
            table.set(row, FieldRow::has_creases, (form.has_creases && !form.is_flat()).into());
            table.set(row, FieldRow::half_size, form.half_size);
            placed_form.0 = Some(form);
        }
        let form = placed_form.0.unwrap_or_default();
        let scale = transform.scale().abs();

        let impacts = impacts.bypass_change_detection();
        impacts.place(&transform);
        let material = materials.get(material);
        if let Some(material) = material {
            impacts.duration = material.ripple.duration.clamp(0.0, 60.0);
        }
        for (index, impact) in impacts.touches.iter().chain(&impacts.hits).enumerate() {
            let to_bits = |share: f32| u32::from((share * f32::from(u16::MAX)) as u16);
            let point =
                UVec3::from((impact.point * scale - form.center).to_array().map(f32::to_bits));
            let age_and_strength = to_bits(impact.age / impacts.duration) << 16
                | to_bits(impact.strength / MAX_STRENGTH);
            table.set(row, FieldRow::impacts.element(index), point.extend(age_and_strength));
        }

        table.set(row, FieldRow::health, warnings.share("ForceField::health", field.health, 1.0));
        table.set(row, FieldRow::has_tint, field.tint.is_some().into());
        table.set(row, FieldRow::tint, field.tint.map_or(Vec3::ZERO, |tint| hue(tint, &warnings)));

        let front = FrontState::of(&field, transition, &form, scale, &warnings);
        table.set(row, FieldRow::front_center, front.center - form.center);
        table.set(row, FieldRow::front_side, front.side);
        table.set(row, FieldRow::front_radius, front.radius);
        table.set(row, FieldRow::front_travel, front.travelled);
        let last_showing = impacts.hits.iter().rposition(|hit| {
            let (_, farthest) = form.distances_from(hit.point * scale);
            form.half_size == Vec3::ZERO
                || material.is_none_or(|look| !hit.is_spent(look, farthest))
        });
        let counts =
            [impacts.touches.len(), impacts.hits.len(), last_showing.map_or(0, |last| last + 1), 0];
        table.set(row, FieldRow::counts, u32::from_le_bytes(counts.map(|count| count as u8)));
    }
}

/// The tint at full brightness.
fn hue(tint: Color, warnings: &Warnings) -> Vec3 {
    let channels = tint.to_linear().to_vec3();
    let channels = channels.map(|channel| warnings.amount("ForceField::tint", channel));
    channels / channels.max_element().max(1e-6)
}

/// The sphere whose surface is the edge of a shield on its way up or down.
#[derive(Default)]
struct FrontState {
    center: Vec3,
    radius: f32,
    /// 1 if the shield is inside the sphere, -1 if outside, and 0 if it is fully up.
    side: f32,
    travelled: f32,
}

impl FrontState {
    fn of(
        field: &ForceField,
        transition: &Transition,
        form: &Form,
        scale: Vec3,
        warnings: &Warnings,
    ) -> Self {
        let level = warnings.share("ForceField::level", field.level, 1.0);
        if level == 1.0 {
            return default();
        }
        let (center, side, travelled) = match transition.collapsing_from {
            Some(hit) => (hit * scale, -1.0, 1.0 - level),
            None => {
                let top = if form.is_flat() { 0.0 } else { form.half_size.y };
                let origin =
                    field.origin.and_then(|origin| warnings.point("ForceField::origin", origin));
                (origin.map_or(form.center + Vec3::Y * top, |origin| origin * scale), 1.0, level)
            }
        };
        let (nearest, farthest) = form.distances_from(center);
        Self { center, radius: nearest.lerp(farthest, travelled), side, travelled }
    }
}
