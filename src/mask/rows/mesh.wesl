// Reads a dissolving mesh's row. `mesh.rs` says what each field means, and tests these.

import package::table::table::row_words;

const SHAPE_SWEEP: u32 = 1u;
const TAG_IS_SHEET: u32 = 8388608u;

fn progress(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).x); }
fn look(row: u32) -> u32 { return row_words(row, 0u).y; }
fn length_unit(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).z); }
fn seed(row: u32) -> u32 { return row_words(row, 0u).w; }
fn rest_scale(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 1u).xyz); }
fn shape_code(row: u32) -> u32 { return row_words(row, 1u).w; }
fn rest_offset(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn longest_edge(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn shape_terms(row: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 3u)); }
fn cutters(row: u32) -> vec2<u32> { return row_words(row, 4u).xy; }
fn game_tag(row: u32) -> u32 { return row_words(row, 4u).z; }
fn tint(row: u32) -> u32 { return row_words(row, 4u).w; }
fn root_origin(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 5u).xyz); }
fn model_size(row: u32) -> f32 { return bitcast<f32>(row_words(row, 5u).w); }
fn root_rotation(row: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 6u)); }
