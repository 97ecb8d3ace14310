//! Looks as text: `.force_field.ron` and `.dissolve.ron` files, and Rust source.

mod loader;
mod read;
mod write;

use bevy::{
    asset::{AssetPath, ParseAssetPathError},
    prelude::*,
};

use crate::settings::Settings;

pub(crate) use loader::PresetLoader;
pub(crate) use read::read;

/// The version of the preset format that this release writes.
const FORMAT_VERSION: u32 = 1;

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

/// What [`Preset::save`] does when the file exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    /// Leave it, and fail with [`std::io::ErrorKind::AlreadyExists`].
    Fail,
    /// Replace it.
    Overwrite,
}

/// A look that can be kept in a file.
pub trait Preset: Settings + Asset + Clone + Default + PartialEq {
    /// How its files' names end, without the first dot.
    const EXTENSION: &'static str;

    /// The names and text of the built-in presets.
    const BUILT_IN: &'static [(&'static str, &'static str)];

    /// The built-in preset of that name.
    fn built_in(name: &str) -> Option<Self> {
        let (_, text) = Self::BUILT_IN.iter().find(|(known, _)| *known == name)?;
        Self::from_ron(text, |_| Handle::default()).ok()
    }

    /// Reads a preset. `load_texture` is given each image path in it.
    fn from_ron(
        text: &str,
        mut load_texture: impl FnMut(AssetPath<'static>) -> Handle<Image>,
    ) -> Result<Self, PresetError> {
        read(text, &AssetPath::default(), &mut load_texture)
    }

    /// The text of a preset file, with every field.
    fn to_ron(&self) -> Result<String, PresetError> {
        write::ron(&mut self.clone())
    }

    /// A Rust expression for this look. It needs `bevy::prelude::*` and `bevy_material_fx::*` in
    /// scope, and an `asset_server` if the look has textures.
    fn to_rust(&self) -> Result<String, PresetError> {
        write::rust(&mut self.clone())
    }

    /// Writes a preset file. A reader, or a crash, sees the old file or the new one, never a part.
    #[cfg(not(target_arch = "wasm32"))]
    fn save(&self, path: &std::path::Path, if_exists: IfExists) -> Result<(), PresetError> {
        use std::io::Write;

        let text = self.to_ron()?;
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        let mut file =
            tempfile::Builder::new().make_in(folder, |at| std::fs::File::create_new(at))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        match if_exists {
            IfExists::Fail => file.persist_noclobber(path),
            IfExists::Overwrite => file.persist(path),
        }
        .map_err(|failure| failure.error)?;
        Ok(())
    }
}

/// A path as people type it: from the folder of `file`, or from the assets' if it starts with a slash.
pub(crate) fn resolve_image_path(
    file: &AssetPath,
    typed: &str,
) -> Result<AssetPath<'static>, ParseAssetPathError> {
    file.resolve_embed_str(&typed.replace('\\', "/"))
}

/// Implements [`Preset`], with a constructor for each file of that kind in `assets/presets`.
macro_rules! presets {
    ($type:ty, $extension:literal, $($(#[doc = $doc:literal])+ $name:ident,)*) => {
        impl $crate::preset::Preset for $type {
            const EXTENSION: &'static str = $extension;
            const BUILT_IN: &'static [(&'static str, &'static str)] = &[$((
                stringify!($name),
                include_str!(concat!("../../assets/presets/", stringify!($name), ".", $extension)),
            )),*];
        }

        impl $type {$(
            $(#[doc = $doc])+
            pub fn $name() -> Self {
                static PARSED: std::sync::LazyLock<$type> = std::sync::LazyLock::new(|| {
                    $crate::preset::Preset::built_in(stringify!($name)).unwrap_or_default()
                });
                PARSED.clone()
            }
        )*}
    };
}
pub(crate) use presets;

/// Makes `P` an asset that loads from preset files, the built-in ones among them.
pub(crate) fn register<P: Preset + TypePath>(app: &mut App) {
    app.register_asset_loader(PresetLoader::<P>::default());
    let embedded = app.world().resource::<bevy::asset::io::embedded::EmbeddedAssetRegistry>();
    for (name, text) in P::BUILT_IN {
        let path = format!("bevy_material_fx/presets/{name}.{}", P::EXTENSION);
        embedded.insert_asset(default(), path.as_ref(), text.as_bytes());
    }
}
