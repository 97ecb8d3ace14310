// Takes its colour from the low three bits of the entity's `MeshTag`.

@if(DISSOLVE) import bevy_material_fx::dissolve::dissolve_cut;
@if(DISSOLVE) import bevy_material_fx::dissolve_inputs::{DissolveInput, mesh_tag};
import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_functions::get_tag;

@fragment
fn fragment(
    in: VertexOutput,
    @builtin(front_facing) is_front: bool,
    @if(DISSOLVE) dissolve: DissolveInput,
) -> @location(0) vec4<f32> {
    @if(DISSOLVE) {
        dissolve_cut(in, dissolve, is_front);
        let tag = mesh_tag(in.instance_index);
    } @else {
        let tag = get_tag(in.instance_index);
    }
    return vec4(vec3<f32>((vec3(tag) >> vec3(0u, 1u, 2u)) & vec3(1u)), 1.0);
}
