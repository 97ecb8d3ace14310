//! The cut of a dissolve, on the surface and in its shadow.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    prelude::*,
    render::{
        render_resource::TextureFormat,
        settings::{WgpuFeatures, WgpuSettings},
    },
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![
    the_ends_are_the_base_and_nothing,
    progress_is_the_share_gone,
    shadows_have_the_same_holes_under_every_light,
    holes_show_the_scene_behind,
    every_pass_cuts_every_alpha_mode,
    scrolling_noise_moves_with_its_shadow,
    a_mesh_of_positions_alone_dissolves,
    textured_bases_match_with_and_without_bindless,
    the_edge_shows_its_colours_and_never_pops,
    scorch_runs_ahead_of_the_edge,
    the_interior_is_lit_or_coloured,
    an_open_mesh_does_not_pop_its_back,
];

fn material(base: StandardMaterial, style: DissolveStyle, progress: f32) -> DissolveMaterial {
    DissolveMaterial { base, style, progress }
}

fn rich_base(studio: &mut Studio, hue: f32) -> StandardMaterial {
    let size = UVec2::splat(16);
    let color = image(size, TextureFormat::Rgba8UnormSrgb, |uv| {
        Color::hsl(hue + uv.x * 120.0, 0.8, 0.3 + 0.4 * uv.y)
    });
    let bumps = image(size, TextureFormat::Rgba8Unorm, |uv| {
        Color::linear_rgb(0.5 + 0.2 * (uv.x * 25.0).sin(), 0.5, 0.95)
    });
    StandardMaterial {
        base_color_texture: Some(studio.add(color)),
        normal_map_texture: Some(studio.add(bumps)),
        emissive: LinearRgba::rgb(0.02, 0.0, 0.05),
        metallic: 0.3,
        ..default()
    }
}

fn the_ends_are_the_base_and_nothing(studio: &mut Studio) {
    studio.shadow_wall();
    let empty = studio.shoot();
    let base = rich_base(studio, 0.0);
    let entity =
        studio.mesh(ball(0.9).with_generated_tangents().unwrap(), base.clone(), at(-1.0, 0.0, 0.0));
    let whole = studio.shoot();
    assert!(whole.differences(&empty) > 4000);
    for name in DissolveStyle::BUILT_IN.iter().map(|(name, _)| *name) {
        let dissolve =
            studio.add(material(base.clone(), DissolveStyle::built_in(name).unwrap(), 0.0));
        studio
            .entity(entity)
            .remove::<MeshMaterial3d<StandardMaterial>>()
            .insert(MeshMaterial3d(dissolve.clone()));
        assert_eq!(studio.shoot().differences(&whole), 0, "{name}");
        studio.edit(&dissolve, |material| material.progress = 1.0);
        assert_eq!(studio.shoot().differences(&empty), 0, "{name}");
    }
}

fn progress_is_the_share_gone(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let mut styles = vec![bare_style(), DissolveStyle { cut: Cut::Dithered, ..bare_style() }];
    for (kind, cut) in [
        (NoiseKind::Cellular, Cut::Smooth),
        (NoiseKind::Ridged, Cut::Smooth),
        (NoiseKind::Gradient, Cut::Blocky),
    ] {
        let noise = DissolveNoise {
            bake: NoiseSettings { kind, cells: 8, ..default() },
            size: if cut == Cut::Blocky { 0.03 } else { 0.125 },
            ..default()
        };
        styles.push(DissolveStyle { noise, cut, ..bare_style() });
    }
    styles.push(DissolveStyle { shape: DissolveShape::sweep(Vec3::X), ..bare_style() });
    let mut worst: f32 = 0.0;
    for (index, style) in styles.iter().enumerate() {
        for seed in 0..if index == 0 { 40 } else { 2 } {
            studio.insert(wall, held(0.1, style).with_seed(seed));
            studio.settle();
            for progress in [0.1, 0.3, 0.5, 0.7, 0.9] {
                studio.get::<Dissolve>(wall).set_progress(progress);
                let gone = 1.0 - studio.shoot_after(0.0).share(anywhere, is_green);
                worst = worst.max((gone - progress).abs());
            }
        }
        // The creases of ridged noise are finer than the texels of its coarser copies.
        assert!(
            std::mem::take(&mut worst)
                <= if style.noise.bake.kind == NoiseKind::Ridged { 0.06 } else { 0.05 },
            "style {index} is off pace"
        );
    }
}

