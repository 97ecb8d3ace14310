// Two-tone shading with an ink outline. The three DISSOLVE blocks are all that dissolving adds.

@if(DISSOLVE) import bevy_material_fx::dissolve::{dissolve_albedo, dissolve_cut, dissolve_glow};
@if(DISSOLVE) import bevy_material_fx::dissolve_inputs::DissolveInput;
import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_view_bindings::{lights, view};

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> color: vec4<f32>;

fn toon(in: VertexOutput, albedo: vec3<f32>) -> vec4<f32> {
    let normal = normalize(in.world_normal);
    let sun = step(0.25, dot(normal, lights.directional_lights[0].direction_to_light));
    let ink = step(0.3, abs(dot(normal, normalize(view.world_position - in.world_position.xyz))));
    return vec4(albedo * mix(vec3(0.18, 0.2, 0.35), vec3(1.0), sun) * ink, 1.0);
}

@fragment
fn fragment(
    in: VertexOutput,
    @builtin(front_facing) is_front: bool,
    @if(DISSOLVE) dissolve: DissolveInput,
) -> @location(0) vec4<f32> {
    @if(DISSOLVE) {
        let cut = dissolve_cut(in, dissolve, is_front);
        return dissolve_glow(cut, toon(in, dissolve_albedo(cut, color.rgb)));
    } @else {
        return toon(in, color.rgb);
    }
}
