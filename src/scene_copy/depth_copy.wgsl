// Copies a view's depth. Of a pixel's samples it keeps the nearest.
#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

// As plain floats, because GLSL cannot load from a depth texture.
#if SAMPLES > 1
@group(0) @binding(0) var source: texture_multisampled_2d<f32>;
#else
@group(0) @binding(0) var source: texture_2d<f32>;
#endif

@fragment
fn fragment(in: FullscreenVertexOutput) -> @builtin(frag_depth) f32 {
    var nearest = 0.0;
    // With one sample, the index is that of the only mip.
    for (var index = 0; index < #{SAMPLES}; index++) {
        nearest = max(nearest, textureLoad(source, vec2<i32>(in.position.xy), index).x);
    }
    return nearest;
}
