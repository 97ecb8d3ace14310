//! A force field that a dissolve cuts, or that a model dissolves into.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::{
    binding::{FieldKey, SLOTS},
    material::{ForceFieldMaterial, PatternKind},
};
use crate::{
    engine::{bind_groups::add_bindings, pipelines::KeyVariants},
    frame::warnings::Warnings,
    mask::{
        derive::{Cutting, Masked},
        detail::Detail,
        features::KeptFeatures,
        textures::{SLOTS as MASK_SLOTS, mask_entries},
    },
    textures::{
        BindingParam, EffectMaterial, TextureNeeds,
        bindings::{SAMPLER, TABLE},
    },
};

/// With this many there is room for all its textures, whatever the camera binds.
const AMPLE_TEXTURES: u32 = 24;

#[derive(Asset, Clone, TypePath)]
pub(crate) struct CutField {
    pub(super) base: ForceFieldMaterial,
    cutting: Cutting,
    shares_image: bool,
}

/// On such a device it binds one image, and so no more textures than a `StandardMaterial` does.
fn must_share_image(device: &RenderDevice) -> bool {
    device.limits().max_sampled_textures_per_shader_stage < AMPLE_TEXTURES
}

impl CutField {
    /// Whether it takes the place of a model's own material.
    pub(super) fn is_disguise(&self) -> bool {
        self.cutting.recipe.features.is_second()
    }

    /// Leaves it one image: the mask's, or else its pattern, or else its map.
    fn drop_spare_images(&mut self) {
        let features = &mut self.cutting.recipe.features;
        let has_pattern = self.base.pattern.kind == PatternKind::Texture;
        let loses_pattern = features.reads_map() && has_pattern;
        if loses_pattern {
            self.base.pattern.kind = PatternKind::Energy;
        }
        let map = self.base.noise.map.image.take_if(|_| features.reads_map() || has_pattern);
        if loses_pattern || map.is_some() || core::mem::take(&mut features.kept.cut_out) {
            warn_once!(
                "this device has too few texture bindings for a force field to keep all its images \
                 while a dissolve acts on it"
            );
        }
        features.kept = default();
    }
}

impl Masked for CutField {
    type Base = ForceFieldMaterial;
    const HAS_PLAIN_BASE: bool = false;

    fn pins_looks(_device: &RenderDevice) -> bool {
        false
    }

    fn new(base: ForceFieldMaterial, mut cutting: Cutting, device: &RenderDevice) -> Self {
        let features = &mut cutting.recipe.features;
        features.kept = KeptFeatures { cut_out: features.kept.cut_out, ..default() };
        let mut field = Self { base, cutting, shares_image: must_share_image(device) };
        if field.shares_image {
            field.drop_spare_images();
        }
        field
    }
}

impl AsBindGroup for CutField {
    type Data = FieldKey;
    type Param = BindingParam<'static>;

    fn label() -> &'static str {
        "cut_force_field_material"
    }

    fn bind_group_data(&self) -> FieldKey {
        let mut key = self.base.bind_group_data();
        (key.cut, key.shares_image) = (Some(self.cutting.recipe.features), self.shares_image);
        key
    }

    fn build_bind_group(
        &self,
        _layout: &BindGroupLayout,
        _device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        _force_no_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let recipe = &self.cutting.recipe;
        let mut bindings = self.base.bind(param)?;
        let mut of_mask = recipe.textures.bind(param, None)?;
        of_mask.retain(|(binding, _)| ![TABLE, SAMPLER].contains(binding));
        if !self.shares_image {
            bindings.extend(self.cutting.detail().bind(param)?.0);
        } else {
            let has_pattern = self.base.pattern.kind == PatternKind::Texture;
            let used = SLOTS.first_image + u32::from(has_pattern);
            let images = bindings.extract_if(.., |(binding, _)| is_own_image(*binding));
            for (binding, image) in images {
                if binding == used && !recipe.features.reads_map() {
                    of_mask.retain(|(binding, _)| *binding != MASK_SLOTS.first_image);
                    of_mask.push((MASK_SLOTS.first_image, image));
                }
            }
        }
        bindings.extend(of_mask.0);
        add_bindings(output, bindings);
        Ok(())
    }

    fn bind_group_layout_entries(device: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let mut entries = ForceFieldMaterial::bind_group_layout_entries(device, true);
        if must_share_image(device) {
            entries.retain(|entry| !is_own_image(entry.binding));
        } else {
            entries.extend(Detail::entries());
        }
        entries.retain(|entry| ![TABLE, SAMPLER].contains(&entry.binding));
        [entries, mask_entries()].concat()
    }
}

fn is_own_image(binding: u32) -> bool {
    (SLOTS.first_image..SLOTS.first_image + 2).contains(&binding)
}

impl EffectMaterial for CutField {
    fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds {
        let (own, mask) = (self.base.texture_needs(warnings), self.cutting.recipe.textures.needs());
        TextureNeeds {
            noises: [own.noises, mask.noises].concat(),
            images: [own.images, mask.images].concat(),
        }
    }

    fn key_variants(&self) -> KeyVariants {
        self.base.key_variants()
    }
}

impl Material for CutField {
    fn vertex_shader() -> ShaderRef {
        ForceFieldMaterial::vertex_shader()
    }

    fn fragment_shader() -> ShaderRef {
        ForceFieldMaterial::fragment_shader()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.base.alpha_mode()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_oit() -> bool {
        ForceFieldMaterial::enable_oit()
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        pipeline: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        MaterialPipelineKey { mesh_key, bind_group_data }: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let key = MaterialPipelineKey { mesh_key, bind_group_data };
        ForceFieldMaterial::specialize(pipeline, descriptor, layout, key)
    }
}
