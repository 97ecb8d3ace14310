//! Hits, health, and raising and lowering.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_ripple_grows_at_its_speed,
    a_hit_leaves_its_twin_alone_and_then_no_trace,
    a_ring_shows_until_it_has_left_the_shield,
    hits_stay_on_a_moving_shield,
    thirty_two_hits_and_a_touch_show_at_once,
    a_ripple_bends_the_scene_and_lifts_vertices,
    a_field_can_show_only_near_hits,
    health_tints_and_thins,
    flicker_is_slow_and_can_be_turned_off,
    it_rises_from_its_origin_and_collapses_from_the_last_hit,
    the_table_can_grow_under_live_effects,
];

pub fn rippling() -> ForceFieldMaterial {
    let ripple = Ripple { speed: 2.0, duration: 2.0, width: 0.2, flash_radius: 0.15, ..default() };
    ForceFieldMaterial { ripple, back_intensity: 0.0, ..blank_field() }
}

fn a_ripple_grows_at_its_speed(studio: &mut Studio) {
    let surfaces: [(Mesh, Vec3, fn(Vec2) -> f32); 2] = [
        (ball(0.9), Vec3::splat(2.0), |at| (3.24 - at.length_squared()).max(0.0).sqrt()),
        (square(1.0).into(), Vec3::new(12.0, 4.0, 1.0), |_| 0.0),
    ];
    for (mesh, scale, height) in surfaces {
        studio.reset();
        let shield = studio.mesh(mesh, rippling(), ORIGIN.with_scale(scale));
        studio.settle();
        let center = Vec3::Z * height(Vec2::ZERO);
        studio.hit(shield, 0.0, 0.0, center.z);
        for age in [0.3, 0.6] {
            let picture = studio.shoot_after(0.3);
            let peak = picture
                .places()
                .filter(|(at, _)| at.length() > 0.2)
                .map(|(_, color)| color.x)
                .fold(0.0, f32::max);
            let crest = picture.places().filter(|(at, color)| color.x > 0.25 && at.length() > 0.2);
            assert!(peak > 0.4 && crest.clone().count() > 100);
            for (at, _) in crest.filter(|(_, color)| color.x > 0.7 * peak) {
                assert_near(
                    at.extend(height(at)).distance(center),
                    2.0 * age,
                    0.2 * age,
                    (scale, at),
                );
            }
        }
    }
}

fn a_ring_shows_until_it_has_left_the_shield(studio: &mut Studio) {
    let mut look = rippling();
    (look.ripple.speed, look.ripple.duration) = (2.0, 3.0);
    let shield = studio.mesh(Rectangle::new(3.0, 0.2), look, ORIGIN);
    studio.settle();
    studio.hit(shield, -1.5, 0.0, 0.0);
    let is_bright = |color: Vec3| color.x > 0.05;
    assert!(is_bright(studio.shoot_after(1.5).at_place(1.47, 0.0)), "the ring is at the far end");
    studio.hit(shield, -1.5, 0.0, 0.0);
    let later = studio.shoot_after(0.75);
    assert!(is_bright(later.at_place(0.0, 0.0)), "a spent hit hides no newer one");
    assert_eq!(later.share(|at| at.x > 0.2, is_bright), 0.0);
}

fn a_hit_leaves_its_twin_alone_and_then_no_trace(studio: &mut Studio) {
    studio.checkered_backdrop();
    let mut look = ForceFieldMaterial::hex();
    (look.noise.scroll, look.pattern.speed, look.sparks.count) = (Vec3::ZERO, 0.0, 0);
    let shield = studio.mesh(ball(0.9), look, at(-1.0, 0.0, 0.0));
    let twin = studio.entity(shield).clone_and_spawn();
    studio.insert(twin, at(1.0, 0.0, 0.0));
    let before = studio.shoot();
    assert!(
        before.share(|at| at.x > 0.0, |color| color.z > color.x + 0.2) > 0.03,
        "the twin is drawn"
    );
    studio.hit(shield, -0.3, 0.0, 0.55);
    let change = studio.shoot_after(0.2).minus(&before);
    assert!(change.share(|at| at.x < 0.0, |apart| apart.z > 5.0) > 0.03);
    assert_eq!(change.share(|at| at.x > 0.0, |apart| apart != Vec3::ZERO), 0.0);
    assert!(studio.shoot_after(0.8).pixels == before.pixels);
}

