//! Cutters and the scenery that they cut.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    each_shape_cuts_its_analytic_outline,
    eight_follow_their_transforms_with_no_asset_edited,
    the_cut_has_the_styles_noise_and_edge,
    the_cut_can_be_left_out_of_shadows,
    only_marked_scenery_on_shared_layers_is_cut,
];

fn scenery(studio: &mut Studio, style: DissolveStyle) -> Entity {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Cuttable::new(style));
    // Nothing says when scenery is ready, but a dissolve with the same look does.
    let style = studio.get::<Cuttable>(wall).style.clone();
    let twin = studio.entity(wall).clone_and_spawn();
    studio
        .entity(twin)
        .remove::<Cuttable>()
        .insert((Visibility::Hidden, Dissolve::warm_up().with_style(style)));
    wall
}

fn clean(cutter: Cutter) -> Cutter {
    Cutter { softness: 0.0, ..cutter }
}

fn each_shape_cuts_its_analytic_outline(studio: &mut Studio) {
    scenery(studio, bare_style());
    let turn = Quat::from_rotation_z(0.5);
    let shapes: [(Cutter, Transform, fn(Vec2) -> f32); 5] = [
        // The wall is 0.6 from the centre of a sphere of radius 1.
        (Cutter::sphere(0.5), at(0.0, 0.0, 0.6).with_scale(Vec3::splat(2.0)), |at| {
            at.length() - 0.8
        }),
        (Cutter::cuboid(Vec3::ONE), ORIGIN.with_scale(Vec3::new(2.0, 1.0, 1.0)), |at| {
            (at.abs() - Vec2::new(1.0, 0.5)).max_element()
        }),
        (Cutter::capsule(0.4, 1.6), ORIGIN, |at| {
            at.with_y((at.y.abs() - 0.8).max(0.0)).length() - 0.4
        }),
        (Cutter::plane(), ORIGIN, |at| -at.y),
        // The wall is three quarters of the way along it.
        (Cutter::cone(1.2, 4.0), at(0.0, 0.0, 3.0), |at| at.length() - 0.9),
    ];
    for (cutter, transform, outside) in shapes {
        for inverted in [false, true] {
            let transform = at(0.3, -0.2, 0.0).with_rotation(turn) * transform;
            let entity = studio.spawn((Cutter { inverted, ..clean(cutter.clone()) }, transform));
            for (at, color) in studio.shoot().places() {
                let outside = outside(Vec2::from_angle(-0.5).rotate(at - Vec2::new(0.3, -0.2)));
                assert!(
                    outside.abs() < 0.01 || is_green(color) == ((outside > 0.0) != inverted),
                    "{:?} at {at}",
                    cutter.shape
                );
            }
            studio.world().despawn(entity);
        }
    }
    assert_eq!(studio.shoot_after(0.0).share(anywhere, is_green), 1.0);
    studio.spawn((Cutter { inverted: true, ..default() }, ORIGIN.with_scale(Vec3::ZERO)));
    assert_eq!(studio.shoot_after(0.0).count(is_lit), 0);
}

fn eight_follow_their_transforms_with_no_asset_edited(studio: &mut Studio) {
    scenery(studio, bare_style());
    // These are too far away to take any of the wall's eight places.
    for index in 0..100 {
        studio.spawn((Cutter::sphere(0.2), at(index as f32, 0.0, 20.0)));
    }
    let cutters = [(); 8].map(|()| studio.spawn(clean(Cutter::sphere(0.2))));
    studio.settle();
    let mut events =
        studio.world().resource::<Messages<AssetEvent<DissolveMaterial>>>().get_cursor_current();
    for y in [-1.0, 1.0] {
        let places = (0..8).map(|index| Vec2::new(index as f32 * 0.5 - 1.75, y));
        places
            .clone()
            .zip(cutters)
            .for_each(|(place, cutter)| studio.insert(cutter, at(place.x, place.y, 0.0)));
        let picture = studio.shoot_after(0.1);
        assert!(
            places.into_iter().all(|at| !is_lit(picture.at_place(at.x, at.y))
                && is_green(picture.at_place(at.x, -at.y)))
        );
        assert_eq!(events.read(studio.world().resource()).count(), 0);
    }
}

fn the_cut_has_the_styles_noise_and_edge(studio: &mut Studio) {
    let mut style = bare_style();
    style.edge = Edge { width: 0.2, colors: vec![RED], ..default() };
    // Or the shares below would depend on the wall's entity number, and so on earlier tests.
    style.noise.per_entity = false;
    scenery(studio, style);
    studio.spawn(Cutter { softness: 0.6, ..Cutter::sphere(1.2) });
    let picture = studio.shoot();
    let ring = |from: f32, to: f32| move |at: Vec2| (from..to).contains(&at.length());
    assert_eq!(
        (picture.share(ring(0.0, 0.88), is_lit), picture.share(ring(1.65, 9.0), is_green)),
        (0.0, 1.0)
    );
    assert_near(picture.share(ring(1.15, 1.25), is_lit), 0.5, 0.2, "ragged");
    assert_near(picture.share(ring(1.15, 1.25), is_red), 0.17, 0.1, "edged");
}

fn the_cut_can_be_left_out_of_shadows(studio: &mut Studio) {
    studio.shadow_wall();
    let roof = scenery(studio, bare_style());
    studio.insert(roof, at(-1.0, 0.0, 0.0).with_scale(Vec3::splat(0.45)));
    for cuts_shadows in [true, false] {
        let cutter = studio
            .spawn((Cutter { cuts_shadows, ..clean(Cutter::sphere(0.5)) }, at(-1.0, 0.0, 0.0)));
        let picture = studio.shoot();
        assert!(picture.at_place(-1.0, 0.0).x > 0.3, "the camera sees through");
        assert_eq!([0.0, 0.75].map(|y| is_lit(picture.at_place(1.0, y))), [cuts_shadows, false]);
        studio.world().despawn(cutter);
    }
}

fn only_marked_scenery_on_shared_layers_is_cut(studio: &mut Studio) {
    let level = scenery(studio, bare_style());
    studio.entity(level).remove::<Mesh3d>();
    let [child, exempt, unmarked] =
        [-1.0, 0.0, 1.0].map(|x| studio.mesh(square(0.9), flat(GREEN), at(x, 0.0, 0.0)));
    studio.entity(level).add_children(&[child, exempt]);
    studio.insert(exempt, NoDissolve);
    let cutter = studio.spawn(Cutter::sphere(5.0));
    let remaining = |studio: &mut Studio| {
        let picture = studio.shoot();
        [child, exempt, unmarked].map(|wall| {
            is_green(picture.at_place(studio.get::<Transform>(wall).translation.x, 0.0))
        })
    };
    assert_eq!(remaining(studio), [false, true, true]);
    studio.get::<Cutter>(cutter).layers = 2;
    assert_eq!(remaining(studio), [true; 3]);
    studio.get::<Cuttable>(level).layers = 3;
    assert_eq!(remaining(studio), [false, true, true]);
}
