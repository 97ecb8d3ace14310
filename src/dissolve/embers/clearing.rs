//! Ends embers early: when the game asks, and when it tears their scene down.

use bevy::{
    ecs::entity::Entities,
    prelude::*,
    state::state::{StateTransition, StateTransitionSystems},
};

use super::emitter::Emitters;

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
    app.add_observer(|_: On<ClearParticles>, mut emitters: ResMut<Emitters>| {
        emitters.0.iter_mut().for_each(|emitter| emitter.clear());
    });
    // Bevy orders this schedule's sets only if it is the one to make it.
    if app.get_schedule(StateTransition).is_some() {
        app.init_resource::<DespawnedBefore>().add_systems(
            StateTransition,
            (
                count_despawned.before(StateTransitionSystems::DependentTransitions),
                clear_after_transition.after(StateTransitionSystems::EnterSchedules),
            )
                .run_if(|emitters: Res<Emitters>| !emitters.0.is_empty()),
        );
    }
}

/// Ends the embers that have no model left.
fn clear_orphans(emitters: &mut Emitters, entities: &Entities) {
    for emitter in emitters.0.iter_mut().filter(|each| !entities.contains_spawned(each.source.part))
    {
        emitter.is_following = false;
        emitter.clear();
    }
}

/// In a paused game they would never end, so any mesh that is despawned then takes them.
pub(crate) fn clear_while_paused(
    mut emitters: ResMut<Emitters>,
    entities: &Entities,
    mut despawned: RemovedComponents<Mesh3d>,
    time: Res<Time<Virtual>>,
) {
    if despawned.read().count() > 0 && (time.is_paused() || time.relative_speed() == 0.0) {
        clear_orphans(&mut emitters, entities);
    }
}

fn count_despawned(world: &mut World) {
    world.resource_mut::<DespawnedBefore>().0 = world.removed::<Mesh3d>().count();
}

/// A model's `DespawnOnExit` has a type that we cannot know, and may have gone with the model. So a
/// transition that despawns any mesh takes them.
fn clear_after_transition(world: &mut World) {
    if world.removed::<Mesh3d>().count() > world.resource::<DespawnedBefore>().0 {
        world.resource_scope(|world, mut emitters: Mut<Emitters>| {
            clear_orphans(&mut emitters, world.entities())
        });
    }
}
