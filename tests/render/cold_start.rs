//! The first dissolve of an app, while its pipelines compile in the background.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing, prelude::*, render::render_resource::PipelineCache,
};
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
    an_undrawable_mesh_does_not_stall_the_rest,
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

fn an_undrawable_mesh_does_not_stall_the_rest(studio: &mut Studio) {
    let never_loaded = studio.world().resource::<Assets<Image>>().reserve_handle();
    let model = studio.mesh(
        square(4.0),
        StandardMaterial { base_color_texture: Some(never_loaded), ..default() },
        ORIGIN,
    );
    studio.insert(model, Dissolve::vanish(0.1));
    studio.until(|studio| studio.get::<Dissolve>(model).is_ready());
    studio.play(0.3, 3);
    assert!(studio.get::<Dissolve>(model).is_finished());
}
