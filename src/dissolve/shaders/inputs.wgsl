// What a dissolve's shaders are given: the style, and the entity's row turned into varyings.
#define_import_path bevy_material_fx::dissolve_inputs

#import bevy_pbr::mesh_functions::get_tag
#import bevy_material_fx::{
    table::{row_floats, row_words, scrolled},
    textures::{NoiseMap, random},
}

struct Style {
    tiles_from_lengths: mat3x3<f32>,
    noise_velocity: vec3<i32>,
    progress: f32,
    scorch_color: vec3<f32>,
    scorch_strength: f32,
    interior_color: vec3<f32>,
    interior_tint: f32,
    interior_glow: vec3<f32>,
    noise_amount: f32,
    displacement: vec3<f32>,
    scatter: f32,
    edge_width: f32,
    edge_contrast: f32,
    scorch_width: f32,
    displacement_reach: f32,
    ember_drift: vec3<f32>,
    ember_turbulence: f32,
    ember_size: f32,
    ember_lifetime: f32,
    ember_kind: u32,
    is_model_sized: u32,
    edge_steps: f32,
    ember_steps: f32,
    // Square roots of the colours.
    edge_colors: array<vec4<f32>, 8>,
    ember_colors: array<vec4<f32>, 8>,
    map: NoiseMap,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(243) var<uniform> style: Style;

const SHAPE_NONE: u32 = 0u;
const SHAPE_SWEEP: u32 = 1u;
const SHAPE_SHRINKING: u32 = 3u;

// Goes from the vertex stage to the fragment stage, beside Bevy's `VertexOutput`.
struct DissolveInput {
    // In tiles of noise.
    @location(10) noise: vec3<f32>,
    // The shape's value is `w + dot(xyz, xyz)`, which covers a plane and a sphere alike.
    @location(11) shape: vec4<f32>,
    // The progress, the shape's number, and the numbers of up to eight cutters.
    @location(12) @interpolate(flat) state: vec4<u32>,
}

fn progress_of(in: DissolveInput) -> f32 {
    return bitcast<f32>(in.state.x);
}

// World units to each of the style's lengths.
fn length_unit(row: u32) -> f32 {
    return select(1.0, max(row_floats(row, 0u).w, 1e-20), style.is_model_sized != 0u);
}

// `rest_position` is the vertex before morphing and skinning. `fit.rs` gives the row's layout.
fn dissolve_input(instance_index: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    let row = get_tag(instance_index);
    let playback = row_words(row, 0u);
    let scale_and_seed = row_words(row, 1u);
    let offset_and_start = row_floats(row, 2u);
    let shape = scale_and_seed.w & 3u;

    var out: DissolveInput;
    let rest = (rest_position * bitcast<vec3<f32>>(scale_and_seed.xyz) + offset_and_start.xyz) / length_unit(row);
    out.noise = style.tiles_from_lengths * rest + random(scale_and_seed.w >> 2u);
    if any(style.noise_velocity != vec3(0)) {
        out.noise -= scrolled(style.noise_velocity);
    }
    if shape != SHAPE_NONE {
        let terms = row_floats(row, 3u);
        let sweep = vec4(0.0, 0.0, 0.0, dot(terms.xyz, world_position) + terms.w);
        let sphere = vec4((world_position - terms.xyz) * terms.w, -offset_and_start.w);
        out.shape = select(sphere, sweep, shape == SHAPE_SWEEP);
    }
    let progress = select(playback.x, bitcast<u32>(style.progress), bitcast<f32>(playback.x) < 0.0);
    out.state = vec4(progress, shape, playback.yz);
    return out;
}