fn shadows_have_the_same_holes_under_every_light(studio: &mut Studio) {
    for kind in ["directional", "point", "spot"] {
        // On OpenGL, Bevy puts the whole scene in the shadow of these lights.
        if kind != "directional" && crate::studio::is_opengl() {
            continue;
        }
        studio.reset();
        let sun = studio.shadow_wall();
        if kind != "directional" {
            // Nearly as the sun, but from near enough for a small shadow map to resolve the holes.
            studio.world().despawn(sun);
            let place = at(-4.0, 0.0, 3.0).looking_at(Vec3::NEG_X, Vec3::Y);
            let (intensity, range, shadow_maps_enabled) = (4e6, 30.0, true);
            match kind {
                "point" => studio.spawn((
                    PointLight { intensity, range, shadow_maps_enabled, ..default() },
                    place,
                )),
                _ => studio.spawn((
                    SpotLight {
                        intensity,
                        range,
                        shadow_maps_enabled,
                        inner_angle: 0.5,
                        outer_angle: 0.6,
                        ..default()
                    },
                    place,
                )),
            };
        }
        let empty = studio.shoot();
        let caster = studio.mesh(square(1.8), flat(GREEN), at(-1.0, 0.0, 0.0));
        // Where the shadow of a point of the square falls.
        let cast = |at: Vec2| {
            if kind == "directional" {
                at + Vec2::X * 2.0
            } else {
                (at + Vec2::X * 4.0) * 5.0 / 3.0 - Vec2::X * 4.0
            }
        };
        for progress in [0.0, 0.25, 0.5, 0.75, 1.0] {
            studio.insert(caster, held(progress, &bare_style()));
            let picture = studio.shoot();
            let (mut total, mut holes, mut light, mut agreed) = (0.0, 0.0, 0.0, 0.0);
            for (at, color) in picture.places().filter(|(at, _)| {
                within(0.85)(*at + Vec2::X) && cast(*at).x < 1.99 && cast(*at).x > 0.0
            }) {
                let shadow = cast(at);
                let lit =
                    picture.at_place(shadow.x, shadow.y).x / empty.at_place(shadow.x, shadow.y).x;
                total += 1.0;
                holes += f32::from(!is_green(color));
                light += lit;
                agreed += f32::from((lit > 0.5) != is_green(color));
            }
            assert_near(holes / total, progress, 0.05, (kind, "surface"));
            assert_near(light / total, progress, 0.05, (kind, "shadow"));
            assert!(agreed / total > 0.8, "{kind} at {progress}: {}", agreed / total);
        }
        assert_eq!(studio.picture().differences(&empty), 0);
    }
}

fn holes_show_the_scene_behind(studio: &mut Studio) {
    studio.world().insert_resource(ClearColor(BLUE));
    studio.backdrop(|_| RED);
    let tilt = ORIGIN.with_rotation(Quat::from_euler(EulerRot::XYZ, 0.5, 0.6, 0.0));
    studio.mesh(Cuboid::from_length(2.2), material(flat(GREEN), bare_style(), 0.5), tilt);
    for msaa in [Msaa::Off, Msaa::Sample4] {
        studio.set_camera(msaa);
        let picture = studio.shoot();
        // Both the near and the far side must be open.
        assert_near(picture.mean(within(1.0), |color| color.x), 0.25, 0.12, msaa);
        assert_eq!(picture.count(|color| color.z > 0.0), 0, "{msaa:?}");
    }
}

