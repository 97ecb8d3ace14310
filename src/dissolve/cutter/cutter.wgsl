// Measures a point against a mesh's cutters. `volume.rs` writes them.
#define_import_path bevy_material_fx::dissolve_cutter

#import bevy_material_fx::{
    dissolve_inputs::{noise_scroll, style},
    dissolve_mask::source_noise,
    table::{row_floats, row_words},
}

const IS_PLANE: u32 = 1u;
const IS_INVERTED: u32 = 2u;
const CUTS_SHADOWS: u32 = 4u;
const SCENERY_SIZE: f32 = 2.0;

struct CutterDepth {
    // In the units of the mask. Negative where the surface is cut away.
    depth: f32,
    shows_interior: bool,
}

fn rotate(quaternion: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

fn rounded_box_distance(point: vec3<f32>, box: vec4<f32>) -> f32 {
    let beyond = abs(point) - box.xyz;
    return length(max(beyond, vec3(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0) - box.w;
}

// It is fixed in the world, so that one hole runs on across the pieces of a wall.
fn cutter_noise(world_position: vec3<f32>, pixel_size: f32, pixel: vec2<f32>) -> f32 {
    let frequency = style.noise_frequency / select(1.0, SCENERY_SIZE, style.is_model_sized != 0u);
    // Off the round numbers at which walls stand, where blocks would meet.
    return source_noise(world_position * frequency + 0.3713 - noise_scroll(), pixel_size * frequency, pixel);
}

// `cutters` holds up to eight numbers, a byte each.
fn cutter_depth(cutters: vec2<u32>, world_position: vec3<f32>, noise: f32, is_shadow: bool) -> CutterDepth {
    var result = CutterDepth(1e4, false);
    for (var rest = cutters; rest.x != 0u; rest = vec2((rest.x >> 8u) | (rest.y << 24u), rest.y >> 8u)) {
        let cutter = rest.x & 255u;
        let flags_and_reach = row_words(cutter, 3u);
        let flags = flags_and_reach.x;
        if is_shadow && (flags & CUTS_SHADOWS) == 0u {
            continue;
        }
        let center_and_softness = row_floats(cutter, 0u);
        let point = rotate(row_floats(cutter, 1u), world_position - center_and_softness.xyz);
        var outside = select(rounded_box_distance(point, row_floats(cutter, 2u)), -point.y, (flags & IS_PLANE) != 0u);
        outside = select(outside, -outside, (flags & IS_INVERTED) != 0u);

        result.depth = min(result.depth, outside / max(center_and_softness.w, 1e-7) + noise - 0.5);
        result.shows_interior |= outside < bitcast<f32>(flags_and_reach.y) * (0.75 + 0.25 * noise);
    }
    return result;
}
