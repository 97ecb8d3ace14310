//! Changes how Bevy draws a mesh, and leaves the game's components and assets as they are.

pub(crate) mod culling;
pub(crate) mod distortion;
pub(crate) mod glow;
pub(crate) mod materials;
pub(crate) mod overrides;
pub(crate) mod pipelines;
pub(crate) mod scene_copy;
pub(crate) mod sorting;

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        overrides::plugin,
        culling::plugin,
        sorting::plugin,
        materials::order_edits,
        glow::plugin,
        scene_copy::plugin,
        distortion::plugin,
    ));
}
