//! The first dissolve of an app, while its pipelines compile in the background.

use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::{
    picture::*,
    props::*,
    studio::{Options, PATIENCE, Studio},
};

crate::tests![
    a_vanishing_model_never_blinks,
    an_appearing_model_never_flashes_or_blinks,
    an_edit_that_needs_new_shaders_does_not_blink,
    a_second_style_waits_for_its_own_shaders,
    a_mesh_spawned_half_gone_is_never_whole,
    an_unseen_entity_finishes_on_time,
    the_first_shield_waits_to_rise_unless_it_is_unseen,
];

const FRAME: f32 = 0.03;

fn cold_studio() -> Studio {
    let mut studio = Studio::new(Options { compile_at_once: false, ..default() });
    studio.shadow_wall();
    studio
}

/// The share of the square, and of its shadow, in each frame until a little after the end.
fn film(studio: &mut Studio, model: Entity, lit: f32) -> Vec<Vec2> {
    let mut frames = Vec::new();
    let mut frames_left = 4;
    while frames_left > 0 {
        let picture = studio.shoot_after(FRAME);
        let shadow = picture.mean(|at| within(0.8)(at - Vec2::X), |color| 1.0 - color.x / lit);
        frames.push(Vec2::new(picture.share(|at| within(0.8)(at + Vec2::X), is_green), shadow));
        frames_left -=
            i32::from(studio.entity(model).get::<Dissolve>().is_none_or(Dissolve::is_finished));
        assert!(frames.len() < 20_000);
    }
    frames
}

#[track_caller]
fn assert_steady_fall(frames: &[Vec2]) {
    assert!(
        frames[0].abs_diff_eq(Vec2::ONE, 0.01)
            && frames[frames.len() - 1].abs_diff_eq(Vec2::ZERO, 0.01),
        "{frames:?}"
    );
    for pair in frames.windows(2) {
        let fall = pair[0] - pair[1];
        assert!(
            fall.min_element() > -0.01 && fall.max_element() < 0.17,
            "from {} to {}",
            pair[0],
            pair[1]
        );
    }
}

fn a_vanishing_model_never_blinks(_: &mut Studio) {
    let studio = &mut cold_studio();
    let lit = studio.shoot().at(100, 64).x;
    let model = studio.mesh(square(1.8), flat(GREEN), at(-1.0, 0.0, 0.0));
    studio.settle();
    studio.insert(model, Dissolve::vanish(0.3).with_style(bare_style()));
    let frames = film(studio, model, lit);
    assert!(frames[2].x == 1.0, "it had to wait");
    assert_steady_fall(&frames);
}

fn an_appearing_model_never_flashes_or_blinks(_: &mut Studio) {
    let studio = &mut cold_studio();
    let lit = studio.shoot().at(100, 64).x;
    // A kind of material that nothing has been drawn with, so its own pipelines are cold too.
    let base = StandardMaterial { cull_mode: None, ..flat(GREEN) };
    let model = studio.mesh(square(1.8), base, at(-1.0, 0.0, 0.0));
    studio.insert(model, Dissolve::appear(0.3).with_style(bare_style()));
    let mut frames = film(studio, model, lit);
    frames.reverse();
    assert_steady_fall(&frames);
}

fn an_unseen_entity_finishes_on_time(_: &mut Studio) {
    let studio = &mut cold_studio();
    studio.settle();
    let entities = [Dissolve::vanish(0.3), Dissolve::appear(0.3)].map(|dissolve| {
        let entity = studio.mesh(square(1.0), flat(GREEN), at(500.0, 0.0, 0.0));
        studio.insert(entity, dissolve);
        entity
    });
    studio.play(13.0 * FRAME, 13);
    assert!(
        studio.get::<Dissolve>(entities[0]).is_finished()
            && !studio.entity(entities[1]).contains::<Dissolve>()
    );
}

fn an_edit_that_needs_new_shaders_does_not_blink(_: &mut Studio) {
    let studio = &mut cold_studio();
    let style = studio.add(bare_style());
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(model, Dissolve::at(0.5).with_style(style.clone()));
    let smooth = studio.shoot();
    studio.edit(&style, |style| style.cut = bevy_material_fx::Cut::Dithered);
    studio.until(|studio| {
        assert_near(studio.picture().share(anywhere, is_green), 0.5, 0.05, "every frame");
        studio.picture().differences(&smooth) > 1000
    });
}

fn a_second_style_waits_for_its_own_shaders(_: &mut Studio) {
    let studio = &mut cold_studio();
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(model, Dissolve::vanish(0.1).with_style(bare_style()));
    studio.settle();
    studio.step(1.0);
    // In place, which no observer sees.
    *studio.get::<Dissolve>(model) =
        Dissolve::appear(0.3).with_style(bare_shape(DissolveShape::sweep(Vec3::X)));
    let start = std::time::Instant::now();
    while studio.get::<Dissolve>(model).progress() > 0.6 {
        assert_eq!(studio.shoot_after(FRAME).share(|at| at.x < -0.1, is_green), 0.0);
        assert!(start.elapsed() < PATIENCE, "it never started");
    }
    assert_eq!(studio.picture().share(|at| at.x > 0.5, is_green), 1.0);
}

fn a_mesh_spawned_half_gone_is_never_whole(_: &mut Studio) {
    let studio = &mut cold_studio();
    studio.mesh(square(0.1), flat(GREEN), ORIGIN);
    studio.settle();
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(model, held(0.5, &bare_style()));
    studio.until(|studio| {
        let remains = studio.picture().share(anywhere, is_green);
        assert!(remains < 0.6);
        remains > 0.4
    });
}

fn the_first_shield_waits_to_rise_unless_it_is_unseen(_: &mut Studio) {
    let studio = &mut Studio::new(Options { compile_at_once: false, ..default() });
    studio.settle();
    let look = ForceFieldMaterial { base_glow: 1.0, ..blank_field() };
    let [seen, unseen] = [0.0, 500.0].map(|x| {
        let shield = studio.mesh(square(4.0), look.clone(), at(x, 0.0, 0.0));
        studio.insert(shield, ForceField { transition: 10.0 * FRAME, ..ForceField::rising() });
        shield
    });
    studio.play(2.0 * FRAME, 2);
    assert_eq!(studio.get::<ForceField>(seen).level, 0.0);
    assert_near(studio.get::<ForceField>(unseen).level, 0.2, 1e-4, "the unseen one");

    let (start, mut shown) = (std::time::Instant::now(), 0.0);
    while !studio.get::<ForceField>(seen).is_up() {
        assert!(start.elapsed() < PATIENCE, "it never rose");
        let now = studio.shoot_after(FRAME).share(anywhere, is_lit);
        assert!((0.0..0.35).contains(&(now - shown)), "from {shown} to {now}");
        shown = now;
    }
    assert_eq!(shown, 1.0);
}
