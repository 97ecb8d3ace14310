// Reads a shield's row. `shield.rs` says what each field means, and tests these.

import package::table::table::row_words;

fn scale(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 0u).xyz); }
fn form(row: u32) -> u32 { return row_words(row, 0u).w; }
fn tint(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 1u).xyz); }
fn health(row: u32) -> f32 { return bitcast<f32>(row_words(row, 1u).w); }
fn front_center(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 2u).xyz); }
fn front_side(row: u32) -> f32 { return bitcast<f32>(row_words(row, 2u).w); }
fn counts(row: u32) -> u32 { return row_words(row, 3u).x; }
fn thickness(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).y); }
fn front_radius(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).z); }
fn front_travel(row: u32) -> f32 { return bitcast<f32>(row_words(row, 3u).w); }
fn center(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 4u).xyz); }
fn unit(row: u32) -> f32 { return bitcast<f32>(row_words(row, 4u).w); }
fn half_size(row: u32) -> vec3<f32> { return bitcast<vec3<f32>>(row_words(row, 5u).xyz); }
fn has_creases(row: u32) -> u32 { return row_words(row, 5u).w; }
fn impacts_row(row: u32) -> u32 { return row_words(row, 6u).x; }
fn group_row(row: u32) -> u32 { return row_words(row, 6u).y; }
fn mask_row(row: u32) -> u32 { return row_words(row, 6u).z; }
fn longest_edge(row: u32) -> f32 { return bitcast<f32>(row_words(row, 6u).w); }
