// The fields of a group as one shape. `shape/placement.rs` makes the same test for rays.

import package::force_field::rows::group as group_row;
import package::force_field::rows::shield as field_row;
import package::volumes::distance::{ellipsoid_distance, rotate, rounded_box_distance};
import super::inputs::FORM_BOX;

const COINCIDENT: f32 = 0.001;
const PARALLEL: f32 = 0.995;
const IS_BOX: u32 = 2u;
const IS_SENIOR: u32 = 4u;

fn solid_distance(point: vec3<f32>, half_size: vec3<f32>, flags: u32) -> f32 {
    if (flags & IS_BOX) != 0u {
        return rounded_box_distance(point, half_size, 0.0);
    }
    return ellipsoid_distance(point, half_size);
}

struct Clearance {
    // Negative inside.
    distance: f32,
    // The cosine of the angle between the two walls.
    cosine: f32,
}

// From the nearest of the first `count` fields that this one is merged with. `point` is on a wall
// that has this `normal`, of a field of this `size`.
fn clearance_from(group: u32, count: u32, point: vec3<f32>, normal: vec3<f32>, size: f32) -> Clearance {
    var nearest = Clearance(1e9, 0.0);
    for (var index = 0u; index < count; index++) {
        let sphere = group_row::spheres(group, index);
        let to_center = max(distance(point, sphere.xyz), 1e-9);
        var found = Clearance(to_center - sphere.w, dot(point - sphere.xyz, normal) / to_center);
        if sphere.w < 0.0 {
            let flags = u32(-sphere.w);
            let rotation = group_row::rotations(group, index);
            let half_size = group_row::half_sizes(group, index);
            let tolerance = COINCIDENT * min(size, max(half_size.x, max(half_size.y, half_size.z)));
            let turned = rotate(rotation, point - sphere.xyz);
            let probe = rotate(rotation, normal) * tolerance;
            let before = solid_distance(turned + probe, half_size.xyz, flags);
            let behind = solid_distance(turned - probe, half_size.xyz, flags);
            let if_parallel = select(before, min(before, behind), (flags & IS_SENIOR) != 0u);
            found.cosine = (before - behind) / max(2.0 * tolerance, 1e-20);
            found.distance = select(max(before, behind), if_parallel, abs(found.cosine) > PARALLEL);
            if half_size.w != 0.0 {
                let front = group_row::fronts(group, index);
                let past_front = (distance(point, front.xyz) - front.w) * half_size.w;
                if past_front > found.distance {
                    found = Clearance(past_front, 0.0);
                }
            }
        }
        if found.distance < nearest.distance {
            nearest = found;
        }
    }
    return nearest;
}

struct Join {
    // The share of the pixel that has not vanished inside a neighbour.
    uncovered: f32,
    // To the seam along the wall, so that walls which meet at a shallow angle have no wider a seam,
    // and walls that coincide have none.
    to_seam: f32,
}

// `pixel` is the size of one, in the look's lengths.
fn join_at(row: u32, form: u32, neighbours: u32, point: vec3<f32>, pixel: f32) -> Join {
    let half_size = field_row::half_size(row);
    let shares = point / half_size;
    let face = sign(shares) * step(max(abs(shares.yzx), abs(shares.zxy)), abs(shares));
    let normal = normalize(select(shares / half_size, face, form == FORM_BOX));
    let on_wall = point / select(1.0, length(shares), form != FORM_BOX && length(shares) > 0.8);
    let clearance = clearance_from(field_row::group_row(row), neighbours, on_wall, normal, max(half_size.x, max(half_size.y, half_size.z)));
    let sine = sqrt(saturate(1.0 - clearance.cosine * clearance.cosine));
    let to_seam = clearance.distance / select(sine, 1e-9, abs(clearance.cosine) > PARALLEL);
    // It fades out beyond the seam, so that the two walls leave no dark line.
    return Join(saturate(to_seam / pixel + 1.0), max(to_seam, 0.0));
}

// How far `eye` is outside the fields that this one is merged with.
fn distance_to_group(row: u32, others: u32, eye: vec3<f32>) -> f32 {
    let group = field_row::group_row(row);
    let reach = group_row::reach(group);
    return clearance_from(group, select(0u, others, distance(eye, reach.xyz) < 1.5 * reach.w), eye, vec3(0.0), 0.0).distance;
}
