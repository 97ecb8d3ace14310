// Follows the view's ray from a face that has been cut away to where the cut ends.

import package::mask::rows::look as look_row;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::cut::{PASS_MARGIN, depth_in_cut};
import package::mask::shaders::cutter::{cutter_depth, sight_noise};
import package::mask::shaders::inputs::mask_input;
import package::mask::shaders::mask::{blend_evenly, mask_at, source_noise};
import package::volumes::row as volume_row;
import package::volumes::sight_line::{exit_of, outside_planes, sighting_of};

// The ray is tried only at this many places across the mesh's box. They are the same for each face in
// a pixel, so that all faces agree on whether the cut ends.
const PLACES: f32 = 256.0;
// The least stride, in places. It doubles after so many, so that a ray along the side of a cut gets to
// the end.
const FIRST_STRIDE: u32 = 4u;
const STRIDES_PER_DOUBLING: u32 = 3u;
const BISECTIONS: u32 = 6u;

// A point of a face, with all that is needed to measure the cut near it.
struct Face {
    row: u32,
    look: u32,
    cutters: vec2<u32>,
    world_position: vec3<f32>,
    pixel: vec2<f32>,
    pixel_size: f32,
    // These two only under CAP_DISSOLVES. Multiply an offset by the matrix from the left.
    rest_position: vec3<f32>,
    rest_from_world: mat3x3<f32>,
}

// Where the ray through a face meets the cap.
struct CapPoint {
    // Negative if it does not.
    distance: f32,
    // Out of the solid, of any length.
    normal: vec3<f32>,
    look: u32,
    lets_light_in: bool,
}

struct Probe {
    is_gone: bool,
    // Roughly in world units, and negative where it is gone.
    clearance: f32,
    // How far the ray can go on and still be in the cut.
    free_run: f32,
    // The size of the cut's roughness, in world units.
    grain: f32,
    look: u32,
    lets_light_in: bool,
}

fn probe(face: Face, offset: vec3<f32>) -> Probe {
    let look = face.look;
    let point = face.world_position + offset;
    var found = Probe(false, 1e9, 0.0, 0.0, look, true);
    @if(DISSOLVE_CUTTERS) {
        if face.cutters.x != 0u {
            let cut = cutter_depth(face.cutters, look, point, face.pixel_size, face.pixel);
            found = Probe(cut.depth < 0.0, cut.depth * cut.softness, cut.free_run, cut.softness, cut.look, cut.acts_on_shadows);
        }
    }
    @if(CAP_DISSOLVES) if mesh_row::progress(face.row) > 0.0 {
        let at = mask_input(face.row, face.rest_position + offset * face.rest_from_world, point);
        let unit = mesh_row::length_unit(face.row);
        let noise = source_noise(at.noise, face.pixel_size * look_row::noise_frequency(look) / unit, face.pixel);
        let clearance = (mask_at(look, at, noise, -1.0) - at.progress) * unit;
        var free_run = found.free_run;
        @if(DISSOLVE_SWEEP) {
            let latest = blend_evenly(saturate(at.shape.w), 1.0, saturate(at.shape.x));
            free_run = max(free_run, (at.progress - latest) / max(length(mesh_row::shape_terms(face.row).xyz), 1e-20));
        }
        if clearance < found.clearance {
            found = Probe(clearance < 0.0, clearance, 0.0, 0.1 * unit, look, true);
        }
        found.free_run = free_run;
    }
    return found;
}

// As the mesh's own draw has it, and a hair more, so that rounding leaves no gap between the two.
fn is_cut_away(face: Face, here: Probe) -> bool {
    @if(CAP_DISSOLVES) {
        var input = mask_input(face.row, face.rest_position, face.world_position);
        @if(DISSOLVE_CUTTERS) input.cutters = face.cutters;
        return depth_in_cut(face.look, input, vec2(0.0), face.world_position, face.pixel).is_gone;
    } @else {
        return here.clearance < PASS_MARGIN * here.grain;
    }
}

