// Measures a point against a sight line. `sight_line.rs` has the twins of these.

import super::distance::local_point;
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
