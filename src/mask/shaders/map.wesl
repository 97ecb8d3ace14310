// Reads a style's map.

import package::mask::rows::look as look_row;
import package::mask::rows::look::bound;
import package::table::table::{scroll_speed, scrolled};
import package::textures::textures::{equalised, has_image, tiling_sampler};
import super::inputs::noise_scroll;

@group(constants::EFFECT_BIND_GROUP) @binding(244) var map_image: texture_2d<f32>;

// Where a point of the surface is on the map.
struct MapPlace {
    uv: vec2<f32>,
    // For a projected map: the point in tiles of noise, and its normal at rest, of any length.
    tiles: vec3<f32>,
    normal: vec3<f32>,
}

// Always from the first mip, so that a shadow pass reads what the camera does.
fn level_at(uv: vec2<f32>) -> f32 {
    return equalised(bound.map, textureSampleLevel(map_image, tiling_sampler, uv, 0.0));
}

// An image laid on once is not meant to tile, so its far border must not bleed in.
fn laid_on(uv: vec2<f32>, placement: vec4<f32>) -> f32 {
    let half_texel = 0.5 / vec2<f32>(textureDimensions(map_image));
    let laid_once = all(placement == vec4(1.0, 1.0, 0.0, 0.0)) && all(abs(uv - 0.5) < vec2(0.501));
    return level_at(select(uv * placement.xy + placement.zw, clamp(uv, half_texel, 1.0 - half_texel), laid_once));
}

// Along each axis, with the image upright on the sides. `point` is in lengths.
fn projected(point: vec3<f32>, normal: vec3<f32>, placement: vec4<f32>) -> f32 {
    let facing = abs(normal) / max(max(abs(normal.x), abs(normal.y)), max(abs(normal.z), 1e-36));
    let weights = max(saturate(4.0 * facing - 3.0), vec3(0.0, 0.0, 1e-9));
    var sum = 0.0;
    for (var axis = 0u; axis < 3u; axis++) {
        if weights[axis] > 1e-6 {
            let on_plane = vec2(select(point.x, -point.z, axis == 0u), select(-point.y, point.z, axis == 1u));
            sum += weights[axis] * (level_at(on_plane * placement.xy + placement.zw) - 0.5);
        }
    }
    // Dividing by the length and not the sum keeps the spread of a blend.
    return clamp(0.5 + sum / length(weights), 1e-4, 0.9999);
}

// Spread evenly from 0 to 1, as it will be `seconds` from now. Negative if there is no map.
fn map_at(look: u32, place: MapPlace, seconds: f32) -> f32 {
    @if(DISSOLVE_MAP) {
        if has_image(bound.map) {
            var placement = bound.map.tiling_offset;
            var tiles = place.tiles;
            @if(DISSOLVE_MAP_MOVES) {
                let velocity = vec3(look_row::map_velocity(look), 0);
                placement -= vec4(0.0, 0.0, (scrolled(velocity) + scroll_speed(velocity) * seconds).xy);
                // The noise wraps at its own tile, which would make the map jump.
                tiles += noise_scroll(look);
            }
            @if(DISSOLVE_MAP_PROJECTED) let level = projected(tiles / look_row::noise_frequency(look), place.normal, placement);
            @else let level = laid_on(place.uv, placement);
            return select(level, 1.0 - level, (look_row::flags(look) & look_row::MAP_IS_INVERTED) != 0u);
        }
    }
    return -1.0;
}
