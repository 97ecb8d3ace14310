//! Shields that wrap a whole model.
//!
//! A shell adds nothing to the model's meshes. It lists them on its root, and is drawn as a
//! companion.

pub(super) mod component;
pub(super) mod extract;
pub(super) mod fit;
pub(super) mod inflations;
pub(super) mod look;
pub(super) mod members;
