// What a companion's vertex shader has in place of Bevy's transforms and joints.

import bevy_render::utils::decompress_vertex_position;

const POSES_PER_LINE: u32 = 512u;
const VERTEX_DATA_WIDTH: u32 = 2048u;

// Three texels a pose: the rows of its matrix.
@group(2) @binding(100) var pose_texture: texture_2d<f32>;
@group(2) @binding(101) var vertex_data: texture_2d<f32>;

fn pose_texel(index: u32, texel: u32) -> vec4<f32> {
    return textureLoad(pose_texture, vec2(index % POSES_PER_LINE * 3u + texel, index / POSES_PER_LINE), 0);
}

// Multiply a point by it from the left.
fn pose_rows(index: u32) -> mat3x4<f32> {
    return mat3x4(pose_texel(index, 0u), pose_texel(index, 1u), pose_texel(index, 2u));
}

// One of the numbers that were packed from the place `first` on.
fn pose_number(first: u32, number: u32) -> f32 {
    return pose_texel(first + number / 12u, number / 4u % 3u)[number % 4u];
}

// A joint that the mesh names and its skin lacks is taken as the last.
fn skinned_rows(first: u32, last: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    var rows = pose_rows(min(first + joints.x, last)) * weights.x;
    for (var index = 1u; index < 4u; index++) {
        if weights[index] != 0.0 {
            rows += pose_rows(min(first + joints[index], last)) * weights[index];
        }
    }
    return rows;
}

// A compressed mesh has the ranges of its attributes just before its `extras`.
fn unpacked_position(position: vec3<f32>, extras: u32) -> vec3<f32> {
    @if(VERTEX_POSITIONS_COMPRESSED)
    return decompress_vertex_position(vec4(position, 0.0), pose_texel(extras - 1u, 0u).xyz, pose_texel(extras - 1u, 1u).xyz);
    @else return position;
}

// For caps, the second texture holds the count. Only the fragment stage can read it.
fn count_at(pixel: vec2<f32>) -> vec4<f32> {
    return textureLoad(vertex_data, vec2<u32>(pixel), 0);
}

// Zero where a piece has no data.
fn vertex_texel(index: u32) -> vec4<f32> {
    return textureLoad(vertex_data, vec2(index % VERTEX_DATA_WIDTH, index / VERTEX_DATA_WIDTH), 0);
}
