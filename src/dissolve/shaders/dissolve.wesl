// The cut that every pass of every dissolving material makes.

@if(PREPASS_PIPELINE) import bevy_pbr::prepass::io::VertexOutput;
@else import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_bindings::mesh;
import bevy_pbr::render::mesh_functions::sign_determinant_model_3x3m;
import package::mask::rows::look as look_row;
import package::mask::shaders::cut::depth_in_cut;
import package::mask::shaders::detail::{is_cut_out, kept_normal};
import package::mask::shaders::inputs::{DissolveInput, is_sheet, look_of, row_of, tint_of, tinted};
import super::finish::{Finish, finish_at, plain_finish};

struct DissolveCut {
    // How far this point is from the cut, in the units of the bands' widths.
    depth: f32,
    // How much `depth` changes across this pixel.
    blur: f32,
    // From 0 to 1: how far this point has turned to the interior's colour.
    interior: f32,
    // Whether the base would have culled this face, so that its normal points away from the viewer.
    is_turned: bool,
    is_gone: bool,
    // The share of the pixel's samples that are left.
    coverage: f32,
    // Where its style's numbers are.
    look: u32,
    // Where its mesh's are.
    row: u32,
    finish: Finish,
}

fn both_uvs(in: VertexOutput) -> vec4<f32> {
    var uvs = vec4(0.0);
    @if(VERTEX_UVS_A) uvs = in.uv.xyxy;
    @if(VERTEX_UVS_B) uvs = vec4(uvs.xy, in.uv_b);
    return uvs;
}

// Discards the fragment if it has dissolved. Call it from uniform control flow, once textures have
// been sampled: after a discard, some drivers choose the wrong mips for the pixels beside it.
fn dissolve_cut(in: VertexOutput, dissolve: DissolveInput, is_front: bool) -> DissolveCut {
    let cut = dissolve_measure(in, dissolve, is_front);
    dissolve_discard(cut);
    return cut;
}

fn dissolve_discard(cut: DissolveCut) {
    if cut.is_gone {
        discard;
    }
}

@if(DISSOLVE_SMOOTHS)
fn sample_mask_of(cut: DissolveCut) -> u32 {
    return (1u << u32(cut.coverage * f32(constants::DISSOLVE_SAMPLES) + 0.5)) - 1u;
}

// `dissolve_cut` without the discard, for a shader that needs the cut before it samples.
fn dissolve_measure(in: VertexOutput, dissolve: DissolveInput, is_front: bool) -> DissolveCut {
    var cut: DissolveCut;
    cut.row = row_of(in.instance_index);
    cut.look = look_of(cut.row);
    var uv = vec2(0.0);
    @if(DISSOLVE_MAP) uv = both_uvs(in).xy;
    let found = depth_in_cut(cut.look, dissolve, uv, in.world_position.xyz, in.position.xy);
    cut.look = found.look;
    cut.coverage = found.coverage;
    cut.depth = max(found.depth, 0.0);
    @if(!PREPASS_PIPELINE && !DISSOLVE_BLOCKY && !DISSOLVE_DITHERED) cut.blur = fwidth(found.depth);
    @if(DISSOLVE_FINISH) {
        let pixel = vec2(length(fwidth(dissolve.noise)), length(fwidth(in.world_position.xyz))) * 0.5;
        cut.finish = finish_at(cut.row, cut.look, cut.depth, dissolve.noise, in.world_position.xyz, pixel);
    } @else {
        cut.finish = plain_finish();
    }

    @if(DISSOLVE_BASE_CULLS_BACK) cut.is_turned = !is_front;
    @if(DISSOLVE_BASE_CULLS_FRONT) cut.is_turned = is_front;
    @if(!DISSOLVE_SECOND_SIDE) cut.interior = f32(cut.is_turned);
    @if(DISSOLVE_BASE_TWO_SIDED && !PREPASS_PIPELINE) {
        var is_outside = is_front == (sign_determinant_model_3x3m(mesh[in.instance_index].flags) > 0.0);
        @if(DISSOLVE_MIRRORED_VIEW) is_outside = !is_outside;
        cut.interior = select(saturate(found.openness), 0.0, is_outside || is_sheet(in.instance_index));
    }
    var shows_inside = found.shows_inside;
    // Caps cast no shadow, so the faces behind them do.
    @if(DISSOLVE_SHADOWS_CAPS) shows_inside |= !is_sheet(in.instance_index);
    cut.is_gone = found.is_gone || (cut.is_turned && !shows_inside);
    @if(DISSOLVE_KEEPS_CUT_OUT) cut.is_gone = is_cut_out(both_uvs(in)) || cut.is_gone;
    return cut;
}

