//! A group is one shape to rays.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_material_fx::prelude::*;

use crate::level::{Level, at, dome};

const LEFT: [f32; 3] = [-5.0, 0.02, 0.01];

fn grouped(level: &mut Level, mesh: impl Into<Mesh>, place: Transform) -> Entity {
    let field = level.field(mesh, place);
    level.insert(field, ForceFieldGroup(1));
    field
}

#[test]
fn inner_walls_vanish_and_come_back_as_members_change() {
    let mut level = Level::new();
    grouped(&mut level, Sphere::new(1.0), at(0.0, 0.0, 0.0));
    let link = grouped(&mut level, Cuboid::new(2.0, 1.0, 1.0), at(1.5, 0.0, 0.0));
    grouped(&mut level, dome(1.0), at(3.0, 0.0, 0.0));
    let (merged, apart) = ([4.0, 9.0], [4.0, 6.0, 7.0, 9.0]);
    let changes: [(fn(&mut EntityWorldMut), &[f32]); 9] = [
        (|_| {}, &merged),
        (|link| link.get_mut::<ForceField>().unwrap().raised = false, &apart),
        (|link| link.get_mut::<ForceField>().unwrap().raised = true, &merged),
        (|link| _ = link.insert(at(1.5, 3.0, 0.0)), &apart),
        (|link| _ = link.insert(at(1.5, 0.0, 0.0)), &merged),
        (|link| _ = link.insert(Disabled), &apart),
        (
            |link| _ = link.remove::<Disabled>().insert(ForceFieldGroup(2)),
            &[4.0, 5.5, 6.0, 7.0, 7.5, 9.0],
        ),
        (|link| _ = link.insert(ForceFieldGroup(1)), &merged),
        (|link| _ = link.remove::<ForceFieldGroup>(), &[4.0, 5.5, 6.0, 7.0, 7.5, 9.0]),
    ];
    for (change, walls) in changes {
        change(&mut level.world().entity_mut(link));
        level.step(1.0);
        level.expect_walls(LEFT, Vec3::X, walls);
    }
    level.insert(link, ForceFieldGroup(1));
    level.step(0.0);
    level.world().despawn(link);
    level.step(0.0);
    level.expect_walls(LEFT, Vec3::X, &apart);
}

#[test]
fn walls_that_coincide_count_once_and_walls_back_to_back_not_at_all() {
    let mut level = Level::new();
    for x in [0.0, 0.0, 2.0] {
        grouped(&mut level, Cuboid::from_length(2.0), at(x, 0.0, 0.0));
    }
    for _ in 0..2 {
        grouped(&mut level, dome(1.0), at(6.0, 0.0, 0.0));
    }
    level.step(0.0);
    level.expect_walls(LEFT, Vec3::X, &[4.0, 8.0, 10.0, 12.0]);
    level.expect_walls([0.5, 5.0, 0.0], Vec3::NEG_Y, &[4.0, 6.0]);
}

#[test]
fn a_rising_member_opens_a_wall_only_as_far_as_it_has_come() {
    let mut level = Level::new();
    grouped(&mut level, Cuboid::new(2.0, 4.0, 2.0), at(0.0, 0.0, 0.0));
    let rising = grouped(&mut level, Sphere::new(2.0), at(2.0, 0.0, 0.0));
    level.insert(rising, ForceField { transition: 1.0, ..ForceField::rising() });
    level.step(0.5);
    level.expect_walls([0.0, 1.5, 0.0], Vec3::X, &[2.0 + 1.75_f32.sqrt()]);
    level.expect_walls([0.0, -1.5, 0.0], Vec3::X, &[1.0]);
}

#[test]
fn no_ray_slips_in_at_a_seam() {
    let seam_of_domes = (200.0_f32.powi(2) - 170.0_f32.powi(2)).sqrt();
    let cases: [(Mesh, Vec3, Vec3); 2] = [
        (Sphere::new(200.0).into(), Vec3::X * 340.0, Vec3::new(170.0, seam_of_domes, 0.0)),
        (Cuboid::from_length(4.0).into(), Vec3::Y * 200.0, Vec3::new(2.0, 199.99, 0.0)),
    ];
    for ((mesh, center, seam), is_first) in
        cases.iter().flat_map(|case| [(case, true), (case, false)])
    {
        let mut level = Level::new();
        let mut members = [(Sphere::new(200.0).into(), Vec3::ZERO), (mesh.clone(), *center)];
        members.rotate_left(usize::from(is_first));
        for (mesh, center) in members {
            grouped(&mut level, mesh, Transform::from_translation(center));
        }
        level.step(0.0);
        for aside in -50..50 {
            let from = seam + Vec3::new(aside as f32 * 0.013, 10.0, 0.0);
            let hit = level.cast(from, Vec3::NEG_Y).unwrap();
            assert!(!hit.is_from_inside && hit.distance < 10.1, "{hit:?}");
        }
    }
}
