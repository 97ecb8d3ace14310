//! Bakes a noise into an image.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::{
    field::NoiseField,
    recipe::{NoiseKind, NoiseSettings},
};
use crate::settings::repaired;

/// Why a noise was not baked.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoiseError {
    /// The size is zero or past the limit.
    #[error("the side of this noise texture must be from 1 to {max} texels, not {size}")]
    Size {
        /// The size asked for.
        size: u32,
        /// The limit.
        max: u32,
    },
    /// A setting is out of range.
    #[error("{0}")]
    OutOfRange(String),
}

impl NoiseSettings {
    /// The longest side of a 2D bake, in texels.
    pub const MAX_SIZE_2D: u32 = 4096;
    /// The longest side of a 3D bake, in texels.
    pub const MAX_SIZE_3D: u32 = 256;

    /// Bakes a square `R8Unorm` image that tiles. Every grey level covers the same area.
    pub fn bake_2d(&self, size: u32) -> Result<Image, NoiseError> {
        self.check(size, Self::MAX_SIZE_2D)?;
        let texels = NoiseField::new(self, size).square();
        Ok(tiling_image(size, TextureDimension::D2, TextureFormat::R8Unorm, texels))
    }

    /// Bakes a cubic `R8Unorm` image that tiles. Every grey level fills the same share of
    /// each slice along an axis.
    pub fn bake_3d(&self, size: u32) -> Result<Image, NoiseError> {
        self.check(size, Self::MAX_SIZE_3D)?;
        let texels = NoiseField::new(self, size).cube();
        Ok(tiling_image(size, TextureDimension::D3, TextureFormat::R8Unorm, texels))
    }

    /// Eight texels to the finest feature, within what bakes in about a tenth of a second.
    pub(crate) fn side_for_materials(&self) -> u32 {
        ((4 * self.cells) << self.octaves.min(8)).clamp(32, 96)
    }

    /// The volume that materials sample. Each mip is a bake of its own, with fewer octaves.
    pub(crate) fn bake_for_materials(&self) -> Image {
        let side = self.side_for_materials() as usize;
        // Coarser than four texels to a cell, filtering would spoil the even spread of values.
        let mips = (0..3).filter(|mip| *mip == 0 || side >> mip >= 4 * self.cells as usize);
        let texels = mips.clone().flat_map(|mip| {
            with_green(&NoiseField::new(self, (side >> mip) as u32).cube(), side >> mip)
        });
        let mut image = tiling_image(
            side as u32,
            TextureDimension::D3,
            TextureFormat::Rg8Unorm,
            texels.collect(),
        );
        image.texture_descriptor.mip_level_count = mips.count() as u32;
        image
    }

    /// The largest features of [`bake_for_materials`](Self::bake_for_materials) alone. It is small
    /// enough to bake on the main thread.
    pub(crate) fn draft_for_materials(&self) -> Image {
        // Cells cost three times as much to evaluate.
        let most = if self.kind == NoiseKind::Cellular { 18 } else { 24 };
        let side = (4 * self.cells).clamp(8, most);
        let texels = with_green(&NoiseField::new(self, side).cube(), side as usize);
        tiling_image(side, TextureDimension::D3, TextureFormat::Rg8Unorm, texels)
    }

    fn check(&self, size: u32, max: u32) -> Result<(), NoiseError> {
        let mut error = (!(1..=max).contains(&size)).then_some(NoiseError::Size { size, max });
        repaired(self, &mut |problem| error = Some(NoiseError::OutOfRange(problem)));
        error.map_or(Ok(()), Err)
    }
}

/// Green is red turned and shifted, which makes it as good as a second noise for no second bake.
fn with_green(red: &[u8], side: usize) -> Vec<u8> {
    let texels = (0..red.len()).flat_map(|index| {
        let [x, y, z] = [1, side, side * side].map(|stride| (index / stride + side * 3 / 8) % side);
        [red[index], red[y + side * (z + side * x)]]
    });
    texels.collect()
}

fn tiling_image(
    side: u32,
    dimension: TextureDimension,
    format: TextureFormat,
    texels: Vec<u8>,
) -> Image {
    let size = Extent3d {
        width: side,
        height: side,
        depth_or_array_layers: if dimension == TextureDimension::D3 { side } else { 1 },
    };
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    Image {
        sampler: ImageSampler::Descriptor(sampler),
        data: Some(texels),
        ..Image::new_uninit(size, dimension, format, RenderAssetUsages::default())
    }
}
