// The two passes of caps: the count under CAP_COUNT, and otherwise the fill.

import bevy_pbr::render::mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT;
import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::{apply_pbr_lighting, calculate_view, main_pass_post_lighting_processing};
import bevy_pbr::render::pbr_types;
import bevy_pbr::render::view_transformations::position_world_to_clip;
import package::engine::companions::poses::{count_at, pose_rows, skinned_rows, unpacked_position};
import package::engine::glow::{is_orthographic, pixel_size};
import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::inputs::{cutters_of, tint_of, tinted};
import super::march::{CapPoint, Face, cap_behind};

// A mesh that needs no count has this added to its channel.
const COUNT_CHANNELS: u32 = 4u;

struct Cap {
    color: vec3<f32>,
    roughness: f32,
    emissive: vec4<f32>,
    reflectance: vec3<f32>,
    metallic: f32,
    uv_axes: vec4<f32>,
    uv_offset: vec2<f32>,
    // Those of a `StandardMaterial`.
    flags: u32,
    padding: u32,
}

@group(constants::EFFECT_BIND_GROUP) @binding(0) var<uniform> cap: Cap;
@group(constants::EFFECT_BIND_GROUP) @binding(1) var cap_texture: texture_2d<f32>;
@group(constants::EFFECT_BIND_GROUP) @binding(2) var cap_sampler: sampler;

// At the locations that Bevy gives these attributes.
struct Vertex {
    @location(0) position: vec3<f32>,
    @if(SKINNED) @location(6) joint_indices: vec4<u32>,
    @if(SKINNED) @location(7) joint_weights: vec4<f32>,
    // The channel of the count, and the places of the first and last joint and of the extras.
    @location(8) piece: vec4<u32>,
    @location(10) mask_row: u32,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    // In the mesh's box, and how that changes along the way from the eye.
    @location(2) in_box: vec3<f32>,
    @location(3) sight_in_box: vec3<f32>,
    // The mesh's row, the channel, and the mesh's look.
    @location(4) @interpolate(flat) state: vec3<u32>,
    @location(5) @interpolate(flat) cutters: vec2<u32>,
    @if(CAP_DISSOLVES) @location(6) rest_position: vec3<f32>,
    // The rows of a matrix that takes an offset from the world to the rest pose.
    @if(CAP_DISSOLVES) @location(7) to_rest_x: vec3<f32>,
    @if(CAP_DISSOLVES) @location(8) to_rest_y: vec3<f32>,
    @if(CAP_DISSOLVES) @location(9) to_rest_z: vec3<f32>,
}

fn sight_to(world_position: vec3<f32>) -> vec3<f32> {
    return select(world_position - view.world_position, -view.world_from_view[2].xyz, is_orthographic());
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    @if(SKINNED) let pose = skinned_rows(in.piece.y, in.piece.z, in.joint_indices, in.joint_weights);
    @else let pose = pose_rows(in.piece.y);
    var out: Varyings;
    let rest_position = unpacked_position(in.position, in.piece.w);
    out.world_position = vec4(rest_position, 1.0) * pose;
    out.position = position_world_to_clip(out.world_position);
    let box_from_world = pose_rows(in.piece.w);
    out.in_box = vec4(out.world_position, 1.0) * box_from_world;
    out.sight_in_box = vec4(sight_to(out.world_position), 0.0) * box_from_world;
    out.state = vec3(in.mask_row, in.piece.x, mesh_row::look(in.mask_row));
    @if(DISSOLVE_CUTTERS) out.cutters = cutters_of(in.mask_row);
    @if(CAP_DISSOLVES) {
        let axes = transpose(pose);
        let volume = dot(axes[0], cross(axes[1], axes[2]));
        out.rest_position = rest_position;
        out.to_rest_x = cross(axes[1], axes[2]) / volume;
        out.to_rest_y = cross(axes[2], axes[0]) / volume;
        out.to_rest_z = cross(axes[0], axes[1]) / volume;
    }
    return out;
}

fn face_of(in: Varyings) -> Face {
    let size = min(length(dpdx(in.world_position)), length(dpdy(in.world_position)));
    var face = Face(in.state.x, in.state.z, in.cutters, in.world_position, in.position.xy, size, vec3(0.0), mat3x3<f32>());
    @if(CAP_DISSOLVES) {
        face.rest_position = in.rest_position;
        face.rest_from_world = mat3x3(in.to_rest_x, in.to_rest_y, in.to_rest_z);
    }
    return face;
}

