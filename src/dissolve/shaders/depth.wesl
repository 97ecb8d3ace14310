// The prepass and the shadow passes: Bevy's own shaders, and then the cut.

import bevy_pbr::prepass::io::{FragmentOutput, Vertex, VertexOutput};
import bevy_pbr::prepass::prepass_library as stock;
import bevy_pbr::render::pbr_functions::visibility_range_dither;
import bevy_pbr::render::pbr_prepass_library as standard;
import package::mask::shaders::inputs::DissolveInput;
import super::dissolve::{DissolveCut, dissolve_discard, dissolve_measure, dissolve_normal, sample_mask_of};
import super::varyings::{DissolveVaryings, dissolve_varyings};

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
    @if(MORPH_TARGETS) indexed.index = in.index;
    return dissolve_varyings(indexed, stock::vertex(indexed));
}

// What Bevy's `FragmentOutput` holds under MSAA, and the samples to write.
@if(DISSOLVE_MASKS_SAMPLES)
struct SmoothOutput {
    @if(NORMAL_PREPASS) @location(0) normal: vec4<f32>,
    @if(MOTION_VECTOR_PREPASS) @location(1) motion_vector: vec2<f32>,
    @builtin(sample_mask) samples: u32,
}

@if(PREPASS_FRAGMENT)
fn surface_output(vertex_output: VertexOutput, cut: DissolveCut, is_front: bool) -> FragmentOutput {
    var in = vertex_output;
    @if(NORMAL_PREPASS) in.world_normal = dissolve_normal(cut, in);
    @if(DISSOLVE_STANDARD_BASE) let out = standard::fragment(in, is_front != cut.is_turned);
    @else let out = stock::fragment(in);
    dissolve_discard(cut);
    return out;
}

@if(!PREPASS_FRAGMENT)
fn discard_holes(in: VertexOutput, cut: DissolveCut) {
    @if(DISSOLVE_STANDARD_BASE && !DISSOLVE_OPAQUE_BASE) standard::fragment(in);
    dissolve_discard(cut);
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
}

@if(DISSOLVE_MASKS_SAMPLES)
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> SmoothOutput {
    let cut = dissolve_measure(in, dissolve, is_front);
    var out: SmoothOutput;
    out.samples = sample_mask_of(cut);
    @if(PREPASS_FRAGMENT) {
        let surface = surface_output(in, cut, is_front);
        @if(NORMAL_PREPASS) out.normal = surface.normal;
        @if(MOTION_VECTOR_PREPASS) out.motion_vector = surface.motion_vector;
    } @else {
        discard_holes(in, cut);
    }
    return out;
}

@elif(PREPASS_FRAGMENT)
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    return surface_output(in, dissolve_measure(in, dissolve, is_front), is_front);
}

@else
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) {
    discard_holes(in, dissolve_measure(in, dissolve, is_front));
}
