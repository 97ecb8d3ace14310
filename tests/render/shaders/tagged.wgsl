// Takes its colour from the low three bits of the entity's `MeshTag`.
#import bevy_pbr::{forward_io::VertexOutput, mesh_functions::get_tag}
#ifdef DISSOLVE
#import bevy_material_fx::{dissolve::dissolve_cut, dissolve_inputs::{DissolveInput, mesh_tag}}
#endif

@fragment
fn fragment(
    in: VertexOutput,
    @builtin(front_facing) is_front: bool,
#ifdef DISSOLVE
    dissolve: DissolveInput,
#endif
) -> @location(0) vec4<f32> {
#ifdef DISSOLVE
    dissolve_cut(in, dissolve, is_front);
    let tag = mesh_tag(in.instance_index);
#else
    let tag = get_tag(in.instance_index);
#endif
    return vec4(vec3<f32>((vec3(tag) >> vec3(0u, 1u, 2u)) & vec3(1u)), 1.0);
}
