//! What a game asks of a dissolve, and how far it has got. Nothing here needs a renderer.

pub(super) mod clock;
mod component;
mod saved;

pub(super) use component::Origin;
pub use component::{Dissolve, DissolveFinished, DissolveProgress, NoDissolve};
