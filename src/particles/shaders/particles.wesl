import bevy_pbr::render::mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT;
import bevy_pbr::render::pbr_functions::{apply_pbr_lighting, calculate_view};
import bevy_pbr::render::pbr_types::pbr_input_new;
import bevy_pbr::render::view_transformations::{direction_view_to_world, direction_world_to_view, position_view_to_clip, position_world_to_view};
import package::engine::companions::poses::{pose_number, pose_rows};
import package::engine::glow::{glow_output, is_orthographic, pixel_size};
import package::mask::shaders::inputs::tinted;
import package::particles::rows::block::{Particle, particle_at};
import package::particles::rows::layer;
import package::table::table::{TICKS_PER_SECOND, clock_ticks};
import package::textures::textures::random;
import package::volumes::distance::rotate;
import super::flight::{TAU, flight};
import super::shapes::shape_at;

struct Vertex {
    // A corner, and the particle's slot in its block.
    @location(0) corner: vec3<f32>,
    // After one unused word: the first and last of the anchor's joints, and which pair of numbers
    // holds the addresses of the block and its layer.
    @location(8) block: vec4<u32>,
    @location(9) share_seen: f32,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) corner: vec2<f32>,
    // The light that it gives off, and its opacity.
    @location(1) @interpolate(flat) glow: vec4<f32>,
    @location(2) @interpolate(flat) world_position: vec3<f32>,
    @location(3) @interpolate(flat) kind: u32,
    // For `shape_at`.
    @location(4) @interpolate(flat) detail: vec4<f32>,
    @if(PARTICLES_LIT) @location(5) @interpolate(flat) albedo: vec3<f32>,
    @if(PARTICLES_LIT) @location(6) @interpolate(flat) view_normal: vec3<f32>,
}

// How a particle's unit circle lies in view space, for a radius of 1.
struct Attitude {
    along: vec3<f32>,
    across: vec3<f32>,
    normal: vec3<f32>,
    shading: f32,
    detail: vec4<f32>,
}

fn color_at(row: u32, life: f32) -> vec4<f32> {
    let at = life * layer::color_steps(row);
    let index = min(u32(at), 6u);
    let color = mix(layer::colors(row, index), layer::colors(row, index + 1u), at - f32(index));
    return vec4(color.rgb * color.rgb, color.a);
}

