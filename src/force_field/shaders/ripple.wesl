// Hits, touches, and the front of a shield that is rising or falling.

import package::force_field::rows::impacts as field_impacts_row;
import package::force_field::rows::shield as field_row;
import super::inputs::{FieldState, falloff, field};

const STRENGTH_STEPS: f32 = 256.0;
const LEAST_SCALE: u32 = 998244352u;
const FLASH_PACE: f32 = 3.0;

struct Impacts {
    // The rings at this point.
    wave: f32,
    // The rings at the middle of this point's cell.
    cell_wave: f32,
    flash: f32,
    // From 0 to 1: how much of a field that shows only near hits is here.
    nearness: f32,
}

fn ring(distance: f32, radius: f32, width: f32) -> f32 {
    let across = (distance - radius) * 2.0 / width;
    let height = saturate(1.0 - across * across);
    return height * height;
}

// `close_up` narrows the rings and flashes.
fn impacts_at(row: u32, state: FieldState, point: vec3<f32>, cell: vec3<f32>, close_up: f32) -> Impacts {
    var sum: Impacts;
    if state.hits + state.touches == 0u {
        return sum;
    }
    let impacts = field_row::impacts_row(row);
    for (var index = 0u; index < state.hits + state.touches; index++) {
        // `rows/impacts.rs` packs these.
        let words = field_impacts_row::impacts(impacts, index);
        let center = bitcast<vec3<f32>>(words.xyz);
        let age = f32(words.w >> 20u) / 4095.0;
        let root = f32((words.w >> 10u) & 1023u) / STRENGTH_STEPS;
        let strength = root * root;
        let scale = bitcast<f32>(LEAST_SCALE + ((words.w & 1023u) << 17u));

        let apart = distance(point, center) * scale;
        let radius = age * field.ripple_reach;
        // A touch is a flash that never ages, with no ring.
        let energy = select(0.0, strength * (1.0 - age) * (1.0 - age), index >= state.touches);

        sum.wave += energy * ring(apart, radius, field.ripple_width * close_up);
        @if(FIELD_HEXAGONS) sum.cell_wave += energy * close_up * ring(distance(cell, center) * scale, radius, field.ripple_width);
        @if(FIELD_GLOW) sum.flash += strength * saturate(1.0 - age * FLASH_PACE) * falloff(apart, field.flash_radius * close_up);
        @if(FIELD_ONLY_NEAR_HITS) {
            let reach = radius + field.ripple_width + field.flash_radius;
            sum.nearness += saturate(strength * (1.0 - age) * 2.0) * (1.0 - smoothstep(0.3 * reach, reach, apart));
        }
    }
    sum.nearness = saturate(sum.nearness);
    return sum;
}

// How much of the field exists at `point`, and the glow of its front there.
fn front_at(row: u32, point: vec3<f32>, raggedness: f32) -> vec2<f32> {
    let width = field.front.x;
    // The front starts and ends clear of the surface, so that nothing pops in or out.
    let overshoot = (field_row::front_travel(row) * 2.0 - 1.0) * width;
    let radius = field_row::front_radius(row) + overshoot + (raggedness - 0.5) * width;
    let depth = (radius - distance(point, field_row::front_center(row))) * field_row::front_side(row) + 0.5 * width;
    let present = smoothstep(0.0, 0.1, depth / width);
    return vec2(present, field.front.y * falloff(max(depth, 0.0), width));
}
