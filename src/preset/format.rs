//! What reading and writing presets agree on: the version, the limits and the errors.

use bevy::asset::{AssetPath, ParseAssetPathError};

/// The version of the preset format that this release writes.
pub(super) const FORMAT_VERSION: u32 = 2;

/// The largest preset file, in bytes. One with every field set is about 2,000.
pub const MAX_PRESET_BYTES: usize = 256 * 1024;

/// Why a preset could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PresetError {
    /// The text is not a valid preset.
    #[error("line {line}, column {column}: {cause}")]
    Invalid {
        /// Counted from 1.
        line: usize,
        /// Counted from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The file is longer than [`MAX_PRESET_BYTES`].
    #[error("a preset can be at most {MAX_PRESET_BYTES} bytes long")]
    TooLarge,
    /// The file is in another encoding.
    #[error("a preset must be saved as UTF-8: {0}")]
    NotUtf8(#[from] core::str::Utf8Error),
    /// A value is out of range, so the text would not load.
    #[error("{0}")]
    OutOfRange(String),
    /// A texture was made in code, so the text could not name it. Holds the name of the group of
    /// settings that it is in.
    #[error("the image of `{0}` has no asset path, so it cannot be written down")]
    TextureWithoutPath(&'static str),
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A path as people type it: from the folder of `file`, or from the assets' if it starts with a slash.
pub(crate) fn resolve_image_path(
    file: &AssetPath,
    typed: &str,
) -> Result<AssetPath<'static>, ParseAssetPathError> {
    file.resolve_embed_str(&typed.replace('\\', "/"))
}
