//! Turns each [`Source`] into an asset. Equal values share one.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};

use super::source::{SceneLook, Source};
use crate::settings::fingerprint;

/// The assets made for looks that were given by value.
#[derive(Resource, Default)]
pub(crate) struct SharedLooks<L: Asset> {
    by_value: HashMap<Vec<u32>, (Arc<L>, Handle<L>)>,
    default: Option<Handle<L>>,
}

impl<L: SceneLook> SharedLooks<L> {
    /// The asset for `source`, whose own copy of a value is swapped for the shared one.
    pub fn resolve(
        &mut self,
        source: &mut Source<L>,
        looks: &mut Assets<L>,
        server: &AssetServer,
    ) -> Handle<L> {
        *source = match source {
            Source::Default => {
                return self.default.get_or_insert_with(|| looks.add(L::default())).clone();
            }
            Source::Asset(handle) => return handle.clone(),
            Source::Value(value) => {
                let (mut look, mut key) = (L::clone(value), Vec::with_capacity(128));
                fingerprint(&mut look, &mut key);
                let (shared, handle) =
                    self.by_value.entry(key).or_insert_with(|| (value.clone(), looks.add(look)));
                *value = shared.clone();
                return handle.clone();
            }
            Source::UnloadedAsset(path) => Source::Asset(server.load(&**path)),
            Source::UnloadedValue(saved) => {
                // The text was checked when its scene was read.
                let mut look = L::from_ron(&saved.0, |path| server.load(path)).unwrap_or_default();
                *look.map_image() = saved.1.as_ref().map(|path| server.load(path));
                Source::Value(look.into())
            }
        };
        self.resolve(source, looks, server)
    }

    pub fn drop_unused(mut shared: ResMut<Self>) {
        let is_used = |handle: &Handle<L>| matches!(handle, Handle::Strong(arc) if Arc::strong_count(arc) > 1);
        shared.by_value.retain(|_, (_, handle)| is_used(handle));
    }
}
