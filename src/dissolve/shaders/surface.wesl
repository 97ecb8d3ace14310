// The main pass of a dissolving `StandardMaterial`.

import bevy_core_pipeline::oit::draw::oit_draw;
import bevy_pbr::decal::clustered::apply_decals;
import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::pbr_fragment::pbr_input_from_standard_material;
import bevy_pbr::render::pbr_functions::{alpha_discard, apply_pbr_lighting, main_pass_post_lighting_processing, visibility_range_dither};
import bevy_pbr::render::pbr_types;
import package::mask::shaders::inputs::DissolveInput;
import super::dissolve::{dissolve_albedo, dissolve_cut, dissolve_discard, dissolve_glow, dissolve_intact, dissolve_measure, dissolve_normal, dissolve_roughness, sample_mask_of};

struct SurfaceOutput {
    @location(0) color: vec4<f32>,
    @if(DISSOLVE_MASKS_SAMPLES) @builtin(sample_mask) samples: u32,
}

// Only an opaque base lays its own depth.
@if(LAYS_OWN_DEPTH && DISSOLVE_SMOOTHS)
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> @builtin(sample_mask) u32 {
    let cut = dissolve_cut(in, dissolve, is_front);
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    return sample_mask_of(cut);
}

@elif(LAYS_OWN_DEPTH)
@fragment
fn fragment(in: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) {
    dissolve_cut(in, dissolve, is_front);
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
}

@else
@fragment
fn fragment(vertex_output: VertexOutput, dissolve: DissolveInput, @builtin(front_facing) is_front: bool) -> SurfaceOutput {
    var in = vertex_output;
    let cut = dissolve_measure(in, dissolve, is_front);

    // A face that the base would have culled is lit as the face that it would have kept.
    in.world_normal = dissolve_normal(cut, in);
    var pbr = pbr_input_from_standard_material(in, is_front != cut.is_turned);
    // Shadows are biased along this one.
    @if(DISSOLVE_KEEPS_NORMAL_MAP)
    pbr.world_normal = vertex_output.world_normal * sign(dot(pbr.world_normal, vertex_output.world_normal));
    dissolve_discard(cut);
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    pbr.material.base_color = alpha_discard(pbr.material.flags, pbr.material.alpha_cutoff, pbr.material.base_color);
    apply_decals(&pbr);

    let intact = dissolve_intact(cut);
    pbr.material.base_color = vec4(dissolve_albedo(cut, pbr.material.base_color.rgb), pbr.material.base_color.a);
    pbr.material.emissive *= vec4(vec3(intact), 1.0);
    pbr.material.metallic *= intact;
    pbr.material.perceptual_roughness = mix(dissolve_roughness(cut), pbr.material.perceptual_roughness, intact);

    var color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    color = dissolve_glow(cut, color);
    @if(DISSOLVE_SMOOTHS && !DISSOLVE_DITHERED && !TONEMAP_IN_SHADER) {
        // Samples are averaged before they are tonemapped, so one that is far above white would fill its pixel.
        let excess = max(max(color.r, max(color.g, color.b)) - 1.0, 0.0);
        color = vec4(color.rgb / (1.0 + excess * (1.0 - cut.coverage)), color.a);
    }
    color = main_pass_post_lighting_processing(pbr, color);
    @if(MATERIAL_OIT_ENABLED) {
        // The other blended modes are premultiplied by now.
        let alpha_mode = pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
        let is_straight = alpha_mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND;
        oit_draw(in.position, vec4(color.rgb * select(1.0, color.a, is_straight), color.a));
        if true {
            discard;
        }
    }
    @if(DISSOLVE_MASKS_SAMPLES) return SurfaceOutput(color, sample_mask_of(cut));
    @else return SurfaceOutput(color);
}
