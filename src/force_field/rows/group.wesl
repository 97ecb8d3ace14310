// Reads the fields that a shield is merged with. `group.rs` says what each field means, and tests these.

import package::table::table::row_words;

fn reach(row: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 0u)); }
fn spheres(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 1u + index)); }
fn rotations(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 16u + index)); }
fn half_sizes(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 31u + index)); }
fn fronts(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 46u + index)); }
