// Voronoi cells, for cracks and shards. `read.rs` has the twin of `nearest_sites`.

import super::textures::random;

// The cells repeat after this many along each axis.
const CELL_PERIOD: u32 = 64u;

fn cell_number(point: vec3<f32>) -> u32 {
    let cell = bitcast<vec3<u32>>(vec3<i32>(floor(point))) & vec3(CELL_PERIOD - 1u);
    return cell.x | (cell.y << 6u) | (cell.z << 12u);
}

fn cell_dice(point: vec3<f32>) -> vec3<f32> {
    return random(cell_number(point));
}

// The two sites that are nearest so far, each with the square of its distance.
struct Nearest {
    first: vec4<f32>,
    second: vec4<f32>,
}

fn with_site(nearest: Nearest, point: vec3<f32>, corner: vec3<f32>) -> Nearest {
    // One hash gives ten bits to each axis.
    let bits = cell_number(corner) * 0x9e3779b1u;
    let mixed = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    let site = corner + 0.15 + vec3<f32>((vec3(mixed) >> vec3(2u, 12u, 22u)) & vec3(1023u)) * (0.7 / 1023.0);
    let found = vec4(site, dot(site - point, site - point));
    let is_first = found.w < nearest.first.w;
    let beaten = select(found, nearest.first, is_first);
    return Nearest(select(nearest.first, found, is_first), select(nearest.second, beaten, beaten.w < nearest.second.w));
}

fn with_sites_of_square(nearest: Nearest, point: vec3<f32>, corner: vec3<f32>) -> Nearest {
    let lower = with_site(with_site(nearest, point, corner), point, corner + vec3(1.0, 0.0, 0.0));
    return with_site(with_site(lower, point, corner + vec3(0.0, 1.0, 0.0)), point, corner + vec3(1.0, 1.0, 0.0));
}

// The nearest two. There is one in each unit cube, well clear of its faces, so the eight nearest
// cubes nearly always hold them. A loop over all 27 triples the cost of a shattered model.
fn nearest_sites(point: vec3<f32>) -> mat2x3<f32> {
    let corner = floor(point - 0.5);
    let front = with_sites_of_square(Nearest(vec4(1e9), vec4(1e9)), point, corner);
    let nearest = with_sites_of_square(front, point, corner + vec3(0.0, 0.0, 1.0));
    return mat2x3(nearest.first.xyz, nearest.second.xyz);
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
