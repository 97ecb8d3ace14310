//! A style given by value or by handle.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::settings::DissolveStyle;
use crate::preset::{SceneLook, look_source};

look_source! {
    /// A [`DissolveStyle`], or a handle to one. Make it with `into()`.
    ///
    /// Entities that are given equal values share one asset, so neither way costs more.
    pub struct StyleSource(DissolveStyle);
}

impl SceneLook for DissolveStyle {
    fn map_image(&mut self) -> &mut Option<Handle<Image>> {
        &mut self.shape.map.image
    }
}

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
