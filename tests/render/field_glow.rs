//! A force field's rim, contact and border glow.

use bevy::{
    camera::Exposure,
    core_pipeline::tonemapping::Tonemapping,
    pbr::SpecializedMaterialPipelineCache,
    prelude::*,
    render::{render_resource::PipelineCache, sync_world::MainEntity},
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_blank_field_changes_nothing,
    glow_never_darkens,
    rim_follows_its_formula,
    contact_follows_its_formula_from_any_view,
    contact_ignores_what_does_not_touch,
    everything_in_and_behind_a_field_stays_visible,
    a_field_casts_no_shadow,
    a_barrier_has_a_base_glow_and_a_border,
    it_reads_against_a_bright_sky,
    it_shows_from_inside_and_fades_at_the_near_plane,
    features_that_are_off_are_not_compiled,
];

fn a_blank_field_changes_nothing(studio: &mut Studio) {
    use Tonemapping::*;

    let tonemappers = [
        None,
        Reinhard,
        ReinhardLuminance,
        AcesFitted,
        AgX,
        SomewhatBoringDisplayTransform,
        TonyMcMapface,
        BlenderFilmic,
        KhronosPbrNeutral,
    ];
    for (hdr, tonemapping) in
        [true, false].into_iter().flat_map(|hdr| tonemappers.map(|each| (hdr, each)))
    {
        studio.reset();
        if !hdr {
            studio.without_hdr();
        }
        let fog = DistanceFog {
            color: BLUE,
            falloff: FogFalloff::Exponential { density: 0.05 },
            ..default()
        };
        studio.set_camera((tonemapping, fog, Exposure::INDOOR));
        studio.backdrop(|uv| Color::linear_rgb(uv.x, uv.y, 0.2));
        let before = studio.shoot();
        // Black and all but still, rather than switched off, so that both draws really run.
        let distortion = Distortion { strength: 1e-6, fringe: 0.0 };
        let black =
            ForceFieldMaterial { color: Color::BLACK, base_glow: 1.0, distortion, ..blank_field() };
        studio.mesh(ball(1.5), black, ORIGIN);
        studio.mesh(ball(1.0), blank_field(), ORIGIN);
        assert_eq!(studio.shoot().differences(&before), 0, "hdr {hdr}, {tonemapping:?}");
    }
}

fn glow_never_darkens(studio: &mut Studio) {
    studio.backdrop(|uv| Color::linear_rgb(uv.x * 3.0, uv.y, 0.5));
    studio.mesh(Cuboid::new(1.0, 1.0, 4.0), flat(RED), at(1.0, 0.0, 0.0));
    let before = studio.shoot();
    let still =
        ForceFieldMaterial { distortion: Distortion { strength: 0.0, ..default() }, ..default() };
    studio.mesh(ball(1.5), still, ORIGIN);
    let after = studio.shoot();
    assert!(after.differences(&before) > 3000);
    assert!(
        after.pixels.iter().zip(&before.pixels).all(|(after, before)| after.cmpge(*before).all())
    );
}

fn rim_follows_its_formula(studio: &mut Studio) {
    let rim = Rim { width: 0.9, intensity: 2.0, ..default() };
    studio.mesh(
        ball(1.5),
        ForceFieldMaterial { rim, back_intensity: 0.5, ..blank_field() },
        ORIGIN,
    );
    for is_perspective in [false, true] {
        if is_perspective {
            studio.set_camera((perspective(4.0, 5.0), at(0.0, 0.0, 5.0)));
        }
        for (place, color) in studio.shoot().places().step_by(7) {
            // How far from the centre this pixel's ray passes.
            let miss = place.length()
                * if is_perspective { 5.0 / place.extend(5.0).length() } else { 1.0 };
            if miss < 1.42 {
                let facing = (1.0 - (miss / 1.5).powi(2)).sqrt();
                let one_side = 2.0 * (1.0 - facing / 0.9).max(0.0).powi(3);
                assert_near(color.x, one_side * 1.5, 0.03, (is_perspective, place));
            } else if miss > 1.52 {
                assert_eq!(color, Vec3::ZERO);
            }
        }
    }
}

