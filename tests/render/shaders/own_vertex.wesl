// A vertex shader written as the manual says. It leaves `instance_index` at 0.

@if(DISSOLVE) import bevy_material_fx::dissolve::{dissolve_cut, dissolve_glow};
@if(DISSOLVE) import bevy_material_fx::dissolve_inputs::{DissolveInput, dissolve_input};
import bevy_pbr::render::forward_io::{Vertex, VertexOutput};
import bevy_pbr::render::mesh_functions::get_world_from_local;
import bevy_pbr::render::view_transformations::position_world_to_clip;

struct Output {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    @location(1) world_normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(6) @interpolate(flat) instance_index: u32,
    @if(DISSOLVE) @location(10) noise: vec3<f32>,
    @if(DISSOLVE) @location(11) @interpolate(flat) progress: f32,
}

@vertex
fn vertex(in: Vertex) -> Output {
    var out: Output;
    out.world_position = get_world_from_local(in.instance_index) * vec4(in.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    @if(DISSOLVE) {
        let dissolve = dissolve_input(in.instance_index, in.position, out.world_position.xyz);
        out.noise = dissolve.noise;
        out.progress = dissolve.progress;
    }
    return out;
}

@fragment
fn fragment(
    in: VertexOutput,
    @builtin(front_facing) is_front: bool,
    @if(DISSOLVE) dissolve: DissolveInput,
) -> @location(0) vec4<f32> {
    @if(DISSOLVE) return dissolve_glow(dissolve_cut(in, dissolve, is_front), vec4(0.0, 1.0, 0.0, 1.0));
    @else return vec4(0.0, 1.0, 0.0, 1.0);
}
