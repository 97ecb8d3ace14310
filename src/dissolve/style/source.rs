//! A style given by value or by handle.

use std::sync::Arc;

use bevy::{asset::AssetPath, prelude::*};

use super::settings::DissolveStyle;

/// A [`DissolveStyle`], or a handle to one. Make it with `into()`.
///
/// Entities that are given equal values share one asset, so neither way costs more.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(opaque, Default, Clone, Serialize, Deserialize)]
#[type_path = "bevy_material_fx"]
pub struct StyleSource(pub(super) Source);

#[derive(Clone, Debug, Default)]
pub(super) enum Source {
    #[default]
    Default,
    Asset(Handle<DissolveStyle>),
    /// An asset named by a saved scene, which is read with no asset server at hand.
    Unloaded(Box<AssetPath<'static>>),
    Value(Arc<StyleValue>),
}

#[derive(Debug)]
pub(super) struct StyleValue {
    pub style: DissolveStyle,
    /// The map's image, in a style read from a scene.
    pub unloaded_image: Option<AssetPath<'static>>,
}

impl StyleSource {
    /// Whether one is a clone of the other. It is cheap, and so does not compare values.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Source::Default, Source::Default) => true,
            (Source::Asset(a), Source::Asset(b)) => a == b,
            (Source::Unloaded(a), Source::Unloaded(b)) => a == b,
            (Source::Value(a), Source::Value(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl From<DissolveStyle> for StyleSource {
    fn from(style: DissolveStyle) -> Self {
        Self(Source::Value(Arc::new(StyleValue { style, unloaded_image: None })))
    }
}

impl From<Handle<DissolveStyle>> for StyleSource {
    fn from(handle: Handle<DissolveStyle>) -> Self {
        Self(Source::Asset(handle))
    }
}
