//! Opens scenery where it hides an entity from a camera.
//!
//! `body` measures the entity, `scenery` casts rays among what is near it, `hole` decides how far each
//! view's hole is open and where it stops, and `watch` turns those into sight lines.

mod body;
pub(super) mod component;
mod hole;
mod scenery;
pub(super) mod watch;
