//! The materials that dissolving meshes are drawn with.

pub(super) mod bindings;
pub(super) mod key;
mod kinds;
mod pipeline;
pub(super) mod registration;
mod traits;

pub(super) use kinds::StandIn;
pub use kinds::{DissolveMaterial, Dissolving};
