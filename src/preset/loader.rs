//! Preset files through the asset server.

use core::marker::PhantomData;

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};

use super::{
    format::{MAX_PRESET_BYTES, PresetError},
    look::Preset,
    read::read,
};

#[derive(Default, TypePath)]
struct PresetLoader<P>(PhantomData<P>);

impl<P: Preset> AssetLoader for PresetLoader<P> {
    type Asset = P;
    type Settings = ();
    type Error = PresetError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<P, PresetError> {
        let mut bytes = Vec::new();
        let limit = MAX_PRESET_BYTES as u64 + 1;
        reader.take(limit).read_to_end(&mut bytes).await?;
        if bytes.len() > MAX_PRESET_BYTES {
            return Err(PresetError::TooLarge);
        }
        let file = context.path().clone();
        read(str::from_utf8(&bytes)?, &file, &mut |path| context.load(path))
    }

    fn extensions(&self) -> &[&str] {
        const { &[P::EXTENSION] }
    }
}

/// Makes `P` an asset that loads from preset files, the built-in ones among them.
pub(crate) fn register<P: Preset + TypePath>(app: &mut App) {
    app.register_asset_loader(PresetLoader::<P>::default());
    let embedded = app.world().resource::<bevy::asset::io::embedded::EmbeddedAssetRegistry>();
    for (name, text) in P::BUILT_IN {
        let path = format!("bevy_material_fx/presets/{name}.{}", P::EXTENSION);
        embedded.insert_asset(default(), path.as_ref(), text.as_bytes());
    }
}
