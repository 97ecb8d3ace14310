//! The kinds of ember, their colours and their layers.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{prelude::*, *};

use crate::{
    embers::{shedding, span, sparks},
    picture::*,
    props::*,
    studio::Studio,
};

crate::tests![
    each_kind_has_its_own_shape,
    an_image_is_drawn_upright_and_whole,
    layers_are_drawn_in_order_each_with_its_own_settings,
    they_take_the_colour_of_their_surface,
    lit_ones_are_dark_in_the_dark,
    curl_moves_neighbours_together,
    an_edit_shows_on_those_in_flight,
];

fn still() -> Embers {
    shedding(60.0).embers
}

/// Dissolves a model in a tenth of a second.
fn shed(studio: &mut Studio, model: Entity, style: impl Into<StyleSource>) -> Picture {
    studio.insert(model, Dissolve::vanish(0.1).with_seed(1).with_style(style));
    studio.settle();
    studio.play(0.2, 4);
    studio.picture()
}

fn shed_from_square(studio: &mut Studio, side: f32, embers: Embers) -> Picture {
    let wall = studio.mesh(square(side), flat(GREEN), ORIGIN);
    shed(studio, wall, DissolveStyle { embers, ..shedding(1.0) })
}

fn each_kind_has_its_own_shape(studio: &mut Studio) {
    use EmberKind::*;

    let pictures = [Spark, Ash, Flake, Smoke, Shard, Cube, Streak, Cell].map(|kind| {
        studio.reset();
        studio.world().insert_resource(ClearColor(BLUE));
        shed_from_square(
            studio,
            0.01,
            Embers { kind, count: 5, size: 1.0, lifetime: 2.0, burst: 2.0, ..still() },
        );
        let picture = studio.shoot_after(0.1);
        let covers = picture.count(|color| color.z < 0.9) > 20;
        assert_eq!(covers, !matches!(kind, Spark | Streak | Cell), "{kind:?}");
        assert!(sparks(&picture).len() > 50, "{kind:?}");
        picture
    });
    for (index, picture) in pictures.iter().enumerate() {
        assert!(pictures[..index].iter().all(|other| other.differences(picture) > 50), "{index}");
    }
}

fn an_image_is_drawn_upright_and_whole(studio: &mut Studio) {
    let paint = |uv: Vec2| {
        if uv.y < 0.5 {
            RED
        } else if uv.x < 0.5 {
            BLUE
        } else {
            Color::NONE
        }
    };
    let image = Some(studio.add(image(UVec2::splat(32), TextureFormat::Rgba8Unorm, paint)));
    let embers = Embers {
        kind: EmberKind::Image,
        image,
        count: 1,
        size: 2.0,
        colors: vec![Color::WHITE],
        ..still()
    };
    let picture = shed_from_square(studio, 0.01, embers);
    assert!(is_red(picture.at_place(0.25, 0.25)) && is_blue(picture.at_place(-0.25, -0.25)));
    assert!(!is_lit(picture.at_place(0.25, -0.25)));
    assert_near(
        picture.count(is_red) as f32 / picture.count(is_blue) as f32,
        2.0,
        0.15,
        "the halves",
    );
}

fn layers_are_drawn_in_order_each_with_its_own_settings(studio: &mut Studio) {
    let flakes = |color, size| Embers {
        kind: EmberKind::Flake,
        colors: vec![color],
        count: 300,
        size,
        ..still()
    };
    let rising = Embers { gravity: Vec3::Y * 100.0, drag: 0.0, ..flakes(GREEN, 0.1) };
    let style = DissolveStyle {
        embers: flakes(RED, 0.5),
        ember_layers: vec![rising, flakes(BLUE, 1.5)],
        ..shedding(1.0)
    };
    let speck = studio.mesh(square(0.01), flat(GREEN), at(0.0, -0.8, 0.0));
    let picture = shed(studio, speck, style);
    assert!(is_red(picture.at_place(0.0, -0.8)) && is_blue(picture.at_place(0.6, -0.8)));
    assert!(picture.share(|at| at.y > 0.7, is_green) > 0.005);
}

fn they_take_the_colour_of_their_surface(studio: &mut Studio) {
    let halves = image(UVec2::splat(8), TextureFormat::Rgba8UnormSrgb, |uv| {
        if uv.x < 0.5 { Color::WHITE } else { BLUE }
    });
    let material = StandardMaterial {
        base_color_texture: Some(studio.add(halves)),
        ..flat(Color::linear_rgb(1.0, 0.0, 1.0))
    };
    let wall = studio.mesh(square(3.0), material, ORIGIN);
    let embers = Embers {
        kind: EmberKind::Flake,
        takes_color: true,
        colors: vec![Color::linear_rgb(1.0, 1.0, 0.5)],
        ..still()
    };
    let picture = shed(studio, wall, DissolveStyle { embers, ..shedding(1.0) });
    let [left, right] = [|at: Vec2| at.x < -0.1, |at: Vec2| at.x > 0.1].map(|half| {
        Vec3::from([0, 1, 2].map(|channel| picture.mean(half, |color| color[channel])))
    });
    assert!(left.normalize().abs_diff_eq(Vec3::new(1.0, 0.0, 0.5).normalize(), 0.02), "{left}");
    assert!(right.normalize().abs_diff_eq(Vec3::Z, 0.02), "{right}");
}

fn lit_ones_are_dark_in_the_dark(studio: &mut Studio) {
    for (color, glows) in [(RED, false), (Color::linear_rgb(3.0, 0.0, 0.0), true)] {
        studio.reset();
        let embers = Embers {
            kind: EmberKind::Cube,
            lit: true,
            colors: vec![color],
            count: 100,
            size: 0.2,
            ..still()
        };
        let unlit = shed_from_square(studio, 3.0, embers);
        assert_eq!(!sparks(&unlit).is_empty(), glows);
        studio.spawn((PointLight::default(), at(0.0, 0.0, 3.0)));
        assert!(studio.shoot().differences(&unlit) > 1000);
    }
}

fn curl_moves_neighbours_together(studio: &mut Studio) {
    shed_from_square(studio, 0.001, Embers { count: 200, curl: 1.0, lifetime: 4.0, ..still() });
    let sparks = sparks(&studio.shoot_after(0.3));
    let (across, up) = (span(sparks.iter().map(|at| at.x)), span(sparks.iter().map(|at| at.y)));
    assert!((across.1 - across.0).max(up.1 - up.0) < 0.3, "{across:?} {up:?}");
    assert!(Vec2::new(across.0 + across.1, up.0 + up.1).length() > 0.1, "{across:?} {up:?}");
}

fn an_edit_shows_on_those_in_flight(studio: &mut Studio) {
    let style = studio.add(shedding(60.0));
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Dissolve::vanish(1.0).with_style(style.clone()));
    studio.settle();
    studio.play(0.5, 5);
    assert!(sparks(&studio.picture()).len() > 500);
    studio.edit(&style, |style| style.embers.colors = vec![BLUE]);
    let picture = studio.shoot();
    assert!(sparks(&picture).is_empty() && picture.count(is_blue) > 500);
}
