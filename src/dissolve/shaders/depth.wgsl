// The prepass and the shadow passes: Bevy's own shaders, and then the cut.
#import "embedded://bevy_pbr/prepass/prepass.wgsl" as stock
#ifdef DISSOLVE_STANDARD_BASE
#import "embedded://bevy_pbr/render/pbr_prepass.wgsl" as standard
#endif
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif
#ifdef VISIBILITY_RANGE_DITHER
#import bevy_pbr::pbr_functions::visibility_range_dither
#endif
#import bevy_material_fx::{
    dissolve::{dissolve_discard, dissolve_measure},
    dissolve_inputs::DissolveInput,
    dissolve_varyings::{DissolveVaryings, dissolve_varyings},
}

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
#ifdef MORPH_TARGETS
    indexed.index = in.index;
#endif
    return dissolve_varyings(indexed, stock::vertex(indexed));
}

#ifdef PREPASS_FRAGMENT

@fragment
fn fragment(vertex_output: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var in = vertex_output;
    let cut = dissolve_measure(in, dissolve, is_front);
#ifdef NORMAL_PREPASS
    in.world_normal *= select(1.0, -1.0, cut.is_turned);
#endif
#ifdef DISSOLVE_STANDARD_BASE
    let out = standard::fragment(in, is_front != cut.is_turned);
#else
    let out = stock::fragment(in);
#endif
    dissolve_discard(cut);
    return out;
}

#else

@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) {
    let cut = dissolve_measure(in, dissolve, is_front);
#ifdef DISSOLVE_STANDARD_BASE
#ifndef DISSOLVE_OPAQUE_BASE
    standard::fragment(in);
#endif
#endif
    dissolve_discard(cut);
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
}

#endif
