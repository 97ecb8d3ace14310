// Reads a style's numbers. `look.rs` says what each field means, and tests these.

import package::table::table;
import package::textures::textures::NoiseMap;

const MAP_IS_INVERTED: u32 = 1u;
const IS_CAPPED: u32 = 2u;

struct Bound {
    map: NoiseMap,
    look: array<vec4<u32>, 18>,
}

@group(constants::EFFECT_BIND_GROUP) @binding(243) var<uniform> bound: Bound;

fn row_words(row: u32, line_index: u32) -> vec4<u32> {
    // A sight line's look is never pinned.
    @if(DISSOLVE_PINNED_LOOK && DISSOLVE_CUTTERS) {
        if row != 0u {
            return table::row_words(row, line_index);
        }
    }
    @if(DISSOLVE_PINNED_LOOK) return bound.look[line_index];
    @else return table::row_words(row, line_index);
}

fn edge_width(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).x); }
fn scorch_width(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).y); }
fn noise_amount(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).z); }
fn edge_contrast(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).w); }
fn scorch_color(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 1u).xyz); }
fn scorch_strength(row: u32) -> f32 { return bitcast<f32>(row_words(row, 1u).w); }
fn interior_color(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn interior_tint(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn interior_glow(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 3u).xyz); }
fn edge_steps(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).w); }
fn noise_velocity(row: u32) -> vec3<i32> { return bitcast<vec3<i32>>(row_words(row, 4u).xyz); }
fn noise_frequency(row: u32) -> f32 { return bitcast<f32>(row_words(row, 4u).w); }
fn displacement(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 5u).xyz); }
fn scatter(row: u32) -> f32 { return bitcast<f32>(row_words(row, 5u).w); }
fn displacement_reach(row: u32) -> f32 { return bitcast<f32>(row_words(row, 6u).x); }
fn cutter_frequency(row: u32) -> f32 { return bitcast<f32>(row_words(row, 6u).y); }
fn cutter_shift(row: u32) -> f32 { return bitcast<f32>(row_words(row, 6u).z); }
fn noise_cells(row: u32) -> u32 { return row_words(row, 6u).w; }
fn edge_colors(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 7u + index)); }
fn map_velocity(row: u32) -> vec2<i32> { return bitcast<vec2<i32>>(row_words(row, 15u).xy); }
fn flags(row: u32) -> u32 { return row_words(row, 15u).z; }
fn tint(row: u32) -> u32 { return row_words(row, 15u).w; }
fn edge_variation(row: u32) -> f32 { return bitcast<f32>(row_words(row, 16u).x); }
fn edge_streaks(row: u32) -> f32 { return bitcast<f32>(row_words(row, 16u).y); }
fn scan_frequency(row: u32) -> f32 { return bitcast<f32>(row_words(row, 16u).z); }
fn scorch_roughness(row: u32) -> f32 { return bitcast<f32>(row_words(row, 16u).w); }
fn cracks(row: u32) -> f32 { return bitcast<f32>(row_words(row, 17u).x); }
fn crack_frequency(row: u32) -> f32 { return bitcast<f32>(row_words(row, 17u).y); }
fn glint(row: u32) -> f32 { return bitcast<f32>(row_words(row, 17u).z); }
