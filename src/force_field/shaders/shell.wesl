// Poses a vertex of a skin or a bubble. `model/posed_mesh.rs` does the same for rays.

import bevy_render::utils::{decompress_vertex_normal, decompress_vertex_uv};
import package::engine::companions::poses::{pose_number, pose_rows, pose_texel, skinned_rows, unpacked_position, vertex_texel};
import package::force_field::rows::shield as field_row;
import super::inputs::safe_normalize;
import super::varyings::{PosedVertex, shield_of};

// At the locations that Bevy gives these attributes.
struct ShellVertex {
    @if(VERTEX_POSITIONS) @location(0) position: vec3<f32>,
    @if(VERTEX_NORMALS) @location(1) normal: vec3<f32>,
    @if(VERTEX_UVS_A) @location(2) uv: vec2<f32>,
    @if(SKINNED) @location(6) joint_indices: vec4<u32>,
    @if(SKINNED) @location(7) joint_weights: vec4<f32>,
    // The shield's row, and the places of the piece's first and last joint and of its extras.
    @location(8) piece: vec4<u32>,
    @location(9) share_seen: f32,
    @location(10) mask_row: u32,
}

fn axis_squares(rows: mat3x4<f32>) -> vec3<f32> {
    return max(rows[0].xyz * rows[0].xyz + rows[1].xyz * rows[1].xyz + rows[2].xyz * rows[2].xyz, vec3(1e-30));
}

fn turned_normal(normal: vec3<f32>, rows: mat3x4<f32>) -> vec3<f32> {
    return safe_normalize(vec4(normal / axis_squares(rows), 0.0) * rows);
}

fn rest_position(in: ShellVertex) -> vec3<f32> {
    @if(VERTEX_POSITIONS) return unpacked_position(in.position, in.piece.w);
    @else return vec3(0.0);
}

fn pose_shell(in: ShellVertex, index: u32) -> PosedVertex {
    var out: PosedVertex;
    out.row = in.piece.x;
    out.shield = shield_of(out.row);
    @if(SKINNED) let pose = skinned_rows(in.piece.y, in.piece.z, in.joint_indices, in.joint_weights);
    @else let pose = pose_rows(in.piece.y);
    var normal = vec3(0.0);
    @if(VERTEX_NORMALS_COMPRESSED) normal = decompress_vertex_normal(in.normal.xy);
    @elif(VERTEX_NORMALS) normal = in.normal;
    let at_rest = rest_position(in);
    var position = at_rest;
    var outward = normal;

    @if(FIELD_SKIN) {
        // `shell/inflations.rs` gives the layout.
        var targets = 0u;
        @if(MORPH_TARGETS) targets = u32(vertex_texel(0u).x);
        let first_texel = 1u + index * (1u + 2u * targets);
        let offset = vertex_texel(first_texel).xyz;
        outward = select(normal, offset, any(offset != vec3(0.0)));
        for (var morph = 0u; morph < targets; morph++) {
            let weight = pose_number(in.piece.w + 2u, morph);
            if weight != 0.0 {
                position += weight * vertex_texel(first_texel + 1u + 2u * morph).xyz;
                outward += weight * vertex_texel(first_texel + 2u + 2u * morph).xyz;
            }
        }
        position += outward * inverseSqrt(axis_squares(pose)) * field_row::thickness(out.row);
    }

    @if(!FIELD_CALM) {
        let frame = transpose(pose_rows(in.piece.w));
        out.axes = mat3x3(frame[0], frame[1], frame[2]);
        out.origin = frame[3];
        out.is_mirrored = determinant(out.axes) < 0.0;
    }
    let pattern = pose_rows(in.piece.w + 1u);
    out.world_position = vec4(position, 1.0) * pose;
    out.world_normal = turned_normal(outward, pose);
    out.rest = vec4(at_rest, 1.0) * pattern / out.shield.unit;
    out.rest_normal = turned_normal(normal, pattern);
    @if(VERTEX_UVS_A_COMPRESSED) out.uv = decompress_vertex_uv(in.uv, pose_texel(in.piece.w - 1u, 2u));
    @elif(VERTEX_UVS_A) out.uv = in.uv;
    out.brightness = in.share_seen;
    return out;
}