fn hits_stay_on_a_moving_shield(studio: &mut Studio) {
    // Hit in the frame of its spawning, before it has a `GlobalTransform`.
    let wall = studio.mesh(square(3.0), rippling(), at(0.5, 0.0, 0.0));
    studio.hit(wall, 1.5, 0.0, 0.0);
    assert!(studio.shoot().at_place(1.5, 0.0).x > 1.0);
    studio.insert(
        wall,
        at(-1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)),
    );
    let picture = studio.shoot_after(0.0);
    assert!(picture.at_place(-1.0, 1.0).x > 1.0 && !is_lit(picture.at_place(0.0, 0.0)));
}

fn thirty_two_hits_and_a_touch_show_at_once(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), rippling(), ORIGIN);
    let hand = studio.spawn((ForceFieldTouch::new(wall), at(0.0, 0.0, 0.0)));
    studio.settle();
    let places =
        (0..32).map(|index| Vec2::new((index % 8) as f32 / 2.0 - 1.75, (index / 8) as f32 - 1.5));
    places.clone().for_each(|at| studio.hit(wall, at.x, at.y, 0.0));
    let picture = studio.shoot_after(0.0);
    assert!(places.chain([Vec2::ZERO]).all(|at| picture.at_place(at.x, at.y).x > 1.0));

    let later = studio.shoot_after(5.0);
    assert!(later.at_place(0.0, 0.0).x > 1.0 && later.share(|at| at.length() > 0.2, is_lit) == 0.0);
    studio.world().despawn(hand);
    assert_eq!(studio.shoot_after(0.0).count(is_lit), 0);
}

fn a_ripple_bends_the_scene_and_lifts_vertices(studio: &mut Studio) {
    studio.backdrop(|uv| Color::linear_rgb(uv.x, uv.y, 0.0));
    let mut look = ForceFieldMaterial { color: BLUE, base_glow: 1.0, ..rippling() };
    (look.distortion.strength, look.ripple.distortion, look.ripple.displacement) =
        (0.01, 20.0, 0.4);
    (look.ripple.width, look.noise.scroll) = (0.6, Vec3::ZERO);
    let shield = studio.mesh(ball(1.2), look, ORIGIN);
    let before = studio.shoot();
    studio.hit(shield, 0.0, 1.2, 0.0);
    let after = studio.shoot_after(0.4);
    assert!(after.minus(&before).share(|at| at.length() < 1.1, |apart| apart.y > 3.0) > 0.03);
    let bulge = |picture: &Picture| picture.share(|at| at.length() > 1.3, |color| color.z > 0.5);
    assert!(bulge(&before) == 0.0 && bulge(&after) > 0.002);
}

fn a_field_can_show_only_near_hits(studio: &mut Studio) {
    let wall = studio.mesh(
        square(4.0),
        ForceFieldMaterial { only_near_hits: true, base_glow: 1.0, ..rippling() },
        ORIGIN,
    );
    assert_eq!(studio.shoot().count(is_lit), 0);
    studio.hit(wall, -1.0, 0.0, 0.0);
    let picture = studio.shoot_after(0.2);
    assert!(picture.at_place(-1.0, 0.25).x > 0.5 && picture.share(|at| at.x > 0.0, is_lit) == 0.0);
}

fn steady(flicker: f32) -> ForceFieldMaterial {
    let damage = Damage { color: RED, thinning: 0.5, flicker, ..default() };
    let noise = FieldNoise { size: 0.2, scroll: Vec3::ZERO, ..default() };
    ForceFieldMaterial {
        color: Color::linear_rgb(0.0, 0.0, 2.0),
        base_glow: 1.0,
        damage,
        noise,
        ..blank_field()
    }
}

