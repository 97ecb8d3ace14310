// The prepass and the shadow passes: Bevy's own shaders, and then the cut.

import bevy_pbr::prepass::io::{FragmentOutput, Vertex, VertexOutput};
import bevy_pbr::prepass::prepass_library as stock;
import bevy_pbr::render::pbr_functions::visibility_range_dither;
import bevy_pbr::render::pbr_prepass_library as standard;
import package::mask::shaders::inputs::DissolveInput;
import super::dissolve::{dissolve_discard, dissolve_measure, dissolve_normal};
import super::varyings::{DissolveVaryings, dissolve_varyings};

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
    @if(MORPH_TARGETS) indexed.index = in.index;
    return dissolve_varyings(indexed, stock::vertex(indexed));
}

@if(PREPASS_FRAGMENT)
@fragment
fn fragment(vertex_output: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var in = vertex_output;
    let cut = dissolve_measure(in, dissolve, is_front);
    @if(NORMAL_PREPASS) in.world_normal = dissolve_normal(cut, in);
    @if(DISSOLVE_STANDARD_BASE) let out = standard::fragment(in, is_front != cut.is_turned);
    @else let out = stock::fragment(in);
    dissolve_discard(cut);
    return out;
}

@else
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) {
    let cut = dissolve_measure(in, dissolve, is_front);
    @if(DISSOLVE_STANDARD_BASE && !DISSOLVE_OPAQUE_BASE) standard::fragment(in);
    dissolve_discard(cut);
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
}
