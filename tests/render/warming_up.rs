//! A hidden model compiles exactly what Bevy will ask for. These fail if our copies of its pipeline
//! keys drift from its own.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::visibility::VisibilityRange,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, NormalPrepass},
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    pbr::{DefaultOpaqueRendererMethod, Lightmap},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::{
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![
    a_skinned_model_under_taa_leaves_nothing_to_compile,
    lightmaps_morphs_and_ranges_leave_nothing_to_compile,
    a_deferred_camera_leaves_nothing_to_compile,
    a_lowered_shield_leaves_nothing_to_compile,
    where_compiling_blocks_each_frame_starts_one_pipeline,
];

/// Appears and then stays, so that the model's own pipelines are needed too.
#[track_caller]
fn assert_warms_up(
    studio: &mut Studio,
    what: &str,
    style: DissolveStyle,
    spawn: impl Fn(&mut Studio) -> Entity,
) {
    let empty = studio.shoot();
    let hidden = spawn(studio);
    studio.insert(hidden, (Visibility::Hidden, Dissolve::warm_up().with_style(style.clone())));
    studio.settle();
    studio.world().despawn(hidden);
    let before = studio.pipelines();

    let model = spawn(studio);
    studio.insert(model, Dissolve::appear(1.0).with_style(style));
    studio.play(0.5, 4);
    assert_eq!(studio.get::<Dissolve>(model).progress(), 0.5, "{what} waited");
    studio.play(1.0, 8);
    assert!(studio.picture().differences(&empty) > 300, "{what} is not drawn");
    assert_eq!(studio.pipelines(), before, "{what}");
    studio.world().despawn(model);
}

fn cold_studio(camera: impl Bundle) -> Studio {
    let mut studio = Studio::new(default());
    studio.shadow_wall();
    studio.set_camera(camera);
    studio
}

fn a_skinned_model_under_taa_leaves_nothing_to_compile(_: &mut Studio) {
    let studio = &mut cold_studio(TemporalAntiAliasing::default());
    assert_warms_up(studio, "the figure", DissolveStyle::burn(), |studio| {
        studio.figure(at(-1.0, -1.0, 0.0))
    });
}

fn lightmapped(studio: &mut Studio) -> Entity {
    let tiles = studio.lightmapped_tiles(ORIGIN);
    let first = studio.entity(tiles).get::<Children>().unwrap()[0];
    studio.get::<Lightmap>(first).bicubic_sampling = true;
    tiles
}

fn morphing(studio: &mut Studio) -> Entity {
    let mesh = Mesh::from(square(2.0)).with_morph_targets(vec![
        MorphAttributes::new(
            Vec3::X,
            Vec3::ZERO,
            Vec3::ZERO
        );
        4
    ]);
    let model = studio.mesh(mesh, flat(GREEN), ORIGIN);
    studio.insert(model, MeshMorphWeights::Value { weights: vec![0.5] });
    model
}

fn fading_with_distance(studio: &mut Studio) -> Entity {
    let model = studio.mesh(square(2.0), flat(GREEN), ORIGIN);
    studio.insert(
        model,
        VisibilityRange { start_margin: 0.0..0.0, end_margin: 5.0..30.0, use_aabb: false },
    );
    model
}

fn lightmaps_morphs_and_ranges_leave_nothing_to_compile(_: &mut Studio) {
    let studio = &mut cold_studio((TemporalAntiAliasing::default(), NormalPrepass));
    assert_warms_up(studio, "lightmaps", bare_style(), lightmapped);
    assert_warms_up(studio, "morphs", bare_style(), morphing);
    assert_warms_up(studio, "a range", bare_style(), fading_with_distance);
}

fn a_deferred_camera_leaves_nothing_to_compile(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    studio.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
    studio.shadow_wall();
    studio.set_camera((DepthPrepass, DeferredPrepass));
    assert_warms_up(studio, "a plain mesh", bare_style(), |studio| {
        studio.mesh(square(2.0), flat(GREEN), ORIGIN)
    });
    assert_warms_up(studio, "lightmaps", bare_style(), lightmapped);
}

fn a_lowered_shield_leaves_nothing_to_compile(_: &mut Studio) {
    let studio = &mut cold_studio(DepthPrepass);
    let spawn = |studio: &mut Studio, field: ForceField| {
        let shield = studio.mesh(ball(1.0), ForceFieldMaterial::hex(), ORIGIN);
        studio.insert(shield, field);
        shield
    };
    let lowered = spawn(studio, ForceField::lowered());
    assert!(!studio.world().resource::<MaterialFxReadiness>().is_ready(lowered));
    let (empty, before) = (studio.shoot(), studio.pipelines());
    let shield = spawn(studio, ForceField { transition: 1.0, ..ForceField::rising() });
    assert!(studio.shoot_after(0.75).differences(&empty) > 300);
    assert_eq!(studio.get::<ForceField>(shield).level, 0.75);
    studio.play(0.5, 3);
    assert_eq!(studio.pipelines(), before);
}

fn where_compiling_blocks_each_frame_starts_one_pipeline(_: &mut Studio) {
    let studio = &mut Studio::new(Options { compile_at_once: true, ..default() });
    studio.shadow_wall();
    studio.set_camera(DepthPrepass);
    studio.settle();
    let mut counts = vec![studio.pipelines()];
    let model = studio.figure(at(-1.0, -1.0, 0.0));
    studio.insert(model, Dissolve::appear(1.0).with_style(DissolveStyle::burn()));
    let shield = studio.mesh(ball(1.0), ForceFieldMaterial::hex(), ORIGIN);
    studio.insert(shield, ForceField::rising());
    studio.until(|studio| {
        counts.push(studio.pipelines());
        studio.world().resource::<MaterialFxReadiness>().all_ready()
    });
    assert!(counts[counts.len() - 1] - counts[0] > 6, "{counts:?}");
    assert!(counts.windows(2).all(|pair| pair[1] - pair[0] <= 1), "{counts:?}");
    assert_near(studio.get::<Dissolve>(model).progress(), 1.0, 0.0, "it has waited");
}
