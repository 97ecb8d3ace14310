//! Turns a base material's pipelines into ones that make the cut.

use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey},
    prelude::*,
    render::render_resource::*,
    shader::{ShaderDefVal, ShaderRef},
};

use super::key::DissolveKey;
use crate::{
    engine::{
        batching::ADDED_GROUP,
        own_depth,
        pipelines::{define, define_in_both_stages, is_defined},
    },
    mask::{
        features::{Cap, Features, Side},
        textures::mask_entries,
    },
    textures::bind_at,
};

const SURFACE_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/surface.wesl";
pub(super) const DEPTH_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/depth.wesl";
pub(super) const VERTEX_SHADER: &str = "embedded://bevy_material_fx/dissolve/shaders/vertex.wesl";

fn is_same(a: &ShaderRef, b: &ShaderRef) -> bool {
    matches!((a, b), (ShaderRef::Path(a), ShaderRef::Path(b)) if a == b)
}

/// Whether it is a shader of the game's, which stays and makes the cut itself.
pub(super) fn is_custom(shader: &ShaderRef) -> bool {
    let standard =
        [StandardMaterial::fragment_shader(), StandardMaterial::prepass_fragment_shader()];
    !matches!(shader, ShaderRef::Default) && !standard.iter().any(|bevys| is_same(shader, bevys))
}

pub(super) fn unless_custom(base: ShaderRef, ours: &'static str) -> ShaderRef {
    if is_custom(&base) { base } else { ours.into() }
}

pub(super) fn fragment_shader<M: Material>() -> ShaderRef {
    if has_standard_surface::<M>() { SURFACE_SHADER.into() } else { M::fragment_shader() }
}

fn has_standard_surface<M: Material>() -> bool {
    is_same(&M::fragment_shader(), &StandardMaterial::fragment_shader())
}

/// Only our own shaders are known to give the same depth in both passes, to the last bit.
fn has_exact_depth<M: Material>() -> bool {
    let others = [M::vertex_shader(), M::prepass_vertex_shader(), M::prepass_fragment_shader()];
    has_standard_surface::<M>() && !others.iter().any(is_custom)
}

pub(super) fn mask_layout() -> BindGroupLayoutDescriptor {
    BindGroupLayoutDescriptor::new("dissolve_mask", &mask_entries())
}

/// Where the depth that the main pass tests against comes from.
#[derive(Clone, Copy, PartialEq)]
enum EarlyDepth {
    /// It has none that rejects the holes.
    None,
    Prepass,
    Own,
}

/// Lets the GPU reject fragments of the main pass before it shades them, which it cannot do for
/// a shader that both discards and writes depth.
fn use_early_depth<M: Material>(
    descriptor: &mut RenderPipelineDescriptor,
    mesh_key: MeshPipelineKey,
    key: DissolveKey,
) -> EarlyDepth {
    // A blended material writes no depth, in either pass.
    let Some(depth) = (descriptor.depth_stencil.as_mut())
        .filter(|depth| !key.has_transmissive_base && depth.depth_write_enabled == Some(true))
    else {
        return EarlyDepth::None;
    };
    let is_in_prepass = mesh_key.contains(MeshPipelineKey::DEPTH_PREPASS)
            // A mirror's prepass culls the wrong faces.
            && !mesh_key.contains(MeshPipelineKey::INVERT_CULLING)
            && M::enable_prepass();
    let is_exact =
        has_exact_depth::<M>() && depth.depth_compare == Some(CompareFunction::GreaterEqual);
    let Features { side, dissolves, .. } = key.features;
    // Scenery has little behind its holes to make up for a second cut.
    let lays_own = is_exact && key.has_opaque_base && side == Side::Alone && dissolves;
    if is_in_prepass || lays_own {
        depth.depth_write_enabled = Some(false);
    }
    if !(is_exact && (is_in_prepass || lays_own)) {
        return EarlyDepth::None;
    }
    depth.depth_compare = Some(CompareFunction::Equal);
    if is_in_prepass {
        return EarlyDepth::Prepass;
    }
    own_depth::ask_for_twin(descriptor);
    EarlyDepth::Own
}

/// Whether the cut keeps some of a pixel's samples. The prepass and the main pass must agree.
fn smooths_outline<M: Material>(
    pipeline: &MaterialPipeline,
    mesh_key: MeshPipelineKey,
    features: Features,
) -> bool {
    let blend = mesh_key.intersection(MeshPipelineKey::BLEND_RESERVED_BITS);
    mesh_key.msaa_samples() > 1
        && has_exact_depth::<M>()
        // That marks WebGL2's class of device, which has no sample mask.
        && !pipeline.mesh_pipeline.skins_use_uniform_buffers
        // The two may not be used together.
        && blend != MeshPipelineKey::BLEND_ALPHA_TO_COVERAGE
        // A cap or a second look meets the cut pixel by pixel, and blocks have no slope.
        && (features.side, features.cap) == (Side::Alone, Cap::None)
        && !features.cut.has_blocks()
}

