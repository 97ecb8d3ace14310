//! The scene that each kind of camera draws, and what its picture must show.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{
        RenderTarget, Viewport,
        visibility::{RenderLayers, VisibilityRange},
    },
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::*;

use super::settings::{
    Setting::{self, *},
    configure,
};
use crate::{headless, picture::*, props::*, studio::Studio};

/// Cuts out and scales the part of the target that shows the scene, to the usual 128 pixels.
fn view_of(picture: Picture, viewport: URect) -> Picture {
    let pixel =
        |index: u32| viewport.min + UVec2::new(index % 128, index / 128) * viewport.size() / 128;
    Picture {
        size: UVec2::splat(128),
        pixels: (0..128 * 128).map(pixel).map(|at| picture.at(at.x, at.y)).collect(),
    }
}

/// A striped wall, a dissolving square on the left and a field on the right, with sky above. Below them is
/// the skin of a figure that has no material.
pub fn check(studio: &mut Studio, settings: &[Setting]) -> Result<(), String> {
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
    let figure = studio.figure(placed(0.0, -1.9, 0.0).with_scale(Vec3::splat(0.5)));
    let parts = studio.get::<Children>(figure)[1..].to_vec();
    for &part in &parts {
        studio.entity(part).remove::<MeshMaterial3d<StandardMaterial>>();
    }
    for entity in [wall, sun, model, shield].into_iter().chain(parts) {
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
    let skin = ForceFieldMaterial { color: BLUE, base_glow: 0.5, ..blank_field() };
    studio.insert(figure, ForceFieldShell::skin(skin).with_thickness(0.06));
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
    let by_figure = |at: Vec2| at.x.abs() < 0.45 && at.y < -0.5;
    let elsewhere =
        |at: Vec2| ((at.x.abs() - 1.0).abs() > 0.85 || at.y.abs() > reach) && !by_figure(at);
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
        (
            "skin",
            after.share(|at| within(0.1)(at + Vec2::Y * 1.3), |color| color.z > 0.08),
            1.0..=1.0,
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
