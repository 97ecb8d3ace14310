// Measures a point against a sight line. `sight_line.rs` does the same on the CPU.

import super::distance::{local_point, rotate};
import super::row as volume_row;

const THROAT: f32 = 0.9;
const FLARE: f32 = 0.2;
const BAND_REACH: f32 = 2.5;

struct Sighting {
    // Where the point is seen, on the plane through the entity.
    seen_at: vec2<f32>,
    // In world units on that plane, and negative inside.
    outside_funnel: f32,
}

// Of an entity's sight lines, the one for this view, or 0.
fn sight_line_of_view(first: u32, world_from_view: mat4x4<f32>) -> u32 {
    let eye = world_from_view[3].xyz;
    for (var number = first; number < 256u; number++) {
        if distance(volume_row::eye(number), eye) <= 1e-6 * (1.0 + length(eye))
            && distance(volume_row::view_back(number), world_from_view[2].xyz) <= 1e-5 {
            return number;
        }
        if volume_row::has_next(number) == 0u {
            break;
        }
    }
    return 0u;
}

fn sighting_of(number: u32, world_position: vec3<f32>) -> Sighting {
    let point = local_point(number, world_position);
    let radius = volume_row::rounding(number);
    let seen_at = point.xy / max(1.0 - point.z * volume_row::half_size(number).x, 1e-3);
    return Sighting(seen_at, length(seen_at) - radius * (THROAT + FLARE * log(1.0 + max(point.z, 0.0) / radius)));
}

// In world units, and negative inside them all.
fn outside_planes(number: u32, world_position: vec3<f32>) -> f32 {
    let offset = vec4(world_position - volume_row::center(number), 1.0);
    let count = volume_row::plane_count(number);
    var outside = -1e9;
    for (var index = 0u; index < count; index++) {
        outside = max(outside, -dot(volume_row::planes(number, index), offset));
    }
    return outside;
}

struct Exit {
    distance: f32,
    // Into the sight line, of any length.
    normal: vec3<f32>,
}

// Where the view's ray leaves it, from a point inside. `widening` is what noise adds to the funnel's
// radius, which is the same all along the ray.
fn exit_of(number: u32, world_position: vec3<f32>, direction: vec3<f32>, widening: f32) -> Exit {
    let to_local = volume_row::to_local(number);
    let radius = volume_row::rounding(number);
    let seen_at = sighting_of(number, world_position).seen_at;
    let flared = ((length(seen_at) - widening) / radius - THROAT) / FLARE;
    var exit = Exit(1e30, -direction);
    if flared > 0.0 {
        let drop = local_point(number, world_position).z - radius * (exp(flared) - 1.0);
        let inward = rotate(to_local * vec4(vec3(-1.0), 1.0), vec3(-normalize(seen_at), 0.0));
        exit = Exit(drop / max(-rotate(to_local, direction).z, 1e-6), inward);
    }
    let offset = vec4(world_position - volume_row::center(number), 1.0);
    let count = volume_row::plane_count(number);
    for (var index = 0u; index < count; index++) {
        let plane = volume_row::planes(number, index);
        let gap = dot(plane, offset);
        let pace = -dot(plane.xyz, direction);
        if pace > 0.0 && gap < pace * exit.distance {
            exit = Exit(gap / pace, plane.xyz);
        }
    }
    return exit;
}
