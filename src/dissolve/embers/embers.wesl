import bevy_pbr::render::view_transformations::{direction_world_to_view, position_view_to_clip, position_world_to_view};
import package::engine::companions::poses::{pose_rows, skinned_rows};
import package::engine::glow::{glow_output, pixel_size};
import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::inputs::{DissolveInput, input_of_row, tint_of, tinted};
import package::mask::shaders::map::{MapPlace, map_at};
import package::mask::shaders::mask::{mask_at, source_noise};
import package::table::table::scroll_speed;
import package::textures::textures::random;
import super::row as emitter_row;

const KNOTS: u32 = 16u;
const STEPS_PER_LIFETIME: f32 = 14.0;

const SPARK: u32 = 0u;
const FLAKE: u32 = 2u;

// A corner of one sample's triangle, at the locations that Bevy gives these attributes.
struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @if(VERTEX_UVS_A) @location(2) uv: vec2<f32>,
    // The corner, and the sample's number.
    @location(5) color: vec4<f32>,
    @if(SKINNED) @location(6) joint_indices: vec4<u32>,
    @if(SKINNED) @location(7) joint_weights: vec4<f32>,
    // The emitter's row, and the first and last of its joints.
    @location(8) emitter: vec4<u32>,
}

struct Ember {
    @builtin(position) position: vec4<f32>,
    @location(0) corner: vec2<f32>,
    @location(1) @interpolate(flat) color: vec4<f32>,
    @location(2) @interpolate(flat) world_position: vec3<f32>,
    @location(3) @interpolate(flat) kind: u32,
}

fn knot(timeline: array<vec4<u32>, 2>, index: u32) -> f32 {
    let word = select(timeline[0], timeline[1], index >= 8u)[index / 2u % 4u];
    return f32((word >> (index % 2u * 16u)) & 0xffffu) / 65535.0;
}

// How many lifetimes from now the progress meets this sample's mask. Negative if it does not.
fn age_of(row: u32, look: u32, at: DissolveInput, place: MapPlace, dither: vec2<f32>) -> f32 {
    let timeline = array(emitter_row::timeline(row, 0u), emitter_row::timeline(row, 1u));
    let first_step = emitter_row::first_step(row);
    let time_direction = select(-1.0, 1.0, emitter_row::gathers(row) != 0u);
    var mask = min(mask_at(look, at, source_noise(at.noise, 0.0, dither), map_at(look, place, 0.0)), 0.9999);
    var gone_by = knot(timeline, 0u) - mask;
    let scrolls = any(look_row::noise_velocity(look) != vec3(0)) || any(look_row::map_velocity(look) != vec2(0));
    if gone_by <= 0.0 || (!scrolls && mask < knot(timeline, KNOTS - 1u)) {
        return -1.0;
    }
    var time = 0.0;
    for (var index = 1u; index < KNOTS; index++) {
        let next_time = (first_step + f32(index - 1u)) / STEPS_PER_LIFETIME;
        if scrolls {
            let seconds = next_time * look_row::ember_lifetime(look) * time_direction;
            let drift = scroll_speed(look_row::noise_velocity(look)) * seconds;
            mask = min(mask_at(look, at, source_noise(at.noise - drift, 0.0, dither), map_at(look, place, seconds)), 0.9999);
        }
        let next_gone_by = knot(timeline, index) - mask;
        if next_gone_by <= 0.0 {
            return mix(time, next_time, gone_by / (gone_by - next_gone_by));
        }
        time = next_time;
        gone_by = next_gone_by;
    }
    return -1.0;
}

// Where an ember is after `seconds`, from where it was born, in the style's lengths.
fn flight(look: u32, seconds: f32, dice: vec3<f32>, more_dice: vec3<f32>) -> vec3<f32> {
    let phase = dice * 6.2832;
    let swirl = sin(phase + seconds * (2.0 + 4.0 * more_dice)) - sin(phase);
    let wander = (more_dice.yzx * 2.0 - 1.0) * seconds + 0.3 * swirl;
    // They start slowly, as air takes hold of them.
    let carried = seconds * seconds / (seconds + 0.15 * look_row::ember_lifetime(look));
    return look_row::ember_drift(look) * (carried * (0.5 + more_dice.x)) + wander * look_row::ember_turbulence(look);
}

