//! Writes each shield's row of the table. Points are from the middle of the mesh, along the
//! entity's axes, in world units.

use bevy::{ecs::entity::EntityHashSet, platform::collections::HashSet, prelude::*};

use super::{
    form::Form,
    impacts::{Impacts, MAX_HITS, MAX_STRENGTH, MAX_TOUCHES},
    material::ForceFieldMaterial,
    shield::{ForceField, Transition},
};
use crate::{
    engine::{
        culling::{set_concealed, withhold},
        overrides::MeshOverride,
    },
    frame::warnings::Warnings,
    model::{cache::MeshCache, pose::Poses},
    table::{InstanceRow, InstanceTable, RowKind, release_row, texel},
};

const SCALE_AND_FORM: usize = 0;
const TINT_AND_HEALTH: usize = 1;
const FRONT: usize = 2;
const COUNTS: usize = 3;
/// With 1 if ripples push the surface out from there, and 0 if along its normals.
const CENTER: usize = 4;
const HALF_SIZE: usize = 5;
const FIRST_IMPACT: usize = 6;
const _: () = assert!(FIRST_IMPACT + MAX_HITS + MAX_TOUCHES == RowKind::ForceField.lines());
crate::shader_numbers::same_in_shader!(
    "shaders/inputs.wgsl": SCALE_AND_FORM, TINT_AND_HEALTH, FRONT, COUNTS, CENTER, HALF_SIZE,
    FIRST_IMPACT,
);

type FieldMaterial = MeshMaterial3d<ForceFieldMaterial>;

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
        match InstanceRow::allocate(RowKind::ForceField, &mut table, &warnings) {
            Some(row) => {
                let tag = MeshOverride::tagged(row.address);
                commands.entity(entity).try_insert((row, tag, FieldForm::default()))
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
        commands.queue(release_row(entity, RowKind::ForceField));
    }
}

pub(super) fn conceal_lowered(
    mut commands: Commands,
    fields: Query<(Entity, &ForceField, Has<Lowered>), With<FieldForm>>,
) {
    for (entity, field, concealed) in &fields {
        set_concealed::<Lowered>(&mut commands, entity, concealed, field.is_down());
    }
}

/// A field that was spawned or lowered since `claim_rows` and `conceal_lowered` ran.
pub(super) fn withhold_latecomers(
    mut commands: Commands,
    fields: Query<(Entity, &ForceField, &ViewVisibility, Has<FieldForm>), With<FieldMaterial>>,
) {
    let late: EntityHashSet = (fields.iter())
        .filter(|&(_, field, in_view, has_row)| in_view.get() && (field.is_down() || !has_row))
        .map(|(entity, ..)| entity)
        .collect();
    if !late.is_empty() {
        commands.queue(withhold(late));
    }
}

pub(super) fn set_margins(
    mut fields: Query<(&FieldMaterial, &mut MeshOverride), With<FieldForm>>,
    materials: Res<Assets<ForceFieldMaterial>>,
) {
    for (material, mut values) in &mut fields {
        let margin = materials.get(material).map_or(0.0, ForceFieldMaterial::greatest_lift);
        values.set_if_neq(MeshOverride { margin, ..*values });
    }
}

pub(super) fn write_rows(
    mut fields: Query<(
        (Entity, Ref<ForceField>, &Transition, &mut Impacts, &mut FieldForm),
        (&InstanceRow, Ref<Mesh3d>, &FieldMaterial, Ref<GlobalTransform>),
    )>,
    (meshes, mut forms, poses): (Res<Assets<Mesh>>, ResMut<MeshCache<Form>>, Poses),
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

    for (state, (row, mesh, material, transform)) in &mut fields {
        let (entity, field, transition, mut impacts, mut placed_form) = state;
        let reshaped = placed_form.0.is_none()
            || transform.is_changed()
            || mesh.is_changed()
            || edited_meshes.contains(&mesh.id());
        if !(reshaped || field.is_changed() || impacts.is_changed()) {
            continue;
        }
        let mut set = |line, value| table.set(row.address, line, value);

        if reshaped {
            placed_form.0 = None;
        }
        if reshaped
            && let Some(form) = forms.get_or(mesh.id(), &meshes, Form::of)
            && let Some(scale) = poses.rest_scale(entity)
        {
            let form = form.scaled(scale);
            set(SCALE_AND_FORM, texel(scale, form.kind as u32 as f32));
            set(CENTER, texel(form.center, f32::from(form.has_creases && !form.is_flat())));
            set(HALF_SIZE, texel(form.half_size, 0.0));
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
            let mut packed = texel(impact.point * scale - form.center, 0.0);
            packed[3] = to_bits(impact.age / impacts.duration) << 16
                | to_bits(impact.strength / MAX_STRENGTH);
            set(FIRST_IMPACT + index, packed);
        }

        let health = warnings.share("ForceField::health", field.health, 1.0);
        set(TINT_AND_HEALTH, texel(tint(&field, &warnings), health));

        let front = FrontState::of(&field, transition, &form, scale, &warnings);
        set(FRONT, texel(front.center - form.center, front.side));
        let last_showing = impacts.hits.iter().rposition(|hit| {
            let (_, farthest) = form.distances_from(hit.point * scale);
            form.half_size == Vec3::ZERO
                || material.is_none_or(|look| !hit.is_spent(look, farthest))
        });
        let counts =
            [impacts.touches.len(), impacts.hits.len(), last_showing.map_or(0, |last| last + 1), 0];
        let counts = u32::from_le_bytes(counts.map(|count| count as u8));
        set(COUNTS, [counts, 0, front.radius.to_bits(), front.travelled.to_bits()]);
    }
}

/// At full brightness, or negative when there is none.
fn tint(field: &ForceField, warnings: &Warnings) -> Vec3 {
    let Some(tint) = field.tint else {
        return Vec3::NEG_ONE;
    };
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
