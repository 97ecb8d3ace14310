// Reads a volume's row. `row.rs` says what each field means, and tests these.

import package::table::table::row_words;

const HALF_SPACE: u32 = 1u;
const CONE: u32 = 2u;
const SIGHT_LINE: u32 = 3u;

fn center(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 0u).xyz); }
fn softness(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).w); }
fn to_local(row: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 1u)); }
fn half_size(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn rounding(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn kind(row: u32) -> u32 { return row_words(row, 3u).x; }
fn is_inverted(row: u32) -> u32 { return row_words(row, 3u).y; }
fn acts_on_shadows(row: u32) -> u32 { return row_words(row, 3u).z; }
fn interior_reach(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).w); }
fn eye(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 4u).xyz); }
fn view_back(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 5u).xyz); }
fn has_next(row: u32) -> u32 { return row_words(row, 5u).w; }
fn look(row: u32) -> u32 { return row_words(row, 6u).x; }
fn cut(row: u32) -> u32 { return row_words(row, 6u).y; }
fn shift(row: u32) -> f32 { return bitcast<f32>(row_words(row, 6u).z); }
fn plane_count(row: u32) -> u32 { return row_words(row, 6u).w; }
fn planes(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 7u + index)); }
