// What both effects need to read the baked noise and the game's noise map.

@group(constants::EFFECT_BIND_GROUP) @binding(241) var tiling_sampler: sampler;

struct NoiseMap {
    tiling_offset: vec4<f32>,
    channel: vec4<f32>,
    cdf_starts: array<vec4<f32>, 4>,
    cdf_slopes: array<vec4<f32>, 4>,
}

fn has_image(map: NoiseMap) -> bool {
    return any(map.channel != vec4(0.0));
}

// Histogram equalisation: the share of the image that is darker than this texel.
fn equalised(map: NoiseMap, texel: vec4<f32>) -> f32 {
    let value = dot(texel, map.channel);
    let steps = saturate((value - map.cdf_starts[0]) * map.cdf_slopes[0])
        + saturate((value - map.cdf_starts[1]) * map.cdf_slopes[1])
        + saturate((value - map.cdf_starts[2]) * map.cdf_slopes[2])
        + saturate((value - map.cdf_starts[3]) * map.cdf_slopes[3]);
    return dot(steps, vec4(1.0 / 16.0));
}

// Three unrelated values from 0 to 1.
fn random(seed: u32) -> vec3<f32> {
    var bits = vec3(seed) * vec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u) + vec3(0x68e31da4u, 0xb5297a4du, 0x1b56c4e9u);
    bits = (bits ^ (bits >> vec3(16u))) * 0x7feb352du;
    bits = (bits ^ (bits >> vec3(15u))) * 0x846ca68bu;
    return vec3<f32>(bits >> vec3(8u)) / 16777216.0;
}
