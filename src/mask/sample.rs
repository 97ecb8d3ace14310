//! The mask on the CPU, for asking when a point goes. It is the twin of `shaders/mask.wesl`,
//! `map.wesl` and `cutter.wesl`, and `tests/render/holes.rs` holds the two together.

use bevy::prelude::*;

use super::{
    features::{Cut, Features, Order},
    rows::{BLOCKS_PER_TILE, LookRow, MAP_IS_INVERTED, MeshRow, SHAPE_SWEEP},
    textures::MaskTextures,
};
use crate::{
    table::{InstanceTable, Row},
    textures::read::{MapReader, NoiseReader, TextureReader, cell_dice, nearest_site, random},
    volumes::{SightLine, Sighting, Volume},
};

/// A sight line's smooth noise is stretched along one diagonal by this, and squeezed along the other.
const STROKE: f32 = 1.6;
crate::shader_checks::same_in_shader!(
    "shaders/cutter.wesl": STROKE, BLOCKY = Cut::Blocky as u32, DITHERED = Cut::Dithered as u32,
);

/// All that one mesh's cut depends on.
pub(crate) struct Mask<'a> {
    pub mesh: MeshRow,
    pub look: LookRow,
    pub features: Features,
    textures: &'a MaskTextures,
    table: &'a InstanceTable,
    noise: Option<NoiseReader<'a>>,
    map: Option<MapReader<'a>>,
}

/// A point of a mesh.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// From [`Mask::tiles`].
    pub tiles: Vec3,
    pub world: Vec3,
    pub uv: Option<Vec2>,
    /// Among the tiles, of any length.
    pub normal: Vec3,
}

fn blend_evenly(shape: f32, noise: f32, amount: f32) -> f32 {
    let blend = shape.lerp(noise, amount);
    let minor = amount.min(1.0 - amount).clamp(1e-6, 0.5);
    let from_end = blend.min(1.0 - blend);
    let ramp = from_end.min(minor);
    let cdf = (0.5 * ramp * ramp / minor + from_end - ramp) / (1.0 - minor);
    if blend < 0.5 { cdf } else { 1.0 - cdf }
}

fn sphere_cdf(radius: f32, code: u32) -> f32 {
    let starts = Vec4::from(code.to_le_bytes().map(f32::from)) / 255.0;
    let widths = (starts.yzw().extend(1.0) - starts).max(Vec4::splat(1e-3));
    ((radius - starts) / widths).saturate().element_sum() / 4.0
}

impl<'a> Mask<'a> {
    pub fn new(
        (mesh, look): (MeshRow, LookRow),
        features: Features,
        textures: &'a MaskTextures,
        table: &'a InstanceTable,
        reader: &'a TextureReader,
    ) -> Self {
        let map = reader.map(&textures.map).filter(|_| features.reads_map());
        Self { mesh, look, features, textures, table, noise: reader.noise(&textures.noise), map }
    }

    /// False if only the GPU can read its map.
    pub fn is_known(&self) -> bool {
        self.map.as_ref().is_none_or(MapReader::is_readable)
    }

    /// Tiles of noise to a unit of the rest pose, along each of its axes.
    pub fn frequency(&self) -> Vec3 {
        self.mesh.rest_scale * self.look.noise_frequency / self.mesh.length_unit.max(1e-20)
    }

    /// Where a point of the rest pose is in the noise.
    pub fn tiles(&self, rest: Vec3) -> Vec3 {
        let Self { mesh, look, .. } = self;
        let frequency = look.noise_frequency / mesh.length_unit.max(1e-20);
        (rest * mesh.rest_scale + mesh.rest_offset) * frequency + random(mesh.seed)
            - self.table.scrolled(look.noise_velocity)
    }

    pub fn block_center(&self, tiles: Vec3) -> Vec3 {
        let blocks = tiles * BLOCKS_PER_TILE;
        let is_shattered = self.features.cut == Cut::Shattered;
        (if is_shattered { nearest_site(blocks) } else { blocks.floor() + 0.5 }) / BLOCKS_PER_TILE
    }

