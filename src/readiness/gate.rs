//! Holds an effect at its start while something stands in its way, for a bounded time.

use core::time::Duration;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::obstacle::Obstacle;
use crate::frame::warnings::Warnings;

/// However short `max_wait` is, nothing is called missing sooner than this.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

/// Says whether effects have all that they need to be drawn: shaders, noise and loaded assets.
///
/// Hidden models and lowered shields are made ready too, so a loading screen can spawn them and
/// wait here. A model counts for as long as it is loading. Anything else that has failed, or is
/// missing for longer than [`max_wait`](crate::MaterialFxPlugin::max_wait), is reported and no longer
/// counts.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn leave_the_loading_screen(readiness: Res<MaterialFxReadiness>) {
///     if readiness.all_ready() {
///         info!("no effect will wait");
///     }
/// }
/// ```
#[derive(Resource)]
pub struct MaterialFxReadiness {
    max_wait: Duration,
    /// Real time.
    now: Duration,
    /// The entities that were given an effect since the last check.
    unchecked: EntityHashSet,
    /// What each effect is waiting for in this frame.
    obstacles: EntityHashMap<Vec<Obstacle>>,
    holds: EntityHashMap<Hold>,
    /// When each obstacle was first reported, and the last frame in which it was.
    ages: HashMap<Obstacle, (Duration, u32)>,
    /// The obstacles that have timed out, and hold no more effects.
    overdue: HashSet<Obstacle>,
    frame: u32,
}

/// How an effect starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// It brings in a model, so it waits for as long as that model is loading.
    Appearing,
    Other,
}

struct Hold {
    state: HoldState,
    since: Duration,
    /// What it waited for in the last frame.
    cause: Obstacle,
    /// Whether a camera or a light saw it in the last frame.
    is_seen: bool,
    /// The last frame in which it asked to start.
    frame: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum HoldState {
    /// Its first frame, of this many seconds. They are given back if it turns out to be unseen.
    Provisional(f32),
    Holding,
    Released,
}

impl MaterialFxReadiness {
    /// Whether the effects on this entity are ready. One with none is.
    pub fn is_ready(&self, entity: Entity) -> bool {
        !self.obstacles.contains_key(&entity) && !self.unchecked.contains(&entity)
    }

    /// Whether every dissolve, cuttable and force field is ready.
    pub fn all_ready(&self) -> bool {
        self.obstacles.is_empty() && self.unchecked.is_empty()
    }

    pub(super) fn new(max_wait: Duration) -> Self {
        Self {
            max_wait,
            now: Duration::ZERO,
            unchecked: default(),
            obstacles: default(),
            holds: default(),
            ages: default(),
            overdue: default(),
            frame: 0,
        }
    }

    pub(super) fn note_unchecked(&mut self, entity: Entity) {
        self.unchecked.insert(entity);
    }

    fn begin_frame(&mut self, now: Duration) {
        let last = self.frame;
        self.holds.retain(|_, hold| hold.frame == last);
        self.ages.retain(|_, (_, reported)| *reported == last);
        self.obstacles.clear();
        self.unchecked.clear();
        (self.now, self.frame) = (now, last.wrapping_add(1));
    }

    /// Notes that the effect on `entity` waits for `obstacle`. False if that has been given up.
    pub(crate) fn report(
        &mut self,
        entity: Entity,
        obstacle: Obstacle,
        warnings: &Warnings,
    ) -> bool {
        if obstacle.can_be_given_up() {
            if self.overdue.contains(&obstacle) {
                return false;
            }
            let age = self.ages.entry(obstacle.clone()).or_insert((self.now, self.frame));
            age.1 = self.frame;
            let patience = self.max_wait.max(LEAST_PATIENCE);
            if self.now.saturating_sub(age.0) >= patience {
                warn_of(&obstacle, patience, "does without", warnings);
                self.overdue.insert(obstacle);
                return false;
            }
        }
        let known = self.obstacles.entry(entity).or_default();
        if !known.contains(&obstacle) {
            known.push(obstacle);
        }
        true
    }

