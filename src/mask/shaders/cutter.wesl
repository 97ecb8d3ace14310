// Measures a point against a mesh's cutters.

import package::mask::rows::look as look_row;
import package::volumes::distance::{distance_to_volume, first_volume, other_volumes};
import package::volumes::row as volume_row;
import super::inputs::noise_scroll;
import super::mask::source_noise;

struct CutterDepth {
    // In the units of the mask. Negative where the surface is cut away.
    depth: f32,
    shows_interior: bool,
}

// It is fixed in the world, so that one hole runs on across the pieces of a wall.
fn cutter_noise(look: u32, world_position: vec3<f32>, pixel_size: f32, pixel: vec2<f32>) -> f32 {
    let frequency = look_row::cutter_frequency(look);
    let tiles = world_position * frequency + look_row::cutter_shift(look) - noise_scroll(look);
    return source_noise(tiles, pixel_size * frequency, pixel);
}

fn cutter_depth(cutters: vec2<u32>, world_position: vec3<f32>, noise: f32, is_shadow: bool) -> CutterDepth {
    var result = CutterDepth(1e4, false);
    for (var rest = cutters; rest.x != 0u; rest = other_volumes(rest)) {
        let cutter = first_volume(rest);
        if is_shadow && volume_row::acts_on_shadows(cutter) == 0u {
            continue;
        }
        let outside = distance_to_volume(cutter, world_position);
        result.depth = min(result.depth, outside / max(volume_row::softness(cutter), 1e-7) + noise - 0.5);
        result.shows_interior |= outside < volume_row::interior_reach(cutter) * (0.75 + 0.25 * noise);
    }
    return result;
}
