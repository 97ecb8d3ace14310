//! The material of embers. It binds the same textures as the surface, so that both have one mask.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use crate::{
    dissolve::style::EmberKind,
    engine::{bind_groups::add_bindings, companions, glow},
    frame::warnings::Warnings,
    mask::{
        features::Features,
        textures::{MaskTextures, mask_entries},
    },
    textures::{BindingParam, EffectMaterial, TextureNeeds, bind_at},
};

const SHADER: &str = "embedded://bevy_material_fx/dissolve/embers/embers.wesl";
crate::shader_checks::same_in_shader!("embers.wesl": SPARK = EmberKind::Spark as u32, FLAKE = EmberKind::Flake as u32);

#[derive(Asset, Clone, PartialEq, Eq, Hash, TypePath)]
pub(crate) struct EmberMaterial {
    key: EmberKey,
    textures: MaskTextures,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EmberKey {
    features: Features,
    /// Whether they hide what is behind them.
    covers: bool,
}

impl EmberMaterial {
    pub fn new(kind: EmberKind, features: Features, textures: MaskTextures) -> Self {
        Self { key: EmberKey { features, covers: kind != EmberKind::Spark }, textures }
    }
}

impl AsBindGroup for EmberMaterial {
    type Data = EmberKey;
    type Param = BindingParam<'static>;

    fn label() -> &'static str {
        "ember_material"
    }

    fn bind_group_data(&self) -> EmberKey {
        self.key
    }

    fn build_bind_group(
        &self,
        _layout: &BindGroupLayout,
        _device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        _force_no_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        add_bindings(output, self.textures.bind(param, None)?);
        Ok(())
    }

    /// The fragment stage needs none of them, and may have no room.
    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let in_vertex_stage =
            |entry| BindGroupLayoutEntry { visibility: ShaderStages::VERTEX, ..entry };
        mask_entries().into_iter().map(in_vertex_stage).collect()
    }
}

impl EffectMaterial for EmberMaterial {
    fn texture_needs(&self, _warnings: &Warnings) -> TextureNeeds {
        self.textures.needs()
    }
}

impl Material for EmberMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn enable_prepass() -> bool {
        false
    }

    /// `glow::specialize` sees to it.
    fn enable_oit() -> bool {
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
        let EmberKey { features, covers } = key.bind_group_data;
        descriptor.primitive.cull_mode = None;
        bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
        features.define(descriptor);
        glow::specialize(descriptor, key.mesh_key, covers);
        companions::draw::specialize(descriptor);
        Ok(())
    }
}
