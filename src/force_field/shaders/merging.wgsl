// The fields of a group as one shape. `shape/placement.rs` makes the same test for rays.
#define_import_path bevy_material_fx::field_merging

#import bevy_material_fx::{
    field_group_row as group_row,
    field_inputs::FORM_BOX,
    field_row,
    volumes::{ellipsoid_distance, rotate, rounded_box_distance},
}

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

// To the nearest of the first `count` fields that this one is merged with. Negative inside. `point`
// is on a wall that has this `normal`, of a field of this `size`.
fn distance_to_others(group: u32, count: u32, point: vec3<f32>, normal: vec3<f32>, size: f32) -> f32 {
    var nearest = 1e9;
    for (var index = 0u; index < count; index++) {
        let sphere = group_row::spheres(group, index);
        var apart = distance(point, sphere.xyz) - sphere.w;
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
            apart = select(max(before, behind), if_parallel, abs(before - behind) > 2.0 * PARALLEL * tolerance);
            if half_size.w != 0.0 {
                let front = group_row::fronts(group, index);
                apart = max(apart, (distance(point, front.xyz) - front.w) * half_size.w);
            }
        }
        nearest = min(nearest, apart);
    }
    return nearest;
}

// How far a point of this field's wall is from its neighbours. Negative where it has vanished.
fn clearance_at(row: u32, form: u32, neighbours: u32, point: vec3<f32>) -> f32 {
    if neighbours == 0u {
        return 1e9;
    }
    let half_size = field_row::half_size(row);
    let shares = point / half_size;
    let face = sign(shares) * step(max(abs(shares.yzx), abs(shares.zxy)), abs(shares));
    let normal = normalize(select(shares / half_size, face, form == FORM_BOX));
    let on_wall = point / select(1.0, length(shares), form != FORM_BOX && length(shares) > 0.8);
    return distance_to_others(field_row::group_row(row), neighbours, on_wall, normal, max(half_size.x, max(half_size.y, half_size.z)));
}

// How far `eye` is outside the fields that this one is merged with.
fn distance_to_group(row: u32, others: u32, eye: vec3<f32>) -> f32 {
    let group = field_row::group_row(row);
    let reach = group_row::reach(group);
    return distance_to_others(group, select(0u, others, distance(eye, reach.xyz) < 1.5 * reach.w), eye, vec3(0.0), 0.0);
}
