#import "embedded://bevy_pbr/render/mesh.wgsl" as stock
#import bevy_pbr::forward_io::Vertex
#import bevy_material_fx::dissolve_varyings::{DissolveVaryings, dissolve_varyings}

@vertex
fn vertex(in: Vertex) -> DissolveVaryings {
    return dissolve_varyings(in, stock::vertex(in));
}
