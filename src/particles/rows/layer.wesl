// Reads a layer's row. `layer.rs` says what each field means, and tests these.

import package::table::table::row_words;

const SPARK: u32 = 0u;
const FLAKE: u32 = 2u;
const SMOKE: u32 = 3u;
const SHARD: u32 = 4u;
const CUBE: u32 = 5u;
const STREAK: u32 = 6u;
const CELL: u32 = 7u;
const IMAGE: u32 = 8u;

fn lifetime(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).x); }
fn gathers(row: u32) -> u32 { return row_words(row, 0u).y; }
fn opacity(row: u32) -> f32 { return bitcast<f32>(row_words(row, 0u).z); }
fn tint(row: u32) -> u32 { return row_words(row, 0u).w; }
fn drift(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 1u).xyz); }
fn turbulence(row: u32) -> f32 { return bitcast<f32>(row_words(row, 1u).w); }
fn gravity(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn drag(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn size(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).x); }
fn growth(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).y); }
fn curl(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).z); }
fn color_steps(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).w); }
fn kind(row: u32) -> u32 { return row_words(row, 4u).x; }
fn is_lit(row: u32) -> u32 { return row_words(row, 4u).y; }
fn colors(row: u32, index: u32) -> vec4<f32> { return bitcast<vec4<f32>>(row_words(row, 5u + index)); }
