@if(DISSOLVE) import bevy_material_fx::disolve::dissolve_cut;
@if(DISSOLVE) import bevy_material_fx::dissolve_inputs::DissolveInput;
import bevy_pbr::render::forward_io::VertexOutput;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    @if(DISSOLVE) dissolve_cut(in, DissolveInput(), true);
    return vec4(0.0, 1.0, 0.0, 1.0);
}
