// Bends its mesh and cuts stripes out of it. It has no prepass shader to do the same.

import bevy_pbr::render::forward_io::{Vertex, VertexOutput};
import bevy_pbr::render::mesh_functions::get_world_from_local;
import bevy_pbr::render::view_transformations::position_world_to_clip;

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
    let bent = in.position + vec3(0.3 * sin(3.0 * in.position.y), 0.0, -0.2);
    out.world_position = get_world_from_local(in.instance_index) * vec4(bent, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.uv = in.uv;
    return out;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    if fract(in.uv.y * 4.0) < 0.3 {
        discard;
    }
    return vec4(in.uv, 0.0, 1.0);
}