    /// A dither counts as gone where more than half of its pixels are.
    fn noise(&self, cut: u32, tiles: Vec3) -> f32 {
        if cut == Cut::Blocky as u32 {
            cell_dice(tiles * BLOCKS_PER_TILE).x
        } else if cut == Cut::Shattered as u32 {
            cell_dice(nearest_site(tiles * BLOCKS_PER_TILE)).x
        } else if cut == Cut::Dithered as u32 {
            0.5
        } else {
            (self.noise.as_ref().and_then(|noise| noise.level(tiles)))
                .map_or(0.5, |level| (level * 255.0 + 0.5) / 256.0)
        }
    }

    fn map(&self, place: Place) -> Option<f32> {
        let Self { look, features, table, .. } = self;
        let map = self.map.as_ref()?;
        let tiling = self.textures.map.tiling;
        let offset = self.textures.map.offset - table.scrolled(look.map_velocity.extend(0)).xy();
        let level = if features.map.is_projected {
            let point = (place.tiles + table.scrolled(look.noise_velocity)) / look.noise_frequency;
            let facing = place.normal.abs() / place.normal.abs().max_element().max(1e-36);
            let weights = (4.0 * facing - 3.0).saturate().max(Vec3::Z * 1e-9);
            let planes = [-point.zy(), point.xz(), point.xy() * Vec2::new(1.0, -1.0)];
            let levels = Vec3::from(planes.map(|uv| map.level(uv * tiling + offset) - 0.5));
            (0.5 + weights.dot(levels) / weights.length()).clamp(1e-4, 0.9999)
        } else if (tiling, offset) == (Vec2::ONE, Vec2::ZERO)
            && (place.uv? - 0.5).abs().max_element() < 0.501
        {
            map.level(place.uv?.clamp(map.half_texel(), 1.0 - map.half_texel()))
        } else {
            map.level(place.uv? * tiling + offset)
        };
        Some(if look.flags & MAP_IS_INVERTED != 0 { 1.0 - level } else { level })
    }

    pub fn has_dissolved(&self, place: Place) -> bool {
        self.mesh.progress >= 1.0 || self.value_at(place, 0.5) < self.mesh.progress
    }

    /// The progress at which a point goes. For a blocky cut, `place` is as near to the middle of its
    /// block as the surface comes. A dithered one has `dither` for its noise.
    pub fn value_at(&self, place: Place, dither: f32) -> f32 {
        let MeshRow { shape_code, shape_terms: terms, .. } = self.mesh;
        let (cut, order, amount) = (self.features.cut, self.features.order, self.look.noise_amount);
        let own_noise =
            if cut == Cut::Dithered { dither } else { self.noise(cut as u32, place.tiles) };
        let map = self.map(place);
        let noise = map.filter(|_| order != Order::Map).unwrap_or(own_noise);
        let shape = match order {
            Order::Map => map,
            Order::Sweep if shape_code == SHAPE_SWEEP => {
                Some(terms.dot(place.world.extend(1.0)).clamp(0.0, 1.0))
            }
            Order::Sphere if shape_code > SHAPE_SWEEP => {
                let share =
                    sphere_cdf(place.world.distance(terms.xyz()) * terms.w.abs(), shape_code);
                Some((f32::from(terms.w < 0.0) - share).abs())
            }
            _ => None,
        };
        shape.map_or(noise, |shape| blend_evenly(shape, noise, amount))
    }

    pub fn is_in_cutter(&self, cutter: &Volume, point: Vec3) -> bool {
        let look = &self.look;
        let tiles = point * look.cutter_frequency + look.cutter_shift
            - self.table.scrolled(look.noise_velocity);
        let noise = self.noise(self.features.cut as u32, tiles);
        cutter.distance_to(point) + (noise - 0.5) * cutter.action.softness < 0.0
    }

    pub fn is_in_sight_line(&self, line: &SightLine, point: Vec3) -> bool {
        let Sighting { seen_at, outside_funnel, outside_planes } = line.sighting_of(point);
        let look: LookRow = self.table.read(Row::at(line.look.address));
        let mut at = seen_at * look.cutter_frequency;
        if line.look.cut == Cut::Smooth as u32 {
            at = Vec2::new((at.x + at.y) / STROKE, (at.x - at.y) * STROKE) * 0.7;
        }
        let tiles = at.extend(0.0) + line.look.shift - self.table.scrolled(look.noise_velocity);
        outside_planes < 0.0
            && outside_funnel + (self.noise(line.look.cut, tiles) - 0.5) * line.softness < 0.0
    }
}