    /// For an effect that has yet to start: how many of this frame's `seconds` it plays, or `None`
    /// while it is held.
    pub(crate) fn start(
        &mut self,
        entity: Entity,
        start: Start,
        seconds: f32,
        warnings: &Warnings,
    ) -> Option<f32> {
        let is_loading = |obstacle: &Obstacle| matches!(obstacle, Obstacle::ModelLoading(_));
        let outlasts = |obstacle: &Obstacle| start == Start::Appearing && is_loading(obstacle);
        let obstacles = self.obstacles.get(&entity).into_iter().flatten();
        let obstacles = obstacles
            .filter(|each| **each != Obstacle::Refining)
            .filter(|each| outlasts(each) || !self.overdue.contains(*each));
        let cause = obstacles.clone().min_by_key(|each| !is_loading(each));

        let Some(hold) = self.holds.get_mut(&entity) else {
            let Some(cause) = cause else {
                return Some(seconds);
            };
            if self.max_wait.is_zero() && !outlasts(cause) {
                return Some(seconds);
            }
            let state = HoldState::Provisional(seconds);
            let (since, frame) = (self.now, self.frame);
            self.holds
                .insert(entity, Hold { state, since, cause: cause.clone(), is_seen: false, frame });
            return None;
        };
        hold.frame = self.frame;
        let state = core::mem::replace(&mut hold.state, HoldState::Released);
        if state == HoldState::Released {
            return Some(seconds);
        }
        // An effect that no view saw is released, unless its model is loading and cannot be seen yet.
        if !core::mem::take(&mut hold.is_seen) && !is_loading(&hold.cause) {
            let owed = if let HoldState::Provisional(owed) = state { owed } else { 0.0 };
            return Some(seconds + owed);
        }
        // Where compiling blocks, this frame was the long one, so it does not count.
        let Some(cause) = cause else {
            return Some(0.0);
        };

        if outlasts(&hold.cause) && !outlasts(cause) {
            hold.since = self.now;
        }
        let waited = self.now.saturating_sub(hold.since);
        if outlasts(cause) {
            if waited >= self.max_wait.max(LEAST_PATIENCE) {
                warn_of(cause, waited, "waits on, as it has nothing to show", warnings);
            }
        } else if waited >= self.max_wait {
            warn_of(&hold.cause, waited, "plays on", warnings);
            // A compile that is under way will end, so the next effect may wait for it in its turn.
            let is_stuck = |each: &&Obstacle| {
                is_loading(each) || (each.can_be_given_up() && waited >= LEAST_PATIENCE)
            };
            let stuck: Vec<_> = obstacles.filter(is_stuck).cloned().collect();
            self.overdue.extend(stuck);
            return Some(seconds);
        }
        (hold.state, hold.cause) = (HoldState::Holding, cause.clone());
        None
    }

    pub(crate) fn is_holding_any(&self) -> bool {
        !self.holds.is_empty()
    }

    pub(crate) fn is_holding(&self, entity: Entity) -> bool {
        self.holds
            .get(&entity)
            .is_some_and(|hold| hold.state != HoldState::Released && hold.frame == self.frame)
    }

    /// Only an effect that is seen stays held.
    pub(crate) fn note_seen(&mut self, entity: Entity) {
        if let Some(hold) = self.holds.get_mut(&entity) {
            hold.is_seen = true;
        }
    }
}

fn warn_of(obstacle: &Obstacle, waited: Duration, outcome: &str, warnings: &Warnings) {
    warnings.once_for(format!("{obstacle:?}"), || {
        format!("an effect {outcome}, having waited {waited:.1?} for {obstacle}")
    });
}

pub(super) fn begin_frame(mut readiness: ResMut<MaterialFxReadiness>, time: Res<Time<Real>>) {
    readiness.begin_frame(time.elapsed());
}

#[cfg(test)]
mod tests;
