//! What has dissolved is drawn in another material.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    pbr::ScreenSpaceTransmission,
    prelude::*,
    render::render_resource::{Face, TextureFormat},
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    custom_material::{Toon, Unregistered},
    log,
    picture::*,
    props::*,
    studio::{Options, Studio, is_opengl},
};

crate::tests![
    the_sides_meet_in_colour_depth_and_shadow,
    any_two_kinds_of_material_meet,
    a_shadow_follows_the_side_that_casts_one,
    it_ends_and_starts_in_the_new_look_without_a_blink,
    a_cutter_shows_the_other_look,
    a_mirrored_mesh_stays_the_right_way_out,
    it_can_keep_the_normal_map_and_the_cut_out,
    edits_and_changes_of_the_second_material_show,
    each_model_has_its_own_pair_of_looks,
    an_unusable_material_gives_a_plain_dissolve_and_one_warning,
];

fn lit(color: Color) -> StandardMaterial {
    StandardMaterial { reflectance: 0.0, ..color.into() }
}

fn into<M: Material>(studio: &mut Studio, material: M) -> DissolveInto<M> {
    DissolveInto(studio.add(material))
}

/// Takes a model that is drawn whole through a transition. Returns the picture at its end.
#[track_caller]
fn assert_sides_meet(
    studio: &mut Studio,
    model: Entity,
    second: impl Bundle,
    style: &DissolveStyle,
    what: &str,
) -> Picture {
    let own = studio.shoot();
    studio.insert(model, (held(1.0, style), second));
    let other = studio.shoot();
    studio.get::<Dissolve>(model).set_progress(0.5);
    let half = studio.shoot();
    let area = own.differences(&other);
    let (from_own, from_other) = (half.differences(&own), half.differences(&other));
    assert!(
        area > 300 && from_own.min(from_other) > area / 5,
        "{what}: {from_own} and {from_other} of {area}"
    );
    // A gap would be a line. A lone pixel can be a tie in depth, where two faces cross.
    let strays = half.in_neither([&own, &other]);
    assert!(strays <= 1, "{what}: {strays}");
    other
}

fn the_sides_meet_in_colour_depth_and_shadow(studio: &mut Studio) {
    let swept = DissolveStyle { shape: DissolveShape::sweep(Vec3::ONE), ..bare_style() };
    let cut = |cut| DissolveStyle { cut, ..bare_style() };
    let cameras: [fn(&mut Studio); 3] = [
        |_| {},
        |studio| studio.set_camera(DepthPrepass),
        |studio| studio.set_camera((DepthPrepass, NormalPrepass, MotionVectorPrepass)),
    ];
    let cases = [
        (0, bare_style()),
        (0, cut(Cut::Dithered)),
        (1, swept),
        (1, cut(Cut::Blocky)),
        (2, bare_style()),
    ];
    for (camera, style) in &cases[..if is_opengl() { 4 } else { 5 }] {
        studio.reset();
        cameras[*camera](studio);
        studio.shadow_wall();
        studio.world().insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
        let model = studio.figure(at(-1.0, -1.6, 0.0).with_scale(Vec3::splat(1.8)));
        let carried = studio.mesh(ball(0.25), lit(GREEN), at(0.2, 1.0, 0.2));
        studio.insert(carried, ChildOf(model));
        let second = into(studio, lit(RED));
        assert_sides_meet(
            studio,
            model,
            second,
            style,
            &format!("camera {camera}, {:?}", style.cut),
        );
    }
}

fn any_two_kinds_of_material_meet(studio: &mut Studio) {
    fn check(
        studio: &mut Studio,
        what: &str,
        own: impl Material,
        other: impl Material,
        camera: impl Bundle,
    ) {
        studio.reset();
        studio.set_camera(camera);
        studio.checkered_backdrop();
        studio.world().insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() });
        let model = studio.mesh(square(3.0), own, ORIGIN);
        let second = into(studio, other);
        assert_sides_meet(studio, model, second, &bare_style(), what);
    }
    let blended = |color: Color| StandardMaterial {
        alpha_mode: AlphaMode::Blend,
        ..flat(color.with_alpha(0.5))
    };
    // It bends nothing, or it would show what lies behind the other side of the cut.
    let glass = || StandardMaterial {
        specular_transmission: 1.0,
        ior: 1.0,
        perceptual_roughness: 0.0,
        emissive: BLUE.into(),
        ..default()
    };
    let field = || ForceFieldMaterial { color: RED, base_glow: 0.5, ..blank_field() };
    let toon = || Toon { color: RED.into() };
    check(studio, "solid to blended", flat(GREEN), blended(RED), DepthPrepass);
    check(studio, "blended to solid", blended(GREEN), flat(RED), DepthPrepass);
    check(studio, "blended to blended", blended(GREEN), blended(RED), ());
    check(studio, "solid to glass", flat(GREEN), glass(), ScreenSpaceTransmission::default());
    check(studio, "solid to glass that is drawn solid", flat(GREEN), glass(), ());
    check(studio, "glass to solid", glass(), flat(GREEN), ScreenSpaceTransmission::default());
    check(studio, "solid to registered", flat(GREEN), toon(), DepthPrepass);
    check(studio, "registered to solid", toon(), flat(GREEN), ());
    check(studio, "solid to field", flat(GREEN), field(), ());
    check(studio, "blended to field", blended(GREEN), field(), DepthPrepass);
}