pub(super) fn specialize<M: Material>(
    pipeline: &MaterialPipeline,
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
    base_key: MaterialPipelineKey<M>,
    key: DissolveKey,
) -> Result<(), SpecializedMeshPipelineError> {
    let (mesh_key, features) = (base_key.mesh_key, key.features);
    let is_depth_pass = is_defined(descriptor, "PREPASS_PIPELINE");

    let is_solid =
        features.is_uncut_in(descriptor) && key.has_opaque_base && !features.kept.cut_out;
    if is_solid {
        let writes_nothing = !is_defined(descriptor, "PREPASS_FRAGMENT")
            && !is_defined(descriptor, "VISIBILITY_RANGE_DITHER")
            && !is_custom(&M::prepass_fragment_shader());
        descriptor.fragment.take_if(|_| is_depth_pass && writes_nothing);
    // Bevy also leaves the stage out for `Multiply` and `AlphaToCoverage`.
    } else if descriptor.fragment.is_none()
        && matches!(M::prepass_vertex_shader(), ShaderRef::Default)
    {
        descriptor.fragment = Some(FragmentState {
            shader: descriptor.vertex.shader.clone(),
            shader_defs: descriptor.vertex.shader_defs.clone(),
            ..default()
        });
    }
    M::specialize(pipeline, descriptor, layout, base_key)?;

    let material_entries = &descriptor.layout[MATERIAL_BIND_GROUP_INDEX].entries;
    if material_entries.ends_with(&mask_entries()) {
        bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
        if let Some(kept) = key.reduced.filter(|_| !is_depth_pass) {
            let layout = &mut descriptor.layout[MATERIAL_BIND_GROUP_INDEX];
            *layout = kept.reduce(layout);
            if !kept.table
                && let Some(fragment) = &mut descriptor.fragment
            {
                fragment.shader_defs.push("DISSOLVE_NO_TABLE".into());
            }
        }
    } else {
        descriptor.layout.push(mask_layout());
        bind_at(descriptor, ADDED_GROUP);
    }

    let early_depth = if is_depth_pass {
        EarlyDepth::None
    } else {
        use_early_depth::<M>(descriptor, mesh_key, key)
    };
    descriptor.primitive.cull_mode = features.kept.wound(descriptor.primitive.cull_mode);
    // Among the depth passes, only a light's key has a projection.
    let is_shadow =
        is_depth_pass && mesh_key.intersects(MeshPipelineKey::VIEW_PROJECTION_RESERVED_BITS);
    let shadows_caps = is_shadow && features.cap != Cap::None;
    let draws_backs = features.interior || features.kept.back_faces || shadows_caps;
    let culled = descriptor.primitive.cull_mode.take_if(|_| draws_backs);
    let has_interior = features.side == Side::Alone || features.interior;
    let is_two_sided = descriptor.primitive.cull_mode.is_none() && culled.is_none();
    let standard_prepass = StandardMaterial::prepass_fragment_shader();
    let smooths = smooths_outline::<M>(pipeline, mesh_key, features);
    if smooths {
        let samples = ShaderDefVal::UInt("DISSOLVE_SAMPLES".into(), mesh_key.msaa_samples());
        define_in_both_stages(descriptor, samples);
    }
    let names = [
        (smooths, "DISSOLVE_SMOOTHS"),
        // After an early depth, the test for equal depth picks the samples.
        (smooths && early_depth == EarlyDepth::None, "DISSOLVE_MASKS_SAMPLES"),
        (true, "DISSOLVE"),
        (is_shadow, "DISSOLVE_SHADOW_PASS"),
        (shadows_caps, "DISSOLVE_SHADOWS_CAPS"),
        (early_depth == EarlyDepth::Prepass, "DISSOLVE_CUTS_NARROWER"),
        (key.reduced.is_some_and(|kept| !kept.noise), "DISSOLVE_COMPUTES_NOISE"),
        (is_depth_pass && !is_shadow && !has_exact_depth::<M>(), "DISSOLVE_CUTS_WIDER"),
        (is_same(&M::prepass_fragment_shader(), &standard_prepass), "DISSOLVE_STANDARD_BASE"),
        (culled == Some(Face::Back), "DISSOLVE_BASE_CULLS_BACK"),
        (culled == Some(Face::Front), "DISSOLVE_BASE_CULLS_FRONT"),
        (is_two_sided && has_interior, "DISSOLVE_BASE_TWO_SIDED"),
        (mesh_key.contains(MeshPipelineKey::INVERT_CULLING), "DISSOLVE_MIRRORED_VIEW"),
        (key.is_pinned, "DISSOLVE_PINNED_LOOK"),
        (key.has_opaque_base, "DISSOLVE_OPAQUE_BASE"),
    ];
    define(descriptor, names);
    features.define(descriptor);
    Ok(())
}