// The normal to light with: turned to the viewer on a face that would have been culled, and with the
// mesh's own normal map if this is a second look that keeps it. Call it before any discard.
fn dissolve_normal(cut: DissolveCut, in: VertexOutput) -> vec3<f32> {
    var normal = in.world_normal;
    @if(DISSOLVE_KEEPS_NORMAL_MAP) normal = kept_normal(both_uvs(in), normal, in.world_tangent);
    return select(normal, -normal, cut.is_turned);
}

// The surface's colour before lighting, with the scorch and the interior's tint.
fn dissolve_albedo(cut: DissolveCut, albedo: vec3<f32>) -> vec3<f32> {
    let inside = mix(albedo, look_row::interior_color(cut.look), cut.interior * look_row::interior_tint(cut.look));
    return mix(inside, look_row::scorch_color(cut.look), scorch_of(cut));
}

// From 0 to 1: how much of the surface's own look remains here.
fn dissolve_intact(cut: DissolveCut) -> f32 {
    return (1.0 - cut.interior * look_row::interior_tint(cut.look)) * (1.0 - scorch_of(cut));
}

// The lit colour, with the edge and the interior's glow.
fn dissolve_glow(cut: DissolveCut, lit: vec4<f32>) -> vec4<f32> {
    var color = lit;
    if cut.interior > 0.0 {
        let glow = tinted(look_row::interior_glow(cut.look), tint_of(cut.row, cut.look));
        color += vec4(glow * (cut.interior * look_row::interior_tint(cut.look)), 0.0);
    }
    @if(DISSOLVE_FINISH) {
        let outside = 1.0 - cut.interior;
        color += vec4(lit.rgb * (cut.finish.glint * outside), 0.0);
        if cut.finish.embers > 0.0 {
            // The brighter they are, the nearer their colour is to the cut's.
            let embers = edge_color(cut, 1.0 - 0.6 * saturate(cut.finish.embers));
            color += vec4(embers.rgb * (cut.finish.embers * outside * saturate(lit.a * 4.0)), 0.0);
        }
    }
    let width = look_row::edge_width(cut.look) * cut.finish.width;
    if cut.depth < width + cut.blur && width > 0.0 {
        // A band thinner than a pixel covers only part of it.
        let feather = max(cut.blur, 0.2 * width);
        let coverage = saturate((width + 0.5 * cut.blur - cut.depth) / feather) * min(1.0, width / feather);
        // Each end of the gradient holds for a stretch, so that its colour shows as given.
        let along = saturate((min(cut.depth, width) / max(width, cut.blur) - 0.1) / 0.6);
        let edge = edge_color(cut, 1.0 - pow(max(1.0 - along, 1e-9), look_row::edge_contrast(cut.look)));
        // The edge firms up glass, but stays off the clear parts of a blended texture.
        color = mix(color, vec4(edge.rgb, saturate(lit.a * 4.0)), coverage * edge.a);
    }
    @if(DISSOLVE_SHOWS_MASK || DISSOLVE_SHOWS_NOISE) color = vec4(vec3(cut.depth * cut.depth), 1.0);
    return color;
}

// `along` runs from 0 at the cut to 1.
fn edge_color(cut: DissolveCut, along: f32) -> vec4<f32> {
    let at = along * look_row::edge_steps(cut.look);
    let index = min(u32(at), 6u);
    let roots = mix(look_row::edge_colors(cut.look, index), look_row::edge_colors(cut.look, index + 1u), at - f32(index));
    return vec4(tinted(roots.rgb * roots.rgb, tint_of(cut.row, cut.look)) * cut.finish.heat, roots.a);
}

// The roughness of the scorch, or of the interior where there is none.
fn dissolve_roughness(cut: DissolveCut) -> f32 {
    @if(DISSOLVE_FINISH) return mix(0.9, look_row::scorch_roughness(cut.look), saturate(4.0 * scorch_of(cut)));
    @else return 0.9;
}

fn scorch_of(cut: DissolveCut) -> f32 {
    let across = (cut.depth - look_row::edge_width(cut.look)) / max(look_row::scorch_width(cut.look), 1e-6);
    return look_row::scorch_strength(cut.look) * (1.0 - smoothstep(0.25, 1.0, across));
}
