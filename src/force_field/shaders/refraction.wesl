// Reads the scene behind a field at an offset.

import package::engine::scene_copy::scene::{scene_color, scene_depth, within_view};

// The depths that a pixel may take its colour from. The nearer is the larger.
struct DepthRange {
    near: f32,
    far: f32,
}

// Whether all four texels that filtering blends at `pixel` are in `range`.
fn is_in_range(pixel: vec2<f32>, range: DepthRange) -> bool {
    let corner = floor(pixel - 0.5);
    let depths = vec4(
        scene_depth(corner),
        scene_depth(corner + vec2(1.0, 0.0)),
        scene_depth(corner + vec2(0.0, 1.0)),
        scene_depth(corner + 1.0),
    );
    return all(depths <= vec4(range.near)) && all(depths >= vec4(range.far));
}

// The nearest depth within `reach` pixels, if the scene is a plane that far. Otherwise negative.
fn nearest_of_plane(pixel: vec2<f32>, depth: f32, reach: f32, tolerance: f32) -> f32 {
    let corners = vec4(
        scene_depth(within_view(pixel + vec2(reach, reach))),
        scene_depth(within_view(pixel + vec2(reach, -reach))),
        scene_depth(within_view(pixel - vec2(reach, reach))),
        scene_depth(within_view(pixel - vec2(reach, -reach))),
    );
    // A plane's depth changes evenly across the picture.
    let is_plane = all(abs(corners.xy + corners.zw - 2.0 * depth) <= vec2(tolerance));
    return select(-1.0, max(max(corners.x, corners.y), max(corners.z, corners.w)) + tolerance, is_plane);
}

// The scene at `pixel`, or `otherwise` if that is out of `range`.
fn scene_color_or(pixel: vec2<f32>, range: DepthRange, otherwise: vec4<f32>) -> vec4<f32> {
    let source = within_view(pixel);
    return select(otherwise, scene_color(source), is_in_range(source, range));
}