fn health_tints_and_thins(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), steady(0.0), ORIGIN);
    assert_eq!(studio.shoot().share(anywhere, |color| color.abs_diff_eq(Vec3::Z * 2.0, 0.01)), 1.0);
    studio.get::<ForceField>(wall).tint = Some(Color::linear_rgb(0.0, 0.3, 0.0));
    assert_eq!(
        studio.shoot_after(0.0).share(anywhere, |color| color.abs_diff_eq(Vec3::Y * 2.0, 0.01)),
        1.0
    );
    studio.get::<ForceField>(wall).health = 0.01;
    let weak = studio.shoot_after(0.0);
    assert_eq!(weak.count(|color| color.y > 0.0), 0);
    assert_near(weak.share(anywhere, |color| color.x < 0.55), 0.5, 0.08, "worn through");
}

fn flicker_is_slow_and_can_be_turned_off(studio: &mut Studio) {
    for (flicker, allowed) in [(0.8, 3..=4), (0.0, 0..=0)] {
        studio.reset();
        let wall = studio.mesh(square(4.0), steady(flicker), ORIGIN);
        studio.get::<ForceField>(wall).health = 0.01;
        studio.settle();
        let light: Vec<_> = (0..120)
            .map(|_| studio.shoot_after(1.0 / 60.0).mean(anywhere, |color| color.x))
            .collect();
        let threshold = 0.9 * light.iter().copied().fold(0.0, f32::max);
        let flashes =
            light.windows(2).filter(|pair| pair[0] >= threshold && pair[1] < threshold).count();
        assert!(allowed.contains(&flashes), "{flashes} flashes in two seconds");
    }
}

fn it_rises_from_its_origin_and_collapses_from_the_last_hit(studio: &mut Studio) {
    let look = ForceFieldMaterial {
        ripple: Ripple { intensity: 0.0, ..default() },
        damage: Damage { thinning: 0.0, ..steady(0.0).damage },
        ..steady(0.0)
    };
    let wall = studio.mesh(square(4.0), look, ORIGIN);
    studio.insert(
        wall,
        ForceField { transition: 1.0, origin: Some(Vec3::X * -2.0), ..ForceField::lowered() },
    );
    assert_eq!((studio.shoot().count(is_lit), studio.drawn()), (0, 0));

    studio.get::<ForceField>(wall).raised = true;
    studio.step(0.45);
    let rising = studio.shoot();
    assert!(is_blue(rising.at_place(-1.5, 0.0)) && !is_lit(rising.at_place(1.0, 0.0)));
    assert!(rising.count(|color| color.z > 3.0) > 50, "the front glows");
    assert_eq!(studio.shoot_after(0.6).share(anywhere, |color| (color.z - 2.0).abs() < 0.01), 1.0);

    studio.hit(wall, 1.0, 1.0, 0.0);
    studio.get::<ForceField>(wall).health = 0.0;
    let collapsing = studio.shoot_after(0.4);
    assert!(!is_lit(collapsing.at_place(1.0, 1.0)) && is_red(collapsing.at_place(-1.5, -1.5)));
    assert_eq!((studio.shoot_after(0.7).count(is_lit), studio.drawn()), (0, 0));
}

fn the_table_can_grow_under_live_effects(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    let shield = studio.mesh(square(2.0), steady(0.0), at(-1.0, 0.0, 0.0));
    let wall = studio.mesh(square(2.0), flat(GREEN), at(1.0, 0.0, 0.0));
    studio.insert(wall, held(0.3, &bare_style()));
    let before = studio.shoot();
    for _ in 0..5000 {
        let copy = studio.entity(shield).clone_and_spawn();
        studio.insert(copy, at(100.0, 0.0, 0.0));
    }
    assert_eq!(studio.shoot_after(0.0).differences(&before), 0);
    studio.get::<ForceField>(shield).tint = Some(RED);
    studio.get::<Dissolve>(wall).set_progress(0.8);
    let after = studio.shoot_after(0.0);
    assert!(
        is_red(after.at_place(-1.0, 0.0)) && after.count(is_green) < before.count(is_green) / 2
    );
}
