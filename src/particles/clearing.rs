//! Ends particles early: when the game asks, and when it tears their scene down.

use bevy::{
    ecs::entity::Entities,
    prelude::*,
    state::state::{StateTransition, StateTransitionSystems},
};

use super::cloud::Clouds;

/// Trigger this to remove every particle that is in flight, as for a cut to another scene.
/// Dissolves that play on shed new ones.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn restart_the_round(mut commands: Commands) {
///     commands.trigger(ClearParticles);
/// }
/// ```
#[derive(Event, Clone, Copy, Debug, Default)]
pub struct ClearParticles;

/// How many meshes had been despawned this frame when its state transitions began.
#[derive(Resource, Default)]
struct DespawnedBefore(usize);

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|_: On<ClearParticles>, mut clouds: ResMut<Clouds>| {
        clouds.all.values_mut().for_each(|cloud| cloud.clear());
    });
    // Bevy orders this schedule's sets only if it is the one to make it.
    if app.get_schedule(StateTransition).is_some() {
        app.init_resource::<DespawnedBefore>().add_systems(
            StateTransition,
            (
                count_despawned.before(StateTransitionSystems::DependentTransitions),
                clear_after_transition.after(StateTransitionSystems::EnterSchedules),
            )
                .run_if(|clouds: Res<Clouds>| !clouds.all.is_empty()),
        );
    }
}

/// Ends the particles that have no model left.
fn clear_orphans(clouds: &mut Clouds, entities: &Entities) {
    for ((source, _), cloud) in &mut clouds.all {
        if !entities.contains_spawned(*source) {
            cloud.clear();
        }
    }
}

/// In a paused game they would never end, so any mesh that is despawned then takes them.
pub(super) fn clear_while_paused(
    mut clouds: ResMut<Clouds>,
    entities: &Entities,
    mut despawned: RemovedComponents<Mesh3d>,
    time: Res<Time<Virtual>>,
) {
    if despawned.read().count() > 0 && (time.is_paused() || time.relative_speed() == 0.0) {
        clear_orphans(&mut clouds, entities);
    }
}

fn count_despawned(world: &mut World) {
    world.resource_mut::<DespawnedBefore>().0 = world.removed::<Mesh3d>().count();
}

/// A model's `DespawnOnExit` has a type that we cannot know, and may have gone with the model. So a
/// transition that despawns any mesh takes them.
fn clear_after_transition(world: &mut World) {
    if world.removed::<Mesh3d>().count() > world.resource::<DespawnedBefore>().0 {
        world.resource_scope(|world, mut clouds: Mut<Clouds>| {
            clear_orphans(&mut clouds, world.entities())
        });
    }
}
