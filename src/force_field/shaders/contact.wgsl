// Finds how far a point of the field is from where the field meets the scene. All in view space.
#define_import_path bevy_material_fx::field_contact

#ifdef FIELD_READS_DEPTH
#import bevy_pbr::{
    mesh_view_bindings::view,
    prepass_utils::prepass_depth,
    view_transformations::{ndc_to_frag_coord, frag_coord_to_ndc, position_ndc_to_view, position_view_to_ndc},
}
#import bevy_material_fx::field_inputs::{falloff, safe_normalize}

// A surface seen at a grazing angle lies far behind the band that it causes. This many band widths
// allows for views down to about five degrees.
const MAX_GAP: f32 = 12.0;

fn scene_depth(pixel: vec2<f32>) -> f32 {
    let inside = clamp(pixel, view.viewport.xy + 0.5, view.viewport.xy + view.viewport.zw - 0.5);
    // The sky has depth 0, which a perspective projection would divide by.
    return max(prepass_depth(vec4(inside, 0.0, 0.0), 0u), 1e-12);
}

fn scene_ndc(pixel: vec2<f32>) -> vec3<f32> {
    return frag_coord_to_ndc(vec4(pixel, scene_depth(pixel), 1.0));
}

// Of the two neighbours, the nearer in depth is on the same surface.
fn depth_step(center: f32, pixel: vec2<f32>, step: vec2<f32>) -> f32 {
    let ahead = scene_depth(pixel + step) - center;
    let behind = center - scene_depth(pixel - step);
    return select(behind, ahead, abs(ahead) < abs(behind));
}

// A plane stays a plane under projection, so it is found among the depths and brought back whole.
fn scene_normal_at(pixel: vec2<f32>, ndc: vec3<f32>) -> vec3<f32> {
    let steps = vec2(depth_step(ndc.z, pixel, vec2(1.0, 0.0)), depth_step(ndc.z, pixel, vec2(0.0, 1.0)));
    let normal = vec3(steps * view.viewport.zw * vec2(-0.5, 0.5), 1.0);
    return safe_normalize((vec4(normal, -dot(normal, ndc)) * view.clip_from_view).xyz);
}

// The contact glow from 0 to 1. `pixel_size` is in world units.
fn contact_at(pixel: vec2<f32>, point: vec3<f32>, normal: vec3<f32>, width: f32, pixel_size: f32) -> f32 {
    let ndc = scene_ndc(pixel);
    let scene = position_ndc_to_view(ndc);
    let gap = distance(point, scene) / width;
    if gap > MAX_GAP {
        return 0.0;
    }

    // The two tangent planes meet in a line, and the distance to it does not depend on the view.
    let scene_normal = scene_normal_at(pixel, ndc);
    let slope = scene_normal - normal * dot(scene_normal, normal);
    let height = dot(point - scene, scene_normal);
    let to_line = slope * (-height / max(dot(slope, slope), 1e-8));
    let apart = abs(height) / max(length(slope), 1e-4);
    // With MSAA, a pixel on the outline of something in front has that thing's depth.
    let is_in_front = scene.z > point.z && abs(height) > 1.5 * pixel_size;
    if apart >= width || is_in_front {
        return 0.0;
    }

    // Planes go on for ever and objects do not, so see whether anything is really on that line.
    let meeting = point + to_line;
    let found = position_ndc_to_view(scene_ndc(floor(ndc_to_frag_coord(position_view_to_ndc(meeting).xy)) + 0.5));
    let sight = select(safe_normalize(found), vec3(0.0, 0.0, -1.0), view.clip_from_view[3].w == 1.0);
    let toward_plane = dot(sight, scene_normal);
    let missed_by = dot(found - scene, scene_normal) * toward_plane / (max(toward_plane * toward_plane, 1e-6) * width);
    let touching = 1.0 - smoothstep(0.25, 0.75, missed_by);
    return falloff(apart, width) * touching * (1.0 - smoothstep(0.7 * MAX_GAP, MAX_GAP, gap));
}
#endif