fn a_shadow_follows_the_side_that_casts_one(studio: &mut Studio) {
    studio.shadow_wall();
    let model = studio.mesh(square(1.6), flat(GREEN), at(-1.0, 0.0, 0.0));
    let style = bare_shape(DissolveShape::sweep(Vec3::Y));
    let ghost = into(studio, ForceFieldMaterial { color: BLUE, base_glow: 9.0, ..blank_field() });
    studio.insert(model, (held(0.5, &style), ghost));
    let picture = studio.shoot();
    assert!(is_green(picture.at_place(-1.0, 0.4)) && is_blue(picture.at_place(-1.0, -0.4)));
    assert!(!is_lit(picture.at_place(1.0, 0.4)) && is_lit(picture.at_place(1.0, -0.4)));
}

fn it_ends_and_starts_in_the_new_look_without_a_blink(_: &mut Studio) {
    // A new app, which has compiled nothing.
    let studio = &mut Studio::new(default());
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let own = studio.get::<MeshMaterial3d<StandardMaterial>>(model).id();
    studio.settle();
    let shares = |studio: &mut Studio, seconds: f32| {
        let picture = studio.shoot_after(seconds);
        let (green, red) = (picture.share(anywhere, is_green), picture.share(anywhere, is_red));
        assert_eq!(green + red, 1.0);
        red
    };
    let second = into(studio, flat(RED));
    studio.insert(model, (Dissolve::vanish(1.0).with_style(bare_style()), second));
    let mut between = 0;
    studio.until(|studio| {
        let red = shares(studio, 0.11);
        between += u32::from(red > 0.0 && red < 1.0);
        red == 1.0
    });
    assert!(between > 5);
    assert_eq!([0.5, 9.0, 0.0].map(|seconds| shares(studio, seconds)), [1.0; 3]);
    assert_eq!(studio.get::<MeshMaterial3d<StandardMaterial>>(model).id(), own);

    studio.insert(model, Dissolve::appear(1.0).with_style(bare_style()));
    assert_eq!(shares(studio, 0.0), 1.0);
    studio.until(|studio| shares(studio, 0.11) == 0.0);
    assert_eq!([0.5, 0.0].map(|seconds| shares(studio, seconds)), [0.0; 2]);

    studio.insert(model, held(1.0, &bare_style()));
    assert_eq!(shares(studio, 0.0), 1.0);
    studio.entity(model).remove::<(Dissolve, DissolveInto<StandardMaterial>)>();
    assert_eq!(shares(studio, 0.0), 0.0);
    studio.play(0.1, 4);
    assert_eq!(
        studio.count::<StandardMaterial>(),
        Studio::new(default()).count::<StandardMaterial>() + 1
    );
}

fn a_cutter_shows_the_other_look(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let second = into(studio, flat(RED));
    studio.insert(wall, (Cuttable { style: bare_style().into(), ..default() }, second));
    let torch = studio.spawn((Cutter::sphere(0.7), at(-1.0, 0.0, 0.0)));
    studio.settle();
    for x in [-1.0, 1.0, 30.0] {
        studio.insert(torch, at(x, 0.0, 0.0));
        let picture = studio.shoot_after(0.0);
        assert_eq!(picture.share(anywhere, is_green) + picture.share(anywhere, is_red), 1.0);
        assert_eq!([-1.0, 1.0].map(|at| is_red(picture.at_place(at, 0.0))), [x == -1.0, x == 1.0]);
    }
}

fn a_mirrored_mesh_stays_the_right_way_out(studio: &mut Studio) {
    for (cull_mode, keeps_detail) in [(Some(Face::Front), false), (None, false), (None, true)] {
        studio.reset();
        studio.sun(Vec3::NEG_Z);
        let model = studio.mesh(ball(1.5), lit(RED), ORIGIN);
        let unmirrored = studio.shoot();
        let own = MeshMaterial3d(studio.add(StandardMaterial { cull_mode, ..lit(GREEN) }));
        studio.insert(model, (own, ORIGIN.with_scale(Vec3::new(-1.0, 1.0, 1.0))));
        let (style, second) =
            (DissolveStyle { keeps_detail, ..bare_style() }, into(studio, lit(RED)));
        let end = assert_sides_meet(studio, model, second, &style, &format!("{cull_mode:?}"));
        assert!(end.differences(&unmirrored) < 40, "{cull_mode:?}, {keeps_detail}");
    }
}

