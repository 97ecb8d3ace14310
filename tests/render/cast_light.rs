//! The light that burning models and struck shields throw.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_dissolves_light_follows_its_edge_in_its_colour,
    hits_and_a_collapse_light_the_scene_and_rapid_fire_does_not_strobe,
    the_budget_keeps_the_brightest_and_the_game_never_meets_them,
    equal_lights_fill_the_budget,
];

fn lit_wall(studio: &mut Studio) {
    studio.mesh(
        square(4.0),
        StandardMaterial { reflectance: 0.0, ..default() },
        at(0.0, 0.0, -0.5),
    );
}

/// A thin, black bar along X.
fn bar(studio: &mut Studio, y: f32, progress: f32, intensity: f32) -> Entity {
    let mut style =
        DissolveStyle { unit: LengthUnit::World, ..bare_shape(DissolveShape::sweep(Vec3::X)) };
    style.edge.colors = vec![RED];
    style.light = CastLight { intensity, range: 1.0, color: None };
    let bar = studio.mesh(Rectangle::new(4.0, 0.02), flat(Color::BLACK), at(0.0, y, 0.0));
    studio.insert(bar, held(progress, &style));
    bar
}

fn middle_of_light(picture: &Picture) -> Vec2 {
    let sum: Vec3 = picture.places().map(|(at, color)| at.extend(1.0) * color.element_sum()).sum();
    sum.xy() / sum.z
}

fn a_dissolves_light_follows_its_edge_in_its_colour(studio: &mut Studio) {
    lit_wall(studio);
    let bar = bar(studio, 0.0, 0.0, 0.1);
    assert_eq!(studio.shoot().count(is_lit), 0);
    for progress in [0.3, 0.7] {
        studio.get::<Dissolve>(bar).set_progress(progress);
        let picture = studio.shoot();
        assert!(picture.count(is_red) > 500);
        assert_near(middle_of_light(&picture).x, 4.0 * progress - 2.0, 0.05, progress);
    }
    let tinted = studio.get::<Dissolve>(bar).clone().with_tint(BLUE);
    studio.insert(bar, tinted);
    assert!(studio.shoot().count(is_blue) > 500);

    let ways_to_hide: [fn(&mut Studio, Entity); 3] = [
        |studio, bar| studio.insert(bar, RenderLayers::layer(3)),
        |studio, bar| studio.insert(bar, (RenderLayers::default(), Visibility::Hidden)),
        |studio, bar| _ = studio.world().despawn(bar),
    ];
    for hide in ways_to_hide {
        hide(studio, bar);
        assert_eq!(studio.shoot_after(0.0).count(is_lit), 0);
    }
}

fn hits_and_a_collapse_light_the_scene_and_rapid_fire_does_not_strobe(studio: &mut Studio) {
    lit_wall(studio);
    let light = CastLight { intensity: 0.1, range: 2.0, color: None };
    let mut look = ForceFieldMaterial { color: GREEN, light, ..blank_field() };
    (look.ripple.intensity, look.front.intensity, look.damage.color) = (0.0, 0.0, RED);
    let shield = studio.mesh(ball(0.4), look, ORIGIN);
    assert_eq!(studio.shoot().count(is_lit), 0);
    studio.hit(shield, 0.4, 0.0, 0.0);
    let picture = studio.shoot_after(0.02);
    assert!(picture.count(is_green) > 500 && middle_of_light(&picture).x > 0.5);

    let (least, most) = crate::embers::span((0..24).map(|frame| {
        if frame % 6 == 0 {
            studio.hit(shield, 0.4, 0.0, 0.0);
        }
        studio.shoot_after(1.0 / 60.0).mean(anywhere, |color| color.y)
    }));
    assert!(least > 0.8 * most, "from {least} to {most}");
    studio.play(1.0, 2);
    assert_eq!(studio.picture().count(is_lit), 0);

    studio.get::<ForceField>(shield).health = 0.0;
    assert!(studio.shoot_after(0.2).count(is_red) > 500);
    assert_eq!(studio.shoot_after(0.5).count(is_lit), 0);
}

fn the_budget_keeps_the_brightest_and_the_game_never_meets_them(_: &mut Studio) {
    let plugins = |app: &mut App| {
        app.add_systems(Update, |lights: Query<&PointLight>| assert!(lights.is_empty()));
    };
    let studio = &mut Studio::new(crate::studio::Options { plugins, ..default() });
    lit_wall(studio);
    let rows = [(-1.4, 0.1), (0.0, 0.05), (1.4, 0.2)];
    for (y, intensity) in rows {
        bar(studio, y, 0.5, intensity);
    }
    for (budget, expected) in [(8, [true; 3]), (2, [true, false, true]), (0, [false; 3])] {
        studio.world().insert_resource(CastLightBudget(budget));
        let picture = studio.shoot();
        assert_eq!(rows.map(|(y, _)| is_lit(picture.at_place(-0.1, y))), expected, "{budget}");
    }
}

fn equal_lights_fill_the_budget(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    lit_wall(studio);
    studio.world().insert_resource(CastLightBudget(1));
    let rows = [-1.4, 1.4];
    for y in rows {
        bar(studio, y, 0.5, 0.1);
    }
    let picture = studio.shoot();
    assert_eq!(rows.iter().filter(|&&y| is_lit(picture.at_place(-0.1, y))).count(), 1);
}
