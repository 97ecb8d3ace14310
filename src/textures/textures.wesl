// Samples the baked noise and the game's noise map.

@group(constants::EFFECT_BIND_GROUP) @binding(241) var tiling_sampler: sampler;
@group(constants::EFFECT_BIND_GROUP) @binding(242) var noise_volume: texture_3d<f32>;
@group(constants::EFFECT_BIND_GROUP) @binding(244) var map_image: texture_2d<f32>;

struct NoiseMap {
    tiling_offset: vec4<f32>,
    channel: vec4<f32>,
    cdf_starts: array<vec4<f32>, 4>,
    cdf_slopes: array<vec4<f32>, 4>,
}

// Two unrelated values, each spread evenly from 0 to 1.
fn noise_at(tiles: vec3<f32>) -> vec2<f32> {
    return textureSampleLevel(noise_volume, tiling_sampler, tiles, 0.0).rg;
}

// From the coarsest mip whose texels are no larger than a pixel.
fn noise_for_pixel(tiles: vec3<f32>, tiles_per_pixel: f32) -> vec2<f32> {
    let texels_per_pixel = tiles_per_pixel * f32(textureDimensions(noise_volume).x);
    return textureSampleLevel(noise_volume, tiling_sampler, tiles, floor(log2(max(texels_per_pixel, 1.0)))).rg;
}

fn has_image(map: NoiseMap) -> bool {
    return any(map.channel != vec4(0.0));
}

// Histogram equalisation: the share of the image that is darker than it is here. Always from the
// first mip, so that a shadow pass reads what the camera does.
fn equalised_map(map: NoiseMap, uv: vec2<f32>) -> f32 {
    let value = dot(textureSampleLevel(map_image, tiling_sampler, uv, 0.0), map.channel);
    let steps = saturate((value - map.cdf_starts[0]) * map.cdf_slopes[0])
        + saturate((value - map.cdf_starts[1]) * map.cdf_slopes[1])
        + saturate((value - map.cdf_starts[2]) * map.cdf_slopes[2])
        + saturate((value - map.cdf_starts[3]) * map.cdf_slopes[3]);
    return dot(steps, vec4(1.0 / 16.0));
}

// An image laid on once is not meant to tile, so its far border must not bleed in.
fn map_uv(map: NoiseMap, uv: vec2<f32>) -> vec2<f32> {
    let half_texel = 0.5 / vec2<f32>(textureDimensions(map_image));
    let laid_once = all(map.tiling_offset == vec4(1.0, 1.0, 0.0, 0.0)) && all(abs(uv - 0.5) < vec2(0.501));
    let tiled = uv * map.tiling_offset.xy + map.tiling_offset.zw;
    return select(tiled, clamp(uv, half_texel, 1.0 - half_texel), laid_once);
}

// Three unrelated values from 0 to 1.
fn random(seed: u32) -> vec3<f32> {
    var bits = vec3(seed) * vec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u) + vec3(0x68e31da4u, 0xb5297a4du, 0x1b56c4e9u);
    bits = (bits ^ (bits >> vec3(16u))) * 0x7feb352du;
    bits = (bits ^ (bits >> vec3(15u))) * 0x846ca68bu;
    return vec3<f32>(bits >> vec3(8u)) / 16777216.0;
}
