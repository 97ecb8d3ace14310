//! Both effects under every kind of camera: each setting alone, then every pair of them.

mod scene;
pub mod settings;

use bevy::{pbr::DefaultOpaqueRendererMethod, prelude::*};
use bevy_material_fx::{prelude::*, *};

use crate::{
    picture::*,
    props::*,
    studio::{self, Studio},
};
use scene::check;
use settings::{Setting::*, *};

crate::tests![
    each_setting_alone,
    every_pair_of_settings,
    a_deferred_material_dissolves_on_a_forward_camera,
    a_capped_hole_opens_under_each_kind_of_camera,
    webgl2_limits_alone_and_with_every_setting,
    an_atmosphere_alone_and_with_every_setting,
    the_sky_of_an_atmosphere_is_bent_cleanly
];

fn each_setting_alone(studio: &mut Studio) {
    check_all(studio, std::iter::once(vec![]).chain(SETTINGS.map(|setting| vec![setting])));
}

fn every_pair_of_settings(studio: &mut Studio) {
    check_all(studio, sets_covering_every_pair());
}

fn an_atmosphere_alone_and_with_every_setting(studio: &mut Studio) {
    let pairs =
        SETTINGS.into_iter().filter(|&other| !conflict(Sky, other)).map(|other| vec![Sky, other]);
    check_all(studio, pairs.chain([vec![Sky]]));
}

fn webgl2_limits_alone_and_with_every_setting(studio: &mut Studio) {
    if studio::has_webgl2_limits() {
        // Bevy's own materials fail with these.
        let supported =
            SETTINGS.into_iter().filter(|setting| !matches!(setting, Ssao | Oit | Ranges));
        check_all(studio, supported.map(|setting| vec![setting]).chain([vec![]]));
        return crate::back_ends::every_pipeline_translates_and_keeps_to_the_baseline_limits(
            studio,
        );
    }
    let mut itself = std::process::Command::new(std::env::current_exe().unwrap());
    let run =
        itself.arg("cameras::webgl2_limits").env(studio::WEBGL2_LIMITS, "1").output().unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn check_all(studio: &mut Studio, sets: impl IntoIterator<Item = Vec<Setting>>) {
    let faults: Vec<_> = (sets.into_iter())
        .filter_map(|set| {
            let result = check(studio, &set);
            result.err().map(|fault| format!("{set:?}: {fault}"))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Bevy orders its sky pass and our copy of the scene arbitrarily. If the sky came second, the
/// background would be bent before it had any sky in it, and leave black scraps along the horizon.
fn the_sky_of_an_atmosphere_is_bent_cleanly(studio: &mut Studio) {
    check_horizon(studio);
    // More passes in the schedule could change the order.
    #[cfg(feature = "inspector")]
    check_horizon(&mut Studio::new(studio::Options {
        plugins: |app| _ = app.add_plugins(MaterialFxInspectorPlugin { open: false, ..default() }),
        ..default()
    }));
}

fn check_horizon(studio: &mut Studio) {
    studio.set_camera(perspective(4.0, 10.0));
    add_atmosphere(studio);
    studio.spawn((
        DirectionalLight { illuminance: 20_000.0, ..default() },
        ORIGIN.looking_to(Vec3::new(0.0, -1.0, -0.5), Vec3::Y),
    ));
    studio.mesh(Rectangle::new(8.0, 3.0), flat(RED), at(0.0, -1.2, -3.0));
    let before = studio.shoot();
    studio.mesh(
        square(4.0),
        ForceFieldMaterial {
            distortion: Distortion { strength: 1.0, fringe: 0.0 },
            ..blank_field()
        },
        ORIGIN,
    );
    let after = studio.shoot();
    assert!(after.differences(&before) > 100 && before.at(64, 10).z > 0.1);
    assert_eq!(after.count(|color| color.max_element() < 0.05), 0);
}

fn a_deferred_material_dissolves_on_a_forward_camera(studio: &mut Studio) {
    studio.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    assert_eq!(studio.shoot().count(is_lit), 0, "Bevy itself draws nothing here");
    studio.insert(wall, held(0.4, &default()));
    let picture = studio.shoot();
    assert_near(picture.share(anywhere, is_lit), 0.55, 0.1, "holes");
    assert!(picture.count(|color| color.x > 2.0) > 500);
}

fn a_capped_hole_opens_under_each_kind_of_camera(studio: &mut Studio) {
    let sets = [
        [NoHdr, Multisampled, Fog],
        [Taa, Ssao, Deferred],
        [Oit, Cubemap, Orthographic],
        [FarAway, Prepass, Blooming],
    ];
    for set in sets {
        studio.reset();
        if set.contains(&Deferred) {
            studio.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
        }
        let origin =
            if set.contains(&FarAway) { Vec3::new(10_000.0, 0.0, -10_000.0) } else { Vec3::ZERO };
        configure(studio, &set, origin);
        let placed = |z| Transform::from_translation(origin + Vec3::Z * z);
        let rock = studio.mesh(ball(1.9), flat(GREEN), placed(0.0));
        let cap = CapMaterial(studio.add(flat(BLUE)));
        studio.insert(rock, (Cuttable::default(), cap));
        let player = studio.mesh(Cuboid::new(0.5, 1.5, 0.5), flat(RED), placed(-2.5));
        studio.insert(player, SeeThrough { duration: 0.0, ..SeeThrough::new(1.0) });
        studio.settle();
        studio.play(0.2, 12);
        let picture = studio.picture();
        let counts = [is_red, is_green, is_blue].map(|is| picture.count(is));
        assert!(counts.iter().all(|&count| count > 300), "{set:?}: {counts:?}");
    }
}
