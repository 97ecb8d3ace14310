//! A dissolve whose pipelines exist keeps a server's time, whatever the game does meanwhile.

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::{core_3d::AlphaMask3d, prepass::DepthPrepass},
    prelude::*,
    render::render_phase::DrawFunctions,
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    seen_or_unseen_it_starts_in_its_first_frame,
    a_hit_flash_or_a_rebuilt_mesh_neither_stalls_nor_blinks,
    a_dissolve_inserted_in_every_frame_shows_each_colour,
    a_new_noise_needs_no_wait,
    views_that_come_and_go_cause_no_wait,
    a_crowd_with_a_seed_each_is_on_time,
    dropped_styles_leave_nothing,
];

/// Both are exact in binary, so a server takes exactly this many frames.
const FRAMES: u32 = 32;
const FRAME: f32 = 1.0 / 64.0;
const SECONDS: f32 = FRAMES as f32 * FRAME;

/// Compiles for `style`, on a model that is gone again afterwards.
fn warm_up(studio: &mut Studio, style: &DissolveStyle) {
    let model = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    studio.insert(model, Dissolve::warm_up().with_style(style.clone()));
    studio.settle();
    studio.world().despawn(model);
    // Long enough for the plugin to go to sleep.
    studio.play(0.0, 30);
}

fn vanish(style: &DissolveStyle) -> Dissolve {
    Dissolve::vanish(SECONDS).with_style(style.clone())
}

/// Calls `meddle` before each frame and `look` after it.
#[track_caller]
fn assert_on_time(
    studio: &mut Studio,
    models: &[Entity],
    mut meddle: impl FnMut(&mut Studio, u32),
    mut look: impl FnMut(&mut Studio, f32),
) {
    for frame in 1..=FRAMES {
        meddle(studio, frame);
        studio.step(FRAME);
        let expected = frame as f32 / FRAMES as f32;
        for &model in models {
            assert_eq!(studio.get::<Dissolve>(model).progress(), expected);
        }
        look(studio, expected);
    }
    assert!(models.iter().all(|&model| studio.get::<Dissolve>(model).is_finished()));
}

fn shows_its_progress(studio: &mut Studio, progress: f32) {
    assert_near(studio.picture().share(anywhere, is_lit), 1.0 - progress, 0.07, progress);
}

fn seen_or_unseen_it_starts_in_its_first_frame(studio: &mut Studio) {
    warm_up(studio, &DissolveStyle::burn());
    let mut on_the_gpu = Mesh::from(square(1.0));
    on_the_gpu.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let old = studio.mesh(on_the_gpu, flat(RED), ORIGIN);
    studio.play(0.0, 3);
    let new = [0.0, 500.0].map(|x| studio.mesh(square(2.0), flat(BLUE), at(x, 0.0, -1.0)));
    let rising = studio.mesh(square(2.0), flat(GREEN), at(1.0, 0.0, -2.0));
    studio.insert(rising, Dissolve::appear(SECONDS).with_style(DissolveStyle::burn()));
    let models = [old, new[0], new[1]];
    models.iter().for_each(|&model| studio.insert(model, vanish(&DissolveStyle::burn())));
    assert_on_time(studio, &models, |_, _| {}, |_, _| {});
    assert!(!studio.entity(rising).contains::<Dissolve>());
    crate::log::expect_warning(&["without embers"]);
}

fn a_hit_flash_or_a_rebuilt_mesh_neither_stalls_nor_blinks(studio: &mut Studio) {
    warm_up(studio, &bare_style());
    let flashes = [RED, BLUE].map(|color| MeshMaterial3d(studio.add(flat(color))));
    let meddlings: [&dyn Fn(&mut Studio, Entity, u32); 5] = [
        &|studio, model, frame| studio.insert(model, flashes[frame as usize % 2].clone()),
        &|studio, model, _| {
            let new = studio.add(flat(RED));
            studio.insert(model, MeshMaterial3d(new));
        },
        // One that has to be compiled first.
        &|studio, model, frame| {
            let cull_mode = flat(RED).cull_mode.filter(|_| frame % 2 == 1);
            let new = studio.add(StandardMaterial { cull_mode, ..flat(RED) });
            studio.insert(model, MeshMaterial3d(new));
        },
        &|studio, model, _| {
            let new = studio.add(Mesh::from(square(4.0)));
            studio.insert(model, Mesh3d(new));
        },
        &|studio, model, _| {
            let own = studio.get::<Mesh3d>(model).0.clone();
            studio.edit(&own, |mesh| *mesh = square(4.0).into());
        },
    ];
    for meddle in meddlings {
        let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
        studio.play(0.0, 2);
        studio.insert(model, vanish(&bare_style()));
        assert_on_time(
            studio,
            &[model],
            |studio, frame| meddle(studio, model, frame),
            shows_its_progress,
        );
    }
}

