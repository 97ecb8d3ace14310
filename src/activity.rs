//! Lets the plugin's systems sleep while no effect is in use.

use bevy::prelude::*;

use crate::textures::TextureLibrary;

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
}

/// Keeps the plugin awake while any entity has a `C`.
pub(crate) fn wake_for<C: Component>(app: &mut App) {
    app.add_observer(|_: On<Add, C>, mut activity: ResMut<Activity>| activity.effects += 1)
        .add_observer(|_: On<Remove, C>, mut activity: ResMut<Activity>| {
            activity.effects = activity.effects.saturating_sub(1);
        });
}

/// A material counts even with no entity, so that its noise is baked before it is needed.
pub(crate) fn count_down(mut activity: ResMut<Activity>, library: Option<Res<TextureLibrary>>) {
    let in_use = activity.effects > 0 || library.is_some_and(|library| library.has_materials());
    activity.frames_left =
        if in_use { LINGER_FRAMES } else { activity.frames_left.saturating_sub(1) };
}
