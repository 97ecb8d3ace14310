//! Bevy's material traits and the engine's, implemented once for all kinds.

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
    key::DissolveKey,
    kinds::{CutsABase, Dissolving, Paired, StandIn, must_pin_looks},
    pipeline::{self, DEPTH_SHADER, VERTEX_SHADER, is_custom, mask_layout, unless_custom},
};
use crate::{
    engine::{
        batching::{ADDED_GROUP, AddsBindings},
        bind_groups::add_bindings,
        binding_limits::{Reducible, Usage},
        materials::PluginMaterial,
        pipelines::KeyVariants,
    },
    frame::warnings::Warnings,
    mask::{
        derive::{Cutting, Masked},
        detail::Detail,
        features::{Features, Pairing, Side},
        textures::mask_entries,
    },
    textures::{BindingParam, EffectMaterial, TextureNeeds},
};

/// The mask's come last, which is how a pipeline knows that they are in the material's group.
fn entries<K: CutsABase>() -> Vec<BindGroupLayoutEntry> {
    let details = K::IS_PAIRED.then(Detail::entries);
    details.into_iter().flatten().chain(mask_entries()).collect()
}

fn bind<K: CutsABase>(
    material: &K,
    param: &BindingParam,
) -> Result<BindingResources, AsBindGroupError> {
    let cutting = material.cutting();
    let mut bindings = cutting.recipe.textures.bind(param, cutting.pinned_look.as_ref())?;
    if K::IS_PAIRED {
        bindings.extend(cutting.detail().bind(param)?.0);
    }
    Ok(bindings)
}

fn reduce<M: Material, K: CutsABase>(
    key: DissolveKey,
    room: Usage,
    device: &RenderDevice,
) -> Option<DissolveKey> {
    let room = room.minus(Usage::of(&M::bind_group_layout_entries(device, true)));
    let wanted = Usage::of(&entries::<K>());
    let reduced = key.reduced_to(room, wanted, is_custom(&M::fragment_shader()))?;
    // The game's own material is compiled for cutters whether or not there are any.
    let cutters = if K::IS_GAMES_OWN { key.features.cutters } else { reduced.features.cutters };
    if (Features { cutters, ..reduced.features }) != key.features {
        warn_once!(
            "this device has too few texture bindings left beside {} and the camera's effects, \
             so cutters, a dissolve's map or kept details may not act on it",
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
                let (features, is_pinned) = self.features();
                let key = DissolveKey {
                    features,
                    has_opaque_base: self.base.alpha_mode() == AlphaMode::Opaque,
                    has_transmissive_base: self.base.reads_view_transmission_texture(),
                    is_pinned,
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
                    entries.extend(self::entries::<Self>());
                }
                entries
            }

            fn bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
                M::bindless_slot_count().filter(|_| !Self::IS_PAIRED)
            }

            fn bindless_supported(device: &RenderDevice) -> bool {
                M::bindless_supported(device)
                    && device.limits().max_bind_groups as usize > ADDED_GROUP
            }

            fn bindless_descriptor() -> Option<BindlessDescriptor> {
                M::bindless_descriptor().filter(|_| !Self::IS_PAIRED)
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
                let (features, _) = self.features();
                match self.base.alpha_mode() {
                    AlphaMode::Opaque if features.side != Side::Whole || features.kept.cut_out => {
                        AlphaMode::Mask(0.0)
                    }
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
                self.cutting().recipe.textures.needs()
            }

            fn key_variants(&self) -> KeyVariants {
                let (features, _) = self.features();
                let shares_depth =
                    features.side == Side::Second && features.pairing == Pairing::Alike;
                KeyVariants { shares_depth, ..default() }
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
                let ours = reduce::<M, Self>(ours, room, device)?;
                Some(((base, ours), ours.reduced?.reduce(full)))
            }
        }
    };
}

macro_rules! derived_from_a_base {
    ($kind:ident) => {
        material_that_cuts_a_base!($kind);

        impl<M: PluginMaterial> Masked for $kind<M> {
            type Base = M;

            fn pins_looks(device: &RenderDevice) -> bool {
                must_pin_looks::<M>(device)
            }

            fn new(base: M, cutting: Cutting, _device: &RenderDevice) -> Self {
                Self { base, cutting }
            }
        }
    };
}

material_that_cuts_a_base!(Dissolving);
derived_from_a_base!(StandIn);
derived_from_a_base!(Paired);
