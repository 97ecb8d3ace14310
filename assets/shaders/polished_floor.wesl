// The examples' floor: Bevy's own surface, and a blurred reflection that a second camera has drawn.

import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_fragment::pbr_input_from_standard_material;
import bevy_pbr::render::pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing};

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var reflection: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(101) var reflection_sampler: sampler;

const TAPS: f32 = 16.0;
// As a share of the picture. A rough floor draws a reflection out toward the viewer.
const BLUR: vec2<f32> = vec2(0.003, 0.016);

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let pbr = pbr_input_from_standard_material(in, is_front);
    let uv = (in.position.xy - view.viewport.xy) / view.viewport.zw;
    var sum = vec3(0.0);
    for (var tap = 0.5; tap < TAPS; tap += 1.0) {
        let offset = vec2(cos(2.4 * tap), sin(2.4 * tap)) * (tap / TAPS);
        sum += min(textureSampleLevel(reflection, reflection_sampler, uv + BLUR * offset, 0.0).rgb, vec3(3.0));
    }
    // Seams and vents are dark, and dull.
    let polish = smoothstep(0.015, 0.06, pbr.material.base_color.g);
    let fresnel = mix(0.1, 0.6, pow(1.0 - saturate(dot(pbr.N, pbr.V)), 4.0));
    return main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr) + vec4(sum * (polish * fresnel / TAPS), 0.0));
}
