//! A look that a component is given by value or by handle.

use std::sync::Arc;

use bevy::{asset::AssetPath, prelude::*};

use super::look::Preset;

/// A look that can be saved inside a scene.
pub(crate) trait SceneLook: Preset {
    /// The image whose path a scene holds beside the look's text.
    fn map_image(&mut self) -> &mut Option<Handle<Image>>;
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Source<L: Asset> {
    #[default]
    Default,
    Asset(Handle<L>),
    Value(Arc<L>),
    /// An asset named by a saved scene, which is read with no asset server at hand.
    UnloadedAsset(Box<AssetPath<'static>>),
    /// A value from a saved scene, whose images have yet to be loaded.
    UnloadedValue(Arc<SavedValue>),
}

/// The text of a preset, which carries its own version, and the path of its map.
pub(super) type SavedValue = (String, Option<AssetPath<'static>>);

impl<L: Asset> Source<L> {
    /// Whether one is a clone of the other. It is cheap, and so does not compare values.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Default, Self::Default) => true,
            (Self::Asset(a), Self::Asset(b)) => a == b,
            (Self::Value(a), Self::Value(b)) => Arc::ptr_eq(a, b),
            (Self::UnloadedAsset(a), Self::UnloadedAsset(b)) => a == b,
            (Self::UnloadedValue(a), Self::UnloadedValue(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Declares the public face of a [`Source`]. Scenes know it by its name.
macro_rules! look_source {
    ($(#[doc = $doc:literal])+ pub struct $name:ident($look:ty);) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug, Default, Reflect, serde::Serialize, serde::Deserialize)]
        #[reflect(opaque, Default, Clone, Serialize, Deserialize)]
        #[type_path = "bevy_material_fx"]
        pub struct $name(pub(crate) $crate::preset::Source<$look>);

        impl From<$look> for $name {
            fn from(look: $look) -> Self {
                Self($crate::preset::Source::Value(look.into()))
            }
        }

        impl From<Handle<$look>> for $name {
            fn from(handle: Handle<$look>) -> Self {
                Self($crate::preset::Source::Asset(handle))
            }
        }
    };
}
pub(crate) use look_source;
