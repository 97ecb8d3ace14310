//! Hits and sustained touches.

use bevy::prelude::*;

use super::{
    impacts::{Impact, Impacts, MAX_HITS, MAX_STRENGTH, MAX_TOUCHES, push_bounded, to_local},
    shield::ForceField,
};
use crate::frame::warnings::Warnings;

/// Trigger this to make a shield flash and ripple. It changes no health.
///
/// A shield shows 16 hits at once, and a new one replaces the faintest. A hit on anything but a
/// shield, or on one that is down, does nothing.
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
    /// The shield.
    pub entity: Entity,
    /// Where it was hit, in world space.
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
    /// The shield.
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

pub(super) fn take_hit(
    hit: On<ForceFieldHit>,
    mut shields: Query<(&ForceField, &mut Impacts, Option<&GlobalTransform>)>,
    warnings: Res<Warnings>,
) {
    let strength = warnings.amount("ForceFieldHit::strength", hit.strength).min(MAX_STRENGTH);
    if let Some(mut point) = warnings.point("ForceFieldHit::point", hit.point)
        && let Ok((field, mut impacts, transform)) = shields.get_mut(hit.entity)
        && !field.is_down()
        && strength > 0.0
    {
        if let Some(transform) = transform.filter(|_| impacts.placed) {
            point = to_local(transform, point);
        }
        impacts.last_hit = Some(point);
        let duration = impacts.duration;
        push_bounded(&mut impacts.hits, MAX_HITS, Impact { point, strength, age: 0.0 }, |hit| {
            hit.strength * (duration - hit.age).powi(2)
        });
    }
}

pub(super) fn age_hits(mut shields: Query<&mut Impacts>, time: Res<Time<Virtual>>) {
    for mut impacts in &mut shields {
        if !impacts.hits.is_empty() {
            let duration = impacts.duration;
            impacts.hits.retain_mut(|hit| {
                hit.age += time.delta_secs();
                hit.age < duration
            });
        }
        if !impacts.touches.is_empty() {
            impacts.touches.clear();
        }
    }
}

pub(super) fn gather_touches(
    touches: Query<(&ForceFieldTouch, &GlobalTransform)>,
    mut shields: Query<(&mut Impacts, &GlobalTransform)>,
    warnings: Res<Warnings>,
) {
    for (touch, at) in &touches {
        let strength =
            warnings.amount("ForceFieldTouch::strength", touch.strength).min(MAX_STRENGTH);
        if let Ok((mut impacts, transform)) = shields.get_mut(touch.field)
            && let Some(point) = warnings.point("ForceFieldTouch's position", at.translation())
            && (impacts.touches.len() < MAX_TOUCHES
                || impacts.touches.iter().any(|other| other.strength < strength))
        {
            let touch = Impact { point: to_local(transform, point), strength, age: 0.0 };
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
