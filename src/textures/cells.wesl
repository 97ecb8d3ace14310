// Voronoi cells, for cracks and shards. `read.rs` has the twin of `nearest_sites`.

import super::textures::random;

// The cells repeat after this many along each axis.
const CELL_PERIOD: u32 = 64u;

fn cell_dice(point: vec3<f32>) -> vec3<f32> {
    let cell = bitcast<vec3<u32>>(vec3<i32>(floor(point))) & vec3(CELL_PERIOD - 1u);
    return random(cell.x | (cell.y << 6u) | (cell.z << 12u));
}

// The nearest two. There is one in each unit cube, clear of its faces.
fn nearest_sites(point: vec3<f32>) -> mat2x3<f32> {
    var sites: mat2x3<f32>;
    var squares = vec2(1e9);
    for (var index = 0u; index < 27u; index++) {
        let corner = floor(point) + vec3<f32>(vec3(index, index / 3u, index / 9u) % vec3(3u)) - 1.0;
        let site = corner + 0.05 + 0.9 * cell_dice(corner).yzx;
        let square = dot(site - point, site - point);
        if square < squares.x {
            sites = mat2x3(site, sites[0]);
            squares = vec2(square, squares.x);
        } else if square < squares.y {
            sites[1] = site;
            squares.y = square;
        }
    }
    return sites;
}

// From 0 to 1: how much of a pixel a crack between cells covers. Lengths are in cells.
fn crack_at(point: vec3<f32>, width: f32, pixel: f32) -> f32 {
    let sites = nearest_sites(point);
    let apart = abs(dot(point - 0.5 * (sites[0] + sites[1]), normalize(sites[1] - sites[0])));
    // No two are equally open.
    let own_width = width * (0.25 + 1.5 * cell_dice(sites[0]).x * cell_dice(sites[1]).x + 0.5 * cell_dice(floor(sites[0]) + floor(sites[1])).y);
    let drawn_width = max(own_width, pixel);
    return saturate(1.0 - apart / drawn_width) * own_width / drawn_width;
}
