//! Tells the renderer of the fields that are in view.

use bevy::{
    camera::{primitives::Aabb, visibility::VisibilityRange},
    pbr::Lightmap,
    prelude::*,
    render::Extract,
};

use super::{
    claim::FieldRows,
    cut_material::CutField,
    impacts::Impacts,
    material::{FieldMaterial, ForceFieldMaterial},
    shape::placement::{Merged, Placement},
};
use crate::{
    engine::{
        distortion::Wall,
        field_draws::{VisibleField, VisibleFields},
        overrides::MeshOverride,
        pipelines::entity_key_bits,
        second_draws::list::{SecondDraw, second_item},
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
                (&Mesh3d, &MeshOverride),
                (&Placement, &Merged, &Impacts),
                Option<&Lightmap>,
                Option<&VisibilityRange>,
            ),
            With<FieldRows>,
        >,
    >,
) {
    visible.0.clear();
    for (
        entity,
        in_view,
        material,
        (mesh, values),
        (placement, merged, impacts),
        lightmap,
        range,
    ) in &fields
    {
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
            item: (Entity::PLACEHOLDER, entity.into()),
            material: values.material.unwrap_or(material.id().untyped()),
            mesh: mesh.id(),
            entity_bits: entity_key_bits(lightmap, range),
            wall,
            distortion: look.key_variants().distortion,
            greatest_shift: look.greatest_shift(placed.build, impacts.ripple_height(merged))
                * impacts.unit,
            // A pose can take it anywhere.
            radius: if placed.build.deforms() { f32::MAX.sqrt() } else { placed.form.radius() },
            has_contact_glow: look.has_contact_glow(),
        });
    }
}

/// For the meshes of models that dissolve into a field.
pub(super) fn extract_disguises(
    mut visible: ResMut<VisibleFields>,
    mut glows: ResMut<Glows>,
    materials: Extract<Res<Assets<CutField>>>,
    meshes: Extract<
        Query<(
            Entity,
            (&ViewVisibility, &MeshOverride, Option<&SecondDraw>),
            (&Mesh3d, &GlobalTransform, Option<&Aabb>),
            (Option<&Lightmap>, Option<&VisibilityRange>),
        )>,
    >,
) {
    if !materials.iter().any(|(_, material)| material.is_disguise()) {
        return;
    }
    for (entity, (in_view, values, second), (mesh, transform, bounds), (lightmap, range)) in &meshes
    {
        let (item, material) = match second {
            Some(second) => (second_item(entity.into()), Some(second.material)),
            None => ((Entity::PLACEHOLDER, entity.into()), values.material),
        };
        let Some(material) = material.filter(|_| in_view.get()) else {
            continue;
        };
        let Some(look) = material
            .try_typed()
            .ok()
            .and_then(|id| materials.get(id))
            .filter(|it| it.is_disguise())
        else {
            continue;
        };
        let Aabb { center, half_extents } = bounds.copied().unwrap_or_default();
        let (center, radius) =
            (transform.transform_point(center.into()), transform.radius_vec3a(half_extents));
        glows.push(Glow { item, center, radius, depth_bias: look.base.finite_depth_bias() });
        visible.0.push(VisibleField {
            item,
            material,
            mesh: mesh.id(),
            entity_bits: entity_key_bits(lightmap, range),
            wall: Wall { center, radius, shows_only_front_outside: None },
            distortion: look.key_variants().distortion,
            greatest_shift: f32::INFINITY,
            radius,
            has_contact_glow: false,
        });
    }
}
