//! Any material, with a dissolve on top.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey,
        material_uses_bindless_resources,
    },
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::{
    Cut, DissolveStyle, ShapeKind,
    uniform::{FragmentTextures, StyleKey, bind_style, style_entries},
};
use crate::{
    engine::{
        batching::{ADDED_GROUP, AddsBindings},
        binding_limits::{Reducible, Usage},
        materials::PluginMaterial,
        pipelines::{define, is_defined},
    },
    frame::warnings::Warnings,
    textures::{BindingParam, EffectMaterial, ImageUse, TextureNeeds, bind_at},
};

const SURFACE_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/surface.wgsl";
const DEPTH_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/depth.wgsl";
const VERTEX_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/vertex.wgsl";

/// A derived material has no use for `progress`. This value of it says that no cutter acts on it.
pub(super) const NEVER_CUT: f32 = f32::MIN;

/// A `StandardMaterial` that is partly dissolved.
///
/// To animate an entity, use [`Dissolve`](crate::Dissolve) and leave its material alone: editing a
/// material asset every frame is slow.
pub type DissolveMaterial = Dissolving<StandardMaterial>;

/// The material `M`, partly dissolved. [`DissolvePlugin`](crate::DissolvePlugin) registers it.
#[derive(Asset, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_material_fx"]
pub struct Dissolving<M: Material> {
    /// The surface before it dissolves.
    pub base: M,
    /// The look of the dissolve.
    pub style: DissolveStyle,
    /// The share of the surface that is gone, from 0 to 1. A `Dissolve` on the entity overrides it.
    pub progress: f32,
}

impl<M: Material> AsBindGroup for Dissolving<M> {
    type Data = (M::Data, StyleKey);
    type Param = (M::Param, BindingParam);

    fn label() -> &'static str {
        "dissolve_material"
    }

    fn bind_group_data(&self) -> Self::Data {
        let style = StyleKey::new(&self.style, self.progress != NEVER_CUT, self.base.alpha_mode());
        (self.base.bind_group_data(), style)
    }

    fn unprepared_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        (base_param, param): &mut SystemParamItem<'_, '_, Self::Param>,
        force_no_bindless: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        // Even where `batching` binds it, so that a prepared material always has a style to bind.
        let style = bind_style(param, &self.style, self.progress)?;
        let is_plain = force_no_bindless || !material_uses_bindless_resources::<Self>(device);
        let mut group = self.base.unprepared_bind_group(layout, device, base_param, is_plain)?;
        if is_plain {
            group.bindings.extend(style.0);
        }
        Ok(group)
    }

    fn bind_group_layout_entries(
        device: &RenderDevice,
        force_no_bindless: bool,
    ) -> Vec<BindGroupLayoutEntry> {
        let is_plain = force_no_bindless || !material_uses_bindless_resources::<Self>(device);
        let mut entries = M::bind_group_layout_entries(device, is_plain);
        if is_plain {
            entries.extend(style_entries());
        }
        entries
    }

    fn bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
        M::bindless_slot_count()
    }

    fn bindless_supported(device: &RenderDevice) -> bool {
        M::bindless_supported(device) && device.limits().max_bind_groups as usize > ADDED_GROUP
    }

    fn bindless_descriptor() -> Option<BindlessDescriptor> {
        M::bindless_descriptor()
    }
}

impl<M: Material> EffectMaterial for Dissolving<M> {
    fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds {
        warnings.share("DissolveMaterial::progress", self.progress, 0.0);
        let DissolveStyle { noise, shape, .. } = warnings.repaired(&self.style);
        let map = ImageUse::of(&shape.map.image, shape.map.channel);
        TextureNeeds {
            noise: noise.bake,
            images: map.filter(|_| shape.kind == ShapeKind::Texture).into_iter().collect(),
        }
    }
}

fn is_same(a: &ShaderRef, b: &ShaderRef) -> bool {
    matches!((a, b), (ShaderRef::Path(a), ShaderRef::Path(b)) if a == b)
}

/// Whether it is a shader of the game's, which stays and makes the cut itself.
pub(super) fn is_custom(shader: &ShaderRef) -> bool {
    let standard =
        [StandardMaterial::fragment_shader(), StandardMaterial::prepass_fragment_shader()];
    !matches!(shader, ShaderRef::Default) && !standard.iter().any(|bevys| is_same(shader, bevys))
}

