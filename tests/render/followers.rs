//! The fields and lights below a dissolve go with it.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_field_dissolves_in_the_same_front,
    shells_dissolve_with_their_model,
    a_field_that_opts_out_stays,
    a_cutter_opens_a_field,
    a_hole_in_a_field_bends_nothing,
    lights_fade_and_are_not_written,
];

fn glowing() -> ForceFieldMaterial {
    ForceFieldMaterial { color: BLUE, base_glow: 1.0, shade: 0.0, ..blank_field() }
}

fn has_field(color: Vec3) -> bool {
    color.z > 0.1
}

/// A wall, and a field of the same size just before it.
fn shielded_wall(studio: &mut Studio) -> [Entity; 2] {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let field = studio.mesh(square(4.0), glowing(), at(0.0, 0.0, 0.001));
    studio.insert(field, ChildOf(wall));
    [wall, field]
}

fn a_field_dissolves_in_the_same_front(studio: &mut Studio) {
    for shape in [
        default(),
        DissolveShape::sweep(Vec3::X),
        DissolveShape::growing_sphere(Vec3::ONE.with_z(0.0)),
    ] {
        studio.reset();
        let [wall, _] = shielded_wall(studio);
        let whole = studio.shoot();
        studio.insert(wall, held(0.5, &DissolveStyle { shape, ..bare_style() }));
        let half = studio.shoot();
        assert_near(half.share(anywhere, has_field), 0.5, 0.08, "of the field");
        assert!(half.count(|color| has_field(color) != (color.y > 0.1)) < 100);

        studio.get::<Dissolve>(wall).set_progress(1.0);
        assert_eq!(
            (studio.shoot_after(0.0).count(is_lit), studio.cast(Vec2::ZERO).is_some()),
            (0, false)
        );
        studio.entity(wall).remove::<Dissolve>();
        assert_eq!(
            (studio.shoot_after(0.0).differences(&whole), studio.cast(Vec2::ZERO).is_some()),
            (0, true)
        );
    }
}

fn shells_dissolve_with_their_model(studio: &mut Studio) {
    for shell in [ForceFieldShell::skin(glowing()), ForceFieldShell::bubble(glowing())] {
        studio.reset();
        let model = studio.figure(at(0.0, -1.5, 0.0).with_scale(Vec3::splat(1.6)));
        // A stride would make the bubble grow.
        studio.insert(model, (shell, crate::figure::Gait { stride: 0.0, phase: 0.0 }));
        let whole = studio.shoot();
        let area = whole.count(has_field);
        let style = bare_shape(DissolveShape::sweep(Vec3::Y));
        studio.insert(model, Dissolve::vanish(1.0).with_style(style));
        studio.settle();
        let mut left = area;
        for step in 1..=10 {
            let picture = studio.shoot_after(0.101);
            let now = picture.count(has_field);
            assert!(now <= left && left - now < area / 4, "{now} after {left} of {area}");
            if step == 5 {
                assert_eq!(picture.share(|at| at.y < -0.5, has_field), 0.0);
                let [upper, before] =
                    [&picture, &whole].map(|it| it.share(|at| at.y > 0.5, has_field));
                assert_near(upper, before, 0.001, "above the front");
            }
            left = now;
        }
        assert!(area > 500 && left == 0);
    }
}

fn a_field_that_opts_out_stays(studio: &mut Studio) {
    let [wall, field] = shielded_wall(studio);
    studio.insert(field, NoDissolve);
    for progress in [0.5, 1.0] {
        studio.insert(wall, held(progress, &bare_style()));
        assert_eq!(studio.shoot().share(anywhere, has_field), 1.0);
    }
    studio.entity(field).remove::<NoDissolve>();
    assert_eq!(studio.shoot_after(0.0).count(has_field), 0);
}

fn a_cutter_opens_a_field(studio: &mut Studio) {
    let [wall, _] = shielded_wall(studio);
    studio.insert(wall, Cuttable { style: bare_style().into(), ..default() });
    studio.spawn((Cutter::sphere(0.8), at(1.0, 0.0, 0.0)));
    let picture = studio.shoot();
    assert!(!is_lit(picture.at_place(1.0, 0.0)) && has_field(picture.at_place(-1.0, 0.0)));
    assert!(picture.count(|color| has_field(color) != (color.y > 0.1)) < 20);
}

fn a_hole_in_a_field_bends_nothing(studio: &mut Studio) {
    studio.checkered_backdrop();
    let bare = studio.shoot();
    let haze = ForceFieldMaterial {
        distortion: Distortion { strength: 0.2, ..default() },
        ..blank_field()
    };
    let field = studio.mesh(square(4.0), haze, ORIGIN);
    studio.insert(field, held(0.5, &bare_shape(DissolveShape::sweep(Vec3::X))));
    let bent = studio.shoot().minus(&bare);
    assert_eq!(bent.share(|at| at.x < -0.1, is_lit), 0.0);
    assert!(bent.share(|at| at.x > 0.1, is_lit) > 0.1);
}

fn lights_fade_and_are_not_written(studio: &mut Studio) {
    let lamps: [fn(&mut Studio) -> Entity; 3] = [
        |studio| studio.spawn(PointLight { intensity: 2e4, ..default() }),
        |studio| studio.spawn(SpotLight { intensity: 2e4, ..default() }),
        |studio| studio.spawn(DirectionalLight { illuminance: 900.0, ..default() }),
    ];
    for spawn in lamps {
        studio.reset();
        studio.mesh(square(4.0), StandardMaterial::default(), at(0.0, 0.0, -2.0));
        let (enemy, lamp) = (studio.spawn((ORIGIN, Visibility::default())), spawn(studio));
        studio.insert(lamp, ChildOf(enemy));
        let full = studio.shoot().at_place(0.3, 0.3).x;
        let ticks = |studio: &mut Studio| {
            let lamp = studio.entity(lamp);
            let all = [
                lamp.get_change_ticks::<PointLight>(),
                lamp.get_change_ticks::<SpotLight>(),
                lamp.get_change_ticks::<DirectionalLight>(),
            ];
            all.map(|ticks| ticks.map(|ticks| ticks.changed))
        };
        let before = ticks(studio);
        for progress in [0.25, 0.25, 0.75, 1.0] {
            studio.insert(enemy, Dissolve::at(progress));
            assert_near(
                studio.shoot_after(0.0).at_place(0.3, 0.3).x / full,
                1.0 - progress,
                0.01,
                progress,
            );
        }
        studio.insert(lamp, NoDissolve);
        assert_eq!(studio.shoot_after(0.0).at_place(0.3, 0.3).x, full);
        assert_eq!(ticks(studio), before);
    }
}
