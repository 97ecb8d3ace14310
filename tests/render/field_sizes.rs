//! One look on fields of any size, and from inside.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    every_look_is_the_same_on_a_marble_and_on_a_stadium,
    between_two_and_four_units_lengths_are_world_units,
    a_dome_is_as_clear_from_inside,
    a_hit_does_not_white_out_the_view_from_beside_a_huge_wall,
];

fn looks() -> impl Iterator<Item = (&'static str, ForceFieldMaterial)> {
    let presets = ForceFieldMaterial::BUILT_IN
        .iter()
        .map(|&(name, _)| (name, ForceFieldMaterial::built_in(name).unwrap()));
    presets.chain([("default", default())])
}

/// A dome on a floor, before a striped wall, a moment after a hit. The whole scene is scaled.
fn struck_dome(studio: &mut Studio, look: &ForceFieldMaterial, radius: f32) -> Picture {
    studio.reset();
    let lens = PerspectiveProjection { near: 0.1 * radius, far: 1e5, ..default() };
    let eye = at(0.0, radius, 3.2 * radius).looking_at(Vec3::ZERO, Vec3::Y);
    studio.set_camera((Projection::from(lens), eye));
    studio.mesh(Plane3d::new(Vec3::Y, Vec2::splat(3.0 * radius)), flat(Color::BLACK), ORIGIN);
    let wall = studio.checkered_backdrop();
    studio.insert(wall, at(0.0, 0.0, -2.0 * radius).with_scale(Vec3::splat(radius)));
    let mut look = look.clone();
    (look.noise.scroll, look.pattern.speed) = (Vec3::ZERO, 0.0);
    let dome = studio.mesh(ball(1.0), look, ORIGIN.with_scale(Vec3::splat(radius)));
    studio.settle();
    studio.hit(dome, 0.3 * radius, 0.5 * radius, 0.8 * radius);
    studio.shoot_after(0.15)
}

fn mean_difference(a: &Picture, b: &Picture) -> f32 {
    a.minus(b).mean(anywhere, Vec3::max_element)
}

fn every_look_is_the_same_on_a_marble_and_on_a_stadium(studio: &mut Studio) {
    for (name, look) in looks() {
        for (radius, like) in [(0.05, 1.0), (200.0, 2.0)] {
            let [picture, expected] =
                [radius, like].map(|radius| struck_dome(studio, &look, radius));
            let apart = mean_difference(&picture, &expected);
            let in_world_units = ForceFieldMaterial { unit: LengthUnit::World, ..look.clone() };
            let otherwise =
                mean_difference(&struck_dome(studio, &in_world_units, radius), &expected);
            assert!(
                apart < 1.0 && otherwise > 3.0 * apart,
                "{name} at {radius}: {apart}, {otherwise}"
            );
        }
    }
}

fn between_two_and_four_units_lengths_are_world_units(studio: &mut Studio) {
    let look = ForceFieldMaterial::hex();
    for radius in [1.0, 1.4, 2.0] {
        let [scaled, fixed] = [LengthUnit::ModelSize, LengthUnit::World]
            .map(|unit| struck_dome(studio, &ForceFieldMaterial { unit, ..look.clone() }, radius));
        assert!(scaled.differences(&fixed) < 10, "{radius}");
    }
}

fn outdoors(studio: &mut Studio, sky: Color, eye: Transform) -> Picture {
    studio.reset();
    studio.world().insert_resource(ClearColor(sky));
    let lens = Projection::from(PerspectiveProjection { far: 1e4, ..default() });
    studio.set_camera((lens, eye, Tonemapping::TonyMcMapface));
    studio.shoot()
}

fn a_dome_is_as_clear_from_inside(studio: &mut Studio) {
    for sky in [Color::BLACK, Color::srgb(0.55, 0.72, 0.95)] {
        for (name, look) in looks().filter(|(name, _)| *name != "heat_haze") {
            // Over the pixels that it covers: how far it is from the sky, and how uneven.
            let [outside, inside] =
                [(at(0.0, 0.0, 540.0), 1.85), (ORIGIN, 3.0)].map(|(eye, disc)| {
                    let empty = outdoors(studio, sky, eye);
                    studio.mesh(ball(200.0), look.clone(), ORIGIN);
                    let (change, covered) =
                        (studio.shoot().minus(&empty), |at: Vec2| at.length() < disc);
                    let mean = change.mean(covered, Vec3::max_element);
                    (mean, change.mean(covered, |apart| (apart.max_element() - mean).abs()))
                });
            let what = format!("{name} against {sky:?}: {inside:?} inside, {outside:?} outside");
            assert!(inside.0 > 0.8 * outside.0 && inside.0 < 2.5 * outside.0 + 8.0, "{what}");
            assert!(inside.1 > 0.5 * outside.1, "{what}");
        }
    }
}

fn a_hit_does_not_white_out_the_view_from_beside_a_huge_wall(studio: &mut Studio) {
    outdoors(studio, Color::BLACK, at(0.0, 0.0, -190.0));
    let dome = studio.mesh(
        ball(200.0),
        ForceFieldMaterial { unit: LengthUnit::ModelSize, ..blank_field() },
        ORIGIN,
    );
    studio.settle();
    studio.hit(dome, 0.0, 0.0, -200.0);
    let picture = studio.shoot_after(0.0);
    assert!(
        picture.at_place(0.0, 0.0).x > 0.7 && picture.share(anywhere, |color| color.x > 0.5) < 0.25
    );
}
