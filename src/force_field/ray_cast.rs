//! Rays against shields.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    shape::{
        index::{ReachIndex, ReachVersion, Reaches},
        surfaces::Surfaces,
    },
    shield::ForceField,
};
use crate::frame::warnings::Warnings;

/// Finds where a ray meets a force field, from outside or inside. It needs no renderer.
///
/// It meets what the last frame showed: shells in their pose, groups as one shape, and only the
/// part of a rising or falling shield that is there. It passes through those that are down, hidden
/// or disabled. Of the game's data it reads only `Assets<Mesh>`, so the same system can change
/// [`ForceField`]s and transforms.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn shoot(In(ray): In<Ray3d>, mut commands: Commands, mut fields: ForceFieldRayCast) {
///     if let Some(hit) = fields.cast(ray) {
///         commands.trigger(ForceFieldHit::new(hit.entity, hit.point));
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct ForceFieldRayCast<'w, 's> {
    reaches: Reaches<'w, 's>,
    version: Res<'w, ReachVersion>,
    index: Local<'s, ReachIndex>,
    shields: Query<'w, 's, (), With<ForceField>>,
    surfaces: Surfaces<'w, 's>,
    warnings: Res<'w, Warnings>,
    /// The shields whose reach the ray enters, and how far along.
    candidates: Local<'s, Vec<(f32, Entity)>>,
}

/// Where a ray met a force field.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ForceFieldRayHit {
    /// The entity that has the [`ForceField`].
    pub entity: Entity,
    /// In world space.
    pub point: Vec3,
    /// Of unit length, on the side that the ray came from.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f32,
    /// Whether the ray was on its way out. A flat field has no inside.
    pub is_from_inside: bool,
}

impl ForceFieldRayCast<'_, '_> {
    /// The nearest field along the ray.
    pub fn cast(&mut self, ray: Ray3d) -> Option<ForceFieldRayHit> {
        self.cast_within(ray, f32::INFINITY, |_| true)
    }

    /// The nearest field within `max_distance` for whose entity `filter` is true. A bullet can pass
    /// this frame's travel, and leave out its owner's shield.
    pub fn cast_within(
        &mut self,
        ray: Ray3d,
        max_distance: f32,
        mut filter: impl FnMut(Entity) -> bool,
    ) -> Option<ForceFieldRayHit> {
        if !(ray.origin.is_finite() && ray.direction.is_finite()) || max_distance.is_nan() {
            self.warnings.once(
                "ForceFieldRayCast was given a ray or a distance that is not a number; it meets nothing".into(),
            );
            return None;
        }
        let candidates = &mut *self.candidates;
        candidates.clear();
        self.index.update(&self.version, &self.reaches);
        self.index.along(ray, max_distance, candidates);
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let (mut nearest, mut limit) = (None, max_distance);
        for &(at_least, entity) in candidates.iter() {
            if at_least > limit && nearest.is_some() {
                break;
            }
            if self.shields.contains(entity)
                && filter(entity)
                && let Some((distance, outward)) = self.surfaces.along_ray(entity, ray, limit)
                && (nearest.is_none() || distance < limit)
            {
                (nearest, limit) = (Some((entity, outward)), distance);
            }
        }
        let (entity, outward) = nearest?;
        let is_from_behind = outward.dot(*ray.direction) > 0.0;
        Some(ForceFieldRayHit {
            entity,
            point: ray.get_point(limit),
            normal: if is_from_behind { -outward } else { outward }.normalize_or(-*ray.direction),
            distance: limit,
            is_from_inside: is_from_behind && !self.surfaces.placed(entity)?.form.is_flat(),
        })
    }
}