fn every_pass_cuts_every_alpha_mode(studio: &mut Studio) {
    use AlphaMode::*;

    let gpu =
        WgpuSettings { disabled_features: Some(WgpuFeatures::DEPTH_CLIP_CONTROL), ..default() };
    let emulating = &mut Studio::new(Options { gpu, ..default() });
    let prepasses: [fn(&mut Studio); 4] = [
        |_| {},
        |studio| studio.set_camera((DepthPrepass, Msaa::Sample4)),
        |studio| studio.set_camera((DepthPrepass, NormalPrepass)),
        |studio| studio.set_camera((DepthPrepass, MotionVectorPrepass)),
    ];
    for (studio, prepasses) in [(studio, &prepasses[..]), (emulating, &prepasses[1..2])] {
        for (index, prepass) in prepasses.iter().enumerate() {
            for alpha_mode in
                [Opaque, Mask(0.5), Blend, Premultiplied, AlphaToCoverage, Add, Multiply]
            {
                studio.reset();
                prepass(studio);
                studio.shadow_wall();
                let empty = studio.shoot();
                let caster = studio.mesh(
                    square(1.8),
                    StandardMaterial { alpha_mode, ..flat(GREEN) },
                    at(-1.0, 0.0, 0.0),
                );
                studio.insert(caster, held(0.5, &bare_style()));
                let change = studio.shoot().minus(&empty);
                for x in [-1.0, 1.0] {
                    let remains = change.share(
                        |at| within(0.85)(at - Vec2::X * x),
                        |apart| apart.max_element() > 55.0,
                    );
                    assert_near(remains, 0.5, 0.1, (index, alpha_mode, x));
                }
            }
        }
    }
}

fn scrolling_noise_moves_with_its_shadow(studio: &mut Studio) {
    studio.shadow_wall();
    let lit = studio.shoot().at(100, 64).x;
    let mut style = bare_style();
    style.noise.scroll = Vec3::X * 0.25;
    studio.mesh(square(1.8), material(flat(GREEN), style, 0.5), at(-1.0, 0.0, 0.0));
    let before = studio.shoot();
    assert_near(before.share(|at| within(0.9)(at + Vec2::X), is_green), 0.5, 0.1, "holes");
    // A quarter of the model's size in a second is 12 pixels in this time.
    let after = studio.shoot_after(12.0 / 32.0 / 0.45);
    let followed = (8..44)
        .flat_map(|x| (40..88).map(move |y| (x, y)))
        .filter(|&(x, y)| is_green(before.at(x, y)) == is_green(after.at(x + 12, y)));
    assert!(followed.count() > 36 * 48 * 97 / 100);
    let surface = after.places().filter(|(at, _)| within(0.85)(*at + Vec2::X));
    let agreed = surface
        .clone()
        .filter(|(at, color)| is_green(*color) == (after.at_place(at.x + 2.0, at.y).x < lit / 2.0));
    assert!(agreed.count() > surface.count() * 80 / 100);
}

fn a_mesh_of_positions_alone_dissolves(studio: &mut Studio) {
    let bare = Mesh::from(square(4.0))
        .with_removed_attribute(Mesh::ATTRIBUTE_UV_0)
        .with_removed_attribute(Mesh::ATTRIBUTE_NORMAL);
    let wall = studio.mesh(bare, flat(GREEN), ORIGIN);
    // A map cannot be laid on it, so noise is used.
    let style = bare_shape(DissolveShape::texture(studio.add(Image::default())));
    for progress in [0.2, 0.5, 0.8] {
        studio.insert(wall, held(progress, &style));
        assert_near(studio.shoot().share(anywhere, is_green), 1.0 - progress, 0.05, progress);
    }
}

fn textured_bases_match_with_and_without_bindless(studio: &mut Studio) {
    let gpu = WgpuSettings {
        disabled_features: Some(
            WgpuFeatures::TEXTURE_BINDING_ARRAY | WgpuFeatures::BUFFER_BINDING_ARRAY,
        ),
        ..default()
    };
    let [with, without] = [studio, &mut Studio::new(Options { gpu, ..default() })].map(|studio| {
        studio.sun(Vec3::NEG_Z);
        let entities = [0.0, 1.0, 2.0].map(|index| {
            let base = rich_base(studio, index * 120.0);
            studio.mesh(
                ball(0.6).with_generated_tangents().unwrap(),
                base,
                at(index * 1.3 - 1.3, 0.0, 0.0),
            )
        });
        let whole = studio.shoot();
        entities.iter().for_each(|&entity| studio.insert(entity, held(1e-6, &default())));
        assert!(studio.shoot().differences(&whole) < 10, "each keeps its own textures");
        entities.iter().for_each(|&entity| studio.insert(entity, held(0.3, &default())));
        studio.shoot()
    });
    assert_eq!(with.differences(&without), 0);
}

