//! How a material says which textures it draws with.

use bevy::prelude::*;

use super::map::Channel;
use crate::{engine::pipelines::KeyVariants, frame::warnings::Warnings, noise::NoiseSettings};

/// The textures that one material draws with.
#[derive(Clone, Default)]
pub(crate) struct TextureNeeds {
    pub noises: Vec<NoiseSettings>,
    pub images: Vec<ImageUse>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ImageUse {
    pub image: AssetId<Image>,
    pub channel: Channel,
}

impl ImageUse {
    pub fn of(image: &Option<Handle<Image>>, channel: Channel) -> Option<Self> {
        let image = image.as_ref()?.id();
        Some(Self { image, channel })
    }
}

/// A material that binds the table and these textures.
pub(crate) trait EffectMaterial: Material {
    /// Also warns of settings that are out of range.
    fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds;

    /// Its draws besides the one that Bevy queues.
    fn key_variants(&self) -> KeyVariants {
        default()
    }
}
