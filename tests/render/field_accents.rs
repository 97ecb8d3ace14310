//! A field's optional colours, the life in its pattern, and its cracks and overload.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    each_glow_takes_its_own_colour_until_it_is_tinted,
    white_heat_is_thinner_than_the_rim_and_breakup_makes_that_uneven,
    pulses_currents_and_the_band_move_and_never_strobe,
    cracks_spread_as_health_falls,
    a_collapse_flashes_once,
];

fn each_glow_takes_its_own_colour_until_it_is_tinted(studio: &mut Studio) {
    let accents: [fn(&mut ForceFieldMaterial); 5] = [
        |look| look.rim = Rim { color: Some(RED), ..default() },
        |look| look.contact = Contact { color: Some(RED), ..default() },
        |look| look.pattern = Pattern { color: Some(RED), intensity: 2.0, ..default() },
        |look| (look.ripple.color, look.ripple.intensity) = (Some(RED), 1.0),
        |look| (look.back_color, look.back_intensity) = (Some(RED), 1.0),
    ];
    for (index, accent) in accents.into_iter().enumerate() {
        studio.reset();
        let mut look = ForceFieldMaterial { color: GREEN, base_glow: 0.2, ..blank_field() };
        (look.ripple.intensity, look.ripple.flash_radius) = (0.0, 0.0);
        accent(&mut look);
        studio.mesh(Rectangle::new(4.0, 1.0), flat(Color::BLACK), at(0.0, -1.2, 0.8));
        let shield = studio.mesh(ball(1.5), look, ORIGIN);
        studio.settle();
        studio.hit(shield, 0.0, 0.0, 1.5);
        let picture = studio.shoot_after(0.3);
        assert!(
            picture.count(|color| color.x > 0.15) > 30 && picture.at_place(0.0, 0.0).y > 0.15,
            "{index}"
        );
        studio.get::<ForceField>(shield).tint = Some(BLUE);
        assert_eq!(studio.shoot().count(|color| color.x + color.y > 0.01), 0, "{index}");
    }
}

fn white_heat_is_thinner_than_the_rim_and_breakup_makes_that_uneven(studio: &mut Studio) {
    let [even, torn] = [0.0, 1.0].map(|breakup| {
        studio.reset();
        let rim = Rim { white_heat: 6.0, breakup, width: 1.0, ..default() };
        studio.mesh(
            ball(1.8),
            ForceFieldMaterial { color: GREEN, back_intensity: 0.0, rim, ..blank_field() },
            ORIGIN,
        );
        studio.shoot()
    });
    let (white, green) = (even.count(|color| color.x > 0.05), even.count(|color| color.y > 0.05));
    assert!(white > 50 && white * 4 < green, "{white} and {green}");
    let spread = |picture: &Picture| {
        let ring = picture.places().filter(|(at, _)| (at.length() - 1.6).abs() < 0.02);
        let (least, most) = crate::embers::span(ring.map(|(_, color)| color.y));
        least / most
    };
    assert!(spread(&even) > 0.6 && spread(&torn) < 0.2, "{} and {}", spread(&even), spread(&torn));
}

fn pulses_currents_and_the_band_move_and_never_strobe(studio: &mut Studio) {
    let hexagons = Pattern { kind: PatternKind::Hexagons, size: 0.25, intensity: 0.5, ..default() };
    let patterns = [
        hexagons.clone(),
        Pattern { pulse: 1.0, ..hexagons.clone() },
        Pattern { current: 1.0, ..hexagons.clone() },
        Pattern { band: 1.0, ..hexagons.clone() },
        Pattern { kind: PatternKind::Lightning, size: 0.8, ..hexagons },
    ];
    let looks = patterns.map(|pattern| studio.add(ForceFieldMaterial { pattern, ..blank_field() }));
    let wall = studio.mesh(square(4.0), blank_field(), ORIGIN);
    let [plain, lively @ ..] = looks.clone().map(|look| {
        studio.insert(wall, MeshMaterial3d(look));
        studio.shoot()
    });
    for (index, (picture, look)) in lively.iter().zip(&looks[1..]).enumerate() {
        assert!(picture.differences(&plain) > 500, "{index}");
        studio.insert(wall, MeshMaterial3d(look.clone()));
        let first = studio.shoot();
        let levels: Vec<_> =
            (0..20).map(|_| studio.shoot_after(0.05).mean(within(0.7), |color| color.y)).collect();
        let flashes = levels.array_windows().filter(|[a, b, c]| b - a.max(*c) > 0.01).count();
        assert!(flashes <= 3 && studio.picture().differences(&first) > 500, "{index}: {levels:?}");
    }
}

fn cracks_spread_as_health_falls(studio: &mut Studio) {
    let damage = Damage { cracks: 2.0, flicker: 0.0, ..default() };
    let wall = studio.mesh(square(4.0), ForceFieldMaterial { damage, ..blank_field() }, ORIGIN);
    let [whole, light, heavy] = [1.0, 0.7, 0.2].map(|health| {
        studio.get::<ForceField>(wall).health = health;
        studio.shoot()
    });
    let is_crack = |color: Vec3| color.x > 0.2;
    assert_eq!(whole.count(is_lit), 0);
    assert!(light.count(is_crack) > 50 && heavy.count(is_crack) > 2 * light.count(is_crack));
    assert!(heavy.share(anywhere, is_crack) < 0.4, "they are lines");
    assert!(
        light.places().all(|(at, color)| !is_crack(color) || is_crack(heavy.at_place(at.x, at.y))),
        "none closes"
    );
}

fn a_collapse_flashes_once(studio: &mut Studio) {
    let mut look = ForceFieldMaterial {
        damage: Damage { overload: 8.0, flicker: 0.0, ..default() },
        ..blank_field()
    };
    (look.front.intensity, look.ripple.intensity) = (0.0, 0.0);
    let shield = studio.mesh(ball(1.5), look, ORIGIN);
    for collapses in [false, true] {
        studio.insert(shield, ForceField { transition: 1.0, ..default() });
        studio.settle();
        studio.hit(shield, -1.5, 0.0, 0.0);
        let health = if collapses { 0.0 } else { 1.0 };
        studio
            .insert(shield, ForceField { transition: 1.0, raised: collapses, health, ..default() });
        let levels: Vec<_> =
            (0..18).map(|_| studio.shoot_after(0.05).mean(anywhere, |color| color.x)).collect();
        let flashes = levels.array_windows().filter(|[a, b, c]| b > a && b > c).count();
        assert_eq!(
            (flashes, levels[1] > 0.2, levels[17]),
            (usize::from(collapses), collapses, 0.0),
            "{levels:?}"
        );
    }
}
