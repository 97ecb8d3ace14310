// What makes a dissolve's bands uneven: hot and dead stretches, streaks, scan lines, cracks and glints.

import bevy_pbr::render::mesh_view_bindings::view;
import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::mask::style_noise;
import package::textures::cells::{cell_dice, crack_at};

// Streaks to a length.
const STREAK_FREQUENCY: f32 = 70.0;
// Specks to a cell between cracks.
const GLINT_FREQUENCY: f32 = 7.0;

struct Finish {
    // These two multiply the edge's width and its light.
    width: f32,
    heat: f32,
    // How much of the edge's light shows beyond it.
    embers: f32,
    // Multiplies the reflected light that is added.
    glint: f32,
}

fn plain_finish() -> Finish {
    return Finish(1.0, 1.0, 0.0, 0.0);
}

// It depends on where the line of sight is, so specks twinkle as the model or the camera moves.
fn glint_at(cells: vec3<f32>, pixel: f32, world_position: vec3<f32>) -> f32 {
    let dice = cell_dice(cells);
    let speck = saturate(1.0 - 2.0 * length(fract(cells) - 0.5));
    let turn = fract(dice.x + 2.0 * dot(dice.yzx - 0.5, normalize(view.world_position - world_position + 1e-6)));
    return 40.0 * speck * smoothstep(0.92, 1.0, 1.0 - abs(2.0 * turn - 1.0)) * saturate(2.0 - pixel);
}

// `pixel` is the size of one in tiles of noise, and in world units.
fn finish_at(row: u32, look: u32, depth: f32, tiles: vec3<f32>, world_position: vec3<f32>, pixel: vec2<f32>) -> Finish {
    var out = plain_finish();
    let edge = look_row::edge_width(look);
    let scorch = look_row::scorch_width(look);
    let streaks = look_row::edge_streaks(look);
    if depth > edge * 2.0 * (1.0 + streaks) + scorch {
        return out;
    }
    // From 1 at the edge to 0 at the far side of the scorch.
    let nearness = saturate(1.0 - (depth - edge) / max(scorch, 1e-6));
    var unit = 1.0;
    @if(!DISSOLVE_NO_TABLE) unit = max(mesh_row::length_unit(row), 1e-12);

    let variation = look_row::edge_variation(look);
    if variation > 0.0 {
        let fuel = smoothstep(0.1, 0.9, style_noise(tiles + 0.37, pixel.x).y);
        out.width = mix(1.0, 0.25 + 1.5 * fuel, variation);
        out.heat = mix(1.0, 0.02 + 1.8 * fuel * fuel, variation);
    }
    if streaks > 0.0 {
        let columns = world_position.xz * (STREAK_FREQUENCY / unit);
        let reach = cell_dice(vec3(columns, 0.0)).x;
        out.width *= 1.0 + streaks * mix(reach * reach * reach, 0.25, saturate(pixel.y * STREAK_FREQUENCY / unit - 1.0));
    }
    let lines = look_row::scan_frequency(look) / unit;
    if lines > 0.0 {
        let wave = abs(2.0 * fract(world_position.y * lines) - 1.0);
        let lit = mix(smoothstep(0.4, 0.8, wave), 0.4, smoothstep(0.25, 0.6, pixel.y * lines));
        out.heat *= 0.35 + 1.6 * lit;
        out.embers += 0.5 * lit * nearness * nearness;
    }
    let frequency = look_row::crack_frequency(look);
    if look_row::cracks(look) > 0.0 && nearness > 0.3 {
        let opened = smoothstep(0.3, 1.0, nearness);
        out.embers += look_row::cracks(look) * opened * opened * crack_at(tiles * frequency, 0.03 + 0.07 * opened, pixel.x * frequency);
    }
    if look_row::glint(look) > 0.0 {
        let specks = frequency * GLINT_FREQUENCY;
        out.glint = look_row::glint(look) * smoothstep(0.0, 0.5, nearness) * glint_at(tiles * specks, pixel.x * specks, world_position);
    }
    return out;
}
