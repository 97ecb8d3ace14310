// Copies a view's depth. Of a pixel's samples it keeps the nearest.

import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput;

// As plain floats, because GLSL cannot load from a depth texture.
@if(MULTISAMPLED) @group(0) @binding(0) var source: texture_multisampled_2d<f32>;
@else @group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var nearest_sampler: sampler;

@fragment
fn fragment(in: FullscreenVertexOutput) -> @builtin(frag_depth) f32 {
    @if(MULTISAMPLED) {
        var nearest = 0.0;
        for (var index = 0; index < constants::SAMPLES; index++) {
            nearest = max(nearest, textureLoad(source, vec2<i32>(in.position.xy), index).x);
        }
        return nearest;
    } @else {
        return textureSampleLevel(source, nearest_sampler, in.position.xy / vec2<f32>(textureDimensions(source)), 0.0).x;
    }
}
