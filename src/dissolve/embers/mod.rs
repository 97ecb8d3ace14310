//! The particles that a dissolve's edge sheds.
//!
//! Each part has an emitter, with a fixed set of points on its surface. A particle is born at each
//! point as the progress passes its mask.

mod births;
mod emitter;
pub(super) mod follow;
mod paint;
mod samples;
pub(super) mod shedding;
pub(super) mod spawn;

use bevy::prelude::*;

use crate::model::cache::MeshCache;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<emitter::Emitters>()
        .init_resource::<follow::JustVanished>()
        .init_resource::<follow::Previewed>()
        .add_observer(follow::note_vanished)
        .add_plugins(MeshCache::<samples::Surface>::plugin);
}
