#import bevy_pbr::forward_io::VertexOutput
#ifdef DISSOLVE
#import bevy_material_fx::{disolve::dissolve_cut, dissolve_inputs::DissolveInput}
#endif

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
#ifdef DISSOLVE
    dissolve_cut(in, DissolveInput(), true);
#endif
    return vec4(0.0, 1.0, 0.0, 1.0);
}
