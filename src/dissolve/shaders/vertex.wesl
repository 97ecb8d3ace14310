import bevy_pbr::render::forward_io::Vertex;
import bevy_pbr::render::mesh_library as stock;
import super::varyings::{DissolveVaryings, dissolve_varyings};

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
    @if(MORPH_TARGETS) indexed.index = in.index;
    return dissolve_varyings(indexed, stock::vertex(indexed));
}