fn color_at(look: u32, life: f32) -> vec4<f32> {
    let at = life * look_row::ember_steps(look);
    let index = min(u32(at), 6u);
    let color = mix(look_row::ember_colors(look, index), look_row::ember_colors(look, index + 1u), at - f32(index));
    return vec4(color.rgb * color.rgb, color.a);
}

@vertex
fn vertex(in: Vertex) -> Ember {
    var out: Ember;
    // Outside the view, for the samples that have no live ember.
    out.position = vec4(2.0, 2.0, 2.0, 1.0);
    let row = in.emitter.x;
    let number = u32(in.color.z);
    if number >= emitter_row::count(row) {
        return out;
    }

    @if(SKINNED) let pose = skinned_rows(in.emitter.y, in.emitter.z, in.joint_indices, in.joint_weights);
    @else let pose = pose_rows(in.emitter.y);
    var birthplace = vec4(in.position, 1.0) * pose;
    var uv = vec2(0.0);
    @if(VERTEX_UVS_A) uv = in.uv;
    let at = input_of_row(row, in.position, birthplace);
    let dice = random(number);
    let more_dice = random(number + 0x51ed27u);
    let look = mesh_row::look(row);
    let place = MapPlace(uv, at.noise, in.normal / max(mesh_row::rest_scale(row), vec3(1e-12)));
    let age = age_of(row, look, at, place, dice.xy * 1024.0);
    let life = age / (0.5 + 0.5 * dice.z);
    if life < 0.0 || life >= 1.0 {
        return out;
    }

    let unit = mesh_row::length_unit(row);
    @if(DISSOLVE_DISPLACES) birthplace += look_row::displacement(look) * unit;
    let seconds = age * look_row::ember_lifetime(look);
    let travelled = flight(look, seconds, dice, more_dice);
    out.world_position = birthplace + travelled * unit;
    let center = position_world_to_view(out.world_position);

    let radius = 0.5 * look_row::ember_size(look) * unit * (0.5 + more_dice.z) * sqrt(1.0 - life * life);
    // One smaller than a pixel would sparkle as it moved, so it is drawn larger and fainter.
    let drawn_radius = max(radius, pixel_size(position_view_to_clip(center).w));
    var along = vec2(drawn_radius, 0.0);
    var across = vec2(0.0, drawn_radius);
    var shading = 1.0;
    out.kind = look_row::ember_kind(look);
    if out.kind == SPARK {
        let streak = direction_world_to_view((flight(look, seconds + 0.02, dice, more_dice) - travelled) * unit).xy + 1e-9;
        let heading = streak / length(streak);
        along = heading * (drawn_radius + min(length(streak), 4.0 * drawn_radius));
        across = vec2(-heading.y, heading.x) * drawn_radius;
    } else if out.kind == FLAKE {
        let spin = dice.x * 6.2832 + seconds * (dice.y - 0.5) * 10.0;
        let tumble = abs(cos(dice.y * 6.2832 + seconds * (3.0 + 5.0 * dice.x)));
        along = vec2(cos(spin), sin(spin)) * drawn_radius * 1.3;
        across = (vec2(-along.y, along.x) * 0.8 + along * (more_dice.y - 0.5)) * (0.3 + 0.7 * tumble);
        shading = 0.4 + 0.6 * tumble;
    }
    out.position = position_view_to_clip(center + vec3(along * in.color.x + across * in.color.y, 0.0));
    out.corner = in.color.xy;
    let color = color_at(look, life);
    let coverage = radius / max(drawn_radius, 1e-20);
    out.color = vec4(tinted(color.rgb, tint_of(row, look)) * shading, color.a * coverage * emitter_row::opacity(row));
    return out;
}

@fragment
fn fragment(in: Ember) -> @location(0) vec4<f32> {
    let round = saturate(1.0 - dot(in.corner, in.corner));
    let sharp = saturate((1.0 - abs(in.corner.x) - abs(in.corner.y)) * 5.0);
    let alpha = in.color.a * select(round * round, sharp, in.kind == FLAKE);
    let cover = select(alpha, 0.0, in.kind == SPARK);
    return glow_output(vec4(in.color.rgb * alpha, cover), in.world_position, in.position);
}
