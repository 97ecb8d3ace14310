//! The materials that dissolving meshes are drawn with.

mod cap;
mod key;
mod kinds;
mod pipeline;
pub(super) mod registration;
mod traits;

pub(super) use cap::CapSurface;
pub(super) use kinds::{CutsABase, Paired, StandIn, may_lose_instance};
pub use kinds::{DissolveMaterial, Dissolving};
