//! Bevy's material traits and the engine's, implemented once for both kinds.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{
        material_bind_groups::material_uses_bindless_resources, render_resource::*,
        renderer::RenderDevice,
    },
    shader::ShaderRef,
};

use super::{
    bindings::mask_entries,
    key::DissolveKey,
    kinds::{CutsABase, Dissolving, StandIn},
    pipeline::{self, DEPTH_SHADER, VERTEX_SHADER, is_custom, mask_layout, unless_custom},
};
use crate::{
    engine::{
        batching::{ADDED_GROUP, AddsBindings},
        bind_groups::add_bindings,
        binding_limits::{Reducible, Usage},
        materials::PluginMaterial,
    },
    frame::warnings::Warnings,
    textures::{BindingParam, EffectMaterial, TextureNeeds},
};

fn bind(
    material: &impl CutsABase,
    param: &BindingParam,
) -> Result<BindingResources, AsBindGroupError> {
    let (textures, look) = material.bound();
    textures.bind(param, look.as_ref())
}

fn reduce<M: Material>(
    key: DissolveKey,
    room: Usage,
    device: &RenderDevice,
    is_games_own: bool,
) -> Option<DissolveKey> {
    let room = room.minus(Usage::of(&M::bind_group_layout_entries(device, true)));
    let reduced = key.reduced_to(room, is_custom(&M::fragment_shader()))?;
    // The game's own material is compiled for cutters whether or not there are any.
    let loses_cutters = reduced.features.cutters != key.features.cutters && !is_games_own;
    if loses_cutters || reduced.features.order != key.features.order {
        warn_once!(
            "this device has too few texture bindings left beside {} and the camera's effects, \
             so cutters or a dissolve's map may not act on it",
            M::short_type_path()
        );
    }
    Some(reduced)
}

/// A blanket implementation of another crate's trait is not allowed.
macro_rules! material_that_cuts_a_base {
    ($kind:ident) => {
        #[doc(hidden)]
        impl<M: Material> AsBindGroup for $kind<M> {
            type Data = (M::Data, DissolveKey);
            type Param = (M::Param, BindingParam<'static>);

            fn label() -> &'static str {
                "dissolve_material"
            }

            fn bind_group_data(&self) -> Self::Data {
                let key = DissolveKey {
                    features: self.features(),
                    has_opaque_base: self.base.alpha_mode() == AlphaMode::Opaque,
                    has_transmissive_base: self.base.reads_view_transmission_texture(),
                    is_pinned: self.is_pinned(),
                    reduced: None,
                };
                (self.base.bind_group_data(), key)
            }

            fn build_bind_group(
                &self,
                layout: &BindGroupLayout,
                device: &RenderDevice,
                (base_param, param): &mut SystemParamItem<'_, '_, Self::Param>,
                force_no_bindless: bool,
                output: &mut BindGroupBuilder,
            ) -> Result<(), AsBindGroupError> {
                // Even where `batching` binds them, so that a prepared material can always be drawn.
                let ours = bind(self, param)?;
                let is_plain =
                    force_no_bindless || !material_uses_bindless_resources::<Self>(device);
                self.base.build_bind_group(layout, device, base_param, is_plain, output)?;
                if is_plain {
                    add_bindings(output, ours);
                }
                Ok(())
            }

            fn bind_group_layout_entries(
                device: &RenderDevice,
                force_no_bindless: bool,
            ) -> Vec<BindGroupLayoutEntry> {
                let is_plain =
                    force_no_bindless || !material_uses_bindless_resources::<Self>(device);
                let mut entries = M::bind_group_layout_entries(device, is_plain);
                if is_plain {
                    entries.extend(mask_entries());
                }
                entries
            }

            fn bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
                M::bindless_slot_count()
            }

            fn bindless_supported(device: &RenderDevice) -> bool {
                M::bindless_supported(device)
                    && device.limits().max_bind_groups as usize > ADDED_GROUP
            }

            fn bindless_descriptor() -> Option<BindlessDescriptor> {
                M::bindless_descriptor()
            }
        }

        impl<M: Material> Material for $kind<M> {
            fn vertex_shader() -> ShaderRef {
                unless_custom(M::vertex_shader(), VERTEX_SHADER)
            }

            fn fragment_shader() -> ShaderRef {
                pipeline::fragment_shader::<M>()
            }

            fn prepass_vertex_shader() -> ShaderRef {
                unless_custom(M::prepass_vertex_shader(), DEPTH_SHADER)
            }

            fn prepass_fragment_shader() -> ShaderRef {
                unless_custom(M::prepass_fragment_shader(), DEPTH_SHADER)
            }

            /// Bevy runs no fragment shader in the shadow pass of an opaque material.
            fn alpha_mode(&self) -> AlphaMode {
                match self.base.alpha_mode() {
                    AlphaMode::Opaque => AlphaMode::Mask(0.0),
                    other => other,
                }
            }

            fn depth_bias(&self) -> f32 {
                self.base.depth_bias()
            }

            fn reads_view_transmission_texture(&self) -> bool {
                self.base.reads_view_transmission_texture()
            }

            fn enable_prepass() -> bool {
                M::enable_prepass()
            }

            fn enable_oit() -> bool {
                M::enable_oit()
            }

            fn enable_shadows() -> bool {
                M::enable_shadows()
            }

            fn specialize(
                pipeline: &MaterialPipeline,
                descriptor: &mut RenderPipelineDescriptor,
                layout: &MeshVertexBufferLayoutRef,
                key: MaterialPipelineKey<Self>,
            ) -> Result<(), SpecializedMeshPipelineError> {
                let MaterialPipelineKey { mesh_key, bind_group_data: (base, ours) } = key;
                let base_key = MaterialPipelineKey { mesh_key, bind_group_data: base };
                pipeline::specialize::<M>(pipeline, descriptor, layout, base_key, ours)
            }
        }

        impl<M: Material> EffectMaterial for $kind<M> {
            fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds {
                self.warn_of_bad_settings(warnings);
                self.bound().0.needs()
            }
        }

        impl<M: PluginMaterial> AddsBindings for $kind<M> {
            fn added_layout() -> BindGroupLayoutDescriptor {
                mask_layout()
            }

            fn added_bindings(
                &self,
                (_, param): &SystemParamItem<Self::Param>,
            ) -> Result<BindingResources, AsBindGroupError> {
                bind(self, param)
            }
        }

        impl<M: PluginMaterial> Reducible for $kind<M> {
            fn reduced(
                &self,
                room: Usage,
                full: &BindGroupLayoutDescriptor,
                device: &RenderDevice,
            ) -> Option<(Self::Data, BindGroupLayoutDescriptor)> {
                let (base, ours) = self.bind_group_data();
                let ours = reduce::<M>(ours, room, device, Self::IS_GAMES_OWN)?;
                Some(((base, ours), ours.reduced?.reduce(full)))
            }
        }
    };
}

material_that_cuts_a_base!(Dissolving);
material_that_cuts_a_base!(StandIn);
