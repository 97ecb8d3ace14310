//! Hits and sustained touches.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{
    impacts::{Impact, Impacts, MAX_HITS, MAX_STRENGTH, MAX_TOUCHES, push_bounded},
    shape::surfaces::Surfaces,
    shield::ForceField,
};
use crate::{frame::warnings::Warnings, model::hierarchy::MAX_DEPTH};

/// Trigger this to make a shield flash and ripple. It changes no health.
///
/// A shield shows 32 hits at once, and a new one replaces the faintest. One that is down shows none.
/// A hit on an entity below a shield is triggered again on the shield, so observers see it there too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn strike(mut commands: Commands, shield: Entity, world_point: Vec3) {
///     commands.trigger(ForceFieldHit::new(shield, world_point).with_strength(2.0));
/// }
/// ```
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ForceFieldHit {
    /// The shield, or any entity below it.
    pub entity: Entity,
    /// Where it was hit, in world space. It shows at the nearest point of the shield.
    pub point: Vec3,
    /// Multiplies the material's ripple. From 0 to 16.
    pub strength: f32,
}

impl ForceFieldHit {
    /// A hit of strength 1.
    pub fn new(shield: Entity, world_point: Vec3) -> Self {
        Self { entity: shield, point: world_point, strength: 1.0 }
    }

    /// Sets [`strength`](Self::strength).
    pub fn with_strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }
}

/// Holds a glow on a shield around this entity, which may be a hand or the end of a beam.
///
/// A shield shows its four strongest touches, as well as its hits.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Clone)]
#[require(Transform)]
#[type_path = "bevy_material_fx"]
pub struct ForceFieldTouch {
    /// The shield, or any entity below it.
    #[entities]
    pub field: Entity,
    /// Multiplies the glow. From 0 to 16.
    pub strength: f32,
}

impl ForceFieldTouch {
    /// A touch of strength 1.
    pub fn new(shield: Entity) -> Self {
        Self { field: shield, strength: 1.0 }
    }
}

#[derive(SystemParam)]
pub(super) struct ShieldFinder<'w, 's> {
    entities: Query<'w, 's, (Has<ForceField>, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl ShieldFinder<'_, '_> {
    /// The nearest at or above `target`. Shots often outlive their targets, so one that has been
    /// despawned is no mistake.
    fn above(&self, target: Entity, what: &str, warnings: &Warnings) -> Option<Entity> {
        let mut entity = target;
        for _ in 0..MAX_DEPTH {
            match self.entities.get(entity).ok()? {
                (true, _) => return Some(entity),
                (false, Some(child_of)) => entity = child_of.parent(),
                (false, None) => break,
            }
        }
        warnings.once_for(format!("stray {what}"), || {
            format!("a {what} was aimed at {target}, which has no force field on it or above it")
        });
        None
    }
}

pub(super) fn take_hit(
    hit: On<ForceFieldHit>,
    mut commands: Commands,
    mut shields: Query<(&ForceField, &mut Impacts)>,
    finder: ShieldFinder,
    warnings: Res<Warnings>,
) {
    let Ok((field, mut impacts)) = shields.get_mut(hit.entity) else {
        let shield = finder.above(hit.entity, "ForceFieldHit", &warnings);
        if let Some(entity) = shield.filter(|&shield| shield != hit.entity) {
            commands.trigger(ForceFieldHit { entity, ..*hit });
        }
        return;
    };
    let strength = warnings.amount("ForceFieldHit::strength", hit.strength).min(MAX_STRENGTH);
    if let Some(point) = warnings.point("ForceFieldHit::point", hit.point)
        && !field.is_down()
        && strength > 0.0
    {
        let duration = impacts.duration;
        push_bounded(&mut impacts.hits, MAX_HITS, Impact::new(point, strength), |hit| {
            hit.glow(duration)
        });
    }
}

/// Puts new hits on their shields. It runs before shields move, since hits were aimed at what the
/// last frame showed, and again afterwards for shields that had no shape until then.
pub(super) fn land_hits(
    mut shields: Query<(Entity, &mut Impacts), Changed<Impacts>>,
    surfaces: Surfaces,
) {
    for (shield, mut impacts) in &mut shields {
        if impacts.hits.first().is_some_and(|newest| !newest.has_landed)
            && let Some(placed) = surfaces.placed(shield)
        {
            for hit in impacts.hits.iter_mut().take_while(|hit| !hit.has_landed) {
                let (point, anchor) =
                    surfaces.nearest(shield, hit.point).unwrap_or((hit.point, None));
                *hit = Impact {
                    point: placed.own_from_world(point),
                    has_landed: true,
                    anchor,
                    ..*hit
                };
            }
            impacts.last_hit = impacts.hits.first().copied();
        }
    }
}

/// Keeps each hit on the limb that it struck.
pub(super) fn follow_limbs(mut shields: Query<(Entity, &mut Impacts)>, surfaces: Surfaces) {
    for (shield, mut impacts) in &mut shields {
        if impacts.last_hit.is_some_and(|hit| hit.anchor.is_some())
            && let Some(placed) = surfaces.placed(shield)
        {
            // Those with hits have changed already, by aging.
            let Impacts { hits, last_hit, .. } = impacts.bypass_change_detection();
            for hit in hits.iter_mut().chain(last_hit) {
                let point = hit.anchor.and_then(|anchor| surfaces.locate(shield, anchor));
                hit.point = point.map_or(hit.point, |point| placed.own_from_world(point));
            }
        }
    }
}

pub(super) fn age_hits(mut shields: Query<&mut Impacts>, time: Res<Time<Virtual>>) {
    for mut impacts in &mut shields {
        if !impacts.hits.is_empty() {
            let duration = impacts.duration;
            impacts.hits.retain_mut(|hit| {
                hit.age += time.delta_secs();
                hit.frames = (hit.frames + 1).min(2);
                // However short its ripple, it has a frame in which to throw sparks.
                hit.age < duration || hit.is_new()
            });
        }
        if !impacts.touches.is_empty() {
            impacts.touches.clear();
        }
    }
}

pub(super) fn gather_touches(
    touches: Query<(&ForceFieldTouch, &GlobalTransform)>,
    mut shields: Query<&mut Impacts>,
    finder: ShieldFinder,
    warnings: Res<Warnings>,
) {
    for (touch, at) in &touches {
        let strength =
            warnings.amount("ForceFieldTouch::strength", touch.strength).min(MAX_STRENGTH);
        if let Some(shield) = finder.above(touch.field, "ForceFieldTouch", &warnings)
            && let Ok(mut impacts) = shields.get_mut(shield)
            && let Some(point) = warnings.point("ForceFieldTouch's position", at.translation())
            && (impacts.touches.len() < MAX_TOUCHES
                || impacts.touches.iter().any(|other| other.strength < strength))
        {
            let touch = Impact::new(point, strength);
            push_bounded(&mut impacts.touches, MAX_TOUCHES, touch, |touch| touch.strength);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_hit_replaces_the_faintest() {
        let mut world = World::new();
        world.init_resource::<Warnings>();
        world.add_observer(take_hit);
        let shield = world.spawn(ForceField::default()).id();
        for index in 0..1000 {
            let strength = if index == 3 { 9.0 } else { 1.0 };
            world.trigger(
                ForceFieldHit::new(shield, Vec3::X * index as f32).with_strength(strength),
            );
        }
        let hits = &world.get::<Impacts>(shield).unwrap().hits;
        assert_eq!(hits.len(), MAX_HITS);
        assert!(hits.iter().any(|hit| hit.point.x == 3.0));
        assert!(hits.iter().any(|hit| hit.point.x == 999.0));
    }
}
