//! Styles given by value or by handle. Equal values share one asset.

use std::sync::Arc;

use bevy::{
    asset::AssetPath, ecs::system::SystemParam, platform::collections::HashMap, prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::DissolveStyle;
use crate::{
    preset::Preset,
    settings::{fingerprint, repaired},
};

/// A [`DissolveStyle`], or a handle to one. Make it with `into()`.
///
/// Entities that are given equal values share one asset, so neither way costs more.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct StyleSource(Source);

#[derive(Clone, Debug, Default, Reflect)]
#[type_path = "bevy_material_fx::dissolve"]
enum Source {
    #[default]
    Default,
    Asset(Handle<DissolveStyle>),
    Value(StyleValue),
}

/// A scene holds it as the text of a preset, so that there is one format to keep readable.
#[derive(Clone, Debug, Reflect)]
#[reflect(opaque, Clone, Serialize, Deserialize)]
#[type_path = "bevy_material_fx::dissolve"]
struct StyleValue(Arc<StyleAndPath>);

#[derive(Debug, Default)]
struct StyleAndPath {
    style: DissolveStyle,
    /// The map's image, in a style read from a scene, where no asset server is at hand.
    unloaded_image: Option<AssetPath<'static>>,
}

impl From<DissolveStyle> for StyleSource {
    fn from(style: DissolveStyle) -> Self {
        Self(Source::Value(StyleValue(Arc::new(StyleAndPath { style, unloaded_image: None }))))
    }
}

impl From<Handle<DissolveStyle>> for StyleSource {
    fn from(handle: Handle<DissolveStyle>) -> Self {
        Self(Source::Asset(handle))
    }
}

impl Serialize for StyleValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut style = repaired(&self.0.style, &mut drop);
        let image = style.shape.map.image.take();
        let path = image.as_ref().and_then(Handle::path).or(self.0.unloaded_image.as_ref());
        if image.is_some() && path.is_none() {
            warn!("a saved dissolve style loses its map, which is an image with no asset path");
        }
        (style.to_ron().map_err(ser::Error::custom)?, path).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StyleValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, unloaded_image): (String, _) = Deserialize::deserialize(deserializer)?;
        let style = DissolveStyle::from_ron(&text, |_| default()).map_err(de::Error::custom)?;
        Ok(Self(Arc::new(StyleAndPath { style, unloaded_image })))
    }
}

#[derive(SystemParam)]
pub(super) struct Styles<'w, 's> {
    assets: Res<'w, Assets<DissolveStyle>>,
    default: Local<'s, DissolveStyle>,
}

impl Styles<'_, '_> {
    /// A style that is missing, or still loading, counts as the default one.
    pub fn get(&self, id: impl Into<AssetId<DissolveStyle>>) -> &DissolveStyle {
        self.assets.get(id).unwrap_or(&self.default)
    }
}

/// The assets made for styles that were given by value.
#[derive(Resource, Default)]
pub(super) struct SharedStyles {
    by_value: HashMap<Vec<u32>, (StyleValue, Handle<DissolveStyle>)>,
    default: Option<Handle<DissolveStyle>>,
}

impl SharedStyles {
    /// The asset for `source`, whose own copy of a value is swapped for the shared one.
    pub fn resolve(
        &mut self,
        source: &mut StyleSource,
        styles: &mut Assets<DissolveStyle>,
        server: &AssetServer,
    ) -> Handle<DissolveStyle> {
        match &mut source.0 {
            Source::Default => {
                self.default.get_or_insert_with(|| styles.add(DissolveStyle::default())).clone()
            }
            Source::Asset(handle) => handle.clone(),
            Source::Value(value) => {
                let mut style = value.0.style.clone();
                if let Some(path) = &value.0.unloaded_image {
                    style.shape.map.image = Some(server.load(path));
                }
                let mut key = Vec::with_capacity(128);
                fingerprint(&mut style, &mut key);
                let (shared, handle) =
                    self.by_value.entry(key).or_insert_with(|| (value.clone(), styles.add(style)));
                *value = shared.clone();
                handle.clone()
            }
        }
    }
}

pub(super) fn drop_unused_styles(mut shared: ResMut<SharedStyles>) {
    let is_used =
        |handle: &Handle<_>| matches!(handle, Handle::Strong(arc) if Arc::strong_count(arc) > 1);
    shared.by_value.retain(|_, (_, handle)| is_used(handle));
}
