//! A [`StyleSource`] as scenes hold it. These types are the format, so only add to them.

use core::marker::PhantomData;
use std::sync::Arc;

use bevy::{
    asset::{AssetPath, HandleReference},
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{
    settings::DissolveStyle,
    source::{Source, StyleSource, StyleValue},
};
use crate::{preset::Preset, settings::repaired};

#[derive(Serialize, Deserialize)]
#[serde(rename = "StyleSource")]
struct Saved(SavedSource);

#[derive(Serialize, Deserialize)]
enum SavedSource {
    Default,
    Asset(HandleReference),
    /// The text of a preset, which carries its own version, and the path of its map.
    Value((String, Option<AssetPath<'static>>)),
}

fn reference(handle: &Handle<DissolveStyle>) -> HandleReference {
    match (handle.path(), handle.id()) {
        (Some(path), _) => HandleReference::Path(path.clone()),
        (None, AssetId::Uuid { uuid }) => HandleReference::Uuid(uuid),
        (None, AssetId::Index { .. }) => {
            warn!("a saved dissolve loses its style, which is a handle with no asset path");
            HandleReference::Uuid(AssetId::<DissolveStyle>::DEFAULT_UUID)
        }
    }
}

impl Serialize for StyleSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match &self.0 {
            Source::Default => SavedSource::Default,
            Source::Asset(handle) => SavedSource::Asset(reference(handle)),
            Source::Unloaded(path) => SavedSource::Asset(HandleReference::Path(*path.clone())),
            Source::Value(value) => {
                let mut style = repaired(&value.style, &mut drop);
                let image = style.shape.map.image.take();
                let path = image.as_ref().and_then(Handle::path).or(value.unloaded_image.as_ref());
                if image.is_some() && path.is_none() {
                    warn!(
                        "a saved dissolve style loses its map, which is an image with no asset path"
                    );
                }
                SavedSource::Value((style.to_ron().map_err(ser::Error::custom)?, path.cloned()))
            }
        };
        Saved(saved).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StyleSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Saved::deserialize(deserializer)?.0 {
            SavedSource::Default => Source::Default,
            SavedSource::Asset(HandleReference::Path(path)) => Source::Unloaded(path.into()),
            SavedSource::Asset(HandleReference::Uuid(uuid)) => {
                Source::Asset(Handle::Uuid(uuid, PhantomData))
            }
            SavedSource::Value((text, unloaded_image)) => {
                let style =
                    DissolveStyle::from_ron(&text, |_| default()).map_err(de::Error::custom)?;
                Source::Value(Arc::new(StyleValue { style, unloaded_image }))
            }
        }))
    }
}
