//! A [`Source`] as scenes hold it. These types are the format, so only add to them.

use core::marker::PhantomData;

use bevy::{asset::HandleReference, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::source::{SavedValue, SceneLook, Source};
use crate::settings::{Settings, Value, repaired};

#[derive(Serialize, Deserialize)]
enum SavedSource {
    Default,
    Asset(HandleReference),
    Value(SavedValue),
}

fn reference<L: SceneLook>(handle: &Handle<L>) -> HandleReference {
    match (handle.path(), handle.id()) {
        (Some(path), _) => HandleReference::Path(path.clone()),
        (None, AssetId::Uuid { uuid }) => HandleReference::Uuid(uuid),
        (None, AssetId::Index { .. }) => {
            warn!("a saved effect loses its {}, which has no asset path", L::short_type_path());
            HandleReference::Uuid(AssetId::<L>::DEFAULT_UUID)
        }
    }
}

fn drop_images_without_paths(settings: &mut dyn Settings) {
    settings.for_each(&mut |_, value| match value {
        Value::Group(group) => drop_images_without_paths(group),
        Value::List(list) => list.items().into_iter().for_each(drop_images_without_paths),
        Value::Texture(image) if image.as_ref().is_some_and(|image| image.path().is_none()) => {
            warn!("a saved look loses an image that has no asset path");
            *image = None;
        }
        _ => {}
    });
}

impl<L: SceneLook> Serialize for Source<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match self {
            Self::Default => SavedSource::Default,
            Self::Asset(handle) => SavedSource::Asset(reference(handle)),
            Self::Value(value) => {
                let mut look = repaired(&**value, &mut drop);
                drop_images_without_paths(&mut look);
                let map = look.map_image().take().and_then(|image| image.path().cloned());
                SavedSource::Value((look.to_ron().map_err(ser::Error::custom)?, map))
            }
            Self::UnloadedAsset(path) => SavedSource::Asset(HandleReference::Path(*path.clone())),
            Self::UnloadedValue(saved) => SavedSource::Value(SavedValue::clone(saved)),
        };
        saved.serialize(serializer)
    }
}

impl<'de, L: SceneLook> Deserialize<'de> for Source<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match SavedSource::deserialize(deserializer)? {
            SavedSource::Default => Self::Default,
            SavedSource::Asset(HandleReference::Path(path)) => Self::UnloadedAsset(path.into()),
            SavedSource::Asset(HandleReference::Uuid(uuid)) => {
                Self::Asset(Handle::Uuid(uuid, PhantomData))
            }
            SavedSource::Value((text, map)) => {
                let look = L::from_ron(&text, |_| default()).map_err(de::Error::custom)?;
                // In today's version, unless it names images, which only the old text can.
                Self::UnloadedValue((look.to_ron().unwrap_or(text), map).into())
            }
        })
    }
}
