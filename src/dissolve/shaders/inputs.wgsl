// What a dissolve's shaders are given: the style, and the entity's row turned into varyings.
#define_import_path bevy_material_fx::dissolve_inputs

#import bevy_pbr::mesh_functions::get_tag
#import bevy_material_fx::{
    table::{row_floats, row_words, scrolled},
    textures::{NoiseMap, random},
}

struct Style {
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
    noise_frequency: f32,
    edge_steps: f32,
    ember_steps: f32,
    noise_cells: u32,
    // Square roots of the colours.
    edge_colors: array<vec4<f32>, 8>,
    ember_colors: array<vec4<f32>, 8>,
    map: NoiseMap,
}

@group(#{EFFECT_BIND_GROUP}) @binding(243) var<uniform> style: Style;

// A code of 0 is no shape, and any above this is a sphere.
const SHAPE_SWEEP: u32 = 1u;
// A sweep's value where the row has none. It saves sending the code to the fragment stage.
const NO_SWEEP: f32 = -1e6;

// Goes from the vertex stage to the fragment stage, beside Bevy's `VertexOutput`.
struct DissolveInput {
    // In tiles of noise.
    @location(10) noise: vec3<f32>,
    @location(11) @interpolate(flat) progress: f32,
#ifdef DISSOLVE_SHAPED
    // For a sweep, `w` is its value. For a sphere, `xyz` is from its centre, and `w` is 1 if it shrinks.
    @location(12) shape: vec4<f32>,
    @location(13) @interpolate(flat) shape_code: u32,
#endif
#ifdef DISSOLVE_CUTTERS
    // The numbers of up to eight cutters.
    @location(14) @interpolate(flat) cutters: vec2<u32>,
#endif
}

// While a mesh dissolves, its tag holds its row's address, and this flag above that.
const TAG_IS_SHEET: u32 = 8388608u;

fn row_of(instance_index: u32) -> u32 {
    return get_tag(instance_index) & (TAG_IS_SHEET - 1u);
}

fn is_sheet(instance_index: u32) -> bool {
    return (get_tag(instance_index) & TAG_IS_SHEET) != 0u;
}

// The entity's `MeshTag`. Use it in place of `get_tag` where DISSOLVE is defined.
fn mesh_tag(instance_index: u32) -> u32 {
#ifdef DISSOLVE_NO_TABLE
    return 0u;
#else
    return row_words(row_of(instance_index), 4u).x;
#endif
}

// World units to each of the style's lengths.
fn length_unit(row: u32) -> f32 {
    return select(1.0, max(row_floats(row, 0u).w, 1e-20), style.is_model_sized != 0u);
}

// In tiles.
fn noise_scroll() -> vec3<f32> {
    if all(style.noise_velocity == vec3(0)) {
        return vec3(0.0);
    }
    return scrolled(style.noise_velocity);
}

// `rest_position` is the vertex before morphing and skinning.
fn dissolve_input(instance_index: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    return input_of_row(row_of(instance_index), rest_position, world_position);
}

// `fit.rs` gives the row's layout.
fn input_of_row(row: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    let playback = row_words(row, 0u);
    let scale_and_seed = row_words(row, 1u);
    let offset_and_shape = row_words(row, 2u);

    var out: DissolveInput;
    let rest = rest_position * bitcast<vec3<f32>>(scale_and_seed.xyz) + bitcast<vec3<f32>>(offset_and_shape.xyz);
    out.noise = rest * (style.noise_frequency / length_unit(row)) + random(scale_and_seed.w >> 1u);
    out.noise -= noise_scroll();
    let progress = bitcast<f32>(playback.x);
    out.progress = select(progress, style.progress, progress < 0.0);
#ifdef DISSOLVE_SHAPED
    let terms = row_floats(row, 3u);
#ifdef DISSOLVE_SWEEP
    out.shape.w = select(NO_SWEEP, dot(terms.xyz, world_position) + terms.w, offset_and_shape.w == SHAPE_SWEEP);
#else
    out.shape = vec4((world_position - terms.xyz) * terms.w, f32(scale_and_seed.w & 1u));
    out.shape_code = offset_and_shape.w;
#endif
#endif
#ifdef DISSOLVE_CUTTERS
    out.cutters = playback.yz;
#endif
    return out;
}
