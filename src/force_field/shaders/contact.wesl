// Finds how far a point of the field is from where the field meets the scene. All in view space.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::view_transformations::{position_ndc_to_view, position_view_to_ndc};
import package::engine::glow::is_orthographic;
import package::engine::scene_copy::scene::{ndc_to_pixel, pixel_to_ndc, scene_depth, within_view};
import super::inputs::{falloff, safe_normalize};

// A surface seen at a grazing angle lies far behind the band that it causes. This many band widths
// allows for views down to about five degrees.
const MAX_GAP: f32 = 12.0;
// At that angle, how many pixel widths of depth part a point from the sample that stands for it.
const MAX_SLANT: f32 = 10.0;

fn depth_at(pixel: vec2<f32>) -> f32 {
    // The sky has depth 0, which a perspective projection would divide by.
    return max(scene_depth(within_view(pixel)), 1e-12);
}

fn scene_ndc(pixel: vec2<f32>) -> vec3<f32> {
    return vec3(pixel_to_ndc(pixel), depth_at(pixel));
}

// Of the two neighbours, the nearer in depth is on the same surface. If both are nearer or both
// are farther, this is a gap or a wire, and neither is.
fn depth_step(center: f32, pixel: vec2<f32>, step: vec2<f32>) -> f32 {
    let ahead = depth_at(pixel + step) - center;
    let behind = center - depth_at(pixel - step);
    return select(select(behind, ahead, abs(ahead) < abs(behind)), 0.0, sign(ahead) == -sign(behind));
}

// A plane stays a plane under projection, so it is found among the depths and brought back whole.
fn scene_normal_at(pixel: vec2<f32>, ndc: vec3<f32>) -> vec3<f32> {
    let steps = vec2(depth_step(ndc.z, pixel, vec2(1.0, 0.0)), depth_step(ndc.z, pixel, vec2(0.0, 1.0)));
    let normal = vec3(steps * view.main_pass_viewport.zw * vec2(-0.5, 0.5), 1.0);
    return safe_normalize((vec4(normal, -dot(normal, ndc)) * view.clip_from_view).xyz);
}

// With MSAA, a pixel on the outline of something in front has that thing's depth, though the field
// shows in the rest of it. The farthest neighbour has what is there.
fn uncovered_pixel(pixel: vec2<f32>) -> vec2<f32> {
    let depths = vec4(
        depth_at(pixel + vec2(1.0, 0.0)),
        depth_at(pixel + vec2(0.0, 1.0)),
        depth_at(pixel - vec2(1.0, 0.0)),
        depth_at(pixel - vec2(0.0, 1.0)),
    );
    let farthest = min(depths.xy, depths.zw);
    let steps = select(vec2(-1.0), vec2(1.0), depths.xy < depths.zw);
    return pixel + select(vec2(0.0, steps.y), vec2(steps.x, 0.0), farthest.x < farthest.y);
}

// The contact glow from 0 to 1, for the fragment at `position`. `pixel_size` is in world units.
fn contact_at(position: vec3<f32>, point: vec3<f32>, normal: vec3<f32>, width: f32, pixel_size: f32) -> f32 {
    var pixel = position.xy;
    var ndc = scene_ndc(pixel);
    if ndc.z > position.z {
        pixel = uncovered_pixel(pixel);
        ndc = scene_ndc(pixel);
    }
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
    let is_in_front = scene.z > point.z && (abs(height) > 1.5 * pixel_size || scene.z - point.z > MAX_SLANT * pixel_size);
    if apart >= width || is_in_front {
        return 0.0;
    }

    // Planes go on for ever and objects do not, so see whether anything is really on that line.
    let meeting = point + to_line;
    let found = position_ndc_to_view(scene_ndc(floor(ndc_to_pixel(position_view_to_ndc(meeting).xy)) + 0.5));
    let sight = select(safe_normalize(found), vec3(0.0, 0.0, -1.0), is_orthographic());
    let toward_plane = dot(sight, scene_normal);
    let missed_by = dot(found - scene, scene_normal) * toward_plane / (max(toward_plane * toward_plane, 1e-6) * width);
    // Among outlines, the plane can be made from unrelated surfaces. It then lies along the line of
    // sight, and anything is on it. A true one is found close to the meeting point.
    let beyond = (dot(found - meeting, sight) - MAX_SLANT * pixel_size) / width;
    let touching = 1.0 - smoothstep(0.25, 0.75, max(missed_by, beyond));
    return falloff(apart, width) * touching * (1.0 - smoothstep(0.7 * MAX_GAP, MAX_GAP, gap));
}
