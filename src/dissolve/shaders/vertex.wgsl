#import "embedded://bevy_pbr/render/mesh.wgsl" as stock
#import bevy_pbr::forward_io::Vertex
#import bevy_material_fx::dissolve_varyings::{DissolveVaryings, dissolve_varyings}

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