// Call it from uniform control flow.
fn cap_of(in: Varyings, face: Face) -> CapPoint {
    let sight = sight_to(in.world_position);
    let pace = select(in.sight_in_box, vec3(1e-20), abs(in.sight_in_box) < vec3(1e-20)) / length(sight);
    let enters = (-sign(pace) - in.in_box) / pace;
    let leaves = (sign(pace) - in.in_box) / pace;
    let span = vec2(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
    return cap_behind(face, normalize(sight), span);
}

@if(CAP_COUNT)
@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    if cap_of(in, face_of(in)).distance < 0.0 {
        discard;
    }
    return select(vec4(0.0), vec4(select(-1.0, 1.0, is_front)), vec4(0u, 1u, 2u, 3u) == vec4(in.state.y));
}

// Along the world's axes, once to a unit, and upright on the sides.
fn texture_color(point: vec3<f32>, normal: vec3<f32>, footprint: f32) -> vec3<f32> {
    let axes = mat2x2(cap.uv_axes.xy, cap.uv_axes.zw);
    let weights = pow(abs(normal) + 1e-3, vec3(8.0));
    var sum = vec3(0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        let uv = axes * vec2(select(point.x, -point.z, axis == 0u), select(-point.y, point.z, axis == 1u)) + cap.uv_offset;
        sum += weights[axis] * textureSampleGrad(cap_texture, cap_sampler, uv, axes[0] * footprint, axes[1] * footprint).rgb;
    }
    return sum / (weights.x + weights.y + weights.z);
}

struct Filled {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@if(!CAP_COUNT)
@fragment
fn fragment(in: Varyings) -> Filled {
    let channel = in.state.y % COUNT_CHANNELS;
    if in.state.y < COUNT_CHANNELS && count_at(in.position.xy)[channel] < 0.5 {
        discard;
    }
    let face = face_of(in);
    let here = cap_of(in, face);
    if here.distance < 0.0 {
        discard;
    }
    let forward = normalize(sight_to(in.world_position));
    let point = vec4(in.world_position + forward * here.distance, 1.0);
    let clip = position_world_to_clip(point.xyz);
    // A noise with no slope gives no normal.
    var normal = normalize(here.normal - forward * 1e-4 * face.pixel_size);
    // A sight line's cap is seen almost edge on, where its true normal would sparkle.
    if here.look != face.look {
        normal = normalize(normal - 1.5 * forward);
    }

    var pbr = pbr_types::pbr_input_new();
    pbr.flags = select(0u, MESH_FLAGS_SHADOW_RECEIVER_BIT, here.lets_light_in);
    pbr.is_orthographic = is_orthographic();
    pbr.frag_coord = vec4(in.position.xy, clip.z / clip.w, 1.0 / clip.w);
    pbr.world_position = point;
    pbr.world_normal = normal;
    pbr.N = normal;
    pbr.V = calculate_view(point, pbr.is_orthographic);
    pbr.material.flags = cap.flags;
    pbr.material.perceptual_roughness = cap.roughness;
    pbr.material.metallic = cap.metallic;
    pbr.material.reflectance = cap.reflectance;
    pbr.material.emissive = cap.emissive;
    var glow = vec3(0.0);
    @if(CAP_HAS_MATERIAL) {
        pbr.material.base_color = vec4(cap.color * texture_color(point.xyz, normal, pixel_size(clip.w)), 1.0);
    } @else {
        if (look_row::flags(here.look) & look_row::IS_CAPPED) == 0u {
            discard;
        }
        pbr.material.base_color = vec4(look_row::interior_color(here.look), 1.0);
        glow = tinted(look_row::interior_glow(here.look), tint_of(face.row, here.look));
    }
    var color = pbr.material.base_color;
    if (cap.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    // Where unlike solids overlap, the later channel's cap is a little nearer.
    let lifted = position_world_to_clip(point.xyz - forward * (0.25 * f32(channel) * pixel_size(clip.w)));
    return Filled(main_pass_post_lighting_processing(pbr, color + vec4(glow, 0.0)), lifted.z / lifted.w);
}
