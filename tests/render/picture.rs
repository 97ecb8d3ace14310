//! A picture that was read back, in linear light.

use bevy::prelude::*;

#[derive(Clone)]
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl From<Image> for Picture {
    fn from(image: Image) -> Self {
        let size = image.size();
        let color = |index| image.get_color_at(index % size.x, index / size.x).unwrap();
        let pixels = (0..size.x * size.y).map(|index| color(index).to_linear().to_vec3());
        Self { size, pixels: pixels.collect() }
    }
}

impl Picture {
    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.size.x + x) as usize]
    }

    /// The point of the default camera's plane, 4 units across, at the centre of a pixel.
    pub fn place(&self, x: u32, y: u32) -> Vec2 {
        ((UVec2::new(x, y).as_vec2() + 0.5) / self.size.as_vec2() - 0.5) * Vec2::new(4.0, -4.0)
    }

    pub fn at_place(&self, x: f32, y: f32) -> Vec3 {
        let pixel = ((Vec2::new(x, -y) / 4.0 + 0.5) * self.size.as_vec2()).as_uvec2();
        self.at(pixel.x, pixel.y)
    }

    /// Each pixel's place and colour.
    pub fn places(&self) -> impl Iterator<Item = (Vec2, Vec3)> + Clone {
        (0..)
            .zip(&self.pixels)
            .map(|(index, &color)| (self.place(index % self.size.x, index / self.size.x), color))
    }

    pub fn count(&self, is: impl Fn(Vec3) -> bool) -> usize {
        self.pixels.iter().filter(|&&color| is(color)).count()
    }

    /// Of the pixels in a region, the share that pass a test.
    pub fn share(&self, region: impl Fn(Vec2) -> bool, is: impl Fn(Vec3) -> bool) -> f32 {
        self.mean(region, |color| f32::from(is(color)))
    }

    pub fn mean(&self, region: impl Fn(Vec2) -> bool, value: impl Fn(Vec3) -> f32) -> f32 {
        let values: Vec<_> =
            self.places().filter(|(at, _)| region(*at)).map(|(_, color)| value(color)).collect();
        assert!(!values.is_empty(), "the region has no pixels");
        values.iter().sum::<f32>() / values.len() as f32
    }

    pub fn cropped(&self, corner: UVec2, size: UVec2) -> Self {
        let pixel = |index: u32| self.at(corner.x + index % size.x, corner.y + index / size.x);
        Self { size, pixels: (0..size.x * size.y).map(pixel).collect() }
    }

    /// Left for right.
    pub fn flipped(mut self) -> Self {
        self.pixels.chunks_mut(self.size.x as usize).for_each(<[_]>::reverse);
        self
    }

    /// How far apart each channel is, on the sRGB scale from 0 to 255.
    pub fn minus(&self, other: &Self) -> Self {
        let encode = |color: Vec3| color.map(Srgba::gamma_function_inverse) * 255.0;
        let pixels =
            self.pixels.iter().zip(&other.pixels).map(|(a, b)| (encode(*a) - encode(*b)).abs());
        Self { size: self.size, pixels: pixels.collect() }
    }

    /// The number of pixels that differ by more than one level in 255.
    pub fn differences(&self, other: &Self) -> usize {
        self.minus(other).count(|apart| !apart.is_finite() || apart.max_element() > 1.01)
    }

    /// The number of pixels that are as in neither of two other pictures.
    pub fn in_neither(&self, looks: [&Self; 2]) -> usize {
        let [first, second] = looks.map(|look| self.minus(look));
        let is_off = |apart: Vec3| !apart.is_finite() || apart.max_element() > 2.01;
        first
            .places()
            .zip(second.places())
            .filter(|((_, a), (_, b))| is_off(*a) && is_off(*b))
            .count()
    }

    pub fn is_finite_and_not_negative(&self) -> bool {
        self.count(|color| !color.is_finite() || color.min_element() < 0.0) == 0
    }

    pub fn save(&self, path: &std::path::Path) {
        let picture = image::RgbImage::from_fn(self.size.x, self.size.y, |x, y| {
            image::Rgb(Srgba::from(LinearRgba::from_vec3(self.at(x, y))).to_u8_array_no_alpha())
        });
        picture.save(path).unwrap();
    }
}

pub fn is_red(color: Vec3) -> bool {
    color.x > 0.1 && color.x > 3.0 * color.y.max(color.z)
}

pub fn is_green(color: Vec3) -> bool {
    is_red(color.yzx())
}

pub fn is_blue(color: Vec3) -> bool {
    is_red(color.zxy())
}

pub fn is_lit(color: Vec3) -> bool {
    color.max_element() > 0.01
}

pub fn anywhere(_: Vec2) -> bool {
    true
}

/// The square of this half-size around the middle.
pub fn within(half_size: f32) -> impl Fn(Vec2) -> bool + Copy {
    move |at| at.abs().max_element() < half_size
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32, what: impl std::fmt::Debug) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{what:?}: found {found}, expected {expected} ± {tolerance}"
    );
}
