// Finds the vertices whose triangles a sweep or a sphere has left behind, so that they need not be rasterised.
//
// No point of a triangle is farther from a corner than the mesh's longest edge. Noise can change too
// much over that distance to be bounded, so it is taken at its latest.

import bevy_pbr::render::mesh_functions::get_world_from_local;
import bevy_pbr::render::view_transformations::position_world_to_clip;
import package::mask::rows::mesh as mesh_row;
import package::mask::shaders::inputs::{DissolveInput, look_of, row_of};
import package::mask::shaders::mask::mask_at;

// How far a pose may stretch the longest edge.
const MAX_STRETCH: f32 = 2.0;
// In the units of the mask. A smoothed outline keeps samples this far past the cut.
const OUTLINE: f32 = 0.03;

// In world units. 0 while it is not known.
fn longest_edge(instance_index: u32, row: u32) -> f32 {
    @if(SKINNED) {
        let scale = mesh_row::rest_scale(row);
        return mesh_row::longest_edge(row) * MAX_STRETCH * max(scale.x, max(scale.y, scale.z));
    } @else {
        let pose = get_world_from_local(instance_index);
        let axes = mat3x3(pose[0].xyz, pose[1].xyz, pose[2].xyz);
        // A bound on how far it stretches any length, which is exact unless it shears.
        let products = transpose(axes) * axes;
        let sums = abs(products[0]) + abs(products[1]) + abs(products[2]);
        return mesh_row::longest_edge(row) * sqrt(max(sums.x, max(sums.y, sums.z)));
    }
}

fn has_front_passed(row: u32, input: DissolveInput, reach: f32) -> bool {
    let terms = mesh_row::shape_terms(row);
    var latest = input;
    @if(DISSOLVE_SWEEP) {
        latest.shape.w += reach * length(terms.xyz);
    } @else {
        // The last to go is outward in a sphere that grows, and inward in one that shrinks.
        latest.shape = vec4(max(length(input.shape.xyz) + reach * terms.w, 0.0), 0.0, 0.0, input.shape.w);
    }
    return mask_at(look_of(row), latest, 1.0, -1.0) + OUTLINE < input.progress;
}

fn is_gone_all_round(instance_index: u32, input: DissolveInput) -> bool {
    let row = row_of(instance_index);
    let reach = longest_edge(instance_index, row);
    return reach > 0.0 && has_front_passed(row, input, reach);
}

// The clip position of such a vertex. A triangle of three is dropped, and one of fewer is discarded
// as before. A NaN would drop that too, but only on some drivers.
fn skipped(position: vec4<f32>, instance_index: u32) -> vec4<f32> {
    // A sun's shadow pass clamps depth, so there they meet in a point. Under MSAA, the slivers that
    // this makes would be shaded far outside their corners.
    @if(DISSOLVE_SHADOW_PASS) return position_world_to_clip(get_world_from_local(instance_index)[3].xyz);
    @else return vec4(position.xy, -position.w, position.w);
}