// `stretch` is how far it moves in a fiftieth of a second, in radii.
fn attitude_of(kind: u32, particle: Particle, seconds: f32, life: f32, stretch: vec2<f32>) -> Attitude {
    let dice = random(particle.seed);
    var out = Attitude(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.6, 0.8), 1.0, vec4(dice, life));
    let half_turn = seconds * (1.0 + 2.5 * dice.x);
    let tumble = vec4(normalize(random(particle.seed + 7u) - 0.4999) * sin(half_turn), cos(half_turn));
    if kind == layer::SPARK || kind == layer::STREAK {
        let heading = vec3(normalize(stretch + 1e-6), 0.0);
        out.along = heading * (1.0 + select(min(length(stretch), 4.0), min(6.0 * length(stretch), 28.0), kind == layer::STREAK));
        out.across = vec3(-heading.y, heading.x, 0.0);
    } else if kind == layer::FLAKE {
        let spin = dice.x * TAU + seconds * (dice.y - 0.5) * 10.0;
        let tilt = dice.y * TAU + seconds * (3.0 + 5.0 * dice.x);
        let sideways = vec3(-sin(spin), cos(spin), 0.0);
        out.along = vec3(sideways.y, -sideways.x, 0.0) * 1.3;
        out.across = (sideways * 1.04 + out.along * (dice.z - 0.5)) * (0.3 + 0.7 * abs(cos(tilt)));
        out.normal = sideways * sin(tilt) + vec3(0.0, 0.3, abs(cos(tilt)));
        out.shading = 0.4 + 0.6 * abs(cos(tilt));
    } else if kind == layer::SHARD || kind == layer::CELL {
        let facing = normalize(particle.normal + 1e-4);
        let tangent = normalize(cross(facing, select(vec3(0.0, 1.0, 0.001), dice - 0.4999, kind == layer::SHARD)));
        out.along = direction_world_to_view(rotate(tumble, tangent)) * select(1.0, 1.8, kind == layer::SHARD);
        out.across = direction_world_to_view(rotate(tumble, cross(facing, tangent)));
        out.normal = normalize(cross(out.along, out.across));
        out.normal *= select(1.0, -1.0, out.normal.z < 0.0);
        if kind == layer::SHARD {
            out.shading = 0.5 + 0.5 * out.normal.z + 3.0 * pow(saturate(dot(out.normal, vec3(-0.3, 0.5, 0.812))), 60.0);
        }
    } else if kind == layer::CUBE {
        out.along *= 1.75;
        out.across *= 1.75;
        out.detail = tumble;
    } else if kind == layer::SMOKE || kind == layer::IMAGE {
        let spin = seconds * (dice.y - 0.5) * select(0.0, 2.0, kind == layer::IMAGE);
        out.along = vec3(cos(spin), sin(spin), 0.0) * 1.414;
        out.across = vec3(-out.along.y, out.along.x, 0.0);
    }
    return out;
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    // Outside the view, for the slots that have no live particle.
    out.position = vec4(2.0, 2.0, 2.0, 1.0);
    let row = u32(pose_number(0u, 2u * in.block.w + 1u));
    let particle = particle_at(u32(pose_number(0u, 2u * in.block.w)), u32(in.corner.z));
    let dice = random(particle.seed + 0x2c1b3du);
    let since = f32(bitcast<i32>(clock_ticks() - particle.ticks)) / f32(TICKS_PER_SECOND);
    let time_direction = select(1.0, -1.0, layer::gathers(row) != 0u);
    let seconds = since * time_direction;
    let life = seconds / (layer::lifetime(row) * (0.5 + 0.5 * dice.x));
    if particle.unit <= 0.0 || life < 0.0 || life >= 1.0 {
        return out;
    }

    let birthplace = vec4(particle.place, 1.0) * pose_rows(min(in.block.y + particle.joint, in.block.z));
    let travelled = flight(row, particle, birthplace, seconds);
    out.world_position = birthplace + travelled;
    let center = position_world_to_view(out.world_position);

    out.kind = layer::kind(row);
    let is_regular = out.kind == layer::CUBE || out.kind == layer::CELL;
    var radius = 0.5 * layer::size(row) * particle.unit * mix(1.0, layer::growth(row), life) * select(0.5 + dice.y, 1.0, is_regular);
    var opacity = layer::opacity(row) * in.share_seen;
    if out.kind == layer::SMOKE {
        opacity *= smoothstep(0.0, 0.15, life) * smoothstep(0.0, 0.5, 1.0 - life);
    } else {
        radius *= sqrt(1.0 - life * life);
    }
    // One smaller than a pixel would sparkle as it moved, so it is drawn larger and fainter.
    let drawn_radius = max(radius, pixel_size(position_view_to_clip(center).w));
    var stretch = vec2(0.0);
    if out.kind == layer::SPARK || out.kind == layer::STREAK {
        stretch = direction_world_to_view(flight(row, particle, birthplace, seconds + 0.02) - travelled).xy * time_direction / drawn_radius;
    }
    let attitude = attitude_of(out.kind, particle, seconds, life, stretch);
    out.position = position_view_to_clip(center + (attitude.along * in.corner.x + attitude.across * in.corner.y) * drawn_radius);
    out.corner = in.corner.xy;
    out.detail = attitude.detail;

    let color = color_at(row, life);
    var glow = color.rgb * particle.color;
    @if(PARTICLES_LIT) {
        out.view_normal = attitude.normal;
        if layer::is_lit(row) != 0u {
            let brightest = max(max(color.r, 1.0), max(color.g, color.b));
            // A tint recolours what is hot, and leaves ash grey.
            let grey = min(color.r, min(color.g, color.b));
            out.albedo = (grey + tinted(color.rgb - grey, layer::tint(row))) * particle.color / brightest;
            glow = color.rgb * (1.0 - 1.0 / brightest);
        }
    }
    out.glow = vec4(tinted(glow, layer::tint(row)) * attitude.shading, color.a * opacity * radius / max(drawn_radius, 1e-20));
    return out;
}

@if(PARTICLES_LIT)
fn reflected_light(in: Varyings, view_normal: vec3<f32>) -> vec3<f32> {
    var pbr = pbr_input_new();
    pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    pbr.is_orthographic = is_orthographic();
    pbr.frag_coord = in.position;
    pbr.world_position = vec4(in.world_position, 1.0);
    pbr.N = normalize(direction_view_to_world(view_normal));
    pbr.world_normal = pbr.N;
    pbr.V = calculate_view(pbr.world_position, pbr.is_orthographic);
    pbr.material.base_color = vec4(in.albedo, 1.0);
    let is_glossy = in.kind == layer::SHARD;
    pbr.material.perceptual_roughness = select(1.0, 0.25, is_glossy);
    pbr.material.reflectance = vec3(f32(is_glossy));
    return apply_pbr_lighting(pbr).rgb;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let shape = shape_at(in.kind, in.corner, dpdx(in.corner), dpdy(in.corner), in.detail);
    let alpha = in.glow.a * shape.coverage;
    if alpha <= 0.0 {
        discard;
    }
    var light = in.glow.rgb;
    @if(PARTICLES_LIT) {
        if any(in.albedo > vec3(0.0)) {
            light += reflected_light(in, select(in.view_normal, shape.normal, any(shape.normal != vec3(0.0))));
        }
    }
    let only_adds = in.kind == layer::SPARK || in.kind == layer::STREAK || in.kind == layer::CELL;
    return glow_output(vec4(light * shape.color * alpha, select(alpha, 0.0, only_adds)), in.world_position, in.position);
}
