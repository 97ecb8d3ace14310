// What a force field's shaders are given: the material and the varyings.

import package::textures::textures::{NoiseMap, tiling_sampler};

// Each `vec2` is a width and an intensity.
struct Field {
    color: vec3<f32>,
    base_glow: f32,
    damage_color: vec3<f32>,
    shade: f32,
    noise_velocity: vec3<i32>,
    noise_frequency: f32,
    pattern_velocity: vec3<i32>,
    pattern_size: f32,
    // Each has 1 in `w` if it is set.
    rim_color: vec4<f32>,
    contact_color: vec4<f32>,
    pattern_color: vec4<f32>,
    ripple_color: vec4<f32>,
    back_color: vec4<f32>,
    rim: vec2<f32>,
    contact: vec2<f32>,
    border: vec2<f32>,
    seam: vec2<f32>,
    front: vec2<f32>,
    back_intensity: f32,
    near_fade: f32,
    distortion: f32,
    skin_shimmer: f32,
    fringe: f32,
    line_width: f32,
    pattern_intensity: f32,
    has_pattern_image: u32,
    energy_frequency: f32,
    ripple_reach: f32,
    ripple_width: f32,
    ripple_intensity: f32,
    flash_radius: f32,
    ripple_distortion: f32,
    ripple_displacement: f32,
    thinning: f32,
    flicker: f32,
    white_heat: f32,
    rim_breakup: f32,
    pulse: f32,
    current: f32,
    band: f32,
    cracks: f32,
    crack_frequency: f32,
    overload: f32,
    counts_world_units: u32,
    map: NoiseMap,
}

@group(constants::EFFECT_BIND_GROUP) @binding(232) var field_noise_volume: texture_3d<f32>;
@group(constants::EFFECT_BIND_GROUP) @binding(233) var<uniform> field: Field;

// Two unrelated values, each spread evenly from 0 to 1.
fn noise_at(tiles: vec3<f32>) -> vec2<f32> {
    return textureSampleLevel(field_noise_volume, tiling_sampler, tiles, 0.0).rg;
}

const FORM_ROUND: u32 = 1u;
const FORM_BOX: u32 = 2u;
const FORM_RECTANGLE: u32 = 3u;
const FORM_DISC: u32 = 4u;

// What most pixels of most fields can skip, unpacked from `FieldVaryings::state`.
struct FieldState {
    // A bit for each hit that may show here.
    hits: u32,
    touches: u32,
    // The fields of its group that it touches.
    neighbours: u32,
    form: u32,
    has_front: bool,
    is_mirrored: bool,
    // 1 if the camera is inside it, falling to 0 a little way outside.
    inside: f32,
}

// All but its hits.
fn pack_state(state: FieldState) -> u32 {
    return (state.touches << 8u) | (state.neighbours << 12u) | (state.form << 16u)
        | (u32(state.has_front) << 20u) | (u32(state.is_mirrored) << 21u) | (u32(state.inside * 255.0) << 24u);
}

fn unpack_state(in: FieldVaryings) -> FieldState {
    let bits = in.state.y;
    let counts = (vec3(bits) >> vec3(8u, 12u, 16u)) & vec3(15u);
    let is_mirrored = (bits & (1u << 21u)) != 0u;
    // Constants let the driver drop the varyings that only the other cases read.
    @if(FIELD_CALM) return FieldState(0u, 0u, 0u, 0u, false, is_mirrored, 0.0);
    @else return FieldState(in.state.w, counts.x, counts.y, counts.z, (bits & (1u << 20u)) != 0u, is_mirrored, f32(bits >> 24u) / 255.0);
}

// What is the same all over a field in this frame.
struct Finish {
    // Of the noise and of the pattern, from 0 to 1.
    scroll: vec3<f32>,
    phase: f32,
    color: vec3<f32>,
    // The share of the surface that has worn through.
    wear: f32,
}

// In 16 bits each. The colour and the wear keep their exponents and 8 bits more.
fn pack_finish(finish: Finish) -> vec4<u32> {
    let floats = (bitcast<vec4<u32>>(abs(vec4(finish.color, finish.wear))) + 0x4000u) >> vec4(15u);
    return (floats << vec4(16u)) | (vec4<u32>(vec4(finish.scroll, finish.phase) * 65536.0) & vec4(0xffffu));
}

fn finish_of(in: FieldVaryings) -> Finish {
    let shares = vec4<f32>(in.finish & vec4(0xffffu)) / 65536.0;
    let floats = bitcast<vec4<f32>>((in.finish >> vec4(16u)) << vec4(15u));
    @if(FIELD_CALM) return Finish(shares.xyz, shares.w, floats.rgb, 0.0);
    @else return Finish(shares.xyz, shares.w, floats.rgb, floats.w);
}

// As few as can be, since they are what limits many small shields.
struct FieldVaryings {
    @builtin(position) position: vec4<f32>,
    @location(0) view_normal: vec3<f32>,
    // From the middle of the mesh along the entity's axes, in the look's lengths. Patterns stay on the skin.
    @location(1) rest: vec3<f32>,
    // The same, but following the pose, as hits do.
    @if(FIELD_DEFORMS) @location(2) posed: vec3<f32>,
    // The entity's row, its packed `FieldState`, the bits of its length of 1, and that state's hits.
    @location(3) @interpolate(flat) state: vec4<u32>,
    // Its packed `Finish`.
    @location(4) @interpolate(flat) finish: vec4<u32>,
    // Along the line of sight, in the entity's axes.
    @if(!FIELD_GLOW) @location(5) sight: vec3<f32>,
    @if(FIELD_PROJECTED) @location(6) rest_normal: vec3<f32>,
    @if(FIELD_UVS && VERTEX_UVS_A) @location(7) uv: vec2<f32>,
    @if(VISIBILITY_RANGE_DITHER) @location(8) @interpolate(flat) visibility_range_dither: i32,
    // The fields of a `DissolveInput`, and the address of its look.
    @if(FIELD_CUT) @location(9) mask_noise: vec3<f32>,
    @if(FIELD_CUT) @location(10) @interpolate(flat) mask_state: vec3<u32>,
    @if(FIELD_CUT && DISSOLVE_SHAPED) @location(11) mask_shape: vec4<f32>,
    @if(FIELD_CUT && DISSOLVE_CUTTERS) @location(12) @interpolate(flat) mask_cutters: vec2<u32>,
    // How far accents keep their own colours, and how bright they are then; its damage; its overload.
    @if(FIELD_ACCENTS || FIELD_CRACKS || FIELD_OVERLOAD) @location(13) @interpolate(flat) condition: vec4<f32>,
}

fn unit_of(in: FieldVaryings) -> f32 {
    return bitcast<f32>(in.state.z);
}

fn posed_point(in: FieldVaryings) -> vec3<f32> {
    @if(FIELD_DEFORMS) return in.posed;
    @else return in.rest;
}

fn brightness_of(color: vec3<f32>) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn safe_normalize(v: vec3<f32>) -> vec3<f32> {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

// 1 at no distance, falling to 0 at `width`.
fn falloff(distance: f32, width: f32) -> f32 {
    let remaining = saturate(1.0 - distance / width);
    return remaining * remaining * remaining;
}
