//! The material of caps.

use bevy::{
    ecs::system::SystemParamItem,
    material::key::ErasedMaterialKey,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, StandardMaterialFlags,
    },
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
    },
    shader::ShaderRef,
};

use crate::{
    engine::{
        bind_groups::add_bindings,
        companions::caps::{self, CapPass},
        pipelines::{KeyVariant, KeyVariants, define},
    },
    frame::warnings::Warnings,
    mask::{
        derive::{Cutting, Masked},
        features::{Cap, Features},
        textures::mask_entries,
    },
    textures::{BindingParam, EffectMaterial, TextureNeeds, bind_at, bindings::uniform_binding},
};

const SHADER: &str = "embedded://bevy_material_fx/dissolve/caps/cap.wesl";
const UNIFORM: u32 = 0;
const TEXTURE: u32 = 1;
const SAMPLER: u32 = 2;

crate::shader_checks::uniform! {
    struct CapUniform is "Cap" in "../caps/cap.wesl" {
        color: Vec3,
        roughness: f32,
        emissive: Vec4,
        reflectance: Vec3,
        metallic: f32,
        uv_axes: Vec4,
        uv_offset: Vec2,
        flags: u32,
        padding: u32,
    }
}

/// It reads `base` only if its recipe has [`Cap::Material`].
#[derive(Asset, Clone, TypePath)]
pub(crate) struct CapSurface {
    base: StandardMaterial,
    cutting: Cutting,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CapKey {
    features: Features,
    pass: CapPass,
}

impl Masked for CapSurface {
    type Base = StandardMaterial;
    const HAS_PLAIN_BASE: bool = false;

    fn pins_looks(_device: &RenderDevice) -> bool {
        false
    }

    fn new(base: StandardMaterial, cutting: Cutting, _device: &RenderDevice) -> Self {
        let plain = || StandardMaterial { perceptual_roughness: 0.9, ..default() };
        Self {
            base: if cutting.recipe.features.cap == Cap::Material { base } else { plain() },
            cutting,
        }
    }
}

impl AsBindGroup for CapSurface {
    type Data = CapKey;
    type Param = BindingParam<'static>;

    fn label() -> &'static str {
        "cap_material"
    }

    fn bind_group_data(&self) -> CapKey {
        CapKey { features: self.cutting.recipe.features, pass: CapPass::Fill }
    }

    fn build_bind_group(
        &self,
        _layout: &BindGroupLayout,
        _device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        _force_no_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        use OwnedBindingResource::{Sampler, TextureView};

        let base = &self.base;
        let image = match &base.base_color_texture {
            Some(image) => param.images.get(image).ok_or(AsBindGroupError::RetryNextUpdate)?,
            None => &param.fallback.d2,
        };
        let mut flags = StandardMaterialFlags::empty();
        flags.set(StandardMaterialFlags::UNLIT, base.unlit);
        flags.set(StandardMaterialFlags::FOG_ENABLED, base.fog_enabled);
        let uniform = CapUniform {
            color: base.base_color.to_linear().to_vec3(),
            roughness: base.perceptual_roughness,
            emissive: base.emissive.to_vec3().extend(base.emissive_exposure_weight),
            reflectance: base.specular_tint.to_linear().to_vec3() * base.reflectance,
            metallic: base.metallic,
            uv_axes: base.uv_transform.matrix2.to_cols_array().into(),
            uv_offset: base.uv_transform.translation,
            flags: flags.bits(),
            padding: 0,
        };
        let mut bindings = self.cutting.recipe.textures.bind(param, None)?;
        bindings.extend([
            (UNIFORM, uniform_binding(&uniform)),
            (TEXTURE, TextureView(TextureViewDimension::D2, image.texture_view.clone())),
            (SAMPLER, Sampler(SamplerBindingType::Filtering, image.sampler.clone())),
        ]);
        add_bindings(output, bindings);
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let own = [
            (UNIFORM, uniform_buffer::<CapUniform>(false)),
            (TEXTURE, texture_2d(TextureSampleType::Float { filterable: true })),
            (SAMPLER, sampler(SamplerBindingType::Filtering)),
        ];
        let own = own.map(|(binding, entry)| entry.build(binding, ShaderStages::FRAGMENT));
        own.into_iter().chain(mask_entries()).collect()
    }
}

impl EffectMaterial for CapSurface {
    fn texture_needs(&self, _warnings: &Warnings) -> TextureNeeds {
        self.cutting.recipe.textures.needs()
    }

    fn key_variants(&self) -> KeyVariants {
        let [count, fill] = [CapPass::Count, CapPass::Fill].map(|pass| KeyVariant {
            number: pass as u8,
            make: |own, number| {
                let pass = [CapPass::Count, CapPass::Fill][usize::from(number)];
                ErasedMaterialKey::new(CapKey { pass, ..own.to_key() })
            },
        });
        KeyVariants { instead: Some(fill), also: Some(count), ..default() }
    }
}

impl Material for CapSurface {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _pipeline: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let CapKey { features, pass } = key.bind_group_data;
        caps::specialize(descriptor, key.mesh_key, pass);
        bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
        features.define(descriptor);
        define(
            descriptor,
            [
                (pass == CapPass::Count, "CAP_COUNT"),
                (features.dissolves, "CAP_DISSOLVES"),
                (features.cap == Cap::Material, "CAP_HAS_MATERIAL"),
                (true, "DISSOLVE_CUTS_WIDER"),
            ],
        );
        Ok(())
    }
}
