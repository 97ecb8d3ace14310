//! What a second look keeps of a mesh's own material: its normal map, cut-out and back faces.
//!
//! They have bindings of their own, so the second material's textures apply as well.

use bevy::{
    mesh::UvChannel,
    pbr::StandardMaterialFlags,
    prelude::*,
    render::render_resource::{binding_types::*, *},
};

use super::features::KeptFeatures;
use crate::textures::{BindingParam, bindings::uniform_binding};

pub(crate) const UNIFORM: u32 = 940;
pub(crate) const SAMPLER: u32 = 941;
pub(crate) const CUT_OUT: u32 = 942;
pub(crate) const NORMAL_MAP: u32 = 943;

/// A blended texture, such as a card of hair, is cut out where it is clearer than this.
const LEAST_BLENDED_ALPHA: f32 = 0.5;

crate::shader_checks::uniform! {
    struct KeptUniform is "Kept" in "shaders/detail.wesl" {
        uv_axes: Vec4,
        uv_offset: Vec2,
        uv_sets: Vec2,
        flags: u32,
        least_alpha: f32,
        padding: Vec2,
    }
}

/// Its numbers are kept as bits, so that it can be hashed.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Detail {
    normal_map: Option<Handle<Image>>,
    cut_out: Option<Handle<Image>>,
    /// Whether each of those is on the second set of UVs.
    uv_sets: [bool; 2],
    uv_transform: [u32; 6],
    least_alpha: u32,
    flips_normal_y: bool,
    is_two_sided: bool,
}

impl Detail {
    pub fn of(material: &StandardMaterial) -> Self {
        let least_alpha = match material.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask(cutoff) => Some(cutoff / material.base_color.alpha()),
            _ => Some(LEAST_BLENDED_ALPHA),
        };
        Self {
            normal_map: material.normal_map_texture.clone(),
            cut_out: least_alpha.and(material.base_color_texture.clone()),
            uv_sets: [&material.normal_map_channel, &material.base_color_channel]
                .map(|set| *set == UvChannel::Uv1),
            uv_transform: material.uv_transform.to_cols_array().map(f32::to_bits),
            least_alpha: least_alpha.unwrap_or_default().to_bits(),
            flips_normal_y: material.flip_normal_map_y,
            is_two_sided: material.cull_mode.is_none(),
        }
    }

    pub fn features(&self) -> KeptFeatures {
        KeptFeatures {
            normal_map: self.normal_map.is_some(),
            cut_out: self.cut_out.is_some(),
            back_faces: self.is_two_sided,
            winding: false,
        }
    }

    pub fn entries() -> Vec<BindGroupLayoutEntry> {
        let image = texture_2d(TextureSampleType::Float { filterable: true });
        [
            (UNIFORM, uniform_buffer::<KeptUniform>(false)),
            (SAMPLER, sampler(SamplerBindingType::Filtering)),
            (CUT_OUT, image),
            (NORMAL_MAP, image),
        ]
        .map(|(binding, entry)| entry.build(binding, ShaderStages::FRAGMENT))
        .into()
    }

    pub fn bind(&self, param: &BindingParam) -> Result<BindingResources, AsBindGroupError> {
        use OwnedBindingResource::{Sampler, TextureView};
        use TextureFormat::{Bc5RgUnorm, EacRg11Unorm, Rg8Unorm, Rg16Unorm};

        let find = |image: &Option<Handle<Image>>| match image {
            Some(image) => param.images.get(image).ok_or(AsBindGroupError::RetryNextUpdate),
            None => Ok(&param.fallback.d2),
        };
        let (cut_out, normal_map) = (find(&self.cut_out)?, find(&self.normal_map)?);
        let sampler = &if self.cut_out.is_some() { cut_out } else { normal_map }.sampler;

        let mut flags = StandardMaterialFlags::empty();
        flags.set(StandardMaterialFlags::FLIP_NORMAL_MAP_Y, self.flips_normal_y);
        flags.set(
            StandardMaterialFlags::TWO_COMPONENT_NORMAL_MAP,
            matches!(
                normal_map.texture_descriptor.format,
                Rg8Unorm | Rg16Unorm | Bc5RgUnorm | EacRg11Unorm
            ),
        );
        let uv_transform = self.uv_transform.map(f32::from_bits);
        let uniform = KeptUniform {
            uv_axes: Vec4::from_slice(&uv_transform),
            uv_offset: Vec2::from_slice(&uv_transform[4..]),
            uv_sets: self.uv_sets.map(f32::from).into(),
            flags: flags.bits(),
            least_alpha: f32::from_bits(self.least_alpha),
            ..default()
        };
        Ok(BindingResources(vec![
            (UNIFORM, uniform_binding(&uniform)),
            (SAMPLER, Sampler(SamplerBindingType::Filtering, sampler.clone())),
            (CUT_OUT, TextureView(TextureViewDimension::D2, cut_out.texture_view.clone())),
            (NORMAL_MAP, TextureView(TextureViewDimension::D2, normal_map.texture_view.clone())),
        ]))
    }
}
