//! Both effects under every kind of camera: each setting alone, then every pair of them.

use bevy::{
    anti_alias::{fxaa::Fxaa, taa::TemporalAntiAliasing},
    camera::{
        Exposure, RenderTarget, Viewport,
        visibility::{RenderLayers, VisibilityRange},
    },
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{DeferredPrepass, DepthPrepass},
        tonemapping::Tonemapping,
    },
    light::{Atmosphere, Skybox, atmosphere::ScatteringMedium},
    pbr::{AtmosphereSettings, DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion},
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    headless,
    picture::*,
    props::*,
    studio::{self, Studio},
};

crate::tests![
    each_setting_alone,
    every_pair_of_settings,
    a_deferred_material_dissolves_on_a_forward_camera,
    webgl2_limits_alone_and_with_every_setting,
    an_atmosphere_alone_and_with_every_setting,
    the_sky_of_an_atmosphere_is_bent_cleanly
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    NoHdr,
    Multisampled,
    Taa,
    FxaaFilter,
    Ssao,
    Orthographic,
    Deferred,
    DeferredByDefault,
    Oit,
    Fog,
    Cubemap,
    Sky,
    Blooming,
    Exposed,
    SplitScreen,
    ToTexture,
    Layers,
    Ranges,
    LateCamera,
    Resized,
    FarAway,
}
use Setting::*;

#[rustfmt::skip]
const SETTINGS: [Setting; 20] = [
    NoHdr, Multisampled, Taa, FxaaFilter, Ssao, Orthographic, Deferred, DeferredByDefault, Oit, Fog, Cubemap,
    Blooming, Exposed, SplitScreen, ToTexture, Layers, Ranges, LateCamera, Resized, FarAway,
];

/// What Bevy itself does not support together.
fn conflict(a: Setting, b: Setting) -> bool {
    let one_way = |a, b| {
        matches!(
            (a, b),
            (Multisampled, Taa | Ssao | Deferred | Oit)
                | (NoHdr, Blooming | Sky)
                | (Taa, SplitScreen)
                | (Sky, Cubemap | Orthographic)
        )
    };
    one_way(a, b) || one_way(b, a)
}

/// A few sets of settings, in which every compatible pair occurs at least once.
fn sets_covering_every_pair() -> Vec<Vec<Setting>> {
    let pairs = SETTINGS
        .iter()
        .enumerate()
        .flat_map(|(index, &a)| SETTINGS[index + 1..].iter().map(move |&b| (a, b)));
    let mut uncovered: Vec<_> = pairs.filter(|&(a, b)| !conflict(a, b)).collect();
    let mut sets = Vec::new();
    while let Some(&(a, b)) = uncovered.first() {
        let mut set = vec![a, b];
        // Small, so that one setting does not hide another's fault.
        while set.len() < 5 {
            let gain = |new: Setting| {
                uncovered
                    .iter()
                    .filter(|&&(a, b)| a == new && set.contains(&b) || b == new && set.contains(&a))
                    .count()
            };
            let fits = SETTINGS
                .into_iter()
                .filter(|&new| set.iter().all(|&old| old != new && !conflict(old, new)));
            set.extend(fits.max_by_key(|&new| gain(new)));
        }
        uncovered.retain(|(a, b)| !(set.contains(a) && set.contains(b)));
        sets.push(set);
    }
    sets
}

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
        return check_all(studio, supported.map(|setting| vec![setting]).chain([vec![]]));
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

fn add_atmosphere(studio: &mut Studio) {
    let medium = studio.add(ScatteringMedium::earth(16, 16));
    studio.spawn((Atmosphere::earth(medium), at(0.0, -6_360_100.0, 0.0)));
    let (small, tiny) = (UVec2::splat(32), UVec3::splat(8));
    studio.set_camera(AtmosphereSettings {
        transmittance_lut_size: small,
        sky_view_lut_size: small,
        aerial_view_lut_size: tiny,
        ..default()
    });
}