fn unless_custom(base: ShaderRef, ours: &'static str) -> ShaderRef {
    if is_custom(&base) { base } else { ours.into() }
}

impl<M: Material> Dissolving<M> {
    /// Lets the GPU reject fragments of the main pass before it shades them, which it cannot do for
    /// a shader that both discards and writes depth. Returns whether that rejects the holes too.
    fn reuse_prepass_depth(
        descriptor: &mut RenderPipelineDescriptor,
        key: MeshPipelineKey,
    ) -> bool {
        let is_in_prepass = key.contains(MeshPipelineKey::DEPTH_PREPASS)
            && !key.contains(MeshPipelineKey::READS_VIEW_TRANSMISSION_TEXTURE)
            // A mirror's prepass culls the wrong faces.
            && !key.contains(MeshPipelineKey::INVERT_CULLING)
            && M::enable_prepass();
        // A blended material writes no depth, in either pass.
        let Some(depth) = (descriptor.depth_stencil.as_mut())
            .filter(|depth| is_in_prepass && depth.depth_write_enabled == Some(true))
        else {
            return false;
        };
        depth.depth_write_enabled = Some(false);

        let is_exact =
            Self::has_exact_depth() && depth.depth_compare == Some(CompareFunction::GreaterEqual);
        if is_exact {
            depth.depth_compare = Some(CompareFunction::Equal);
        }
        is_exact
    }

    /// Only our own shaders are known to give the same depth in both passes, to the last bit.
    fn has_exact_depth() -> bool {
        is_same(&Self::vertex_shader(), &VERTEX_SHADER.into())
            && is_same(&Self::fragment_shader(), &SURFACE_SHADER.into())
            && is_same(&Self::prepass_vertex_shader(), &DEPTH_SHADER.into())
            && is_same(&Self::prepass_fragment_shader(), &DEPTH_SHADER.into())
    }
}

impl<M: Material> Material for Dissolving<M> {
    fn vertex_shader() -> ShaderRef {
        unless_custom(M::vertex_shader(), VERTEX_SHADER)
    }

