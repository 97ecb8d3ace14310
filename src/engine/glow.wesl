// Takes added light through the camera's fog and tonemapper, and into the picture.

import bevy_core_pipeline::oit::draw::oit_draw;
import bevy_core_pipeline::tonemapping::tone_mapping;
import bevy_pbr::render::mesh_view_bindings as view_bindings;
import bevy_pbr::render::pbr_functions::apply_fog;

const MAX_BRIGHTNESS: f32 = 1000.0;
// The brightness at which a glow is half opaque.
const HALF_OPAQUE: f32 = 0.12;

// From 0 to 1: how solid a glow of this brightness looks.
fn opacity_of(brightness: f32) -> f32 {
    return brightness / (brightness + HALF_OPAQUE);
}

// `glow` is premultiplied. Fog and tonemappers lift black, and the scene behind has had that
// lift already, so each is applied as a difference from black.
fn glow_as_seen(glow: vec4<f32>, world_position: vec3<f32>, pixel: vec2<f32>) -> vec4<f32> {
    var light = clamp(glow.rgb, vec3(0.0), vec3(MAX_BRIGHTNESS));
    var cover = saturate(glow.a);
    @if(DISTANCE_FOG) {
        let eye = view_bindings::view.world_position;
        let clear = saturate(
            apply_fog(view_bindings::fog, vec4(1.0), world_position, eye, pixel).rgb
                - apply_fog(view_bindings::fog, vec4(0.0), world_position, eye, pixel).rgb
        );
        light *= clear;
        cover *= clear.g;
    }
    @if(TONEMAP_IN_SHADER) {
        let grading = view_bindings::view.color_grading;
        let black = tone_mapping(vec4(0.0), grading).rgb;
        light = max(tone_mapping(vec4(light, 1.0), grading).rgb - black, vec3(0.0));
    }
    return vec4(light, cover);
}

// What a fragment shader returns for `glow`. `glow.rs` sets the blending to match.
fn glow_output(glow: vec4<f32>, world_position: vec3<f32>, position: vec4<f32>) -> vec4<f32> {
    var color = glow_as_seen(glow, world_position, position.xy);
    @if(GLOW_ONLY_ADDS) {
        // Alpha holds nothing back here. It lets the glow show when a clear target is laid on another.
        let opacity = max(color.a, opacity_of(max(color.r, max(color.g, color.b))));
        @if(GLOW_USES_OIT) {
            if opacity > 0.0 {
                oit_draw(position, color);
            }
            color = vec4(0.0);
        }
        color.a = opacity;
    }
    return color;
}

fn is_orthographic() -> bool {
    return view_bindings::view.clip_from_view[3].w == 1.0;
}

// The size of a pixel in world units, at a point whose clip position has this `w`.
fn pixel_size(clip_w: f32) -> f32 {
    let view = view_bindings::view;
    return 2.0 * abs(clip_w / view.clip_from_view[1][1]) / view.main_pass_viewport.w;
}