fn configure(studio: &mut Studio, settings: &[Setting], origin: Vec3) {
    let place = Transform::from_translation(origin + Vec3::Z * 10.0);
    studio.set_camera((perspective(4.0, 10.0), place, Tonemapping::Reinhard));
    for setting in settings {
        match setting {
            NoHdr => studio.without_hdr(),
            Multisampled => studio.set_camera(Msaa::Sample4),
            Taa => studio.set_camera(TemporalAntiAliasing::default()),
            FxaaFilter => studio.set_camera(Fxaa::default()),
            Ssao => studio.set_camera(ScreenSpaceAmbientOcclusion::default()),
            Orthographic => studio.set_camera(orthographic(4.0)),
            Deferred => studio.set_camera((DepthPrepass, DeferredPrepass)),
            Oit => studio.set_camera(OrderIndependentTransparencySettings::default()),
            Fog => studio.set_camera(DistanceFog {
                color: Color::WHITE,
                falloff: FogFalloff::Exponential { density: 0.003 },
                ..default()
            }),
            Cubemap => {
                let size = Extent3d { width: 1, height: 1, depth_or_array_layers: 6 };
                let mut image = Image::new_fill(
                    size,
                    TextureDimension::D2,
                    &[60; 4],
                    TextureFormat::Rgba8Unorm,
                    default(),
                );
                image.texture_view_descriptor = Some(TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::Cube),
                    ..default()
                });
                let image = Some(studio.add(image));
                studio.set_camera(Skybox { image, brightness: 500.0, ..default() });
            }
            Sky => add_atmosphere(studio),
            Blooming => studio.set_camera(Bloom {
                intensity: 0.05,
                max_mip_dimension: 64,
                ..Bloom::NATURAL
            }),
            Exposed => studio.set_camera(Exposure { ev100: 8.7 }),
            Layers => studio.set_camera(RenderLayers::layer(3)),
            DeferredByDefault | SplitScreen | ToTexture | Ranges | LateCamera | Resized
            | FarAway => {}
        }
    }
}

/// Cuts out and scales the part of the target that shows the scene, to the usual 128 pixels.
fn view_of(picture: Picture, viewport: URect) -> Picture {
    let pixel =
        |index: u32| viewport.min + UVec2::new(index % 128, index / 128) * viewport.size() / 128;
    Picture {
        size: UVec2::splat(128),
        pixels: (0..128 * 128).map(pixel).map(|at| picture.at(at.x, at.y)).collect(),
    }
}

/// A striped wall, a dissolving square on the left and a field on the right, with sky above.
fn check(studio: &mut Studio, settings: &[Setting]) -> Result<(), String> {
    let has = |setting| settings.contains(&setting);
    studio.reset();
    let origin = if has(FarAway) { Vec3::new(10_000.0, 0.0, -10_000.0) } else { Vec3::ZERO };
    // On a camera that is not deferred, Bevy draws no deferred material at all.
    let method = if has(Deferred) {
        bevy::material::OpaqueRendererMethod::Auto
    } else {
        bevy::material::OpaqueRendererMethod::Forward
    };
    if has(Deferred) || has(DeferredByDefault) {
        studio.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    let stripes = studio.add(image(UVec2::new(128, 1), TextureFormat::Rgba8UnormSrgb, |uv| {
        Color::linear_rgb(0.45 + 0.35 * (uv.x * 150.0).sin(), 0.0, 0.0)
    }));
    let matte = |base_color| StandardMaterial {
        base_color,
        reflectance: 0.0,
        opaque_render_method: method,
        ..default()
    };
    let placed = |x, y, z| Transform::from_translation(origin + Vec3::new(x, y, z));
    let wall = studio.mesh(
        Rectangle::new(6.0, 4.5),
        StandardMaterial { base_color_texture: Some(stripes), ..matte(Color::WHITE) },
        placed(0.0, -0.7, -1.0),
    );
    let sun = studio.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        ORIGIN.looking_to(Vec3::new(0.0, -0.6, -1.0), Vec3::Y),
    ));
    let model = studio.mesh(square(1.4), matte(GREEN), placed(-1.0, 0.0, 0.0));
    let look = ForceFieldMaterial {
        color: BLUE,
        distortion: Distortion { strength: 0.1, fringe: 0.0 },
        noise: FieldNoise { size: 0.25, ..default() },
        ..default()
    };
    let shield = studio.mesh(ball(0.7), look, placed(1.0, 0.0, 0.0));
    studio.insert(shield, Visibility::Hidden);
    for entity in [wall, sun, model, shield] {
        if has(Layers) {
            studio.insert(entity, RenderLayers::layer(3));
        }
        if has(Ranges) && entity != sun {
            studio.insert(
                entity,
                VisibilityRange { start_margin: 1.0..2.0, end_margin: 30.0..40.0, use_aabb: false },
            );
        }
    }
    let style = DissolveStyle {
        edge: Edge { width: 0.15, colors: vec![BLUE], ..default() },
        ..bare_style()
    };
    if has(LateCamera) {
        let early = studio.camera;
        studio.world().despawn(early);
        studio.insert(model, held(0.4, &style));
        studio.play(0.1, 3);
        studio.get::<Dissolve>(model).set_progress(0.0);
        studio.camera = studio.spawn_camera();
    }
    configure(studio, settings, origin);

    let format =
        if has(NoHdr) { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba16Float };
    let mut viewport = URect::new(0, 0, 128, 128);
    if has(SplitScreen) {
        viewport = URect::new(100, 20, 228, 148);
        studio.retarget(UVec2::new(240, 160), format);
        let other = studio.spawn_camera();
        let side = Viewport { physical_size: UVec2::new(100, 160), ..default() };
        studio.insert(
            other,
            (Camera { order: -1, viewport: Some(side), ..default() }, placed(0.5, 0.0, 5.0)),
        );
        studio.get::<Camera>(studio.camera).viewport = Some(Viewport {
            physical_position: viewport.min,
            physical_size: viewport.size(),
            ..default()
        });
    }
    let size = if has(SplitScreen) { UVec2::new(240, 160) } else { UVec2::splat(128) };
    let drawn_to = studio.target.clone();
    if has(ToTexture) {
        // The picture is shown on a screen in another scene, and read back from there.
        studio.target = studio.add(headless::target(size, TextureFormat::Rgba16Float));
        let viewer = studio.spawn_camera();
        studio.insert(
            viewer,
            (
                Camera { order: 1, ..default() },
                RenderLayers::layer(9),
                RenderTarget::from(studio.target.clone()),
            ),
        );
        let screen = StandardMaterial {
            base_color_texture: Some(drawn_to.clone()),
            opaque_render_method: bevy::material::OpaqueRendererMethod::Forward,
            ..flat(Color::WHITE)
        };
        let screen =
            studio.mesh(Rectangle::new(4.0 * size.x as f32 / size.y as f32, 4.0), screen, ORIGIN);
        studio.insert(screen, RenderLayers::layer(9));
    }
    let shoot = |studio: &mut Studio| {
        studio.settle();
        if has(Taa) {
            // From the same point of the jitter, with no history, so that two pictures compare.
            studio.until(|studio| {
                studio.world().resource::<bevy::diagnostic::FrameCount>().0 % 8 == 0
            });
            studio.get::<TemporalAntiAliasing>(studio.camera).reset = true;
            studio.play(0.0, 16);
        }
        view_of(studio.picture(), viewport)
    };
    let before = shoot(studio);

    studio.insert(model, held(0.4, &style));
    studio.insert(shield, Visibility::Inherited);
    if has(Resized) {
        for size in [size * 2 + 7, size] {
            studio.settle();
            studio
                .world()
                .resource_mut::<Assets<Image>>()
                .insert(&drawn_to, headless::target(size, format))
                .unwrap();
            // Bevy does not prepare a material again when its texture is replaced.
            studio.world().resource_mut::<Assets<StandardMaterial>>().iter_mut().for_each(drop);
            studio.step(0.0);
            studio.world().resource_mut::<Assets<StandardMaterial>>().iter_mut().for_each(drop);
        }
    }
    // FXAA follows the wall's stripes a long way up and down from the effects.
    judge(&before, &shoot(studio), if has(FxaaFilter) { 1.7 } else { 0.85 })
}

