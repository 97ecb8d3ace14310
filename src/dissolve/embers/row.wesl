// Reads an emitter's row. `row.rs` says what each field means, and tests these.

import package::table::table::row_words;

fn timeline(row: u32, index: u32) -> vec4<u32> { return row_words(row, 7u + index); }
fn count(row: u32) -> u32 { return row_words(row, 9u).x; }
fn first_step(row: u32) -> f32 { return bitcast<f32>(row_words(row, 9u).y); }
fn opacity(row: u32) -> f32 { return bitcast<f32>(row_words(row, 9u).z); }
fn gathers(row: u32) -> u32 { return row_words(row, 9u).w; }
