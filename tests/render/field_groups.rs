//! Fields that merge.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{log, picture::*, props::*, shields::rippling, studio::Studio};

crate::tests![
    the_picture_has_the_walls_that_rays_meet,
    ground_rings_join_and_the_seam_glows,
    a_ripple_crosses_the_seam_between_unequal_fields,
    a_buried_hit_moves_to_the_outer_wall,
    what_cannot_merge_stands_apart_with_one_warning,
];

/// Each wall adds 1.
fn counting() -> ForceFieldMaterial {
    let front = Front { width: 0.0, intensity: 0.0 };
    ForceFieldMaterial { base_glow: 1.0, back_intensity: 1.0, front, ..blank_field() }
}

fn member(
    studio: &mut Studio,
    mesh: impl Into<Mesh>,
    look: &ForceFieldMaterial,
    place: Transform,
) -> Entity {
    let field = studio.mesh(mesh, look.clone(), place);
    studio.insert(field, ForceFieldGroup(1));
    field
}

fn walls_at(studio: &mut Studio, at: Vec2) -> usize {
    let count = |In(mut origin): In<Vec3>, mut fields: ForceFieldRayCast| {
        let next = || fields.cast(Ray3d::new(origin, Dir3::NEG_Z)).map(|hit| origin = hit.point);
        std::iter::from_fn(next).take(20).count()
    };
    studio.world().run_system_cached_with(count, at.extend(10.0)).unwrap()
}

fn the_picture_has_the_walls_that_rays_meet(studio: &mut Studio) {
    let look = counting();
    let turn = Quat::from_euler(EulerRot::XYZ, 0.3, 0.5, 0.7);
    let ball = member(studio, ball(1.0), &look, at(-0.8, 0.6, 0.0));
    member(
        studio,
        Sphere::new(0.5),
        &look,
        at(0.3, 0.7, 0.2).with_rotation(turn).with_scale(Vec3::new(2.4, 1.0, 1.5)),
    );
    for x in [-0.6, 0.1] {
        member(studio, Cuboid::new(1.5, 1.5, 1.0), &look, at(x, -0.8, 0.0));
    }
    let model =
        studio.spawn((at(1.1, -0.3, 0.0), ForceFieldShell::bubble(look), ForceFieldGroup(1)));
    let unseen = Mesh3d(studio.add(Cuboid::new(0.4, 1.0, 0.4).into()));
    studio.insert(model, unseen);
    let changes: [fn(&mut EntityWorldMut); 4] = [
        |_| {},
        |ball| _ = ball.insert(at(0.0, 0.0, 0.3)),
        |ball| _ = ball.insert(ForceField { raised: false, transition: 2.0, ..default() }),
        |ball| _ = ball.insert(Visibility::Hidden),
    ];
    studio.settle();
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut studio.entity(ball));
        let picture = studio.shoot_after(1.0);
        let extra: Vec<_> =
            picture.places().map(|(at, color)| color.x - walls_at(studio, at) as f32).collect();
        let [missing, doubled] =
            [-1.0, 1.0].map(|sign| extra.iter().filter(|&&walls| walls * sign > 0.5).count());
        // Outlines are faceted, and walls overlap by a pixel at a seam.
        let area = picture.count(is_lit);
        assert!(
            area > 5000 && missing < area / 200 && doubled < area / 12,
            "{missing}, {doubled} of {area} in {index}"
        );
        assert!(
            picture.count(|color| color.x > 2.5) < area / 6,
            "few lines of sight meet four walls"
        );
    }
}

fn ground_rings_join_and_the_seam_glows(studio: &mut Studio) {
    studio.mesh(square(4.0), flat(Color::BLACK), at(0.0, 0.0, 0.6));
    let ringed = ForceFieldMaterial {
        contact: Contact { width: 0.15, intensity: 1.0, ..default() },
        ..blank_field()
    };
    let domes = [-0.6, 0.6].map(|x| member(studio, ball(1.2), &ringed, at(x, 0.0, 0.0)));
    let picture = studio.shoot();
    assert!(is_lit(picture.at_place(1.6, 0.0)) && is_lit(picture.at_place(-1.6, 0.0)));
    assert_eq!(picture.share(within(0.5), is_lit), 0.0);
    studio.entity(domes[0]).remove::<ForceFieldGroup>();
    assert!(studio.shoot_after(0.0).share(within(0.5), is_lit) > 0.05, "apart, the rings cross");

    let seamed = studio
        .add(ForceFieldMaterial { seam: Seam { width: 0.2, intensity: 1.0 }, ..blank_field() });
    for dome in domes {
        studio.insert(dome, (MeshMaterial3d(seamed.clone()), ForceFieldGroup(1)));
    }
    let picture = studio.shoot();
    assert!(picture.mean(|at| at.x.abs() < 0.02 && at.y.abs() < 0.7, |color| color.x) > 0.6);
    assert_eq!(picture.share(|at| at.x.abs() > 0.2, is_lit), 0.0);
}

fn a_ripple_crosses_the_seam_between_unequal_fields(studio: &mut Studio) {
    let look = ForceFieldMaterial { unit: LengthUnit::ModelSize, ..rippling() };
    // Their faces lie in one plane, and the small one's lengths are half the other's.
    let small = member(studio, Cuboid::default(), &look, at(-1.0, 0.0, -0.5));
    member(studio, Cuboid::from_length(3.0), &look, at(1.0, 0.0, -1.5));
    studio.settle();
    studio.hit(small, -0.8, 0.0, 0.0);
    for radius in [0.4, 0.8] {
        let picture = studio.shoot_after(0.4);
        let from_hit = |at: Vec2| at.distance(Vec2::X * -0.8);
        let ring: Vec<_> =
            picture.places().filter(|&(at, color)| color.x > 0.2 && from_hit(at) > 0.1).collect();
        assert!(ring.iter().all(|&(at, _)| (from_hit(at) - radius).abs() < 0.05));
        assert!(ring.iter().any(|(at, _)| at.x > -0.45) && ring.iter().any(|(at, _)| at.x < -0.5));
    }
}

fn a_buried_hit_moves_to_the_outer_wall(studio: &mut Studio) {
    let [left, _] = [-0.5, 0.5].map(|x| member(studio, ball(1.0), &rippling(), at(x, 0.0, 0.0)));
    studio.settle();
    studio.hit(left, 0.5, 0.0, 0.7);
    assert!(studio.shoot_after(0.0).at_place(0.5, 0.0).x > 1.0);
}

fn what_cannot_merge_stands_apart_with_one_warning(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    for index in 0..18 {
        member(studio, ball(1.0), &counting(), at(0.0, 0.0, index as f32 * -0.1));
    }
    assert_eq!(studio.shoot().at_place(0.0, 0.0).x, 6.0, "one shape and two more");
    log::expect_warning(&["ForceFieldGroup(1) has 18", "limit is 16"]);

    studio.reset();
    member(studio, ball(1.0), &counting(), ORIGIN);
    member(studio, Capsule3d::new(0.3, 0.5), &counting(), ORIGIN);
    assert_eq!(studio.shoot().at_place(0.0, 0.0).x, 4.0);
    log::expect_warning(&["only spheres, domes, boxes and bubbles merge"]);
}
