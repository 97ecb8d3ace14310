//! Reads the textures on the CPU, as the first mip of a shader's would be.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    inspect::{CDF_SLACK, CDF_STEPS, UsableImage, texel},
    library::ReadyTextures,
    map::NoiseMap,
    needs::ImageUse,
};
use crate::noise::NoiseSettings;

/// A server has neither.
#[derive(SystemParam)]
pub(crate) struct TextureReader<'w> {
    ready: Option<Res<'w, ReadyTextures>>,
    images: Option<Res<'w, Assets<Image>>>,
}

pub(crate) struct NoiseReader<'a> {
    side: u32,
    /// Red and green.
    texels: &'a [[u8; 2]],
}

pub(crate) struct MapReader<'a> {
    image: &'a Image,
    usable: &'a UsableImage,
}

/// Three unrelated values from 0 to 1, as in `textures.wesl`.
pub(crate) fn random(seed: u32) -> Vec3 {
    let salts: [(u32, u32); 3] =
        [(0x9e37_79b1, 0x68e3_1da4), (0x85eb_ca6b, 0xb529_7a4d), (0xc2b2_ae35, 0x1b56_c4e9)];
    Vec3::from(salts.map(|(factor, term)| {
        let bits = seed.wrapping_mul(factor).wrapping_add(term);
        let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
        ((bits ^ bits >> 15).wrapping_mul(0x846c_a68b) >> 8) as f32 / 16_777_216.0
    }))
}

fn cell_number(point: Vec3) -> u32 {
    let cell = point.floor().as_ivec3().as_uvec3() & 63;
    cell.x | cell.y << 6 | cell.z << 12
}

/// The same for each point of a unit cube, as in `cells.wesl`.
pub(crate) fn cell_dice(point: Vec3) -> Vec3 {
    random(cell_number(point))
}

/// The middle of the Voronoi cell that holds `point`, as in `cells.wesl`.
pub(crate) fn nearest_site(point: Vec3) -> Vec3 {
    let sites = (0..8).map(|index| {
        let corner = (point - 0.5).floor() + (uvec3(index, index >> 1, index >> 2) & 1).as_vec3();
        let bits = cell_number(corner).wrapping_mul(0x9e37_79b1);
        let mixed = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
        corner
            + 0.15
            + (uvec3(mixed >> 2, mixed >> 12, mixed >> 22) & 1023).as_vec3() * (0.7 / 1023.0)
    });
    sites
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(point)
}

/// Linear filtering of a texture that tiles.
fn filtered(size: UVec3, at: Vec3, texel: impl Fn(UVec3) -> Option<f32>) -> Option<f32> {
    let at = (at - at.floor()) * size.as_vec3() - 0.5;
    let first = at.floor();
    let past = at - first;
    let last = size.max(UVec3::ONE) - 1;
    let low = UVec3::select(first.cmplt(Vec3::ZERO), last, first.as_uvec3().min(last));
    let high = UVec3::select(low.cmpeq(last), UVec3::ZERO, low + 1);
    let line = |y, z| Some(texel(uvec3(low.x, y, z))?.lerp(texel(uvec3(high.x, y, z))?, past.x));
    let slice = |z| Some(line(low.y, z)?.lerp(line(high.y, z)?, past.y));
    Some(slice(low.z)?.lerp(slice(high.z)?, past.z))
}

impl TextureReader<'_> {
    pub fn noise(&self, noise: &NoiseSettings) -> Option<NoiseReader<'_>> {
        let image = self.image(self.ready.as_ref()?.nearest_noise(noise.into())?)?;
        Some(NoiseReader { side: image.width(), texels: image.data.as_ref()?.as_chunks().0 })
    }

    pub fn image(&self, image: impl Into<AssetId<Image>>) -> Option<&Image> {
        self.images.as_ref()?.get(image)
    }

    /// `None` where a shader would use the noise in its place.
    pub fn map(&self, map: &NoiseMap) -> Option<MapReader<'_>> {
        let used = ImageUse::of(&map.image, map.channel)?;
        let usable = self.ready.as_ref()?.images.get(&used)?;
        Some(MapReader { image: self.image(used.image)?, usable })
    }
}

impl NoiseReader<'_> {
    pub fn level(&self, tiles: Vec3) -> Option<f32> {
        filtered(UVec3::splat(self.side), tiles, |cell| {
            let [red, _] =
                self.texels.get((cell.x + self.side * (cell.y + self.side * cell.z)) as usize)?;
            Some(f32::from(*red) / 255.0)
        })
    }
}

impl MapReader<'_> {
    /// False for an image that is compressed, or only on the GPU.
    pub fn is_readable(&self) -> bool {
        self.image.get_color_at(0, 0).is_ok()
    }

    pub fn half_texel(&self) -> Vec2 {
        0.5 / self.image.size_f32().max(Vec2::ONE)
    }

    /// The share of the image that is darker than it is here. One that cannot be read counts as grey.
    pub fn level(&self, uv: Vec2) -> f32 {
        let UsableImage { source_channel, quantiles, .. } = *self.usable;
        let read = |cell: UVec3| texel(self.image, cell.xy(), source_channel);
        let value = filtered(self.image.size().extend(1), uv.extend(0.0), read).unwrap_or(0.5);
        let steps = quantiles.array_windows().map(|&[from, to]| {
            f32::inverse_lerp(from - CDF_SLACK, to + CDF_SLACK, value).clamp(0.0, 1.0)
        });
        steps.sum::<f32>() / CDF_STEPS as f32
    }
}
