import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_view_bindings::{view, view_transmission_sampler, view_transmission_texture};

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> hit: vec4<f32>;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let normal = normalize(in.world_normal);
    let rim = pow(1.0 - abs(dot(normal, normalize(view.world_position - in.world_position.xyz))), 3.0);
    let ring = saturate(1.0 - 8.0 * abs(distance(normal, hit.xyz) - 10.0 * hit.w));
    let uv = in.position.xy / view.viewport.zw + 0.004 * normal.xy;
    return textureSample(view_transmission_texture, view_transmission_sampler, uv) + vec4(0.1, 0.7, 2.4, 0.0) * (rim + ring);
}
