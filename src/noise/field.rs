//! Evaluates tiling fractal noise on a grid, and equalises its histogram.

use ::noise::{
    Vector2, Vector3,
    core::{
        perlin::{perlin_2d, perlin_3d},
        worley::{ReturnType, distance_functions::euclidean_squared, worley_2d, worley_3d},
    },
    permutationtable::{NoiseHasher, PermutationTable},
};

use super::recipe::{NoiseKind, NoiseSettings};

/// One layer of detail. It tiles because its lattice wraps, which keeps the contrast that
/// cross-fading the borders would lose.
struct Octave {
    table: PermutationTable,
    cells: isize,
    weight: f64,
    /// Keeps the octaves' lattice points, where gradient noise is zero, from lining up.
    shift: f64,
}

impl NoiseHasher for Octave {
    fn hash(&self, lattice_point: &[isize]) -> usize {
        let mut wrapped = [0; 3];
        for (to, from) in wrapped.iter_mut().zip(lattice_point) {
            *to = (*from as i32).rem_euclid(self.cells as i32) as isize;
        }
        self.table.hash(&wrapped)
    }
}

pub(super) struct NoiseField {
    kind: NoiseKind,
    octaves: Vec<Octave>,
    side: u32,
}

impl NoiseField {
    pub fn new(settings: &NoiseSettings, side: u32) -> Self {
        let octaves = (0..settings.octaves)
            .take_while(|&index| index == 0 || settings.cells << index <= side / 4)
            .map(|index| Octave {
                table: PermutationTable::new(settings.seed ^ index.wrapping_mul(0x9e37_79b9)),
                cells: (settings.cells << index) as isize,
                weight: (0..index).map(|_| f64::from(settings.roughness)).product(),
                shift: 0.37 * f64::from(index + 1),
            });
        Self { kind: settings.kind, octaves: octaves.collect(), side }
    }

    pub fn square(&self) -> Vec<u8> {
        self.bake(2, |octave, [x, y, _]| match self.kind {
            NoiseKind::Cellular => {
                worley_2d(octave, euclidean_squared, ReturnType::Distance, Vector2::new(x, y))
            }
            _ => perlin_2d(Vector2::new(x, y), octave),
        })
    }

    pub fn cube(&self) -> Vec<u8> {
        self.bake(3, |octave, [x, y, z]| match self.kind {
            NoiseKind::Cellular => {
                worley_3d(octave, euclidean_squared, ReturnType::Distance, Vector3::new(x, y, z))
            }
            _ => perlin_3d(Vector3::new(x, y, z), octave),
        })
    }

    fn bake(&self, dimensions: u32, sample: impl Fn(&Octave, [f64; 3]) -> f64) -> Vec<u8> {
        let side = self.side;
        let values = (0..side.pow(dimensions)).map(|index| {
            let texel = [index % side, index / side % side, index / side / side];
            let layers = self.octaves.iter().map(|octave| {
                let step = octave.cells as f64 / f64::from(side);
                let value =
                    sample(octave, texel.map(|at| (f64::from(at) + 0.5) * step + octave.shift));
                octave.weight * if self.kind == NoiseKind::Ridged { -value.abs() } else { value }
            });
            layers.sum::<f64>() as f32
        });
        let mut values: Vec<f32> = values.collect();
        if dimensions == 3 {
            equalise_slices(&mut values, side as usize);
        } else {
            equalise(&mut values);
        }
        values.iter().map(|share| (share * 256.0) as u8).collect()
    }
}

/// A wall sees only one slice of a volume, and has too few features to average out by itself.
fn equalise_slices(values: &mut [f32], side: usize) {
    let (x, y, z) = (1, side, side * side);
    let mut slice = Vec::with_capacity(side * side);
    for [across, slow, fast] in [[x, z, y], [y, z, x], [z, y, x]] {
        for layer in 0..side {
            let rows = (0..side).map(|row| layer * across + row * slow);
            let texels = rows.flat_map(|start| (0..side).map(move |column| start + column * fast));
            slice.clear();
            slice.extend(texels.clone().map(|index| values[index]));
            equalise(&mut slice);
            texels.zip(&slice).for_each(|(index, share)| values[index] = *share);
        }
    }
}

/// Histogram equalisation: afterwards, a threshold of `t` cuts a share `t` of the values.
fn equalise(values: &mut [f32]) {
    const BINS: usize = 2048;
    let min = values.iter().copied().fold(f32::MAX, f32::min);
    let max = values.iter().copied().fold(f32::MIN, f32::max);
    let scale = (BINS - 1) as f32 / (max - min).max(1e-9);
    let bin = |value: f32| (((value - min) * scale) as usize).min(BINS - 1);

    let mut counts = [0_u32; BINS];
    for &value in &*values {
        counts[bin(value)] += 1;
    }
    let mut below = 0;
    let cdf = counts.map(|count| {
        below += count;
        (2 * below - count) as f32 / (2 * values.len()) as f32
    });
    for value in values {
        *value = cdf[bin(*value)];
    }
}
