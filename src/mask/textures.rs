//! The bindings that a mask adds to a material's.

use core::hash::{Hash, Hasher};

use bevy::{prelude::*, render::render_resource::*};

use super::rows::LookRow;
use crate::{
    noise::NoiseSettings,
    table::RowLayout,
    textures::{
        BindingParam, Bindings, ImageUse, MapUniform, NoiseKey, NoiseMap, Slots, TextureNeeds,
        layout_entries,
    },
};

/// Their numbers are high so that they can sit beside any base material's.
pub(crate) const SLOTS: Slots = Slots { noise: 242, uniform: 243, first_image: 244 };

crate::shader_checks::uniform! {
    struct MaskUniform is "Bound" in "rows/look.wesl" {
        map: MapUniform,
        /// A copy of the `LookRow`, for a material that has its look pinned.
        look: [UVec4; LookRow::LINES],
    }
}

pub(crate) fn mask_entries() -> Vec<BindGroupLayoutEntry> {
    layout_entries::<MaskUniform>(SLOTS, 1)
}

/// The part of a style that cannot go in the table.
#[derive(Clone, Debug)]
pub(crate) struct MaskTextures {
    pub noise: NoiseSettings,
    pub map: NoiseMap,
}

impl MaskTextures {
    pub fn needs(&self) -> TextureNeeds {
        TextureNeeds {
            noises: vec![self.noise.clone()],
            images: self.image().into_iter().collect(),
        }
    }

    pub fn bind(
        &self,
        param: &BindingParam,
        pinned: Option<&LookRow>,
    ) -> Result<BindingResources, AsBindGroupError> {
        let mut bindings = Bindings::new(param, SLOTS, &self.noise)?;
        let map = bindings.map(&self.map);
        let look = pinned.map_or_else(default, |&look| bytemuck::cast(look));
        Ok(bindings.finish(&MaskUniform { map, look }))
    }

    fn image(&self) -> Option<ImageUse> {
        ImageUse::of(&self.map.image, self.map.channel)
    }

    fn key(&self) -> (NoiseKey, Option<ImageUse>, [u32; 4]) {
        let placement = Vec4::from((self.map.tiling, self.map.offset));
        ((&self.noise).into(), self.image(), placement.to_array().map(f32::to_bits))
    }
}

impl PartialEq for MaskTextures {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for MaskTextures {}

impl Hash for MaskTextures {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
