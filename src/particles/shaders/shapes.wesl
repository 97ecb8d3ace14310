// What each kind of particle looks like within its unit circle.

import package::particles::rows::layer;
import package::textures::textures::tiling_sampler;
import package::volumes::distance::rotate;

struct Sprite {
    has_image: vec4<u32>,
}

@group(constants::EFFECT_BIND_GROUP) @binding(232) var billows: texture_3d<f32>;
@group(constants::EFFECT_BIND_GROUP) @binding(233) var<uniform> sprite: Sprite;
@group(constants::EFFECT_BIND_GROUP) @binding(234) var sprite_image: texture_2d<f32>;

struct Shape {
    color: vec3<f32>,
    coverage: f32,
    // In view space. Zero for the particle's own.
    normal: vec3<f32>,
}

fn covering(coverage: f32) -> Shape {
    return Shape(vec3(1.0), coverage, vec3(0.0));
}

// `detail` holds three dice, and how much of its life has passed.
fn smoke(at: vec2<f32>, detail: vec4<f32>) -> Shape {
    let point = vec3(at * 0.45, 0.25 * detail.w) + detail.xyz;
    let large = textureSampleLevel(billows, tiling_sampler, point, 0.0).rg;
    let small = textureSampleLevel(billows, tiling_sampler, point * 2.7 + 0.25 * large.yxy, 0.0).r;
    let body = saturate(1.0 - dot(at, at));
    // It wears away into wisps as it ages.
    let density = saturate(body * (0.15 + large.x + 0.6 * small * large.x) * 1.3 - 0.2 - 0.45 * detail.w);
    return Shape(vec3(0.75 + 0.25 * small), density * body, vec3(at + large - 0.5, 1.2));
}

fn shard(at: vec2<f32>, dice: vec3<f32>, pixel: f32) -> Shape {
    // Three sides, each at a slant of its own.
    let angles = vec3(0.0, 2.09, 4.19) + (dice - 0.5) * 0.7;
    let inside = 0.2 + 0.2 * dice.yzx - (at.x * cos(angles) + at.y * sin(angles));
    let apart = min(min(inside.x, inside.y), min(inside.z, 1.0 - length(at)));
    return Shape(vec3(1.0 - 0.3 * smoothstep(0.0, 0.15, apart)), saturate(apart / pixel + 0.5), vec3(0.0));
}

// A ray along the view, against a cube that is turned by `rotation`.
fn cube(at: vec2<f32>, rotation: vec4<f32>, pixel: f32) -> Shape {
    let back = vec4(-rotation.xyz, rotation.w);
    let start = rotate(back, vec3(at * 1.75, 0.0));
    let sight = rotate(back, vec3(0.0, 0.0, -1.0)) + 1e-6;
    let entries = -start / sight - 1.0 / abs(sight);
    let exits = -start / sight + 1.0 / abs(sight);
    let entry = max(entries.x, max(entries.y, entries.z));
    let chord = min(exits.x, min(exits.y, exits.z)) - entry;
    let normal = rotate(rotation, -sign(sight) * step(vec3(entry), entries));
    let on_face = abs(start + sight * entry);
    let to_edge = 1.0 - (dot(on_face, vec3(1.0)) - 1.0 - min(on_face.x, min(on_face.y, on_face.z)));
    let shade = mix(0.55 + 0.3 * normal.y - 0.1 * normal.x, 1.0, saturate(1.0 - to_edge / max(0.25, 2.0 * pixel)));
    return Shape(vec3(shade), saturate(chord / (3.5 * pixel) + 0.5), normal);
}

fn cell(at: vec2<f32>, pixel: f32) -> Shape {
    let apart = 0.8 - max(abs(at.x), dot(abs(at), vec2(0.5, 0.8660254)));
    let width = max(0.1, pixel);
    let outline = saturate(1.0 - abs(apart - 0.05) / width) * 0.1 / width;
    let fill = saturate(apart / pixel) * (0.06 + 0.3 * pow(saturate(1.0 - apart / 0.8), 3.0));
    return covering(max(outline, fill));
}

fn picture(at: vec2<f32>, across: vec2<f32>, down: vec2<f32>) -> Shape {
    let to_uv = vec2(0.7071, -0.7071);
    let uv = at * to_uv + 0.5;
    // The sampler repeats, so the last half of a texel would blend with the far side.
    let margin = 0.5 / vec2<f32>(textureDimensions(sprite_image));
    let texel = textureSampleGrad(sprite_image, tiling_sampler, clamp(uv, margin, 1.0 - margin), across * to_uv, down * to_uv);
    return Shape(texel.rgb, texel.a * f32(all(uv == saturate(uv))), vec3(0.0));
}

// `across` and `down` are the change of `at` from one pixel to the next.
fn shape_at(kind: u32, at: vec2<f32>, across: vec2<f32>, down: vec2<f32>, detail: vec4<f32>) -> Shape {
    let pixel = max(max(length(across), length(down)), 1e-6);
    if kind == layer::FLAKE {
        return covering(saturate((1.0 - abs(at.x) - abs(at.y)) * 5.0));
    } else if kind == layer::SMOKE {
        return smoke(at, detail);
    } else if kind == layer::SHARD {
        return shard(at, detail.xyz, pixel);
    } else if kind == layer::CUBE {
        return cube(at, detail, pixel);
    } else if kind == layer::CELL {
        return cell(at, pixel);
    } else if kind == layer::IMAGE && sprite.has_image.x != 0u {
        return picture(at, across, down);
    }
    let round = saturate(1.0 - dot(at, at));
    // A streak is brightest at its head.
    return covering(round * round * select(1.0, saturate(0.6 + 0.6 * at.x), kind == layer::STREAK));
}