// `span` gives where the ray enters and leaves the mesh's box. Call it from uniform control flow.
fn cap_behind(face: Face, direction: vec3<f32>, span: vec2<f32>) -> CapPoint {
    var cap: CapPoint;
    cap.distance = -1.0;
    @if(DISSOLVE_CUTTERS && !CAP_DISSOLVES) {
        if face.cutters.x - 1u < 255u && volume_row::kind(face.cutters.x) == volume_row::SIGHT_LINE {
            return cap_of_sight_line(face, face.cutters.x, direction, span.y);
        }
    }
    let here = probe(face, vec3(0.0));
    if is_cut_away(face, here) {
        cap.distance = distance_to_cap(face, here, direction, span);
    }
    @if(!CAP_COUNT) {
        if cap.distance >= 0.0 {
            let there = probe(face, direction * cap.distance);
            cap = CapPoint(cap.distance, cap_normal(face, direction * cap.distance, there), there.look, there.lets_light_in);
        }
    }
    return cap;
}

// The usual case, of one sight line and nothing else, needs no march.
fn cap_of_sight_line(face: Face, line: u32, direction: vec3<f32>, limit: f32) -> CapPoint {
    var cap: CapPoint;
    cap.distance = -1.0;
    let sighting = sighting_of(line, face.world_position);
    let softness = volume_row::softness(line);
    if sighting.outside_funnel > 0.51 * softness || outside_planes(line, face.world_position) > 1e-3 * face.pixel_size {
        return cap;
    }
    let widening = (0.5 - sight_noise(line, sighting.seen_at, face.pixel)) * softness;
    let exit = exit_of(line, face.world_position, direction, widening);
    if sighting.outside_funnel - widening < PASS_MARGIN * softness && max(exit.distance, 0.02 * face.pixel_size) < limit {
        cap = CapPoint(max(exit.distance - 0.02 * face.pixel_size, 0.0), exit.normal, volume_row::look(line), false);
    }
    return cap;
}

// How far along `direction` the cut ends, on its near side. Negative if it does not within `span`.
// `here` is the probe of the face itself.
fn distance_to_cap(face: Face, here: Probe, direction: vec3<f32>, span: vec2<f32>) -> f32 {
    let spacing = (span.y - span.x) / PLACES;
    if !(span.y > 0.25 * spacing && spacing > 0.0) {
        return -1.0;
    }
    var place = floor(-span.x / spacing);
    var gone = 0.0;
    var kept = -1.0;
    var free_run = here.free_run;
    for (var stride = 0u; place < PLACES && gone + free_run < span.y && kept < 0.0; stride++) {
        let least = f32(FIRST_STRIDE << (stride / STRIDES_PER_DOUBLING));
        place = min(max(floor((place + free_run / spacing) / least), floor(place / least) + 1.0) * least, PLACES);
        let distance = span.x + place * spacing;
        let found = probe(face, direction * distance);
        if found.is_gone {
            gone = distance;
            free_run = found.free_run;
        } else {
            kept = distance;
        }
    }
    @if(!CAP_COUNT) {
        for (var step = 0u; step < BISECTIONS && kept - gone > 0.05 * face.pixel_size; step++) {
            let middle = 0.5 * (gone + kept);
            if probe(face, direction * middle).is_gone {
                gone = middle;
            } else {
                kept = middle;
            }
        }
    }
    return select(-1.0, gone, kept >= 0.0);
}

fn cap_normal(face: Face, offset: vec3<f32>, here: Probe) -> vec3<f32> {
    let reach = max(0.1 * face.pixel_size, 0.2 * here.grain);
    var normal = vec3(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        // Of a tetrahedron.
        let way = vec3<f32>((vec3(9u, 12u, 10u) >> vec3(corner)) & vec3(1u)) * 2.0 - 1.0;
        normal -= way * probe(face, offset + way * reach).clearance;
    }
    return normal;
}
