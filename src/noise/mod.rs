//! Seeded noise that tiles, baked into images.

mod bake;
mod field;
mod recipe;

pub use bake::NoiseError;
pub use recipe::{NoiseKind, NoiseSettings};