fn the_edge_shows_its_colours_and_never_pops(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(BLUE), ORIGIN);
    let colors = vec![
        Color::linear_rgb(6.0, 0.0, 0.0),
        Color::linear_rgb(3.0, 3.0, 0.0),
        Color::linear_rgb(0.0, 0.5, 0.0),
    ];
    let edge = |width, contrast| Edge { width, colors: colors.clone(), contrast, ..default() };
    let swept = |contrast| DissolveStyle {
        edge: edge(0.4, contrast),
        ..bare_shape(DissolveShape::sweep(Vec3::X))
    };
    studio.insert(wall, held(0.5, &swept(1.0)));
    let picture = studio.shoot();
    for (x, expected) in [
        (-0.1, Vec3::ZERO),
        (0.05, Vec3::X * 6.0),
        (0.64, Vec3::new(3.0, 3.0, 0.0)),
        (1.2, Vec3::Y * 0.5),
        (1.7, Vec3::Z),
    ] {
        assert!(
            picture.at_place(x, 0.0).abs_diff_eq(expected, 0.05),
            "at {x}: {}",
            picture.at_place(x, 0.0)
        );
    }
    studio.insert(wall, held(0.5, &swept(4.0)));
    assert!(
        studio.shoot().count(|color| color.x > 1.0) < picture.count(|color| color.x > 1.0) * 2 / 3
    );

    for width in [0.0, 0.001, 0.05, 0.3, 1.0] {
        for (progress, most) in
            [(0.0, 0.0), (0.001, 0.02), (0.5, width * 1.3 + 0.02), (0.999, 0.01), (1.0, 0.0)]
        {
            studio.insert(
                wall,
                held(progress, &DissolveStyle { edge: edge(width, 1.0), ..bare_style() }),
            );
            let picture = studio.shoot();
            let glowing = picture.share(anywhere, |color| color.x + color.y > 0.45);
            assert!(picture.is_finite_and_not_negative());
            assert!(
                glowing <= if width == 0.0 { 0.0 } else { most },
                "width {width} at {progress}: {glowing}"
            );
        }
    }
}

fn scorch_runs_ahead_of_the_edge(studio: &mut Studio) {
    let scorch = Scorch { width: 0.25, color: RED, strength: 1.0, ..default() };
    studio.mesh(
        square(4.0),
        material(
            flat(BLUE),
            DissolveStyle { scorch, ..bare_shape(DissolveShape::sweep(Vec3::X)) },
            0.5,
        ),
        ORIGIN,
    );
    let picture = studio.shoot();
    assert!(picture.at_place(0.1, 0.0) == Vec3::X && picture.at_place(1.1, 0.0) == Vec3::Z);
}

fn the_interior_is_lit_or_coloured(studio: &mut Studio) {
    let back_half =
        |interior| DissolveStyle { interior, ..bare_shape(DissolveShape::sweep(Vec3::NEG_Z)) };
    for (tangents, normal_prepass) in [(false, false), (true, false), (true, true)] {
        studio.reset();
        if normal_prepass {
            studio.set_camera(NormalPrepass);
        }
        studio.sun(Vec3::NEG_Z);
        let mesh = if tangents { ball(1.5).with_generated_tangents().unwrap() } else { ball(1.5) };
        let sphere = studio.mesh(mesh, StandardMaterial::default(), ORIGIN);
        let outside = studio.shoot().at(64, 64).x;
        // The inside of the far side faces the sun just as the outside of the near side did.
        studio.insert(sphere, held(0.6, &back_half(Interior { tint: 0.0, ..default() })));
        assert_near(studio.shoot().at(64, 64).x, outside, 0.03, (tangents, normal_prepass));
        studio
            .insert(sphere, held(0.6, &back_half(Interior { color: RED, tint: 1.0, ..default() })));
        assert!(is_red(studio.shoot().at(64, 64)));
        studio.insert(sphere, held(0.6, &back_half(Interior { visible: false, ..default() })));
        assert_eq!(studio.shoot().count(is_lit), 0);
    }
}

fn an_open_mesh_does_not_pop_its_back(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN.looking_to(Vec3::Z, Vec3::Y));
    let shares = [0.0, 0.002, 0.05, 0.3].map(|progress| {
        studio.insert(wall, held(progress, &bare_style()));
        studio.shoot().share(anywhere, is_green)
    });
    assert!(
        shares[0] == 0.0 && shares[1] < 0.03 && shares[2] < 0.5 && shares[3] > 0.6,
        "{shares:?}"
    );
}
