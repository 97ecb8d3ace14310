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

// In world units, and negative inside.
fn distance_to_volume(number: u32, world_position: vec3<f32>) -> f32 {
    let point = rotate(volume_row::to_local(number), world_position - volume_row::center(number));
    let to_box = rounded_box_distance(point, volume_row::half_size(number), volume_row::rounding(number));
    let outside = select(to_box, -point.y, volume_row::is_plane(number) != 0u);
    return select(outside, -outside, volume_row::is_inverted(number) != 0u);
}

// A list holds up to eight numbers, a byte each, and is empty once `x` is 0.
fn first_volume(list: vec2<u32>) -> u32 {
    return list.x & 255u;
}

fn other_volumes(list: vec2<u32>) -> vec2<u32> {
    return vec2((list.x >> 8u) | (list.y << 24u), list.y >> 8u);
}