    fn fragment_shader() -> ShaderRef {
        let is_standard = is_same(&M::fragment_shader(), &StandardMaterial::fragment_shader());
        if is_standard { SURFACE_SHADER.into() } else { M::fragment_shader() }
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

    fn enable_shadows() -> bool {
        M::enable_shadows()
    }

    fn specialize(
        pipeline: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let MaterialPipelineKey { mesh_key, bind_group_data: (base_key, style) } = key;
        let is_depth_pass = is_defined(descriptor, "PREPASS_PIPELINE");

        // Bevy also leaves the stage out for `Multiply` and `AlphaToCoverage`.
        if descriptor.fragment.is_none() && matches!(M::prepass_vertex_shader(), ShaderRef::Default)
        {
            descriptor.fragment = Some(FragmentState {
                shader: descriptor.vertex.shader.clone(),
                shader_defs: descriptor.vertex.shader_defs.clone(),
                ..default()
            });
        }
        M::specialize(
            pipeline,
            descriptor,
            layout,
            MaterialPipelineKey { mesh_key, bind_group_data: base_key },
        )?;

        let material_entries = &descriptor.layout[MATERIAL_BIND_GROUP_INDEX].entries;
        if material_entries.ends_with(&style_entries()) {
            bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
            if let Some(kept) = style.reduced.filter(|_| !is_depth_pass) {
                let layout = &mut descriptor.layout[MATERIAL_BIND_GROUP_INDEX];
                *layout = kept.reduce(layout);
                if !kept.table
                    && let Some(fragment) = &mut descriptor.fragment
                {
                    fragment.shader_defs.push("DISSOLVE_NO_TABLE".into());
                }
            }
        } else {
            descriptor
                .layout
                .push(BindGroupLayoutDescriptor::new("dissolve_style", &style_entries()));
            bind_at(descriptor, ADDED_GROUP);
        }

        let follows_prepass = !is_depth_pass && Self::reuse_prepass_depth(descriptor, mesh_key);
        let culled = descriptor.primitive.cull_mode.take_if(|_| style.interior);
        let standard_prepass = StandardMaterial::prepass_fragment_shader();
        // Among the depth passes, only a light's key has a projection.
        let is_shadow =
            is_depth_pass && mesh_key.intersects(MeshPipelineKey::VIEW_PROJECTION_RESERVED_BITS);
        let names = [
            (true, "DISSOLVE"),
            (is_shadow, "DISSOLVE_SHADOW_PASS"),
            (follows_prepass, "DISSOLVE_CUTS_NARROWER"),
            (style.reduced.is_some_and(|kept| !kept.noise), "DISSOLVE_COMPUTES_NOISE"),
            (is_depth_pass && !is_shadow && !Self::has_exact_depth(), "DISSOLVE_CUTS_WIDER"),
            (is_same(&M::prepass_fragment_shader(), &standard_prepass), "DISSOLVE_STANDARD_BASE"),
            (culled == Some(Face::Back), "DISSOLVE_BASE_CULLS_BACK"),
            (culled == Some(Face::Front), "DISSOLVE_BASE_CULLS_FRONT"),
            (
                descriptor.primitive.cull_mode.is_none() && culled.is_none(),
                "DISSOLVE_BASE_TWO_SIDED",
            ),
            (mesh_key.contains(MeshPipelineKey::INVERT_CULLING), "DISSOLVE_MIRRORED_VIEW"),
            (style.cut == Cut::Blocky, "DISSOLVE_BLOCKY"),
            (style.cut == Cut::Dithered, "DISSOLVE_DITHERED"),
            (style.map && is_defined(descriptor, "VERTEX_UVS_A"), "DISSOLVE_MAP"),
            (style.displaces, "DISSOLVE_DISPLACES"),
            (style.sweep || style.sphere, "DISSOLVE_SHAPED"),
            (style.sweep, "DISSOLVE_SWEEP"),
            (style.cutters, "DISSOLVE_CUTTERS"),
            (style.opaque_base, "DISSOLVE_OPAQUE_BASE"),
        ];
        define(descriptor, names);

        Ok(())
    }
}

impl<M: PluginMaterial> AddsBindings for Dissolving<M> {
    fn added_layout() -> BindGroupLayoutDescriptor {
        BindGroupLayoutDescriptor::new("dissolve_style", &style_entries())
    }

    fn added_bindings(
        &self,
        (_, textures): &SystemParamItem<Self::Param>,
    ) -> Result<BindingResources, AsBindGroupError> {
        bind_style(textures, &self.style, self.progress)
    }
}

impl<M: PluginMaterial> Reducible for Dissolving<M> {
    fn reduced(
        &self,
        room: Usage,
        full: &BindGroupLayoutDescriptor,
        device: &RenderDevice,
    ) -> Option<(Self::Data, BindGroupLayoutDescriptor)> {
        let room = room.minus(Usage::of(&M::bind_group_layout_entries(device, true)));
        let (base_key, style) = self.bind_group_data();
        let kept = choose(room, style, is_custom(&M::fragment_shader()))?;
        if (style.cutters && !kept.table && self.progress == 0.0) || (style.map && !kept.map) {
            warn_once!(
                "this device has too few texture bindings left beside {} and the camera's effects, \
                 so cutters or a dissolve's map may not act on it",
                M::short_type_path()
            );
        }
        Some(((base_key, style.reduced_to(kept)), kept.reduce(full)))
    }
}

/// The most needed of our textures that fit in `room`, or `None` if they all do.
fn choose(room: Usage, style: StyleKey, has_own_shader: bool) -> Option<FragmentTextures> {
    let (mut textures, has_sampler) = (room.textures, room.samplers > 0);
    let mut take = |is_wanted: bool| {
        let fits = is_wanted && textures > 0;
        textures -= u32::from(fits);
        fits
    };
    let all_fit = has_sampler && room.textures >= 3;
    // A game's own shader may read the table for `mesh_tag`.
    let table = take(style.cutters || has_own_shader);
    let map = take(style.map && has_sampler);
    (!all_fit).then(|| FragmentTextures { table, map, noise: take(has_sampler) })
}
