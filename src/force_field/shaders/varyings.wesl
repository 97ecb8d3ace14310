// The part of the vertex stage that meshes and shells share.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::view_transformations::{direction_world_to_view, position_world_to_clip};
import package::engine::glow::is_orthographic;
import package::force_field::rows::shield as field_row;
import package::table::table::{TICKS_PER_SECOND, clock_ticks, scrolled};
import package::textures::textures::random;
import super::inputs;
import super::inputs::{FieldState, FieldVaryings, Finish, field, safe_normalize};
import super::merging::distance_to_group;
import super::ripple::{hits_near, impacts_at};

// The view from inside fades out over this share of a field's size beyond its wall.
const THRESHOLD: f32 = 0.15;
const MAX_LIFT: f32 = 2.0;
// Between these two healths, a field turns from its damage's colour to its own.
const RUINED: f32 = 0.15;
const SOUND: f32 = 0.85;
const MAX_STRETCH: f32 = 4.0;

// At most one dip in each half second, however low the health.
fn flicker(row: u32, health: f32) -> f32 {
    let period = TICKS_PER_SECOND / 2u;
    let ticks = clock_ticks() + row * 677u;
    let dice = random(ticks / period + row * 7919u);
    let urgency = saturate(1.0 - 2.0 * health);
    let time = f32(ticks % period) / f32(period);
    let dip = 1.0 - smoothstep(0.03, 0.1 + 0.1 * dice.y, abs(time - 0.5));
    return 1.0 - field.flicker * dip * step(dice.x + 1e-6, sqrt(urgency));
}

// How much of its own colour a field has left.
fn soundness(health: f32) -> f32 {
    return smoothstep(RUINED, SOUND, health);
}

fn channel_range(color: vec3<f32>) -> vec2<f32> {
    return vec2(min(color.r, min(color.g, color.b)), max(color.r, max(color.g, color.b)));
}

// A negative `tint` is none. `glow_color.rs` has its twin.
fn glow_color(tint: vec3<f32>, health: f32) -> vec3<f32> {
    let healthy = select(field.color, tint * inputs::brightness_of(field.color), tint.r >= 0.0);
    if health >= SOUND {
        return healthy;
    }
    // Opposite hues mix to grey, so the mix is stretched out to the range that the two have.
    let mixed = mix(field.damage_color, healthy, soundness(health));
    let own = channel_range(mixed);
    let wanted = mix(channel_range(field.damage_color), channel_range(healthy), soundness(health));
    let stretch = min((wanted.y - wanted.x) / max(own.y - own.x, 1e-6), MAX_STRETCH);
    return max(wanted.y - (own.y - mixed) * stretch, vec3(0.0));
}

// One flash, which rises as a collapse starts and has faded half-way through it.
fn overload(row: u32, health: f32) -> f32 {
    let travel = field_row::front_travel(row);
    let through = select(1.0 - travel, travel, field_row::front_side(row) < 0.0);
    return select(0.0, field.overload * smoothstep(0.0, 0.08, through) * inputs::falloff(through, 0.7), health <= 0.0);
}

// What the vertex stage needs of a shield's row.
struct Shield {
    health: f32,
    tint: vec3<f32>,
    counts: u32,
    form: u32,
    has_front: bool,
    center: vec3<f32>,
    unit: f32,
}

fn shield_of(row: u32) -> Shield {
    @if(FIELD_CALM) return Shield(1.0, field_row::tint(row), 0u, 0u, false, field_row::center(row), field_row::unit(row));
    @else return Shield(
        field_row::health(row),
        field_row::tint(row),
        field_row::counts(row),
        field_row::form(row),
        field_row::front_side(row) != 0.0,
        field_row::center(row),
        field_row::unit(row),
    );
}