fn contact_follows_its_formula_from_any_view(studio: &mut Studio) {
    let contact = Contact { width: 0.5, intensity: 1.0, ..default() };
    studio.mesh(square(6.0), ForceFieldMaterial { contact, ..blank_field() }, ORIGIN);
    studio.mesh(Plane3d::new(Vec3::Y, Vec2::splat(8.0)), flat(Color::BLACK), ORIGIN);
    let mut negative_near = orthographic(2.0);
    if let Projection::Orthographic(projection) = &mut negative_near {
        projection.near = -100.0;
    }
    for (projection, distance, pitch) in [
        (perspective(2.0, 3.0), 3.0, 0.6),
        (perspective(2.0, 3.0), 3.0, 0.35),
        (perspective(2.0, 50.0), 50.0, 0.25),
        (perspective(2.0, 50.0), 50.0, 1.0),
        (orthographic(2.0), 10.0, 0.5),
        (negative_near, -5.0, 0.5),
    ] {
        let rotation = Quat::from_euler(EulerRot::YXZ, 0.3, -pitch, 0.0);
        let transform =
            Transform::from_translation(rotation * Vec3::Z * distance).with_rotation(rotation);
        studio.set_camera((projection, transform));
        let picture = studio.shoot();
        assert!(picture.is_finite_and_not_negative());
        let camera = studio.get::<Camera>(studio.camera).clone();
        for y in 0..64 {
            let ray = camera
                .viewport_to_world(&transform.into(), Vec2::new(64.5, y as f32 + 0.5))
                .unwrap();
            let height = ray.get_point(-ray.origin.z / ray.direction.z).y;
            let expected = (1.0 - height / 0.5).max(0.0).powi(3);
            assert_near(picture.at(64, y).x, expected, 0.03, (distance, pitch, height));
        }
    }
}

fn contact_ignores_what_does_not_touch(studio: &mut Studio) {
    let contact = Contact { width: 0.3, intensity: 5.0, ..default() };
    studio.mesh(square(6.0), ForceFieldMaterial { contact, ..blank_field() }, ORIGIN);
    studio.mesh(ball(0.5), flat(Color::BLACK), at(-1.0, 1.0, 0.9));
    studio.mesh(ball(0.5), flat(Color::BLACK), at(1.0, 1.0, -0.9));
    studio.mesh(Cuboid::default(), flat(Color::BLACK), at(-1.0, -1.0, 0.6));
    studio.mesh(Cuboid::default(), flat(Color::BLACK), at(1.0, -1.0, -0.85));
    for msaa in studio.sample_counts_with_depth() {
        studio.set_camera((msaa, perspective(4.0, 4.0), at(0.0, 0.0, 4.0)));
        assert_eq!(studio.shoot().count(is_lit), 0, "{msaa:?}");
    }
    studio.mesh(ball(0.5), flat(Color::BLACK), at(0.0, 0.0, -0.3));
    assert!(studio.shoot().count(is_lit) > 100, "what does touch must glow");
}

fn everything_in_and_behind_a_field_stays_visible(studio: &mut Studio) {
    studio.backdrop(|_| Color::linear_rgb(0.2, 0.2, 0.2));
    let tinted = |color| ForceFieldMaterial {
        color,
        base_glow: 0.2,
        back_intensity: 1.0,
        distortion: default(),
        ..blank_field()
    };
    studio.mesh(ball(1.4), tinted(RED), at(-0.5, 0.0, 0.0));
    studio.mesh(ball(1.4), tinted(GREEN), at(0.5, 0.0, 0.2));
    for (y, z) in [(0.8, -2.0), (0.4, 0.0), (-0.4, 2.0)] {
        let particle =
            StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(BLUE.with_alpha(0.5)) };
        studio.mesh(square(0.3), particle, at(0.0, y, z));
    }
    let glass = StandardMaterial { specular_transmission: 1.0, emissive: BLUE.into(), ..default() };
    studio.mesh(square(0.3), glass, at(0.0, -0.8, -2.0));
    let picture = studio.shoot();
    // The backdrop, and both sides of each field.
    assert!(
        picture.at_place(0.0, 0.0).abs_diff_eq(Vec3::new(0.6, 0.6, 0.2), 0.01),
        "{}",
        picture.at_place(0.0, 0.0)
    );
    for y in [0.8, 0.4, -0.4, -0.8] {
        assert!(picture.at_place(0.0, y).z > 0.55 && picture.at_place(0.0, y).x > 0.25, "at {y}");
    }
}