fn judge(before: &Picture, after: &Picture, reach: f32) -> Result<(), String> {
    let on_model = |at: Vec2| within(0.65)(at + Vec2::X);
    let from_field = |at: Vec2| at.distance(Vec2::X);
    let elsewhere = |at: Vec2| (at.x.abs() - 1.0).abs() > 0.85 || at.y.abs() > reach;
    let mostly = |channel: usize| {
        move |color: Vec3| color.max_position() == channel && color[channel] > 0.03
    };
    let change = after.minus(before);
    let expectations = [
        ("whole before", before.share(on_model, mostly(1)), 0.99..=1.0),
        ("holes", after.share(on_model, mostly(0)), 0.25..=0.5),
        ("edge", after.share(on_model, mostly(2)), 0.03..=0.3),
        ("surface", after.share(on_model, mostly(1)), 0.35..=0.66),
        (
            "rim",
            after.share(|at| (0.64..0.69).contains(&from_field(at)), |color| color.z > 0.08),
            0.9..=1.0,
        ),
        ("distortion", change.share(|at| from_field(at) < 0.45, |apart| apart.x > 6.0), 0.3..=1.0),
        (
            "rest changed",
            change.share(elsewhere, |apart| apart.x > 6.0 || apart.max_element() > 24.0),
            0.0..=0.002,
        ),
        ("not finite", f32::from(!after.is_finite_and_not_negative()), 0.0..=0.0),
    ];
    let faults = expectations.iter().filter(|(_, found, allowed)| !allowed.contains(found));
    let faults: Vec<_> = faults.map(|(what, found, _)| format!("{what} {found}")).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join(", ")) }
}

/// Bevy orders its sky pass and its transmissive pass arbitrarily. If the sky came second, the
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
