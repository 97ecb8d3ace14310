//! Lets the plugin's systems sleep while no effect is in use.

use bevy::prelude::*;

/// Long enough for rows, tags and derived assets to be released after the last effect has gone.
const LINGER_FRAMES: u8 = 16;

#[derive(Resource, Default)]
pub(crate) struct Activity {
    /// The live components that are effects.
    effects: usize,
    frames_left: u8,
}

impl Activity {
    pub fn is_awake(&self) -> bool {
        self.effects > 0 || self.frames_left > 0
    }

    pub fn keep_awake(&mut self) {
        self.frames_left = LINGER_FRAMES;
    }
}

/// Keeps the plugin awake while any entity has a `C`.
pub(crate) fn wake_for<C: Component>(app: &mut App) {
    app.add_observer(|_: On<Add<C>>, mut activity: ResMut<Activity>| {
        activity.effects += 1;
        activity.keep_awake();
    })
    .add_observer(|_: On<Remove<C>>, mut activity: ResMut<Activity>| {
        activity.effects = activity.effects.saturating_sub(1);
    });
}

pub(crate) fn count_down(mut activity: ResMut<Activity>) {
    activity.frames_left = activity.frames_left.saturating_sub(1);
    if activity.effects > 0 {
        activity.keep_awake();
    }
}
