// What a second look keeps of the mesh's own material.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::{apply_normal_mapping, calculate_tbn_mikktspace};

struct Kept {
    uv_axes: vec4<f32>,
    uv_offset: vec2<f32>,
    // For the normal map and for the cut-out: 1 if it is on the second set of UVs.
    uv_sets: vec2<f32>,
    // Those of a `StandardMaterial` that say how to read its normal map.
    flags: u32,
    least_alpha: f32,
    padding: vec2<f32>,
}

@group(constants::EFFECT_BIND_GROUP) @binding(940) var<uniform> kept: Kept;
@group(constants::EFFECT_BIND_GROUP) @binding(941) var kept_sampler: sampler;
@group(constants::EFFECT_BIND_GROUP) @binding(942) var kept_cut_out: texture_2d<f32>;
@group(constants::EFFECT_BIND_GROUP) @binding(943) var kept_normal_map: texture_2d<f32>;

// `uvs` holds both sets.
fn kept_uv(uvs: vec4<f32>, uv_set: f32) -> vec2<f32> {
    return mat2x2(kept.uv_axes.xy, kept.uv_axes.zw) * mix(uvs.xy, uvs.zw, uv_set) + kept.uv_offset;
}

fn is_cut_out(uvs: vec4<f32>) -> bool {
    @if(DISSOLVE_KEEPS_CUT_OUT)
    return textureSampleBias(kept_cut_out, kept_sampler, kept_uv(uvs, kept.uv_sets.y), view.mip_bias).a < kept.least_alpha;
    @else return false;
}

fn kept_normal(uvs: vec4<f32>, normal: vec3<f32>, tangent: vec4<f32>) -> vec3<f32> {
    let texel = textureSampleBias(kept_normal_map, kept_sampler, kept_uv(uvs, kept.uv_sets.x), view.mip_bias).rgb;
    return apply_normal_mapping(kept.flags, calculate_tbn_mikktspace(normal, tangent), false, true, texel);
}