fn a_dissolve_inserted_in_every_frame_shows_each_colour(studio: &mut Studio) {
    warm_up(studio, &bare_style());
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    for frame in 1..=10 {
        let color = Vec3::new(frame as f32 / 10.0, 0.0, 1.0);
        let edge =
            Edge { width: 0.3, colors: vec![LinearRgba::from_vec3(color).into()], ..default() };
        studio.insert(model, held(0.5, &DissolveStyle { edge, ..bare_style() }));
        let picture = studio.shoot_after(FRAME);
        assert_near(picture.share(anywhere, is_lit), 0.5, 0.06, frame);
        assert!(picture.share(anywhere, |seen| seen.abs_diff_eq(color, 0.01)) > 0.15, "{frame}");
    }
}

fn a_new_noise_needs_no_wait(studio: &mut Studio) {
    warm_up(studio, &bare_style());
    let mut style = bare_style();
    style.noise.bake = NoiseSettings {
        cells: 7,
        seed: studio.camera.to_bits() as u32,
        roughness: 0.3,
        ..default()
    };
    style.noise.per_entity = false;
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(model, vanish(&style));
    studio.step(SECONDS / 2.0);
    assert_eq!(studio.get::<Dissolve>(model).progress(), 0.5);
    let draft = studio.picture();
    let changed = studio.shoot().differences(&draft) as f32 / draft.places().count() as f32;
    assert!(
        changed > 0.0 && changed < 0.2,
        "the draft has the same large holes, but {changed} changed"
    );
}

fn views_that_come_and_go_cause_no_wait(studio: &mut Studio) {
    let second = studio.spawn_camera();
    studio.insert(second, (Camera { order: 1, ..default() }, DepthPrepass));
    warm_up(studio, &bare_style());
    let cameras = [studio.camera, second];
    // With neither camera, it is as when the window is minimised.
    let switch = |studio: &mut Studio, bits: u32| {
        for (index, camera) in cameras.into_iter().enumerate() {
            studio.get::<Camera>(camera).is_active = bits >> index & 1 == 1;
        }
    };
    for first in 0..4 {
        let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
        switch(studio, first);
        studio.play(0.0, 4);
        studio.insert(model, vanish(&bare_style()));
        assert_on_time(studio, &[model], |studio, frame| switch(studio, first + frame), |_, _| {});
        studio.world().despawn(model);
    }
}

fn a_crowd_with_a_seed_each_is_on_time(studio: &mut Studio) {
    warm_up(studio, &bare_style());
    for per_entity in [true, false] {
        let images = studio.count::<Image>();
        let crowd: Vec<_> = (0..196)
            .map(|seed| {
                let mut style = bare_style();
                (style.noise.bake.seed, style.noise.per_entity) = (seed, per_entity);
                let cell = (UVec2::new(seed % 14, seed / 14).as_vec2() + 0.5) * 4.0 / 14.0 - 2.0;
                let enemy = studio.mesh(square(4.0 / 14.0), flat(GREEN), at(cell.x, cell.y, 0.0));
                studio.insert(enemy, vanish(&style).with_seed(1));
                enemy
            })
            .collect();
        assert_on_time(studio, &crowd, |_, _| {}, shows_its_progress);
        assert!(!per_entity || studio.count::<Image>() <= images, "they share one bake");
        crowd.into_iter().for_each(|enemy| _ = studio.world().despawn(enemy));
    }

    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let [first, second] = [1, 2].map(|seed| {
        let mut style = bare_style();
        style.noise.bake.seed = seed;
        studio.insert(model, held(0.5, &style));
        studio.shoot()
    });
    assert!(first.differences(&second) > 4000, "each seed has its own holes");
}

fn dropped_styles_leave_nothing(studio: &mut Studio) {
    struct Probe;
    impl bevy::render::render_phase::Draw<AlphaMask3d> for Probe {
        fn draw<'w>(
            &mut self,
            _: &'w World,
            _: &mut bevy::render::render_phase::TrackedRenderPass<'w>,
            _: Entity,
            _: &AlphaMask3d,
        ) -> Result<(), bevy::render::render_phase::DrawError> {
            Ok(())
        }
    }
    let census = |studio: &mut Studio| {
        let functions = studio.render_world().resource::<DrawFunctions<AlphaMask3d>>();
        let functions = functions.write().add(Probe).0 as usize;
        [functions, studio.prepared_materials(), studio.count::<DissolveStyle>()]
    };
    warm_up(studio, &bare_style());
    let shared =
        (Mesh3d(studio.add(Mesh::from(square(4.0)))), MeshMaterial3d(studio.add(flat(GREEN))));
    studio.step(0.0);
    let [functions, materials, styles] = census(studio);
    for index in 0..2000 {
        let mut style = bare_style();
        style.edge.contrast = 1.0 + index as f32 / 1000.0;
        let place = at(index as f32 * 4.0, 0.0, 0.0);
        studio.spawn((
            shared.clone(),
            place,
            Dissolve::vanish(1.0).with_style(style).then_despawn(),
        ));
    }
    assert_near(studio.shoot_after(0.5).share(anywhere, is_green), 0.5, 0.06, "they are drawn");
    studio.play(1.0, 30);
    // The first count added one function itself.
    assert_eq!(census(studio), [functions + 1, materials, styles]);
}
