//! Tells the renderer of the fields that are in view.

use bevy::{camera::visibility::VisibilityRange, pbr::Lightmap, prelude::*, render::Extract};

use super::{
    claim::FieldRows,
    material::{FieldMaterial, ForceFieldMaterial},
    shape::placement::{Merged, Placement},
};
use crate::{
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
        Query<
            (
                Entity,
                &ViewVisibility,
                &FieldMaterial,
                &Mesh3d,
                (&Placement, &Merged),
                Option<&Lightmap>,
                Option<&VisibilityRange>,
            ),
            With<FieldRows>,
        >,
    >,
) {
    visible.0.clear();
    for (entity, in_view, material, mesh, (placement, merged), lightmap, range) in &fields {
        let (true, Some(look), Some(placed)) =
            (in_view.get(), materials.get(material), &placement.0)
        else {
            continue;
        };
        let wall = placed.wall(merged);
        glows.push(Glow {
            item: (Entity::PLACEHOLDER, entity.into()),
            center: wall.center,
            radius: placed.form.radius(),
            depth_bias: look.finite_depth_bias(),
        });
        visible.0.push(VisibleField {
            entity: entity.into(),
            material: material.id().untyped(),
            mesh: mesh.id(),
            entity_bits: entity_key_bits(lightmap, range),
            wall,
            distortion: look.key_variants().distortion,
            has_contact_glow: look.has_contact_glow(),
        });
    }
}
