// Turns a mesh's row into the varyings that its cut is made from.

import bevy_pbr::render::mesh_functions::get_tag;
import bevy_pbr::render::mesh_view_bindings::view;
import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::table::table::scrolled;
import package::textures::textures::random;
import package::volumes::distance::{first_volume, other_volumes, with_volume};
import package::volumes::row as volume_row;
import package::volumes::sight_line::sight_line_of_view;

// Goes from the vertex stage to the fragment stage, beside Bevy's `VertexOutput`. A game's own
// vertex shader repeats these fields, so they cannot change.
struct DissolveInput {
    // In tiles of noise.
    @location(10) noise: vec3<f32>,
    @location(11) @interpolate(flat) progress: f32,
    // For a sweep, `w` is its value, and `x` the amount of noise, which saves the depth passes a lookup.
    // For a sphere, `xyz` is from its centre, and `w` is 1 if it shrinks.
    @if(DISSOLVE_SHAPED) @location(12) shape: vec4<f32>,
    @if(DISSOLVE_SHAPED) @location(13) @interpolate(flat) shape_code: u32,
    // The numbers of up to eight cutters.
    @if(DISSOLVE_CUTTERS) @location(14) @interpolate(flat) cutters: vec2<u32>,
}

fn row_of(instance_index: u32) -> u32 {
    return get_tag(instance_index) & (mesh_row::TAG_IS_SHEET - 1u);
}

fn is_sheet(instance_index: u32) -> bool {
    return (get_tag(instance_index) & mesh_row::TAG_IS_SHEET) != 0u;
}

// The entity's `MeshTag`. Use it in place of `get_tag` where DISSOLVE is defined.
fn mesh_tag(instance_index: u32) -> u32 {
    @if(DISSOLVE_NO_TABLE) return 0u;
    @else return mesh_row::game_tag(row_of(instance_index));
}

// `color` in the hue of a packed tint, if there is one. Its brightest channel stays as bright, and
// the whiter it was, the paler it comes out, so that a hot core stays one.
fn tinted(color: vec3<f32>, tint: u32) -> vec3<f32> {
    let roots = vec3<f32>((vec3(tint) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    let brightest = max(color.r, max(color.g, color.b));
    let paleness = 0.25 * (color.r + color.g + color.b - brightest);
    return select(color, mix(vec3(paleness), vec3(brightest), roots * roots), tint != 0u);
}

// A mesh's tint, or else its style's.
fn tint_of(row: u32, look: u32) -> u32 {
    var own = 0u;
    @if(DISSOLVE_TINTS && !DISSOLVE_NO_TABLE) own = mesh_row::tint(row);
    return select(own, look_row::tint(look), own == 0u);
}

// What the functions of `look_row` take.
fn look_of(row: u32) -> u32 {
    @if(DISSOLVE_PINNED_LOOK) return 0u;
    @else return mesh_row::look(row);
}

// In tiles.
fn noise_scroll(look: u32) -> vec3<f32> {
    let velocity = look_row::noise_velocity(look);
    if all(velocity == vec3(0)) {
        return vec3(0.0);
    }
    return scrolled(velocity);
}

// The mesh's cutters that act in this pass, and its sight lines for this view.
fn cutters_of(row: u32) -> vec2<u32> {
    var list = vec2(0u);
    for (var rest = mesh_row::cutters(row); rest.x != 0u; rest = other_volumes(rest)) {
        var number = first_volume(rest);
        @if(DISSOLVE_SHADOW_PASS) {
            number *= volume_row::acts_on_shadows(number);
        } @else {
            if volume_row::kind(number) == volume_row::SIGHT_LINE {
                number = sight_line_of_view(number, view.world_from_view);
            }
        }
        list = select(list, with_volume(list, number), number != 0u);
    }
    return list;
}

// `rest_position` is the vertex before morphing and skinning.
fn dissolve_input(instance_index: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    return input_of_row(row_of(instance_index), rest_position, world_position);
}

fn input_of_row(row: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    var out = mask_input(row, rest_position, world_position);
    @if(DISSOLVE_CUTTERS) out.cutters = cutters_of(row);
    return out;
}

// With no cutters.
fn mask_input(row: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> DissolveInput {
    let look = look_of(row);
    let in_model = rest_position * mesh_row::rest_scale(row) + mesh_row::rest_offset(row);
    let frequency = look_row::noise_frequency(look) / max(mesh_row::length_unit(row), 1e-20);

    var out: DissolveInput;
    out.noise = in_model * frequency + random(mesh_row::seed(row)) - noise_scroll(look);
    out.progress = mesh_row::progress(row);
    @if(DISSOLVE_SHAPED) {
        let terms = mesh_row::shape_terms(row);
        @if(DISSOLVE_SWEEP) {
            out.shape.w = dot(terms.xyz, world_position) + terms.w;
            // A sweep that could not be fitted is all noise.
            out.shape.x = select(1.0, look_row::noise_amount(look), mesh_row::shape_code(row) == mesh_row::SHAPE_SWEEP);
        } @else {
            out.shape_code = mesh_row::shape_code(row);
            out.shape = vec4((world_position - terms.xyz) * terms.w, f32(terms.w < 0.0));
        }
    }
    return out;
}
