// Reads the opaque scene's depth and colour. Pixels are counted from the corner of the target.

import bevy_pbr::render::mesh_view_bindings::view;

// The numbers are above those that Bevy declares in this group.
@group(1) @binding(100) var scene_depths: texture_2d<f32>;
@group(1) @binding(101) var scene_colors: texture_2d<f32>;
@group(1) @binding(102) var linear_sampler: sampler;
@group(1) @binding(103) var nearest_sampler: sampler;

// Keeps a read, filtered or not, off the other views of a split screen.
fn within_view(pixel: vec2<f32>) -> vec2<f32> {
    let viewport = view.main_pass_viewport;
    return clamp(pixel, viewport.xy + 0.501, viewport.xy + viewport.zw - 0.501);
}

// The nearest depth in a pixel. It is 0 for the sky, and everywhere if depth cannot be read.
fn scene_depth(pixel: vec2<f32>) -> f32 {
    let uv = (floor(pixel) + 0.5) / vec2<f32>(textureDimensions(scene_depths));
    return textureSampleLevel(scene_depths, nearest_sampler, uv, 0.0).x;
}

fn scene_color(pixel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(scene_colors, linear_sampler, pixel / vec2<f32>(textureDimensions(scene_colors)), 0.0);
}

// Bevy's own conversions use `view.viewport`, which is too large when an upscaler is on.
fn pixel_to_ndc(pixel: vec2<f32>) -> vec2<f32> {
    return (pixel - view.main_pass_viewport.xy) / view.main_pass_viewport.zw * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
}

fn ndc_to_pixel(ndc: vec2<f32>) -> vec2<f32> {
    return (ndc * vec2(0.5, -0.5) + 0.5) * view.main_pass_viewport.zw + view.main_pass_viewport.xy;
}
