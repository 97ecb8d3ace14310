//! Plays dissolves. Nothing here needs a renderer.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::component::{Dissolve, DissolveFinished, Readiness};
use crate::frame::{schedule::Stage, warnings::Warnings};

/// The dissolves that are not ready this frame, and whether each one's clock must stand.
#[derive(Resource, Default)]
pub(crate) struct Waiting(pub EntityHashMap<bool>);

impl Waiting {
    pub fn add(&mut self, root: Entity, hold: bool) {
        *self.0.entry(root).or_default() |= hold;
    }
}

/// The progress of the `Dissolve` that is being replaced.
#[derive(Resource, Default)]
struct Replaced(EntityHashMap<f32>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Waiting>()
        .init_resource::<Replaced>()
        .add_observer(remember_progress)
        .add_observer(carry_on)
        .add_observer(|removed: On<Remove, Dissolve>, mut replaced: ResMut<Replaced>| {
            replaced.0.remove(&removed.entity);
        })
        .add_systems(Stage::Play, advance);
}

fn remember_progress(
    old: On<Discard, Dissolve>,
    dissolves: Query<&Dissolve>,
    mut replaced: ResMut<Replaced>,
) {
    if let Ok(dissolve) = dissolves.get(old.entity)
        && dissolve.progress() > 0.0
        && (dissolve.progress() < 1.0 || dissolve.is_playing())
    {
        replaced.0.insert(old.entity, dissolve.progress());
    }
}

fn carry_on(
    new: On<Insert, Dissolve>,
    mut dissolves: Query<&mut Dissolve>,
    mut replaced: ResMut<Replaced>,
) {
    if let Some(progress) = replaced.0.remove(&new.entity)
        && let Ok(mut dissolve) = dissolves.get_mut(new.entity)
        && dissolve.is_playing()
    {
        dissolve.set_progress(progress);
    }
}

fn advance(
    mut commands: Commands,
    mut dissolves: Query<(Entity, &mut Dissolve)>,
    mut waiting: ResMut<Waiting>,
    time: Res<Time<Virtual>>,
    warnings: Res<Warnings>,
) {
    for (entity, mut dissolve) in &mut dissolves {
        if dissolve.needs_repair() {
            dissolve.repair(&warnings);
        }
        let before = dissolve.readiness;
        let readiness = match waiting.0.get(&entity) {
            Some(true) => Readiness::Held,
            Some(false) => Readiness::Unready,
            None => Readiness::Ready,
        };
        if readiness != before {
            dissolve.readiness = readiness;
        }
        // The frame after a hold is skipped too: it is the long one where compiling blocks.
        let held = readiness == Readiness::Held || before == Readiness::Held;
        if !held && dissolve.is_playing() && dissolve.advance(time.delta_secs()) {
            commands.queue(move |world: &mut World| finish(world, entity));
        }
    }
    waiting.0.clear();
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
