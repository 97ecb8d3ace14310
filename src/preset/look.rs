//! The `Preset` trait, and the macro that implements it.

use bevy::{asset::AssetPath, prelude::*};

use super::{format::PresetError, read::read, write};
use crate::settings::Settings;

/// What [`Preset::save`] does when the file exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfExists {
    /// Leave it, and fail with [`std::io::ErrorKind::AlreadyExists`].
    Fail,
    /// Replace it.
    Overwrite,
}

/// Public in a private module, so that only this crate can implement [`Preset`].
pub trait Sealed {}

/// A look that can be kept in a file: a [`ForceFieldMaterial`](crate::ForceFieldMaterial) or a
/// [`DissolveStyle`](crate::DissolveStyle). No other type can implement it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// let text = DissolveStyle::burn().to_ron()?;
/// assert_eq!(DissolveStyle::from_ron(&text, |_path| Handle::default())?, DissolveStyle::burn());
/// # Ok::<(), bevy_material_fx::PresetError>(())
/// ```
pub trait Preset: Sealed + Settings + Asset + Clone + Default + PartialEq {
    /// How its files' names end, without the first dot.
    const EXTENSION: &'static str;

    /// The names and text of the built-in presets.
    const BUILT_IN: &'static [(&'static str, &'static str)];

    /// Whether a file is named as a preset of this kind.
    fn is_kind_of(file: &std::path::Path) -> bool {
        file.to_string_lossy().ends_with(Self::EXTENSION)
    }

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

/// Implements [`Preset`], with a constructor for each file of that kind in `assets/presets`.
macro_rules! presets {
    ($type:ty, $extension:literal, $($(#[doc = $doc:literal])+ $name:ident,)*) => {
        impl $crate::preset::Sealed for $type {}

        impl $crate::preset::Preset for $type {
            const EXTENSION: &'static str = $extension;
            const BUILT_IN: &'static [(&'static str, &'static str)] = &[$((
                stringify!($name),
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/presets/", stringify!($name), ".", $extension)),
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
