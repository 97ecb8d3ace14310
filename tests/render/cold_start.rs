//! The first dissolve of an app, while its pipelines compile in the background.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing, prelude::*, render::render_resource::PipelineCache,
};
use bevy_material_fx::prelude::*;

use crate::{
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![
    a_vanishing_model_never_blinks,
    an_appearing_model_never_flashes_or_blinks,
    an_unseen_entity_finishes_on_time,
    warming_up_leaves_nothing_to_compile,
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

fn warming_up_leaves_nothing_to_compile(_: &mut Studio) {
    let studio = &mut cold_studio();
    studio.set_camera(TemporalAntiAliasing::default());
    let hidden = studio.figure(ORIGIN);
    studio.insert(
        hidden,
        (Visibility::Hidden, Dissolve::warm_up().with_style(DissolveStyle::burn())),
    );
    studio.settle();
    let pipelines =
        |studio: &mut Studio| studio.render_world().resource::<PipelineCache>().pipelines().count();
    let before = pipelines(studio);

    let enemy = studio.figure(at(-1.0, -1.0, 0.0));
    studio.play(0.1, 3);
    studio.insert(enemy, Dissolve::vanish(1.0).with_style(DissolveStyle::burn()));
    studio.play(0.5, 5);
    assert_near(studio.get::<Dissolve>(enemy).progress(), 0.5, 1e-3, "it did not wait");
    assert_eq!(pipelines(studio), before);
}
