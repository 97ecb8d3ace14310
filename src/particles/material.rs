//! The material of particles. One shader draws every kind, so that a crowd's layers share a draw.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::settings::{EmberKind, Embers};
use crate::{
    engine::{bind_groups::add_bindings, companions, glow, pipelines::define},
    frame::warnings::Warnings,
    noise::NoiseSettings,
    textures::{
        BindingParam, Bindings, Channel, EffectMaterial, ImageUse, Slots, TextureNeeds, bind_at,
        bindings::TABLE, layout_entries,
    },
};

const SHADER: &str = "embedded://bevy_material_fx/particles/shaders/particles.wesl";
const SLOTS: Slots = Slots { noise: 232, uniform: 233, first_image: 234 };

crate::shader_checks::uniform! {
    struct ParticleUniform is "Sprite" in "shaders/shapes.wesl" {
        has_image: UVec4,
    }
}

#[derive(Asset, Clone, TypePath)]
pub(super) struct ParticleMaterial {
    pub key: ParticleKey,
    pub image: Option<Handle<Image>>,
}

/// What any of a look's layers needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ParticleKey {
    /// Whether they hide what is behind them.
    covers: bool,
    is_lit: bool,
}

/// For smoke. It is the smallest bake that there is.
fn billows() -> NoiseSettings {
    NoiseSettings { cells: 2, octaves: 2, ..default() }
}

impl ParticleMaterial {
    /// They differ only where the layers have images.
    pub fn for_each_of(layers: &[Embers]) -> impl Iterator<Item = Self> {
        let in_use = || layers.iter().filter(|layer| layer.count > 0);
        let key = ParticleKey {
            covers: in_use().any(|layer| layer.kind.covers()),
            is_lit: in_use().any(|layer| layer.lit),
        };
        layers.iter().map(move |layer| Self {
            key,
            image: layer.image.clone().filter(|_| layer.kind == EmberKind::Image),
        })
    }
}

impl AsBindGroup for ParticleMaterial {
    type Data = ParticleKey;
    type Param = BindingParam<'static>;

    fn label() -> &'static str {
        "particle_material"
    }

    fn bind_group_data(&self) -> ParticleKey {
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
        let mut bindings = Bindings::new(param, SLOTS, &billows())?;
        let has_image = bindings.image(&self.image, Channel::Red).is_some();
        add_bindings(
            output,
            bindings.finish(&ParticleUniform { has_image: UVec4::splat(has_image.into()) }),
        );
        Ok(())
    }

    /// Each is in one stage only, since a stage has room for few.
    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let mut entries = layout_entries::<ParticleUniform>(SLOTS, 1);
        for entry in &mut entries {
            entry.visibility =
                if entry.binding == TABLE { ShaderStages::VERTEX } else { ShaderStages::FRAGMENT };
        }
        entries
    }
}

impl EffectMaterial for ParticleMaterial {
    fn texture_needs(&self, _warnings: &Warnings) -> TextureNeeds {
        let images = ImageUse::of(&self.image, Channel::Red).into_iter().collect();
        TextureNeeds { noises: vec![billows()], images }
    }
}

impl Material for ParticleMaterial {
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
        let ParticleKey { covers, is_lit } = key.bind_group_data;
        descriptor.primitive.cull_mode = None;
        bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
        define(descriptor, [(is_lit, "PARTICLES_LIT")]);
        glow::specialize(descriptor, key.mesh_key, covers);
        companions::draw::specialize(descriptor);
        Ok(())
    }
}
