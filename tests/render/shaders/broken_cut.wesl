// It draws by itself, and fails to compile once it dissolves.

import bevy_pbr::render::forward_io::VertexOutput;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    @if(DISSOLVE) dissolve_cut(in);
    return vec4(0.0, 1.0, 0.0, 1.0);
}
