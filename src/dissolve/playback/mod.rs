//! What a game asks of a dissolve, and how far it has got. Nothing here needs a renderer.

pub(super) mod clock;
mod component;
mod saved;

pub(crate) use component::Origin;
#[cfg(feature = "inspector")]
pub(crate) use component::Repeat;
pub use component::{Dissolve, DissolveFinished, DissolveProgress, NoDissolve};
