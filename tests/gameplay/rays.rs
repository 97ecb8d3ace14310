//! `ForceFieldRayCast`, with no renderer.

use bevy::{
    ecs::{entity_disabling::Disabled, system::RunSystemOnce},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::level::{Level, at, dome};

#[test]
fn every_kind_of_mesh_is_met_from_outside_and_inside() {
    let frame = Mesh::from(Annulus::new(0.5, 1.0));
    let cases: [(&str, Mesh, Vec3, &[f32]); 10] = [
        ("sphere", Sphere::new(1.0).into(), Vec3::ONE, &[4.0, 6.0]),
        ("ellipsoid", Sphere::new(1.0).into(), Vec3::new(0.5, 1.0, 3.0), &[2.0, 8.0]),
        ("mirrored box", Cuboid::new(1.0, 1.0, 3.0).into(), Vec3::new(-1.0, 1.0, 1.0), &[3.5, 6.5]),
        ("flattened barrier", Rectangle::default().into(), Vec3::new(2.0, 2.0, 0.0), &[5.0]),
        ("disc", Circle::new(1.0).into(), Vec3::ONE, &[5.0]),
        ("ring", frame, Vec3::ONE, &[]),
        ("dome", dome(2.0), Vec3::ONE, &[3.0, 7.0]),
        ("torus", Torus::new(1.0, 2.0).into(), Vec3::ONE, &[3.0, 4.0, 6.0, 7.0]),
        (
            "mirrored capsule",
            Capsule3d::new(0.5, 1.0).into(),
            Vec3::new(-1.0, 1.0, 2.0),
            &[4.0, 6.0],
        ),
        ("scaled to nothing", Sphere::new(1.0).into(), Vec3::ZERO, &[]),
    ];
    for (name, mesh, scale, walls) in cases {
        let mut level = Level::new();
        let turn = Quat::from_rotation_y(0.7);
        let place = at(10.0, 20.0, 30.0).with_rotation(turn);
        let field = level.field(mesh, place.with_scale(scale));
        level.step(0.0);
        println!("{name}");
        let (from, toward) = (place * Vec3::new(0.003, 0.004, 5.0), turn * Vec3::NEG_Z);
        level.expect_walls(from, toward, walls);
        for (index, wall) in walls.iter().enumerate() {
            let hit = level.cast(from + toward * (wall - 0.25), toward).unwrap();
            assert_eq!((hit.entity, hit.is_from_inside), (field, index % 2 == 1));
            assert!(
                hit.normal.dot(toward) < -0.98 && (hit.distance - 0.25).abs() < 0.02,
                "{hit:?}"
            );
        }
    }
}

#[test]
fn a_dome_is_open_below_and_a_disc_has_no_corners() {
    let mut level = Level::new();
    // Its two layers have the area of a whole sphere.
    let mut thick = dome(2.0);
    thick.merge(&dome(1.96)).unwrap();
    level.field(thick, at(0.0, 0.0, 0.0));
    level.field(Circle::new(1.0), at(9.0, 0.0, 0.0));
    level.step(0.0);
    level.expect_walls([0.01, -5.0, 0.02], Vec3::Y, &[6.96, 7.0]);
    level.expect_walls([9.8, 0.8, 5.0], Vec3::NEG_Z, &[]);
}

#[test]
fn the_nearest_is_found_within_a_limit_and_a_filter() {
    let mut level = Level::new();
    // The second's reach begins first, and its wall comes later.
    let near = level.field(Sphere::new(1.0), at(0.0, 0.0, -5.0));
    let far = level.field(Rectangle::new(40.0, 40.0), at(0.0, 0.0, -9.0));
    level.step(0.0);
    let ray = Ray3d::new(Vec3::ZERO, Dir3::NEG_Z);
    let found = level.world().run_system_once(
        // A game's own writes do not conflict with it.
        move |mut fields: ForceFieldRayCast,
              _: Query<(&mut ForceField, &mut Transform, &mut Visibility)>| {
            [
                fields.cast(ray),
                fields.cast_within(ray, 3.9, |_| true),
                fields.cast_within(ray, 9.0, |field| field != near),
                fields.cast_within(ray, -1.0, |_| true),
            ]
            .map(|hit| hit.map(|hit| hit.entity))
        },
    );
    assert_eq!(found.unwrap(), [Some(near), None, Some(far), None]);
}

#[test]
fn a_tiny_distant_field_and_a_huge_one_are_met_precisely() {
    let mut level = Level::new();
    level.field(Sphere::new(0.05), at(0.0, 0.0, -900.0));
    level.field(Sphere::new(200.0), at(0.0, 0.0, 0.0));
    level.step(0.0);
    level.expect_walls([0.0, 0.03, 0.0], Vec3::NEG_Z, &[200.0, 899.96, 900.04]);
    level.expect_walls([0.0, 0.06, 0.0], Vec3::NEG_Z, &[200.0]);
}

#[test]
fn only_what_is_there_is_met() {
    let mut level = Level::new();
    let wall = level.field(Rectangle::new(4.0, 4.0), at(0.0, 0.0, 0.0));
    level.insert(wall, ForceField { transition: 1.0, ..ForceField::lowered() });
    let blocks = |level: &mut Level| {
        [-1.5, 0.0, 1.5].map(|x| level.cast([x, x, 5.0], Vec3::NEG_Z).is_some())
    };
    level.step(0.0);
    assert_eq!(blocks(&mut level), [false; 3]);
    level.world().get_mut::<ForceField>(wall).unwrap().raised = true;
    level.step(0.4);
    assert_eq!(blocks(&mut level), [false, true, false], "it rises from the middle");
    level.step(1.0);
    assert_eq!(blocks(&mut level), [true; 3]);

    level.insert(wall, Disabled);
    assert_eq!(blocks(&mut level), [false; 3]);
    level.step(0.0);
    level.world().entity_mut(wall).remove::<Disabled>();
    level.step(0.0);
    // From well off the wall, which the hole must not open round.
    level.world().trigger(ForceFieldHit::new(wall, Vec3::new(9.0, 9.0, 30.0)));
    level.world().get_mut::<ForceField>(wall).unwrap().health = 0.0;
    level.step(0.2);
    assert_eq!(blocks(&mut level), [true, true, false], "it collapses from the nearest corner");

    level.world().entity_mut(wall).remove::<MeshMaterial3d<ForceFieldMaterial>>();
    level.step(0.0);
    assert_eq!(blocks(&mut level), [false; 3]);
}

#[test]
fn an_edited_mesh_is_met_in_its_new_shape() {
    let mut level = Level::new();
    let field = level.field(Capsule3d::new(0.5, 1.0), at(0.0, 0.0, 0.0));
    level.step(0.0);
    level.expect_walls([0.0, 0.1, 5.0], Vec3::NEG_Z, &[4.5, 5.5]);
    let mesh = level.world().get::<Mesh3d>(field).unwrap().id();
    level.world().resource_mut::<Assets<Mesh>>().get_mut(mesh).unwrap().scale_by(Vec3::splat(2.0));
    level.step(0.0);
    level.expect_walls([0.01, 1.5, 5.0], Vec3::NEG_Z, &[4.14, 5.86]);
}

#[test]
fn no_bullet_steps_over_a_wall() {
    let mut level = Level::new();
    level.field(Sphere::new(200.0), at(0.0, 0.0, 0.0));
    level.step(0.0);
    let missed = level.world().run_system_once(|mut fields: ForceFieldRayCast| {
        let mut meets =
            |x: f32| fields.cast_within(Ray3d::new(Vec3::X * x, Dir3::X), 0.3, |_| true).is_some();
        let starts = (0..2000).map(|index| -200.6 + index as f32 * 1.5e-4);
        starts.filter(|start| !(0..4).any(|frame| meets(start + frame as f32 * 0.3))).count()
    });
    assert_eq!(missed.unwrap(), 0);
}
