// Adds the dissolve's varyings to the output of Bevy's vertex shader for this pass.

@if(PREPASS_PIPELINE) import bevy_pbr::prepass::io::{Vertex, VertexOutput, decompress_vertex};
@else import bevy_pbr::render::forward_io::{Vertex, VertexOutput, decompress_vertex};
import bevy_pbr::render::view_transformations::position_world_to_clip;
import package::mask::rows::mesh::length_unit;
import package::mask::shaders::inputs::{DissolveInput, dissolve_input, look_of, row_of};
import package::mask::shaders::mask::displacement_at;
@if(DISSOLVE_SKIPS_TRIANGLES) import super::skipping::{is_gone_all_round, skipped};

// A vertex shader returns one flat struct, so this repeats `VertexOutput` and `DissolveInput`.
struct DissolveVaryings {
    // The main pass may keep only the fragments whose depth equals the prepass's.
    @builtin(position) @invariant position: vec4<f32>,
    @if(PREPASS_PIPELINE && VERTEX_UVS_A) @location(0) uv: vec2<f32>,
    @if(PREPASS_PIPELINE && VERTEX_UVS_B) @location(1) uv_b: vec2<f32>,
    @if(PREPASS_PIPELINE && NORMAL_PREPASS_OR_DEFERRED_PREPASS) @location(2) world_normal: vec3<f32>,
    @if(PREPASS_PIPELINE && NORMAL_PREPASS_OR_DEFERRED_PREPASS && VERTEX_TANGENTS) @location(3) world_tangent: vec4<f32>,
    @if(PREPASS_PIPELINE) @location(4) world_position: vec4<f32>,
    @if(PREPASS_PIPELINE && MOTION_VECTOR_PREPASS) @location(5) previous_world_position: vec4<f32>,
    @if(PREPASS_PIPELINE && UNCLIPPED_DEPTH_ORTHO_EMULATION) @location(6) unclipped_depth: f32,
    @if(PREPASS_PIPELINE) @location(7) @interpolate(flat) instance_index: u32,
    @if(PREPASS_PIPELINE && VERTEX_COLORS) @location(8) color: vec4<f32>,
    @if(PREPASS_PIPELINE && VISIBILITY_RANGE_DITHER) @location(9) @interpolate(flat) visibility_range_dither: i32,
    @if(!PREPASS_PIPELINE) @location(0) world_position: vec4<f32>,
    @if(!PREPASS_PIPELINE) @location(1) world_normal: vec3<f32>,
    @if(!PREPASS_PIPELINE && VERTEX_UVS_A) @location(2) uv: vec2<f32>,
    @if(!PREPASS_PIPELINE && VERTEX_UVS_B) @location(3) uv_b: vec2<f32>,
    @if(!PREPASS_PIPELINE && VERTEX_TANGENTS) @location(4) world_tangent: vec4<f32>,
    @if(!PREPASS_PIPELINE && VERTEX_COLORS) @location(5) color: vec4<f32>,
    @if(!PREPASS_PIPELINE) @location(6) @interpolate(flat) instance_index: u32,
    @if(!PREPASS_PIPELINE && VISIBILITY_RANGE_DITHER) @location(7) @interpolate(flat) visibility_range_dither: i32,
    @location(10) noise: vec3<f32>,
    @location(11) @interpolate(flat) progress: f32,
    @if(DISSOLVE_SHAPED) @location(12) shape: vec4<f32>,
    @if(DISSOLVE_SHAPED) @location(13) @interpolate(flat) shape_code: u32,
    @if(DISSOLVE_CUTTERS) @location(14) @interpolate(flat) cutters: vec2<u32>,
}

fn dissolve_varyings(in: Vertex, stock: VertexOutput) -> DissolveVaryings {
    var out: DissolveVaryings;
    out.position = stock.position;
    out.world_position = stock.world_position;
    out.instance_index = stock.instance_index;
    var uv = vec2(0.0);
    @if(VERTEX_UVS_A) {
        uv = stock.uv;
        out.uv = stock.uv;
    }
    @if(VERTEX_UVS_B) out.uv_b = stock.uv_b;
    @if(VERTEX_NORMALS) out.world_normal = stock.world_normal;
    @if(VERTEX_TANGENTS) out.world_tangent = stock.world_tangent;
    @if(VERTEX_COLORS) out.color = stock.color;
    @if(VISIBILITY_RANGE_DITHER) out.visibility_range_dither = stock.visibility_range_dither;

    let rest_position = decompress_vertex(in, stock.instance_index).position;
    @if(DISSOLVE_UNCUT) var dissolve: DissolveInput;
    @else let dissolve = dissolve_input(stock.instance_index, rest_position, stock.world_position.xyz);
    out.noise = dissolve.noise;
    out.progress = dissolve.progress;
    @if(DISSOLVE_SHAPED) {
        out.shape = dissolve.shape;
        out.shape_code = dissolve.shape_code;
    }
    @if(DISSOLVE_CUTTERS) out.cutters = dissolve.cutters;

    var moved = vec4(0.0);
    @if(DISSOLVE_DISPLACES) {
        let row = row_of(stock.instance_index);
        moved = vec4(displacement_at(look_of(row), dissolve, uv) * length_unit(row), 0.0);
        out.world_position += moved;
        out.position = position_world_to_clip(out.world_position.xyz);
    }
    @if(PREPASS_PIPELINE) {
        @if(MOTION_VECTOR_PREPASS) out.previous_world_position = stock.previous_world_position + moved;
        @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) {
            out.unclipped_depth = position_world_to_clip(out.world_position.xyz).z;
            out.position.z = min(out.position.z, 1.0);
        }
    }
    @if(!DISSOLVE_SECOND_SIDE) {
        // A mesh that is wholly gone leaves nothing to rasterise.
        if dissolve.progress >= 1.0 {
            out.position = vec4(2.0, 2.0, 2.0, 1.0);
        }
    }
    @if(DISSOLVE_SKIPS_TRIANGLES && !DISSOLVE_UNCUT) {
        if is_gone_all_round(stock.instance_index, dissolve) {
            out.position = skipped(out.position, stock.instance_index);
        }
    }
    return out;
}
