// The prepass and the shadow passes: Bevy's own shaders, after the cut.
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
    dissolve::dissolve_cut,
    dissolve_inputs::DissolveInput,
    dissolve_varyings::{DissolveVaryings, dissolve_varyings},
}

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    return dissolve_varyings(in, stock::vertex(in));
}

#ifdef PREPASS_FRAGMENT

@fragment
fn fragment(vertex_output: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var in = vertex_output;
    let cut = dissolve_cut(in, dissolve, is_front);
#ifdef NORMAL_PREPASS
    in.world_normal *= select(1.0, -1.0, cut.is_turned);
#endif
#ifdef DISSOLVE_STANDARD_BASE
    return standard::fragment(in, is_front != cut.is_turned);
#else
    return stock::fragment(in);
#endif
}

#else

@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) {
    dissolve_cut(in, dissolve, is_front);
#ifdef DISSOLVE_STANDARD_BASE
#ifndef DISSOLVE_OPAQUE_BASE
    standard::fragment(in);
#endif
#endif
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
}

#endif