struct PosedVertex {
    row: u32,
    shield: Shield,
    is_mirrored: bool,
    // The shield's, of unit length, and its origin.
    axes: mat3x3<f32>,
    origin: vec3<f32>,
    world_position: vec3<f32>,
    world_normal: vec3<f32>,
    // Along those axes, in the look's lengths.
    rest: vec3<f32>,
    rest_normal: vec3<f32>,
    uv: vec2<f32>,
    brightness: f32,
}

fn inside_share(row: u32, form: u32, others: u32, eye: vec3<f32>) -> f32 {
    let half_size = max(field_row::half_size(row), vec3(1e-9));
    let shares = abs(eye) / half_size;
    var beyond = select(length(shares), max(shares.x, max(shares.y, shares.z)), form == inputs::FORM_BOX) - 1.0;
    if others > 0u {
        beyond = min(beyond, distance_to_group(row, others, eye) / min(half_size.x, min(half_size.y, half_size.z)));
    }
    return saturate(1.0 - beyond / THRESHOLD);
}

fn varyings_of(in: PosedVertex) -> FieldVaryings {
    let row = in.row;
    let health = in.shield.health;
    let counts = (vec4(in.shield.counts) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
    let center = in.shield.center;
    let unit = in.shield.unit;
    @if(FIELD_MIRRORED_VIEW) let is_mirrored = !in.is_mirrored;
    @else let is_mirrored = in.is_mirrored;
    var state = FieldState(
        select(0xffffffffu >> (32u - counts.y), 0u, counts.y == 0u),
        counts.x,
        counts.z,
        in.shield.form,
        in.shield.has_front,
        is_mirrored,
        0.0,
    );

    var out: FieldVaryings;
    var world_position = in.world_position;
    out.rest = in.rest - center;
    @if(FIELD_DEFORMS) out.posed = (world_position - in.origin) * in.axes / unit - center;
    @if(FIELD_RIPPLES && !FIELD_DEFORMS && !FIELD_ONLY_NEAR_HITS) state.hits = hits_near(row, state, out.rest);
    @if(FIELD_DISPLACES) {
        let wave = impacts_at(row, state, inputs::posed_point(out), inputs::posed_point(out), 1.0).wave;
        // The copies of a vertex on a crease must move as one.
        let outward = select(in.world_normal, in.axes * safe_normalize(inputs::posed_point(out)), field_row::has_creases(row) != 0u);
        world_position += outward * (field.ripple_displacement * unit * min(wave, MAX_LIFT));
    }
    out.position = position_world_to_clip(world_position);
    out.view_normal = direction_world_to_view(in.world_normal);
    var finish = Finish(scrolled(field.noise_velocity), 0.0, vec3(0.0), field.thinning * (1.0 - health));
    @if(FIELD_GLOW) {
        var brightness = in.brightness;
        if health < 0.5 {
            brightness *= flicker(row, health);
        }
        finish.color = glow_color(in.shield.tint, health) * brightness;
        @if(FIELD_ACCENTS || FIELD_CRACKS || FIELD_OVERLOAD)
        out.condition = vec4(select(soundness(health), 0.0, in.shield.tint.r >= 0.0), brightness, 1.0 - health, 0.0);
        @if(FIELD_OVERLOAD) out.condition.w = overload(row, health);
        finish.phase = scrolled(field.pattern_velocity).y;
        @if(!FIELD_DEFORMS && !FIELD_CALM)
        state.inside = inside_share(row, state.form, counts.w, (view.world_position - in.origin) * in.axes / unit - center);
    } @else {
        out.sight = select(world_position - view.world_position, -view.world_from_view[2].xyz, is_orthographic()) * in.axes;
    }
    out.finish = inputs::pack_finish(finish);
    out.state = vec4(row, inputs::pack_state(state), bitcast<u32>(unit), state.hits);
    @if(FIELD_PROJECTED) out.rest_normal = in.rest_normal;
    @if(FIELD_UVS && VERTEX_UVS_A) out.uv = in.uv;
    return out;
}
