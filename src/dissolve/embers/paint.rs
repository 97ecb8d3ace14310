//! The colour of a surface, for the embers that take it.

use bevy::{math::Affine2, prelude::*};

use super::samples::Sample;
use crate::textures::read::TextureReader;

/// White for a material other than Bevy's.
pub(super) struct Paint<'a> {
    color: Vec3,
    texture: Option<(&'a Image, Affine2)>,
}

impl<'a> Paint<'a> {
    pub fn of(material: Option<&StandardMaterial>, reader: &'a TextureReader) -> Self {
        Self {
            color: material.map_or(Vec3::ONE, |material| material.base_color.to_linear().to_vec3()),
            texture: material.and_then(|material| {
                Some((reader.image(material.base_color_texture.as_ref()?)?, material.uv_transform))
            }),
        }
    }

    /// A texture that is compressed, or only on the GPU, counts as a middling grey.
    pub fn at(&self, sample: &Sample) -> Vec3 {
        let texel = self.texture.zip(sample.uv).map_or(Vec3::ONE, |((image, transform), uv)| {
            let at = (transform.transform_point2(uv).fract_gl() * image.size_f32()).as_uvec2();
            image
                .get_color_at(at.x, at.y)
                .map_or(Vec3::splat(0.25), |color| color.to_linear().to_vec3())
        });
        self.color * sample.color * texel
    }
}
