// Measures a point against a mesh's cutters and sight lines. `mask/sample.rs` has the twins of these.

import package::mask::rows::look as look_row;
import package::volumes::distance::{distance_to_volume, first_volume, other_volumes};
import package::volumes::row as volume_row;
import package::volumes::sight_line::{BAND_REACH, outside_planes, sighting_of};
import super::inputs::noise_scroll;
import super::mask::{block_noise, dither_noise, smooth_noise, source_noise};

const BLOCKY: u32 = 1u;
const DITHERED: u32 = 2u;
// A sight line's smooth noise is stretched along one diagonal by this, and squeezed along the other, like strokes of a brush.
const STROKE: f32 = 1.6;

// All but `free_run` and `shows_interior` are of the volume that cuts deepest.
struct CutterDepth {
    // In the units of the mask. Negative where the surface is cut away.
    depth: f32,
    // How far the view's ray can go on from here, in world units, and still be cut away.
    free_run: f32,
    shows_interior: bool,
    // The look that the cut has here.
    look: u32,
    softness: f32,
    acts_on_shadows: bool,
}

// It is fixed in the world, so that one hole runs on across the pieces of a wall.
fn cutter_noise(look: u32, world_position: vec3<f32>, pixel_size: f32, pixel: vec2<f32>) -> f32 {
    let frequency = look_row::cutter_frequency(look);
    let tiles = world_position * frequency + look_row::cutter_shift(look) - noise_scroll(look);
    return source_noise(tiles, pixel_size * frequency, pixel);
}

// It is fixed in the picture, so that one hole runs on through all that hides the entity.
fn sight_noise(line: u32, seen_at: vec2<f32>, pixel: vec2<f32>) -> f32 {
    let look = volume_row::look(line);
    let at = seen_at * look_row::cutter_frequency(look);
    let shift = volume_row::shift(line) - noise_scroll(look);
    if volume_row::cut(line) == DITHERED {
        return dither_noise(pixel);
    } else if volume_row::cut(line) == BLOCKY {
        return block_noise(vec3(at, 0.0) + shift);
    }
    return smooth_noise(vec3((at.x + at.y) / STROKE, (at.x - at.y) * STROKE, 0.0) * 0.7 + shift, 0.0);
}

// `cutters` is from `cutters_of`. Reads of the table are most of its cost, so it skips those it can.
fn cutter_depth(cutters: vec2<u32>, look: u32, world_position: vec3<f32>, pixel_size: f32, pixel: vec2<f32>) -> CutterDepth {
    var result = CutterDepth(1e9, 0.0, false, look, 0.0, true);
    var noise = -1.0;
    for (var rest = cutters; rest.x != 0u; rest = other_volumes(rest)) {
        let number = first_volume(rest);
        let is_sight_line = volume_row::kind(number) == volume_row::SIGHT_LINE;
        let softness = max(volume_row::softness(number), 1e-7);
        var depth: f32;
        if is_sight_line {
            let sighting = sighting_of(number, world_position);
            var outside = sighting.outside_funnel;
            // Beyond the bands, with room for the pixels beside them.
            if outside > BAND_REACH * softness + 3.0 * pixel_size {
                continue;
            }
            let beyond = outside_planes(number, world_position);
            if outside > -0.6 * softness && beyond < pixel_size {
                outside += (sight_noise(number, sighting.seen_at, pixel) - 0.5) * softness;
                result.free_run = max(result.free_run, -max(outside, beyond));
            } else {
                result.free_run = max(result.free_run, -max(outside + 0.5 * softness, beyond));
            }
            // The bands stop dead at a plane, so that they stay off the floor.
            depth = max(outside, beyond * 1e4) / softness;
        } else {
            if noise < 0.0 {
                noise = cutter_noise(look, world_position, pixel_size, pixel);
            }
            let outside = distance_to_volume(number, world_position);
            depth = outside / softness + noise - 0.5;
            result.free_run = max(result.free_run, -outside - 0.5 * softness);
            result.shows_interior |= outside < volume_row::interior_reach(number) * (0.75 + 0.25 * noise);
        }
        if depth < result.depth {
            result.depth = depth;
            result.look = look;
            if is_sight_line {
                result.look = volume_row::look(number);
            }
            result.softness = softness;
            result.acts_on_shadows = volume_row::acts_on_shadows(number) != 0u;
        }
    }
    return result;
}
