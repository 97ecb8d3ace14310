//! Tells the renderer of the fields that are in view.

use bevy::{camera::visibility::VisibilityRange, pbr::Lightmap, prelude::*, render::Extract};

use super::{claim::FieldForm, form::FormKind, material::ForceFieldMaterial};
use crate::{
    axes::unit_axes,
    engine::{
        field_draws::{VisibleField, VisibleFields},
        pipelines::entity_key_bits,
        sorting::{Glow, Glows},
    },
    textures::EffectMaterial,
};

pub(super) fn extract_fields(
    mut visible: ResMut<VisibleFields>,
    mut glows: ResMut<Glows>,
    materials: Extract<Res<Assets<ForceFieldMaterial>>>,
    fields: Extract<
        Query<(
            Entity,
            &ViewVisibility,
            &MeshMaterial3d<ForceFieldMaterial>,
            &Mesh3d,
            &FieldForm,
            &GlobalTransform,
            Option<&Lightmap>,
            Option<&VisibilityRange>,
        )>,
    >,
) {
    visible.0.clear();
    for (entity, in_view, material, mesh, form, transform, lightmap, range) in &fields {
        let Some(look) = materials.get(material).filter(|_| in_view.get()) else {
            continue;
        };
        let form = form.0.unwrap_or_default();
        let center = transform.translation() + unit_axes(transform) * form.center;
        let is_round = form.kind == FormKind::Round;
        glows.push(Glow {
            item: (Entity::PLACEHOLDER, entity.into()),
            center,
            radius: if is_round { form.half_size.max_element() } else { form.half_size.length() },
            depth_bias: if look.depth_bias.is_finite() { look.depth_bias } else { 0.0 },
        });
        visible.0.push(VisibleField {
            entity: entity.into(),
            material: material.id().untyped(),
            mesh: mesh.id(),
            entity_bits: entity_key_bits(lightmap, range),
            center,
            radius: if form.is_flat() { 0.0 } else { form.half_size.max_element() },
            is_sphere: form.is_closed && transform.affine().matrix3.determinant() > 0.0,
            distortion: look.key_variants().distortion,
            has_contact_glow: look.has_contact_glow(),
        });
    }
}
