import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::pbr_fragment::pbr_input_from_standard_material;
import bevy_pbr::render::pbr_functions::apply_pbr_lighting;

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> progress: f32;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let depth = 0.5 + 0.5 * sin(in.uv.x * 40.0) * sin(in.uv.y * 20.0) - progress;
    if depth < 0.0 {
        discard;
    }
    return apply_pbr_lighting(pbr_input_from_standard_material(in, is_front)) + vec4(8.0, 2.0, 0.0, 0.0) * step(depth, 0.08);
}
