// The cut that every pass of every dissolving material makes.

@if(PREPASS_PIPELINE) import bevy_pbr::prepass::io::VertexOutput;
@else import bevy_pbr::render::forward_io::VertexOutput;
import bevy_pbr::render::mesh_bindings::mesh;
import bevy_pbr::render::mesh_functions::sign_determinant_model_3x3m;
import package::dissolve::rows::look as look_row;
import super::cutter::{cutter_depth, cutter_noise};
import super::inputs::{DissolveInput, is_sheet, look_of, row_of};
import super::mask::{mask_at, pixels_to_block_center, source_noise};

// Back faces have all come in by the time the progress reaches the inverse of this.
const INTERIOR_PACE: f32 = 8.0;
const PASS_MARGIN: f32 = 5e-4;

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
    // Where its style's numbers are.
    look: u32,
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

// `dissolve_cut` without the discard, for a shader that needs the cut before it samples.
fn dissolve_measure(in: VertexOutput, dissolve: DissolveInput, is_front: bool) -> DissolveCut {
    var at = dissolve;
    var uv = vec2(0.0);
    @if(DISSOLVE_MAP) uv = in.uv;
    @if(DISSOLVE_BLOCKY) {
        let to_center = pixels_to_block_center(at.noise, dpdx(at.noise), dpdy(at.noise));
        @if(DISSOLVE_SHAPED) at.shape += dpdx(at.shape) * to_center.x + dpdy(at.shape) * to_center.y;
        uv += dpdx(uv) * to_center.x + dpdy(uv) * to_center.y;
    }
    let progress = at.progress;
    let noise = source_noise(at.noise, min(length(dpdx(at.noise)), length(dpdy(at.noise))), in.position.xy);
    let look = look_of(row_of(in.instance_index));
    let mask = mask_at(look, at, noise, uv);

    var cut: DissolveCut;
    cut.look = look;
    var growth = 1.0;
    // The bands start with no width, and have all of it once the progress has passed it.
    @if(!PREPASS_PIPELINE) growth = saturate(progress / max(look_row::edge_width(look) + 0.5 * look_row::scorch_width(look), 1e-6));
    cut.depth = select(min((mask - progress) / max(growth, 1e-9), 1e4), 1e4, progress <= 0.0);
    var openness = progress * INTERIOR_PACE;
    @if(DISSOLVE_CUTTERS) {
        let pixel_size = min(length(dpdx(in.world_position.xyz)), length(dpdy(in.world_position.xyz)));
        if at.cutters.x != 0u {
            let noise = cutter_noise(look, in.world_position.xyz, pixel_size, in.position.xy);
            @if(DISSOLVE_SHADOW_PASS) let cutters = cutter_depth(at.cutters, in.world_position.xyz, noise, true);
            @else let cutters = cutter_depth(at.cutters, in.world_position.xyz, noise, false);
            cut.depth = min(cut.depth, cutters.depth);
            openness += 2.0 * f32(cutters.shows_interior);
        }
    }
    @if(!PREPASS_PIPELINE && !DISSOLVE_BLOCKY && !DISSOLVE_DITHERED) cut.blur = fwidth(cut.depth);

    @if(DISSOLVE_BASE_CULLS_BACK) cut.is_turned = !is_front;
    @if(DISSOLVE_BASE_CULLS_FRONT) cut.is_turned = is_front;
    cut.interior = f32(cut.is_turned);
    @if(DISSOLVE_BASE_TWO_SIDED && !PREPASS_PIPELINE) {
        var is_outside = is_front == (sign_determinant_model_3x3m(mesh[in.instance_index].flags) > 0.0);
        @if(DISSOLVE_MIRRORED_VIEW) is_outside = !is_outside;
        cut.interior = select(saturate(openness), 0.0, is_outside || is_sheet(in.instance_index));
    }

    // Were the prepass to keep a pixel that the main pass, rounding differently, did not, the clear
    // colour would show there. So one of the two leaves a margin.
    var margin = 0.0;
    @if(DISSOLVE_CUTS_WIDER) margin = PASS_MARGIN;
    @if(DISSOLVE_CUTS_NARROWER) margin = -PASS_MARGIN;
    cut.is_gone = cut.depth < margin || progress >= 1.0 || (cut.is_turned && mask + margin >= openness);
    cut.depth = max(cut.depth, 0.0);
    return cut;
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
    var color = vec4(lit.rgb + look_row::interior_glow(cut.look) * (cut.interior * look_row::interior_tint(cut.look)), lit.a);
    let width = look_row::edge_width(cut.look);
    if cut.depth < width + cut.blur && width > 0.0 {
        // A band thinner than a pixel covers only part of it.
        let feather = max(cut.blur, 0.2 * width);
        let coverage = saturate((width + 0.5 * cut.blur - cut.depth) / feather) * min(1.0, width / feather);
        // Each end of the gradient holds for a stretch, so that its colour shows as given.
        let along = saturate((min(cut.depth, width) / max(width, cut.blur) - 0.1) / 0.6);
        let at = (1.0 - pow(max(1.0 - along, 1e-9), look_row::edge_contrast(cut.look))) * look_row::edge_steps(cut.look);
        let index = min(u32(at), 6u);
        let edge = mix(look_row::edge_colors(cut.look, index), look_row::edge_colors(cut.look, index + 1u), at - f32(index));
        // The edge firms up glass, but stays off the clear parts of a blended texture.
        color = mix(color, vec4(edge.rgb * edge.rgb, saturate(lit.a * 4.0)), coverage * edge.a);
    }
    return color;
}

fn scorch_of(cut: DissolveCut) -> f32 {
    let across = (cut.depth - look_row::edge_width(cut.look)) / max(look_row::scorch_width(cut.look), 1e-6);
    return look_row::scorch_strength(cut.look) * (1.0 - smoothstep(0.25, 1.0, across));
}
