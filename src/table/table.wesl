// Reads the per-entity table. `storage.rs` gives its layout.

@group(constants::EFFECT_BIND_GROUP) @binding(240) var instance_table: texture_2d<u32>;

const TICKS_PER_SECOND: u32 = 4096u;

fn row_words(row: u32, line_index: u32) -> vec4<u32> {
    return textureLoad(instance_table, vec2(row & 1023u, (row >> 10u) + line_index), 0);
}

// Virtual time. Unlike `globals.time`, it is the same binding in every pass.
fn clock_ticks() -> u32 {
    return row_words(0u, 0u).x;
}

// How far a tiling texture has scrolled, from 0 to 1. The product wraps at exactly one tile.
fn scrolled(velocity: vec3<i32>) -> vec3<f32> {
    let phase = bitcast<vec3<u32>>(velocity) * clock_ticks();
    return vec3<f32>(phase >> vec3(8u)) / 16777216.0;
}

// The same velocity in tiles a second.
fn scroll_speed(velocity: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(velocity) * (f32(TICKS_PER_SECOND) / 4294967296.0);
}
