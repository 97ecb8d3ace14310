// Hits, touches, and the front of a shield that is rising or falling.

import package::force_field::rows::impacts as field_impacts_row;
import package::force_field::rows::shield as field_row;
import super::inputs::{FORM_ROUND, FieldState, falloff, field};

const STRENGTH_STEPS: f32 = 256.0;
const LEAST_SCALE: u32 = 998244352u;
const FLASH_PACE: f32 = 3.0;
// The farthest that a point is from the middle of its hexagon, in the pattern's size.
const HEXAGON_REACH: f32 = 1.0;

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

struct Impact {
    center: vec3<f32>,
    // From 0 to 1.
    age: f32,
    strength: f32,
    // Takes this field's lengths to those of the field that was hit.
    scale: f32,
}

// `rows/impacts.rs` packs these. Touches come first.
fn impact_of(impacts_row: u32, index: u32) -> Impact {
    let words = field_impacts_row::impacts(impacts_row, index);
    let root = f32((words.w >> 10u) & 1023u) / STRENGTH_STEPS;
    let scale = bitcast<f32>(LEAST_SCALE + ((words.w & 1023u) << 17u));
    return Impact(bitcast<vec3<f32>>(words.xyz), f32(words.w >> 20u) / 4095.0, root * root, scale);
}

// WebGL2 has no `firstTrailingBit`.
fn lowest_bit(bits: u32) -> u32 {
    return (bitcast<u32>(f32(bits & (0u - bits))) >> 23u) - 127u;
}

// Those of the state's hits that may show on a triangle with a corner at `point`.
fn hits_near(row: u32, state: FieldState, point: vec3<f32>) -> u32 {
    if state.hits == 0u || field_row::longest_edge(row) <= 0.0 {
        return state.hits;
    }
    var reach = field_row::longest_edge(row);
    @if(FIELD_HEXAGONS) {
        // A hexagon answers to the ring at its middle. On a round form that is on the true sphere.
        if state.form == FORM_ROUND {
            let radius = dot(field_row::half_size(row), vec3(1.0 / 3.0));
            let own = length(point);
            reach = reach * max(radius * inverseSqrt(max(own * (own - reach), 1e-12)), 1.0) + abs(own - radius);
        }
        reach += HEXAGON_REACH * field.pattern_size;
    }
    var near = 0u;
    for (var rest = state.hits; rest != 0u; rest &= rest - 1u) {
        let hit = impact_of(field_row::impacts_row(row), state.touches + lowest_bit(rest));
        let apart = distance(point, hit.center) * hit.scale;
        var shows = abs(apart - hit.age * field.ripple_reach) < 0.5 * field.ripple_width + reach * hit.scale;
        @if(FIELD_GLOW) shows |= hit.age * FLASH_PACE < 1.0 && apart < field.flash_radius + reach * hit.scale;
        near |= select(0u, rest & (0u - rest), shows);
    }
    return near;
}

// What a hit shares with a touch, which is a flash that never ages and has no ring.
fn add_flash(sum: ptr<function, Impacts>, impact: Impact, apart: f32, close_up: f32) {
    @if(FIELD_GLOW) {
        (*sum).flash += impact.strength * saturate(1.0 - impact.age * FLASH_PACE) * falloff(apart, field.flash_radius * close_up);
    }
    @if(FIELD_ONLY_NEAR_HITS) {
        let reach = impact.age * field.ripple_reach + field.ripple_width + field.flash_radius;
        (*sum).nearness += saturate(impact.strength * (1.0 - impact.age) * 2.0) * (1.0 - smoothstep(0.3 * reach, reach, apart));
    }
}

// `close_up` narrows the rings and flashes.
fn impacts_at(row: u32, state: FieldState, point: vec3<f32>, cell: vec3<f32>, close_up: f32) -> Impacts {
    var sum: Impacts;
    if (state.hits | state.touches) == 0u {
        return sum;
    }
    let impacts = field_row::impacts_row(row);
    for (var index = 0u; index < state.touches; index++) {
        let touch = impact_of(impacts, index);
        add_flash(&sum, touch, distance(point, touch.center) * touch.scale, close_up);
    }
    for (var rest = state.hits; rest != 0u; rest &= rest - 1u) {
        let hit = impact_of(impacts, state.touches + lowest_bit(rest));
        let apart = distance(point, hit.center) * hit.scale;
        let radius = hit.age * field.ripple_reach;
        let energy = hit.strength * (1.0 - hit.age) * (1.0 - hit.age);
        sum.wave += energy * ring(apart, radius, field.ripple_width * close_up);
        @if(FIELD_HEXAGONS) sum.cell_wave += energy * close_up * ring(distance(cell, hit.center) * hit.scale, radius, field.ripple_width);
        add_flash(&sum, hit, apart, close_up);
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
