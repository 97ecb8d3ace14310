//! The materials that dissolving meshes are drawn with.

mod key;
mod kinds;
mod pipeline;
pub(super) mod registration;
mod traits;

pub use kinds::{DissolveMaterial, Dissolving};
pub(super) use kinds::{Paired, StandIn, may_lose_instance};
