// The cut that a dissolve makes in a field.

import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::cut::depth_in_cut;
import package::mask::shaders::detail::is_cut_out;
import package::mask::shaders::inputs::{DissolveInput, input_of_row};
import super::inputs::{FieldVaryings, falloff, field};

// `rest_position` is the mesh's own.
fn with_mask(varyings: FieldVaryings, row: u32, rest_position: vec3<f32>, world_position: vec3<f32>) -> FieldVaryings {
    var out = varyings;
    let mask = input_of_row(row, rest_position, world_position);
    out.mask_noise = mask.noise;
    out.mask_state = vec3(bitcast<u32>(mask.progress), mesh_row::look(row), 0u);
    @if(DISSOLVE_SHAPED) {
        out.mask_shape = mask.shape;
        out.mask_state.z = mask.shape_code;
    }
    @if(DISSOLVE_CUTTERS) out.mask_cutters = mask.cutters;
    return out;
}

// 1 if the field is here and 0 if not, and the glow of its front along the cut. Call it from uniform
// control flow.
fn cut_at(in: FieldVaryings, world_position: vec3<f32>) -> vec2<f32> {
    var mask: DissolveInput;
    mask.noise = in.mask_noise;
    mask.progress = bitcast<f32>(in.mask_state.x);
    @if(DISSOLVE_SHAPED) {
        mask.shape = in.mask_shape;
        mask.shape_code = in.mask_state.z;
    }
    @if(DISSOLVE_CUTTERS) mask.cutters = in.mask_cutters;
    var uv = vec2(0.0);
    @if(FIELD_UVS && VERTEX_UVS_A) uv = in.uv;
    let look = in.mask_state.y;
    let cut = depth_in_cut(look, mask, uv, world_position, in.position.xy);
    var is_gone = cut.is_gone;
    @if(DISSOLVE_KEEPS_CUT_OUT) is_gone = is_cut_out(uv.xyxy) || is_gone;
    let glow = field.front.y * falloff(max(cut.depth, 0.0) + 1e-9, max(look_row::edge_width(look), 1e-9));
    return select(vec2(1.0, glow), vec2(0.0), is_gone);
}
