//! The bind group entries that both effects have.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{binding_types::*, encase::internal::WriteInto, *},
        texture::{FallbackImage, GpuImage},
    },
    shader::ShaderDefVal,
};

use super::{
    inspect::{CDF_SLACK, CDF_STEPS},
    library::ReadyTextures,
    map::{Channel, NoiseMap},
    needs::ImageUse,
};
use crate::{engine::pipelines::define_in_both_stages, noise::NoiseSettings, table::GpuTable};

pub(crate) const TABLE: u32 = 240;
pub(crate) const SAMPLER: u32 = 241;

/// The numbers of the other bindings. They differ between a field and a mask, which may share a group.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    pub noise: u32,
    pub uniform: u32,
    /// The game's images take this number and the next.
    pub first_image: u32,
}

/// Public only because `AsBindGroup` names it.
#[doc(hidden)]
#[derive(SystemParam)]
pub struct BindingParam<'w> {
    table: Res<'w, GpuTable>,
    ready: Res<'w, ReadyTextures>,
    pub(crate) images: Res<'w, RenderAssets<GpuImage>>,
    pub(crate) fallback: Res<'w, FallbackImage>,
}

pub(crate) fn layout_entries<U: ShaderSize>(
    slots: Slots,
    images: u32,
) -> Vec<BindGroupLayoutEntry> {
    const { assert!(U::SHADER_SIZE.get() % 16 == 0, "WebGL2 needs whole rows of 16 bytes") };
    let filterable = TextureSampleType::Float { filterable: true };
    [
        (TABLE, texture_2d(TextureSampleType::Uint)),
        (SAMPLER, sampler(SamplerBindingType::Filtering)),
        (slots.noise, texture_3d(filterable)),
        (slots.uniform, uniform_buffer::<U>(false)),
    ]
    .into_iter()
    .chain((0..images).map(|index| (slots.first_image + index, texture_2d(filterable))))
    .map(|(binding, entry)| entry.build(binding, ShaderStages::VERTEX_FRAGMENT))
    .collect()
}

/// Tells the shaders which group has these entries.
pub(crate) fn bind_at(descriptor: &mut RenderPipelineDescriptor, group: usize) {
    define_in_both_stages(descriptor, ShaderDefVal::UInt("EFFECT_BIND_GROUP".into(), group as u32));
}

crate::shader_checks::uniform! {
    /// How the shader reads a [`NoiseMap`]. All zero when there is no usable image.
    pub(crate) struct MapUniform is "NoiseMap" in "textures.wesl" {
        tiling_offset: Vec4,
        channel: Vec4,
        cdf_starts: [Vec4; CDF_STEPS / 4],
        cdf_slopes: [Vec4; CDF_STEPS / 4],
    }
}

/// Gathers one material's entries.
pub(crate) struct Bindings<'a> {
    ready: &'a ReadyTextures,
    images: &'a RenderAssets<GpuImage>,
    fallback: &'a FallbackImage,
    entries: Vec<(u32, OwnedBindingResource)>,
    uniform: u32,
    next_image: u32,
}

impl<'a> Bindings<'a> {
    pub fn new(
        BindingParam { table, ready, images, fallback }: &'a BindingParam,
        slots: Slots,
        noise: &NoiseSettings,
    ) -> Result<Self, AsBindGroupError> {
        use OwnedBindingResource::{Sampler, TextureView};

        let noise = ready.nearest_noise(noise.into());
        let (Some(table), Some(noise)) = (table.view(), noise.and_then(|noise| images.get(noise)))
        else {
            return Err(AsBindGroupError::RetryNextUpdate);
        };
        Ok(Self {
            ready,
            images,
            fallback,
            entries: vec![
                (TABLE, TextureView(TextureViewDimension::D2, table.clone())),
                (SAMPLER, Sampler(SamplerBindingType::Filtering, noise.sampler.clone())),
                (slots.noise, TextureView(TextureViewDimension::D3, noise.texture_view.clone())),
            ],
            uniform: slots.uniform,
            next_image: slots.first_image,
        })
    }

    /// Binds the next image. Returns a mask for its channel, and its quantiles, if it is usable.
    pub fn image(
        &mut self,
        image: &Option<Handle<Image>>,
        channel: Channel,
    ) -> Option<(Vec4, [f32; CDF_STEPS + 1])> {
        let found = ImageUse::of(image, channel).and_then(|used| {
            let usable = self.ready.images.get(&used)?;
            let image = self.images.get(usable.copy.as_ref().map_or(used.image, Handle::id))?;
            Some((usable, image))
        });
        let view = &found.map_or(&self.fallback.d2, |(_, image)| image).texture_view;
        let view = OwnedBindingResource::TextureView(TextureViewDimension::D2, view.clone());
        self.entries.push((self.next_image, view));
        self.next_image += 1;
        found.map(|(usable, _)| (Vec4::AXES[usable.channel], usable.quantiles))
    }

    /// Binds a noise map as the next image.
    pub fn map(&mut self, map: &NoiseMap) -> MapUniform {
        let Some((channel, quantiles)) = self.image(&map.image, map.channel) else {
            return default();
        };
        let steps = |value: &dyn Fn(usize) -> f32| {
            core::array::from_fn(|group| Vec4::from(core::array::from_fn(|i| value(group * 4 + i))))
        };
        MapUniform {
            tiling_offset: Vec4::from((map.tiling, map.offset)),
            channel,
            cdf_starts: steps(&|step| quantiles[step] - CDF_SLACK),
            cdf_slopes: steps(&|step| {
                (quantiles[step + 1] - quantiles[step] + 2.0 * CDF_SLACK).recip()
            }),
        }
    }

    pub fn finish(mut self, uniform: &(impl ShaderType + WriteInto)) -> BindingResources {
        self.entries.push((self.uniform, uniform_binding(uniform)));
        BindingResources(self.entries)
    }
}

pub(crate) fn uniform_binding(uniform: &(impl ShaderType + WriteInto)) -> OwnedBindingResource {
    let mut bytes = encase::UniformBuffer::new(Vec::<u8>::new());
    bytes.write(uniform).expect("a Vec grows to fit");
    OwnedBindingResource::Data(OwnedData(bytes.into_inner()))
}
