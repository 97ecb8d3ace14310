// Where a fragment is against the mask and the cutters.

import package::mask::rows::look as look_row;
import super::cutter::cutter_depth;
import super::inputs::DissolveInput;
import super::map::{MapPlace, map_at};
import super::mask::{block_center, block_noise, mask_at, pixels_to_block_center, source_noise};

// Back faces have all come in by the time the progress reaches the inverse of this.
const INTERIOR_PACE: f32 = 8.0;
const PASS_MARGIN: f32 = 5e-4;
const FAR: f32 = 1e4;
// The most that the mask is taken to change across a pixel. A step in a map is no slope, and must
// not open a line of pinholes.
const MAX_SLOPE: f32 = 0.05;

struct CutDepth {
    // How far this point is from the cut, in the units of the bands' widths. Negative in a hole.
    depth: f32,
    // From 0 to 1 and beyond: how much of the inside shows here.
    openness: f32,
    // Whether it is not on the side that this shader draws.
    is_gone: bool,
    // Whether a back face would be drawn here.
    shows_inside: bool,
    // The look that the cut has here, which may be a sight line's.
    look: u32,
    // The share of the pixel's samples that are left.
    coverage: f32,
}

// Under MSAA each sample has a dither level of its own, so the pattern all but disappears. Returns
// the mask at one of those that are left, and their share.
@if(DISSOLVE_SMOOTHS && DISSOLVE_DITHERED)
fn dither_samples(look: u32, at: DissolveInput, noise: f32, map: f32, threshold: f32) -> vec2<f32> {
    let samples = f32(constants::DISSOLVE_SAMPLES);
    var left = 0.0;
    for (var level = 0.0; level < samples; level += 1.0) {
        left += step(threshold, mask_at(look, at, (level + noise) / samples, map));
    }
    let shown = samples - 1.0 - floor(fract(16.0 * noise) * left);
    return vec2(mask_at(look, at, (shown + noise) / samples, map), left / samples);
}

// Call it from uniform control flow.
fn depth_in_cut(look: u32, input: DissolveInput, uv: vec2<f32>, world_position: vec3<f32>, pixel: vec2<f32>) -> CutDepth {
    @if(DISSOLVE_UNCUT) {
        return CutDepth(FAR, 0.0, false, true, look, 1.0);
    } @else {
        var at = input;
        let across = dpdx(at.noise);
        let down = dpdy(at.noise);
        var place = MapPlace(uv, at.noise, cross(across, down));
        @if(DISSOLVE_BLOCKY) {
            place.tiles = block_center(at.noise);
            let to_center = pixels_to_block_center(place.tiles - at.noise, across, down);
            @if(DISSOLVE_SHAPED) at.shape += dpdx(at.shape) * to_center.x + dpdy(at.shape) * to_center.y;
            place.uv += dpdx(uv) * to_center.x + dpdy(uv) * to_center.y;
        }
        // Were the prepass to keep a pixel that the main pass, rounding differently, did not, the clear
        // colour would show there. So one of the two leaves a margin.
        var margin = 0.0;
        @if(DISSOLVE_CUTS_WIDER) margin += PASS_MARGIN;
        @if(DISSOLVE_CUTS_NARROWER || AFTER_OWN_DEPTH) margin -= PASS_MARGIN;

        let progress = at.progress;
        var mask = 0.5;
        var depth = FAR;
        var coverage = 1.0;
        @if((DISSOLVE_SHOWS_MASK || DISSOLVE_SHOWS_NOISE) && !DISSOLVE_SECOND_SIDE) {
            // The whole surface is drawn, with the term as its depth.
            var term = source_noise(at.noise, 0.0, pixel);
            @if(DISSOLVE_SHOWS_MASK) term = mask_at(look, at, term, map_at(look, place, 0.0));
            if true {
                return CutDepth(term, 0.0, false, false, look, 1.0);
            }
        }
        // Scenery skips this.
        if progress > 0.0 {
            @if(DISSOLVE_BLOCKY) let noise = block_noise(place.tiles);
            @else let noise = source_noise(at.noise, min(length(across), length(down)), pixel);
            let map = map_at(look, place, 0.0);
            @if(DISSOLVE_SMOOTHS && DISSOLVE_DITHERED) {
                let dithered = dither_samples(look, at, noise, map, progress + margin);
                mask = max(dithered.x, select(0.0, progress, dithered.y > 0.0));
                coverage = dithered.y;
            } @else {
                mask = mask_at(look, at, noise, map);
            }
            var growth = 1.0;
            // The bands start with no width, and have all of it once the progress has passed it.
            @if(!PREPASS_PIPELINE && !DISSOLVE_SECOND_SIDE)
            growth = saturate(progress / max(look_row::edge_width(look) + 0.5 * look_row::scorch_width(look), 1e-6));
            depth = min((mask - progress) / max(growth, 1e-9), FAR);
        }
        var openness = progress * INTERIOR_PACE;
        var shown_look = look;
        // As `depth`, but alike in every pass, and the most that it can change across a pixel.
        var outline = vec2(select(1e9, mask - progress, progress > 0.0), min(MAX_SLOPE, min(progress, 1.0 - progress)));
        @if(DISSOLVE_CUTTERS) {
            let pixel_size = min(length(dpdx(world_position)), length(dpdy(world_position)));
            if at.cutters.x != 0u {
                let cutters = cutter_depth(at.cutters, look, world_position, pixel_size, pixel);
                shown_look = select(look, cutters.look, cutters.depth < depth);
                depth = min(depth, cutters.depth);
                outline = select(outline, vec2(cutters.depth, MAX_SLOPE + 3.0 * pixel_size / cutters.softness), cutters.depth < outline.x);
                openness += 2.0 * f32(cutters.shows_interior);
            }
        }

        @if(DISSOLVE_SMOOTHS && !DISSOLVE_DITHERED) {
            let samples = f32(constants::DISSOLVE_SAMPLES);
            let slope = max(min(fwidth(outline.x), outline.y), 1e-9);
            coverage = round(saturate(0.5 + (outline.x - margin) / slope) * samples) / samples;
        } @else {
            coverage = select(coverage, 0.0, depth < margin);
        }
        @if(DISSOLVE_SECOND_SIDE) return CutDepth(FAR, 0.0, depth >= -margin && progress < 1.0, true, look, 1.0);
        @else return CutDepth(depth, openness, coverage == 0.0 || progress >= 1.0, mask + margin < openness, shown_look, coverage);
    }
}
