//! Decides whether a game's image can be sampled, and measures the spread of its values.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::{
        render_resource::{TextureDimension, TextureFormat, TextureSampleType},
        settings::WgpuFeatures,
    },
};

use super::{map::Channel, needs::ImageUse};

/// How many straight pieces approximate an image's cumulative distribution function (CDF).
pub(super) const CDF_STEPS: usize = 16;
/// Widens each of those, so that a run of equal texels lands in the middle of its share.
pub(super) const CDF_SLACK: f32 = 2e-4;

#[derive(Clone)]
pub(super) struct UsableImage {
    /// A filterable copy, for the 16-bit formats that image files load as.
    pub copy: Option<Handle<Image>>,
    pub channel: usize,
    /// The same in the game's image, of which `copy` has only this one.
    pub source_channel: usize,
    /// The values below which 0/16, 1/16 … 16/16 of the texels lie.
    pub quantiles: [f32; CDF_STEPS + 1],
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ImageFault {
    #[error("is missing")]
    Missing,
    #[error("is not a single 2D image")]
    WrongDimension,
    #[error("has the format {0:?}, which cannot be filtered")]
    Unfilterable(TextureFormat),
}

pub(super) fn inspect(
    used: ImageUse,
    images: &mut Assets<Image>,
    features: WgpuFeatures,
) -> Result<UsableImage, ImageFault> {
    let image = images.get(used.image).ok_or(ImageFault::Missing)?;
    let descriptor = &image.texture_descriptor;
    if descriptor.dimension != TextureDimension::D2
        || descriptor.size.depth_or_array_layers != 1
        || descriptor.sample_count != 1
    {
        return Err(ImageFault::WrongDimension);
    }
    if !image.asset_usage.contains(RenderAssetUsages::RENDER_WORLD) {
        return Err(ImageFault::Missing);
    }

    let format = descriptor.format;
    let channel = match (format.components(), used.channel) {
        (1, _) | (2, Channel::Blue) => 0,
        // Grey with alpha.
        (2, Channel::Alpha) => 1,
        (_, channel) => channel as usize,
    };
    let quantiles = quantiles(image, channel);
    let filterable = Some(TextureSampleType::Float { filterable: true });
    if format.sample_type(None, Some(features)) == filterable
        && features.contains(format.required_features())
    {
        return Ok(UsableImage { copy: None, channel, source_channel: channel, quantiles });
    }
    let copy = half_float_copy(image, channel).ok_or(ImageFault::Unfilterable(format))?;
    Ok(UsableImage { copy: Some(images.add(copy)), channel: 0, source_channel: channel, quantiles })
}

pub(super) fn texel(image: &Image, at: UVec2, channel: usize) -> Option<f32> {
    let color = image.get_color_at(at.x, at.y).ok()?;
    Some(color.to_linear().to_f32_array()[channel]).filter(|value| value.is_finite())
}

/// An image that cannot be read here, being compressed or only on the GPU, counts as even.
fn quantiles(image: &Image, channel: usize) -> [f32; CDF_STEPS + 1] {
    const SAMPLES: u32 = 8192;
    let size = image.size().as_vec2();
    let samples = (0..SAMPLES).filter_map(|index| {
        // A golden-ratio lattice, which no stripe or checker in the image can line up with.
        let across = (index as f32 + 0.5) / SAMPLES as f32;
        let down = (f64::from(index) * 0.618_033_988_75).fract() as f32;
        texel(image, (Vec2::new(across, down) * size).as_uvec2(), channel)
    });
    let mut values: Vec<f32> = samples.collect();
    values.sort_unstable_by(f32::total_cmp);
    core::array::from_fn(|step| match values.len() {
        0 => step as f32 / CDF_STEPS as f32,
        count => values[step * (count - 1) / CDF_STEPS],
    })
}

fn half_float_copy(image: &Image, channel: usize) -> Option<Image> {
    use TextureFormat::*;

    if !matches!(
        image.texture_descriptor.format,
        R16Uint | R16Unorm | Rg16Uint | Rg16Unorm | Rgba16Uint | Rgba16Unorm
    ) {
        return None;
    }
    let size = image.texture_descriptor.size;
    let usage = RenderAssetUsages::RENDER_WORLD;
    let mut copy = Image::new_fill(size, TextureDimension::D2, &[0; 2], R16Float, usage);
    for y in 0..size.height {
        for x in 0..size.width {
            let grey = texel(image, UVec2::new(x, y), channel)?;
            copy.set_color_at(x, y, Color::linear_rgb(grey, grey, grey)).ok()?;
        }
    }
    Some(copy)
}
