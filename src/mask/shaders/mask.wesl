// The mask: for each point of the surface, the progress at which it goes. `mask/sample.rs` has its twin.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::utils::interleaved_gradient_noise;
import package::mask::rows::look as look_row;
import package::mask::rows::mesh::SHAPE_SWEEP;
import package::textures::cells::{cell_dice, nearest_sites};
import package::textures::textures::{random, tiling_sampler};
import super::inputs::DissolveInput;
import super::map::{MapPlace, map_at};

@group(constants::EFFECT_BIND_GROUP) @binding(242) var noise_volume: texture_3d<f32>;

const BLOCKS_PER_TILE: f32 = 64.0;

// For a stage with no room for the baked noise: one octave of value noise, which tiles as that does.
fn computed_noise(tiles: vec3<f32>) -> vec2<f32> {
    // A device with so little room pins its looks, so the address does not matter.
    let cells = look_row::noise_cells(0u);
    let at = fract(tiles) * f32(cells);
    let blend = smoothstep(vec3(0.0), vec3(1.0), fract(at));
    var sum = vec2(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u);
        let cell = (vec3<u32>(at) + side) % cells;
        let weights = mix(1.0 - blend, blend, vec3<f32>(side));
        sum += random(cell.x | (cell.y << 8u) | (cell.z << 16u)).xy * (weights.x * weights.y * weights.z);
    }
    // The blend bunches in the middle. This curve is near enough to its CDF to spread it out again.
    return 1.0 / (1.0 + exp((0.5 - sum) * 8.7));
}

// Two unrelated values, from the coarsest mip whose texels are no larger than a pixel.
fn style_noise(tiles: vec3<f32>, tiles_per_pixel: f32) -> vec2<f32> {
    @if(DISSOLVE_COMPUTES_NOISE) {
        return computed_noise(tiles);
    } @else {
        let texels_per_pixel = tiles_per_pixel * f32(textureDimensions(noise_volume).x);
        return textureSampleLevel(noise_volume, tiling_sampler, tiles, floor(log2(max(texels_per_pixel, 1.0)))).rg;
    }
}

fn block_noise(tiles: vec3<f32>) -> f32 {
    return cell_dice(tiles * BLOCKS_PER_TILE).x;
}

// A camera that jitters blends its frames, so there the pattern moves and averages out.
fn dither_noise(pixel: vec2<f32>) -> f32 {
    let steady = view.unjittered_clip_from_world;
    let is_jittered = any(view.clip_from_world[2] != steady[2]) || any(view.clip_from_world[3] != steady[3])
        || any(view.clip_from_world[0] != steady[0]);
    return interleaved_gradient_noise(floor(pixel), select(0u, view.frame_count, is_jittered));
}

// Each of the 256 levels stands for the middle of its share, so that none goes at once.
fn smooth_noise(tiles: vec3<f32>, tiles_per_pixel: f32) -> f32 {
    return (style_noise(tiles, tiles_per_pixel).x * 255.0 + 0.5) / 256.0;
}

// Spread evenly from 0 to 1, whichever the cut. `tiles_per_pixel` picks a coarser copy of the noise
// once its texels are smaller than a pixel, which keeps a distant crowd in the texture cache. Passes
// that pick different copies then differ only in what none of them can resolve.
fn source_noise(tiles: vec3<f32>, tiles_per_pixel: f32, pixel: vec2<f32>) -> f32 {
    @if(DISSOLVE_BLOCKY) return block_noise(block_center(tiles));
    @elif(DISSOLVE_DITHERED) return dither_noise(pixel);
    @else return smooth_noise(tiles, tiles_per_pixel);
}

// A blend of two uniform distributions bunches in the middle. Its CDF makes it uniform again, which
// keeps the progress equal to the share of surface gone.
fn blend_evenly(shape: f32, noise: f32, amount: f32) -> f32 {
    let blend = mix(shape, noise, amount);
    let minor = clamp(min(amount, 1.0 - amount), 1e-6, 0.5);
    let from_end = min(blend, 1.0 - blend);
    let ramp = min(from_end, minor);
    let cdf = (0.5 * ramp * ramp / minor + from_end - ramp) / (1.0 - minor);
    return select(1.0 - cdf, cdf, blend < 0.5);
}

// The share of the model that is nearer to a sphere's centre, from the four radii in its code.
fn sphere_cdf(radius: f32, code: u32) -> f32 {
    let starts = vec4<f32>((vec4(code) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)) / 255.0;
    return dot(saturate((radius - starts) / max(vec4(starts.yzw, 1.0) - starts, vec4(1e-3))), vec4(0.25));
}

// `map` is from `map_at`.
fn mask_at(look: u32, in: DissolveInput, own_noise: f32, map: f32) -> f32 {
    @if(DISSOLVE_MAP_BREAKS_UP) let noise = select(own_noise, map, map >= 0.0);
    @else let noise = own_noise;
    @if(DISSOLVE_SWEEP) {
        return blend_evenly(saturate(in.shape.w), noise, saturate(in.shape.x));
    } @else {
        @if(DISSOLVE_SHAPED) {
            if in.shape_code > SHAPE_SWEEP {
                let share = abs(in.shape.w - sphere_cdf(length(in.shape.xyz), in.shape_code));
                return blend_evenly(share, noise, look_row::noise_amount(look));
            }
        }
        @if(!DISSOLVE_MAP_BREAKS_UP) {
            if map >= 0.0 {
                return blend_evenly(map, noise, look_row::noise_amount(look));
            }
        }
        return noise;
    }
}

fn block_center(tiles: vec3<f32>) -> vec3<f32> {
    @if(DISSOLVE_SHATTERED) return nearest_sites(tiles * BLOCKS_PER_TILE)[0] / BLOCKS_PER_TILE;
    @else return (floor(tiles * BLOCKS_PER_TILE) + 0.5) / BLOCKS_PER_TILE;
}

// The change of a pixel's position that would bring it nearest to the middle of its block.
fn pixels_to_block_center(to_center: vec3<f32>, across: vec3<f32>, down: vec3<f32>) -> vec2<f32> {
    let normal = cross(across, down);
    return vec2(dot(cross(to_center, down), normal), dot(cross(across, to_center), normal)) / max(dot(normal, normal), 1e-36);
}

// How far a vertex has moved, in the style's lengths.
fn displacement_at(look: u32, in: DissolveInput, uv: vec2<f32>) -> vec3<f32> {
    let noise = style_noise(in.noise, 0.0);
    let progress = in.progress;
    let reach = min(look_row::displacement_reach(look), progress);
    // A shadow pass has no normals, and must move the vertex as the others do.
    let map = map_at(look, MapPlace(uv, in.noise, vec3(1.0)), 0.0);
    let nearness = saturate(1.0 - (mask_at(look, in, noise.x, map) - progress) / max(reach, 1e-6));
    let scatter = vec3(style_noise(in.noise.zxy + 0.5, 0.0), noise.y) * 2.0 - 1.0;
    return (look_row::displacement(look) + scatter * look_row::scatter(look)) * (nearness * nearness * reach / look_row::displacement_reach(look));
}
