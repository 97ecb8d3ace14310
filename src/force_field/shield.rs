//! A shield's health, and its raising and lowering.

use bevy::prelude::*;

use super::{
    impacts::Impacts,
    shape::{
        pieces::Pieces,
        placement::{Merged, OwnShape, Placement, Reach},
    },
};
use crate::{
    frame::warnings::Warnings,
    readiness::{MaterialFxReadiness, Start},
};

/// The state of one shield. Every entity with a [`ForceFieldMaterial`](crate::ForceFieldMaterial)
/// or a [`ForceFieldShell`](crate::ForceFieldShell) has one; spawn your own to start from other values.
///
/// The shield is up while `raised` is set and `health` is above 0, and animates whenever that
/// changes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn drain(mut shields: Query<&mut ForceField>, time: Res<Time>) {
///     for mut shield in &mut shields {
///         shield.health -= 0.1 * time.delta_secs();
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(Impacts, Transition, OwnShape, Pieces, Placement, Reach, Merged)]
#[type_path = "bevy_material_fx"]
pub struct ForceField {
    /// From 1 down to 0. The shield changes colour, thins and flickers on the way, and at 0
    /// collapses from the last hit. Default: 1.
    pub health: f32,
    /// Replaces the material's hue and keeps its brightness, as for a team. Default: `None`.
    pub tint: Option<Color>,
    /// Whether the game wants the shield up. Default: `true`.
    pub raised: bool,
    /// The seconds that raising, lowering or collapsing takes. Default: 0.6.
    pub transition: f32,
    /// The point, in the entity's own space, that the shield spreads from and draws back to. By
    /// default the top of the mesh, or the middle of a flat one.
    pub origin: Option<Vec3>,
    /// How far up the shield is now, from 0 to 1. The plugin moves it. Default: 1.
    pub level: f32,
}

impl Default for ForceField {
    fn default() -> Self {
        Self { health: 1.0, tint: None, raised: true, transition: 0.6, origin: None, level: 1.0 }
    }
}

impl ForceField {
    /// A shield that starts down and stays down until it is raised. Its shaders are compiled
    /// meanwhile, so one of these on a loading screen warms its look up.
    pub fn lowered() -> Self {
        Self { raised: false, ..Self::rising() }
    }

    /// A shield that starts down and rises at once. If its shaders have yet to compile and a camera
    /// sees it, it waits for them, for at most [`max_wait`](crate::MaterialFxPlugin::max_wait).
    pub fn rising() -> Self {
        Self { level: 0.0, ..default() }
    }

    /// Whether it is fully up.
    pub fn is_up(&self) -> bool {
        self.level >= 1.0
    }

    /// Whether it is fully down. Then it takes no hits and costs no draw.
    pub fn is_down(&self) -> bool {
        self.level <= 0.0
    }
}

/// A shield has finished rising.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ForceFieldRaised {
    /// The shield.
    pub entity: Entity,
}

/// A shield has finished lowering or collapsing.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ForceFieldDown {
    /// The shield.
    pub entity: Entity,
    /// Whether its health ran out.
    pub collapsed: bool,
}

/// How the shield left its last resting state. A change of mind half-way plays the same
/// animation backwards, so nothing jumps.
#[derive(Component, Clone, Default)]
pub(crate) struct Transition {
    /// The centre of the hole, in the entity's own space.
    pub collapsing_from: Option<Vec3>,
}

pub(super) fn raise_and_lower(
    mut commands: Commands,
    mut shields: Query<(Entity, &mut ForceField, &mut Transition, &Impacts)>,
    mut readiness: ResMut<MaterialFxReadiness>,
    time: Res<Time<Virtual>>,
    warnings: Res<Warnings>,
) {
    for (entity, mut field, mut transition, impacts) in &mut shields {
        let collapsed = warnings.share("ForceField::health", field.health, 1.0) == 0.0;
        let target = if field.raised && !collapsed { 1.0 } else { 0.0 };
        if field.level == target {
            continue;
        }
        let level = warnings.share("ForceField::level", field.level, target);
        let mut elapsed = Some(time.delta_secs());
        if level == 0.0 && target == 1.0 {
            elapsed = readiness.start(entity, Start::Other, time.delta_secs(), &warnings);
        }
        let Some(elapsed) = elapsed else {
            continue;
        };
        if level == 0.0 || level == 1.0 {
            transition.collapsing_from =
                impacts.last_hit.map(|hit| hit.point).filter(|_| collapsed);
        }
        let seconds = warnings.amount("ForceField::transition", field.transition);
        let step = if seconds > 0.0 { elapsed / seconds } else { 1.0 };
        field.level = target.clamp(level - step, level + step);

        if field.level == 1.0 && target == 1.0 {
            commands.trigger(ForceFieldRaised { entity });
        } else if field.level == target {
            commands.trigger(ForceFieldDown { entity, collapsed });
        }
    }
}
