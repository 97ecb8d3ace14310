// Takes its position at a location that Bevy's prepass shader does not expect.

import bevy_pbr::render::mesh_functions::{get_world_from_local, mesh_position_local_to_clip};

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) shade: f32,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(3) position: vec3<f32>, @location(4) shade: f32) -> Corner {
    return Corner(mesh_position_local_to_clip(get_world_from_local(instance), vec4(position, 1.0)), shade);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4<f32> {
    return vec4(in.shade, 0.5, 0.0, 1.0);
}