fn it_can_keep_the_normal_map_and_the_cut_out(studio: &mut Studio) {
    let mut texture = |color: fn(Vec2) -> Color| {
        Some(studio.add(image(UVec2::splat(32), TextureFormat::Rgba8Unorm, color)))
    };
    let leaf = StandardMaterial {
        base_color_texture: texture(|uv| Color::WHITE.with_alpha(f32::from(uv.y > 0.25))),
        normal_map_texture: texture(|uv| {
            Color::linear_rgb(if uv.x < 0.5 { 0.15 } else { 0.85 }, 0.5, 0.85)
        }),
        alpha_mode: AlphaMode::Mask(0.5),
        ..lit(GREEN)
    };
    let mesh = Mesh::from(square(3.0)).with_generated_tangents().unwrap();
    studio.sun(Vec3::new(1.0, 0.0, -1.0));
    let model = studio.mesh(mesh, StandardMaterial { base_color: RED, ..leaf.clone() }, ORIGIN);
    let detailed = studio.shoot();
    let own = MeshMaterial3d(studio.add(leaf));
    studio.insert(model, own);

    let (style, second) =
        (DissolveStyle { keeps_detail: true, ..bare_style() }, into(studio, lit(RED)));
    assert_eq!(assert_sides_meet(studio, model, second, &style, "kept").differences(&detailed), 0);

    studio.insert(model, held(1.0, &bare_style()));
    let smooth = studio.shoot();
    assert!(is_red(smooth.at_place(0.0, 1.3)) && !is_lit(detailed.at_place(0.0, 1.3)));
    assert_eq!(smooth.at_place(-1.0, 0.0), smooth.at_place(1.0, 0.0));
    assert!(detailed.at_place(-1.0, 0.0).x > 2.0 * detailed.at_place(1.0, 0.0).x);
}

fn edits_and_changes_of_the_second_material_show(studio: &mut Studio) {
    for progress in [0.5, 1.0] {
        studio.reset();
        let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
        let second = into(studio, flat(RED));
        studio.insert(model, (held(progress, &bare_style()), second.clone()));
        let area = studio.shoot().count(is_red);
        assert_near(area as f32 / 128.0 / 128.0, progress, 0.07, "at first");

        studio.edit(&second, |material| material.base_color = BLUE);
        assert_eq!(studio.shoot_after(0.0).count(is_blue), area);
        studio.edit(&second, |material| {
            *material = StandardMaterial { alpha_mode: AlphaMode::Add, ..flat(RED) }
        });
        assert_near(studio.shoot().count(is_red) as f32, area as f32, 40.0, "made to blend");
        let field =
            into(studio, ForceFieldMaterial { color: BLUE, base_glow: 1.0, ..blank_field() });
        studio.insert(model, field);
        assert_near(studio.shoot().count(is_blue) as f32, area as f32, 40.0, "of another type");
        studio
            .entity(model)
            .remove::<(DissolveInto<ForceFieldMaterial>, DissolveInto<StandardMaterial>)>();
        let plain = studio.shoot();
        assert_eq!(plain.count(is_lit), plain.count(is_green));
    }
}

fn each_model_has_its_own_pair_of_looks(studio: &mut Studio) {
    let (mesh, own) =
        (Mesh3d(studio.add(square(0.9).into())), MeshMaterial3d(studio.add(flat(GREEN))));
    let (red, blue) = (into(studio, flat(RED)), into(studio, flat(BLUE)));
    let style = bare_shape(DissolveShape::sweep(Vec3::Y));
    let places = [-1.5, -0.5, 0.5, 1.5];
    for (x, second) in places.into_iter().zip([Some(red.clone()), None, Some(blue), Some(red)]) {
        let model = studio.spawn((mesh.clone(), own.clone(), at(x, 0.0, 0.0), held(0.5, &style)));
        second.into_iter().for_each(|second| studio.insert(model, second));
    }
    let picture = studio.shoot();
    assert_eq!(places.map(|x| picture.at_place(x, -0.3)), [Vec3::X, Vec3::ZERO, Vec3::Z, Vec3::X]);
    assert_eq!(places.map(|x| picture.at_place(x, 0.3)), [Vec3::Y; 4]);
}

fn an_unusable_material_gives_a_plain_dissolve_and_one_warning(_: &mut Studio) {
    fn check(spoil: impl FnOnce(&mut Studio, Entity), words: &[&str]) {
        let studio = &mut Studio::new(Options::default());
        let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
        studio.insert(model, (Name::new("Troll"), held(0.5, &bare_style())));
        let plain = studio.shoot();
        spoil(studio, model);
        assert_eq!(studio.shoot().differences(&plain), 0, "{words:?}");
        studio.get::<Dissolve>(model).set_progress(1.0);
        assert_eq!(studio.shoot().count(is_lit), 0);
        log::expect_warning(words);
    }
    check(
        |studio, model| {
            let absent = studio.world().resource::<Assets<StandardMaterial>>().reserve_handle();
            studio.insert(model, DissolveInto(absent));
        },
        &["Troll", "StandardMaterial", "never added"],
    );
    check(
        |studio, model| {
            let second = into(studio, flat(RED));
            studio.insert(model, second.clone());
            assert!(studio.shoot().count(is_red) > 5000);
            studio.world().resource_mut::<Assets<StandardMaterial>>().remove(second.id());
        },
        &["Troll", "removed"],
    );
    check(
        |studio, model| {
            let second = into(studio, Unregistered {});
            studio.insert(model, second);
        },
        &["Troll", "DissolvePlugin::<Unregistered>"],
    );
}
