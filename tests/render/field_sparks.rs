//! The particles of hits and of a collapse.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{
    embers::{shedding, span, sparks},
    picture::*,
    props::*,
    studio::Studio,
};

crate::tests![
    a_hit_throws_sparks_outward_once,
    debris_follows_a_collapse_and_outlives_the_shield,
    an_instant_collapse_throws_debris_that_stays_when_it_is_pooled,
    cells_fly_from_where_the_hexagons_were,
];

/// It shows nothing but its particles.
fn shield(studio: &mut Studio, sparks: Embers, debris: Embers) -> Entity {
    let mut look = ForceFieldMaterial { color: RED, sparks, debris, ..blank_field() };
    (look.ripple.duration, look.front.intensity, look.damage.color) = (0.0, 0.0, RED);
    studio.mesh(ball(1.0), look, ORIGIN)
}

fn a_hit_throws_sparks_outward_once(studio: &mut Studio) {
    let colors = vec![Color::WHITE];
    let thrown = Embers {
        count: 100,
        burst: 2.0,
        drag: 0.0,
        takes_color: true,
        colors,
        ..shedding(2.0).embers
    };
    let shield = shield(studio, thrown, default());
    assert_eq!(studio.shoot().count(is_lit), 0);
    studio.hit(shield, 1.0, 0.0, 0.0);
    studio.play(0.5, 10);
    let picture = studio.picture();
    let (nearest, farthest) = span(sparks(&picture).iter().map(|at| at.distance(Vec2::X)));
    assert!(nearest > 0.08 && (0.7..1.0).contains(&farthest), "from {nearest} to {farthest}");
    assert!(
        sparks(&picture).iter().all(|at| at.x > 1.0) && picture.count(|color| color.y > 0.01) == 0
    );
    studio.play(2.0, 4);
    assert_eq!(studio.picture().count(is_lit), 0);
}

fn debris_follows_a_collapse_and_outlives_the_shield(studio: &mut Studio) {
    let pieces = Embers { count: 1000, ..shedding(30.0).embers };
    let shield = shield(studio, default(), pieces);
    studio.settle();
    studio.get::<ForceField>(shield).raised = false;
    studio.play(0.8, 4);
    assert_eq!(studio.picture().count(is_lit), 0, "lowering is no collapse");

    studio.insert(shield, ForceField { transition: 1.0, ..default() });
    studio.step(0.1);
    studio.hit(shield, -1.0, 0.0, 0.0);
    studio.get::<ForceField>(shield).health = 0.0;
    studio.play(0.5, 5);
    // The front is a unit from the hit.
    assert_near(span(sparks(&studio.picture()).iter().map(|at| at.x)).1, -0.5, 0.1, "half-way");
    studio.play(0.6, 6);
    studio.world().despawn(shield);
    let sparks = sparks(&studio.shoot_after(0.1));
    assert_near(span(sparks.iter().map(|at| at.x)).1, 1.0, 0.06, "the far side");
    assert!(sparks.iter().all(|at| at.length() < 1.06));
}

fn an_instant_collapse_throws_debris_that_stays_when_it_is_pooled(studio: &mut Studio) {
    let shield = shield(studio, default(), Embers { count: 1000, ..shedding(30.0).embers });
    studio.settle();
    studio.play(0.5, 5);
    studio.insert(shield, ForceField { health: 0.0, transition: 0.0, ..default() });
    let thrown = sparks(&studio.shoot_after(0.02)).len();
    studio.insert(shield, Visibility::Hidden);
    assert!(thrown > 1000 && sparks(&studio.shoot_after(0.0)).len() == thrown, "{thrown}");
}

fn cells_fly_from_where_the_hexagons_were(studio: &mut Studio) {
    let pattern = Pattern {
        kind: PatternKind::Hexagons,
        size: 0.6,
        line_width: 0.55,
        intensity: 1.0,
        ..default()
    };
    let debris = Embers { kind: EmberKind::Cell, count: 2000, size: 0.1, ..shedding(30.0).embers };
    let look =
        ForceFieldMaterial { color: RED, pattern, debris, back_intensity: 0.0, ..blank_field() };
    // The ball's back is behind a wall.
    for mesh in [ball(1.9), square(3.8).into()] {
        studio.reset();
        studio.mesh(square(4.0), flat(Color::BLACK), at(0.0, 0.0, -0.2));
        let shield = studio.mesh(mesh, look.clone(), ORIGIN);
        let lines = studio.shoot();
        studio.insert(shield, ForceField { health: 0.0, transition: 0.0, ..default() });
        let cells: Vec<_> = (sparks(&studio.shoot_after(0.01)).into_iter())
            .filter(|at| at.length() < 1.3)
            .collect();
        let on_lines = cells.iter().filter(|at| lines.at_place(at.x, at.y).x > 0.3).count();
        assert!(lines.share(|at| at.length() < 1.3, |color| color.x > 0.3) > 0.6);
        assert!(cells.len() > 50 && on_lines == 0, "{on_lines} of {}", cells.len());
    }
}
