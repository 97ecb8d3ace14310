// The main pass of a dissolving `StandardMaterial`.
#import bevy_pbr::{
    decal::clustered::apply_decals,
    forward_io::VertexOutput,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
}
#ifdef VISIBILITY_RANGE_DITHER
#import bevy_pbr::pbr_functions::visibility_range_dither
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif
#import bevy_material_fx::{
    dissolve::{dissolve_albedo, dissolve_discard, dissolve_glow, dissolve_intact, dissolve_measure},
    dissolve_inputs::DissolveInput,
}

@fragment
fn fragment(vertex_output: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var in = vertex_output;
    let cut = dissolve_measure(in, dissolve, is_front);

    // A face that the base would have culled is lit as the face that it would have kept.
    in.world_normal *= select(1.0, -1.0, cut.is_turned);
    var pbr = pbr_input_from_standard_material(in, is_front != cut.is_turned);
    dissolve_discard(cut);
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    pbr.material.base_color = alpha_discard(pbr.material, pbr.material.base_color);
    apply_decals(&pbr);

    let intact = dissolve_intact(cut);
    pbr.material.base_color = vec4(dissolve_albedo(cut, pbr.material.base_color.rgb), pbr.material.base_color.a);
    pbr.material.emissive *= vec4(vec3(intact), 1.0);
    pbr.material.metallic *= intact;
    pbr.material.perceptual_roughness = mix(0.9, pbr.material.perceptual_roughness, intact);

    var color = pbr.material.base_color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    color = main_pass_post_lighting_processing(pbr, dissolve_glow(cut, color));
#ifdef OIT_ENABLED
    oit_draw(in.position, color);
    if true {
        discard;
    }
#endif
    return color;
}
