//! Looks as text: `.force_field.ron` and `.dissolve.ron` files, Rust source, and saved scenes.

mod advice;
mod format;
mod loader;
mod look;
mod read;
mod saved;
mod shared;
mod source;
mod write;

pub use format::{MAX_PRESET_BYTES, PresetError};
pub(crate) use loader::register;
pub use look::{IfExists, Preset};
pub(crate) use look::{Sealed, presets};
pub(crate) use shared::SharedLooks;
pub(crate) use source::{SceneLook, Source, look_source};
#[cfg(feature = "inspector")]
pub(crate) use {advice::byte_colors, format::resolve_image_path, read::read};
