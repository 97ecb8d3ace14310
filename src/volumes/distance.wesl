// Signed distances to the volumes in the table.

import super::row as volume_row;

fn rotate(quaternion: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

fn rounded_box_distance(point: vec3<f32>, half_size: vec3<f32>, rounding: f32) -> f32 {
    let beyond = abs(point) - half_size;
    return length(max(beyond, vec3(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0) - rounding;
}

// Exact at the surface, and near enough close to it.
fn ellipsoid_distance(point: vec3<f32>, radii: vec3<f32>) -> f32 {
    let share = max(length(point / radii), 1e-6);
    return (share - 1.0) * share / max(length(point / (radii * radii)), 1e-12);
}

// With its tip at the origin, along -Z. Past the tip and the rim it is a low estimate.
fn cone_distance(point: vec3<f32>, sine: f32, cosine: f32, height: f32) -> f32 {
    return max(length(point.xy) * cosine + point.z * sine, max(point.z, -point.z - height));
}

fn local_point(number: u32, world_position: vec3<f32>) -> vec3<f32> {
    return rotate(volume_row::to_local(number), world_position - volume_row::center(number));
}

// In world units, and negative inside. `volume.rs` has its twin.
fn distance_to_volume(number: u32, world_position: vec3<f32>) -> f32 {
    let point = local_point(number, world_position);
    let size = volume_row::half_size(number);
    var outside = rounded_box_distance(point, size, volume_row::rounding(number));
    if volume_row::kind(number) == volume_row::HALF_SPACE {
        outside = -point.y;
    } else if volume_row::kind(number) == volume_row::CONE {
        outside = cone_distance(point, size.x, size.y, size.z);
    }
    return select(outside, -outside, volume_row::is_inverted(number) != 0u);
}

// A list holds up to eight numbers, a byte each, and is empty once `x` is 0.
fn first_volume(list: vec2<u32>) -> u32 {
    return list.x & 255u;
}

fn other_volumes(list: vec2<u32>) -> vec2<u32> {
    return vec2((list.x >> 8u) | (list.y << 24u), list.y >> 8u);
}

fn with_volume(list: vec2<u32>, number: u32) -> vec2<u32> {
    return vec2((list.x << 8u) | number, (list.y << 8u) | (list.x >> 24u));
}
