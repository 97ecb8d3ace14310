//! Plays dissolves. Nothing here needs a renderer.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::component::{Dissolve, DissolveFinished, DissolveProgress};
use crate::{
    frame::warnings::Warnings,
    readiness::{MaterialFxReadiness, Start},
};

/// The progress of the `Dissolve` that is being replaced, and whether it had started.
#[derive(Resource, Default)]
struct Replaced(EntityHashMap<(f32, bool)>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Replaced>()
        .add_observer(remember_progress)
        .add_observer(carry_on)
        .add_observer(|removed: On<Remove<Dissolve>>, mut replaced: ResMut<Replaced>| {
            replaced.0.remove(&removed.entity);
        });
}

fn remember_progress(
    old: On<Discard<Dissolve>>,
    dissolves: Query<&Dissolve>,
    mut replaced: ResMut<Replaced>,
) {
    if let Ok(dissolve) = dissolves.get(old.entity)
        && dissolve.progress() > 0.0
        && (dissolve.progress() < 1.0 || dissolve.is_playing())
    {
        replaced.0.insert(old.entity, (dissolve.progress(), dissolve.has_started));
    }
}

fn carry_on(
    new: On<Insert<Dissolve>>,
    mut dissolves: Query<&mut Dissolve>,
    mut replaced: ResMut<Replaced>,
) {
    if let Some((progress, has_started)) = replaced.0.remove(&new.entity)
        && let Ok(mut dissolve) = dissolves.get_mut(new.entity)
        && dissolve.is_playing()
    {
        dissolve.set_progress(progress);
        dissolve.has_started = has_started;
    }
}

pub(crate) fn advance(
    mut commands: Commands,
    mut dissolves: Query<(Entity, &mut Dissolve)>,
    mut readiness: ResMut<MaterialFxReadiness>,
    time: Res<Time<Virtual>>,
    warnings: Res<Warnings>,
) {
    for (entity, mut dissolve) in &mut dissolves {
        if dissolve.needs_repair() {
            dissolve.repair(&warnings);
        }
        let is_ready = readiness.is_ready(entity);
        if dissolve.is_ready != is_ready {
            dissolve.is_ready = is_ready;
        }
        if !dissolve.is_playing() {
            continue;
        }
        let mut seconds = time.delta_secs();
        if !dissolve.has_started {
            let start = if dissolve.is_gathering() { Start::Appearing } else { Start::Other };
            let Some(allowed) = readiness.start(entity, start, seconds, &warnings) else {
                continue;
            };
            (seconds, dissolve.has_started) = (allowed, true);
        }
        if dissolve.advance(seconds) {
            commands.queue(move |world: &mut World| finish(world, entity));
        }
    }
}

/// It runs before playback, and again after Bevy's animations, so that a clip shows in its own frame.
pub(crate) fn follow_progress(mut driven: Query<(&DissolveProgress, &mut Dissolve)>) {
    for (&DissolveProgress(progress), mut dissolve) in &mut driven {
        if !dissolve.is_paused() || dissolve.progress() != progress.clamp(0.0, 1.0) {
            dissolve.pause();
            dissolve.set_progress(progress);
        }
    }
}

fn finish(world: &mut World, entity: Entity) {
    // An observer of an earlier event this frame may have despawned or restarted this one.
    let Some(dissolve) = world.get::<Dissolve>(entity).filter(|dissolve| dissolve.is_finished())
    else {
        return;
    };
    let (vanished, despawns) = (dissolve.progress() == 1.0, dissolve.despawns);
    if !vanished {
        // First, so that an observer can insert the next one.
        world.entity_mut(entity).remove::<Dissolve>();
    }
    world.trigger(DissolveFinished { entity, vanished });
    if vanished && despawns {
        world.flush();
        world.try_despawn(entity).ok();
    }
}
