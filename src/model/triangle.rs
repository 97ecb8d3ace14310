//! Rays and nearest points on one triangle.

use bevy::prelude::*;

/// Lets no ray slip between two triangles through rounding.
const OVERLAP: f32 = 1e-5;

/// The barycentric weights of the point of its plane that is nearest to `point`.
pub(crate) fn shares_at(triangle: &Triangle3d, point: Vec3) -> Vec3 {
    let [a, b, c] = triangle.vertices;
    let (first, second, offset) = (b - a, c - a, point - a);
    let normal = first.cross(second);
    let shares = Vec2::new(offset.cross(second).dot(normal), first.cross(offset).dot(normal));
    let shares = shares / normal.length_squared();
    if shares.is_finite() {
        Vec3::new(1.0 - shares.element_sum(), shares.x, shares.y)
    } else {
        Vec3::X
    }
}

/// How far along the ray it is met, from either side.
pub(super) fn distance_along(triangle: &Triangle3d, ray: Ray3d) -> Option<f32> {
    let [a, b, c] = triangle.vertices;
    let (first, second, offset) = (b - a, c - a, ray.origin - a);
    let (across, up) = (ray.direction.cross(second), offset.cross(first));
    let [u, v, distance] = (Vec3::new(offset.dot(across), ray.direction.dot(up), second.dot(up))
        / first.dot(across))
    .to_array();
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP).then_some(distance)
}

pub(super) fn nearest_point(triangle: &Triangle3d, point: Vec3) -> Vec3 {
    let [a, b, c] = triangle.vertices;
    let shares = shares_at(triangle, point);
    if shares.min_element() >= 0.0 {
        return Mat3::from_cols(a, b, c) * shares;
    }
    let on_edges =
        [(a, b), (b, c), (c, a)].map(|(from, to)| Segment3d::new(from, to).closest_point(point));
    let by_distance =
        |a: &Vec3, b: &Vec3| a.distance_squared(point).total_cmp(&b.distance_squared(point));
    on_edges.into_iter().min_by(by_distance).unwrap_or(a)
}
