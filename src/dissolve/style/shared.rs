//! Turns each [`StyleSource`] into an asset. Equal values share one.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};

use super::{
    settings::DissolveStyle,
    source::{Source, StyleSource, StyleValue},
};
use crate::settings::fingerprint;

#[derive(SystemParam)]
pub(crate) struct Styles<'w, 's> {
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
pub(crate) struct SharedStyles {
    by_value: HashMap<Vec<u32>, (Arc<StyleValue>, Handle<DissolveStyle>)>,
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
            Source::Unloaded(path) => {
                let handle = server.load(&**path);
                *source = handle.clone().into();
                handle
            }
            Source::Value(value) => {
                let mut style = value.style.clone();
                if let Some(path) = &value.unloaded_image {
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

pub(crate) fn drop_unused_styles(mut shared: ResMut<SharedStyles>) {
    let is_used =
        |handle: &Handle<_>| matches!(handle, Handle::Strong(arc) if Arc::strong_count(arc) > 1);
    shared.by_value.retain(|_, (_, handle)| is_used(handle));
}
