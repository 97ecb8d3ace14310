// Reads the scene behind a field at an offset.
#define_import_path bevy_material_fx::field_refraction

#import bevy_pbr::mesh_view_bindings::{view, view_transmission_sampler, view_transmission_texture}
#ifdef FIELD_READS_DEPTH
#import bevy_pbr::{mesh_view_bindings::depth_prepass_texture, prepass_utils::prepass_depth}

// The nearest depth in one of the four texels that filtering blends. With 4x MSAA, the two samples
// on the outside of the block are enough to catch any edge that enters it.
fn nearest_in_texel(texel: vec2<f32>, outer_samples: vec2<u32>) -> f32 {
    let at = vec4(texel, 0.0, 0.0);
#ifdef MULTISAMPLED
    let samples = textureNumSamples(depth_prepass_texture);
    if samples == 4u {
        return max(prepass_depth(at, outer_samples.x), prepass_depth(at, outer_samples.y));
    }
    var nearest = 0.0;
    for (var index = 0u; index < samples; index++) {
        nearest = max(nearest, prepass_depth(at, index));
    }
    return nearest;
#else
    return prepass_depth(at, 0u);
#endif
}
#endif

// Keeps the filter off the other views of a split screen.
fn within_view(pixel: vec2<f32>) -> vec2<f32> {
    return clamp(pixel, view.viewport.xy + 0.501, view.viewport.xy + view.viewport.zw - 0.501);
}

// Whether filtering at `pixel` would pick up something nearer than `depth`.
fn is_foreground(pixel: vec2<f32>, depth: f32) -> bool {
#ifdef FIELD_READS_DEPTH
    let corner = floor(pixel - 0.5);
    let top = max(nearest_in_texel(corner, vec2(0u, 2u)), nearest_in_texel(corner + vec2(1.0, 0.0), vec2(0u, 1u)));
    let bottom = max(nearest_in_texel(corner + vec2(0.0, 1.0), vec2(2u, 3u)), nearest_in_texel(corner + 1.0, vec2(1u, 3u)));
    return max(top, bottom) > depth;
#else
    return false;
#endif
}

fn scene_color(pixel: vec2<f32>) -> vec4<f32> {
    let uv = pixel / vec2<f32>(textureDimensions(view_transmission_texture));
    return textureSampleLevel(view_transmission_texture, view_transmission_sampler, uv, 0.0);
}

// The scene at `pixel + shift`, or `otherwise` if that is in front of the field.
fn scene_color_or(pixel: vec3<f32>, shift: vec2<f32>, otherwise: vec4<f32>) -> vec4<f32> {
    let source = within_view(pixel.xy + shift);
    return select(scene_color(source), otherwise, is_foreground(source, pixel.z));
}