fn a_field_casts_no_shadow(studio: &mut Studio) {
    studio.shadow_wall();
    let before = studio.shoot();
    studio.mesh(ball(0.8), ForceFieldMaterial::default(), at(-1.0, 0.0, 0.0));
    let change = studio.shoot().minus(&before);
    assert!(change.share(|at| at.x < 0.0, |apart| apart.z > 1.0) > 0.1);
    assert_eq!(change.share(|at| at.x > 0.0, |apart| apart.z > 1.0), 0.0);
}

fn a_barrier_has_a_base_glow_and_a_border(studio: &mut Studio) {
    let look = ForceFieldMaterial {
        base_glow: 0.1,
        border: Border { width: 0.5, intensity: 1.0 },
        ..blank_field()
    };
    let inset: [fn(Vec2) -> f32; 2] =
        [|at| (1.8 - at.x.abs()).min(1.0 - at.y.abs()), |at| 1.5 - at.length()];
    let wall = (Mesh::from(square(1.0)), ORIGIN.with_scale(Vec3::new(3.6, 2.0, 1.0)));
    // The disc is seen from behind, where it must look the same.
    let disc =
        (Circle::new(1.5).mesh().resolution(128).build(), ORIGIN.looking_to(Vec3::Z, Vec3::Y));
    for ((mesh, transform), inset) in [wall, disc].into_iter().zip(inset) {
        studio.reset();
        studio.mesh(mesh, look.clone(), transform);
        for (place, color) in studio.shoot().places().filter(|(place, _)| inset(*place) > 0.03) {
            assert_near(color.x, 0.1 + (1.0 - inset(place) / 0.5).max(0.0).powi(3), 0.02, place);
        }
    }
}

fn it_reads_against_a_bright_sky(studio: &mut Studio) {
    for look in [
        ForceFieldMaterial::default(),
        ForceFieldMaterial::hex(),
        ForceFieldMaterial::barrier(),
        ForceFieldMaterial::plasma(),
    ] {
        studio.reset();
        studio.set_camera(Tonemapping::TonyMcMapface);
        studio.world().insert_resource(ClearColor(Color::linear_rgb(0.7, 1.0, 1.5)));
        let sky = studio.shoot();
        studio.mesh(ball(1.5), look, ORIGIN);
        let outline = |at: Vec2| (1.42..1.48).contains(&at.length());
        let contrast = studio.shoot().minus(&sky).mean(outline, |apart| apart.max_element());
        assert!(contrast > 8.0, "{contrast} levels");
    }
}

fn it_shows_from_inside_and_fades_at_the_near_plane(studio: &mut Studio) {
    let look =
        ForceFieldMaterial { base_glow: 1.0, back_intensity: 0.5, near_fade: 1.0, ..blank_field() };
    studio.mesh(ball(5.0), look, ORIGIN);
    // The near plane is 0.1 ahead of the camera. From inside, the far side is not dimmed.
    for (z, expected) in [(0.0, 1.0), (-4.4, 0.5), (-4.88, 0.0), (5.12, 0.92), (6.5, 1.5)] {
        studio.set_camera((perspective(0.1, 1.0), at(0.0, 0.0, z)));
        assert_near(studio.shoot().at(64, 64).x, expected, 0.02, z);
    }
}

fn features_that_are_off_are_not_compiled(studio: &mut Studio) {
    let mut features = |look| {
        let entity = MainEntity::from(studio.mesh(ball(1.0), look, ORIGIN));
        studio.settle();
        let world = studio.render_world();
        let id = *world
            .resource::<SpecializedMaterialPipelineCache>()
            .values()
            .find_map(|view| view.get(&entity))
            .unwrap();
        let defs = &world
            .resource::<PipelineCache>()
            .get_render_pipeline_descriptor(id)
            .vertex
            .shader_defs;
        format!("{defs:?}").matches("Bool(\"FIELD_").count()
    };
    assert_eq!(
        features(ForceFieldMaterial {
            ripple: Ripple { intensity: 0.0, ..default() },
            ..blank_field()
        }),
        1
    );
    assert_eq!(features(ForceFieldMaterial { rim: default(), ..blank_field() }), 3);
}
