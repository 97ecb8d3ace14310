// Reads a volume's row. `row.rs` says what each field means, and tests these.

import package::table::table::row_words;

fn center(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 0u).xyz); }
fn softness(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).w); }
fn to_local(row: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 1u)); }
fn half_size(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn rounding(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn is_plane(row: u32) -> u32 { return row_words(row, 3u).x; }
fn is_inverted(row: u32) -> u32 { return row_words(row, 3u).y; }
fn acts_on_shadows(row: u32) -> u32 { return row_words(row, 3u).z; }
fn interior_reach(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).w); }
