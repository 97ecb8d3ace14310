//! Scenes of the kinds that Bevy's own 3D and shader examples have.

use bevy::{
    anti_alias::fxaa::Fxaa,
    camera::{
        Hdr, RenderTarget, Viewport,
        visibility::{RenderLayers, VisibilityRange},
    },
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
        tonemapping::Tonemapping,
    },
    light::{ClusteredDecal, FogVolume, VolumetricFog, VolumetricLight},
    mesh::MeshTag,
    pbr::{
        DefaultOpaqueRendererMethod, ScreenSpaceTransmission,
        decal::{ForwardDecal, ForwardDecalMaterial, ForwardDecalMaterialExt},
    },
    prelude::*,
    render::{occlusion_culling::OcclusionCulling, render_resource::TextureFormat},
};

use crate::{game_materials::*, headless, props::*, studio::Studio};

pub struct Scene {
    pub name: &'static str,
    /// The first builds it, and each of the others changes it while it runs.
    pub steps: &'static [fn(&mut Studio)],
}

macro_rules! scenes {
    ($($first:ident $(+ $step:expr)*),* $(,)?) => {
        &[$(Scene { name: stringify!($first), steps: &[$first $(, $step)*] }),*]
    };
}

pub const MATERIALS: &[Scene] = scenes![
    every_alpha_mode + multisample,
    custom_vertex_shader + multisample,
    custom_vertex_layout,
    specialized_pipeline,
    mesh_tags,
    lightmaps,
    decals,
    layered_glass,
    blended_glass,
    coplanar_blends + (|studio| studio.step(0.0)),
    deferred_material_on_a_forward_camera,
    figure_with_a_shadow_and_a_range,
];

pub const CAMERAS: &[Scene] = scenes![mirror, unlike_cameras_on_one_target, two_passes];

pub const SWITCHED: Scene = Scene {
    name: "switched",
    steps: &[
        figure_with_a_shadow_and_a_range,
        multisample,
        |studio| studio.set_camera(DepthPrepass),
        |studio| studio.set_camera((Msaa::Off, NormalPrepass)),
        |studio| studio.unset_camera::<(DepthPrepass, NormalPrepass)>(),
        |studio| studio.set_camera(OrderIndependentTransparencySettings::default()),
        |studio| studio.unset_camera::<OrderIndependentTransparencySettings>(),
        |studio| studio.set_camera((DepthPrepass, DeferredPrepass)),
        |studio| studio.unset_camera::<DeferredPrepass>(),
        |studio| studio.set_camera(OcclusionCulling),
        |studio| studio.unset_camera::<(OcclusionCulling, DepthPrepass)>(),
        volumetric_fog,
        |studio| studio.unset_camera::<(VolumetricFog, Hdr)>(),
        |studio| studio.set_camera((Tonemapping::TonyMcMapface, Fxaa::default())),
        // Last, because Bevy fails when it is removed again.
        |studio| studio.set_camera((DepthPrepass, MotionVectorPrepass)),
    ],
};

pub const ATMOSPHERE: Scene = Scene { name: "atmosphere", steps: &[glass_under_an_atmosphere] };

fn multisample(studio: &mut Studio) {
    studio.set_camera(Msaa::Sample4);
}

fn wall(studio: &mut Studio) {
    studio.backdrop(|uv| Color::linear_rgb(uv.x, uv.y, 0.1));
}

fn leaf(studio: &mut Studio) -> Handle<Image> {
    studio.add(image(UVec2::splat(16), TextureFormat::Rgba8Unorm, |uv| {
        GREEN.with_alpha((1.6 - 4.0 * uv.distance(Vec2::splat(0.5))).clamp(0.0, 1.0))
    }))
}

fn every_alpha_mode(studio: &mut Studio) {
    use AlphaMode::*;

    wall(studio);
    let base_color_texture = Some(leaf(studio));
    let modes = [Opaque, Mask(0.5), Blend, Premultiplied, AlphaToCoverage, Add, Multiply];
    for (index, alpha_mode) in modes.into_iter().enumerate() {
        let base_color_texture = base_color_texture.clone();
        let material = StandardMaterial { alpha_mode, base_color_texture, ..flat(Color::WHITE) };
        studio.mesh(
            square(0.8),
            material,
            at((index % 3) as f32 * 0.9 - 1.5, (index / 3) as f32 - 1.0, 0.0),
        );
    }
}

fn custom_vertex_shader(studio: &mut Studio) {
    wall(studio);
    let banner = Plane3d::new(Vec3::Z, Vec2::new(0.7, 1.5)).mesh().subdivisions(12);
    studio.mesh(banner, Wavy {}, at(-0.7, 0.0, 0.0));
}

fn custom_vertex_layout(studio: &mut Studio) {
    let mesh = Mesh::from(square(2.0)).with_inserted_attribute(SHADE, vec![0.0, 0.3, 0.6, 1.0_f32]);
    studio.mesh(mesh, OwnLayout {}, at(-0.7, 0.0, 0.0));
}

fn specialized_pipeline(studio: &mut Studio) {
    studio.mesh(ball(1.1), Outline {}, at(-0.7, 0.0, 0.0));
    studio.mesh(ball(1.0), StandardMaterial { depth_bias: 9.0, ..flat(RED) }, at(-0.7, 0.0, 0.0));
}

fn mesh_tags(studio: &mut Studio) {
    for tag in 1..4 {
        let tagged = studio.mesh(square(0.8), Tagged {}, at(tag as f32 - 2.6, 0.0, 0.0));
        studio.insert(tagged, MeshTag::new(tag));
    }
}

fn lightmaps(studio: &mut Studio) {
    studio.lightmapped_tiles(at(-0.7, 0.0, 0.0).with_scale(Vec3::splat(0.8)));
}

fn decals(studio: &mut Studio) {
    studio.set_camera((DepthPrepass, perspective(4.0, 10.0)));
    studio.shadow_wall();
    let leaf = Some(leaf(studio));
    let base = StandardMaterial { base_color_texture: leaf.clone(), ..default() };
    let extension = ForwardDecalMaterialExt::default();
    let material = MeshMaterial3d(studio.add(ForwardDecalMaterial { base, extension }));
    let upright = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    studio.spawn((ForwardDecal, material, at(-1.0, 1.0, -1.9).with_rotation(upright)));
    studio.spawn((ClusteredDecal { base_color_texture: leaf, ..default() }, at(-1.0, -1.0, -2.0)));
}

fn glass(base_color: Color) -> StandardMaterial {
    StandardMaterial {
        base_color,
        specular_transmission: 1.0,
        perceptual_roughness: 0.0,
        ..default()
    }
}

/// Each pane has a step of its own, so that the far one shows through the near one.
fn layered_glass(studio: &mut Studio) {
    wall(studio);
    studio.set_camera(ScreenSpaceTransmission { steps: 2, ..default() });
    studio.mesh(square(1.5), glass(Color::linear_rgb(1.0, 0.2, 1.0)), at(-1.0, 0.3, 1.0));
    studio.mesh(square(1.5), glass(Color::linear_rgb(0.5, 1.0, 1.0)), at(-0.5, -0.3, 2.0));
}

/// It reads Bevy's copy of the screen, and nothing of the game's has that made.
fn blended_glass(studio: &mut Studio) {
    wall(studio);
    let pane = StandardMaterial { alpha_mode: AlphaMode::Blend, ..glass(Color::WHITE) };
    studio.mesh(square(2.0), pane, at(-0.7, 0.0, 1.0));
}

/// Bevy draws them in the order that it met them, frame after frame.
fn coplanar_blends(studio: &mut Studio) {
    for color in [RED, GREEN, Color::WHITE] {
        let layer =
            StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(color.with_alpha(0.5)) };
        studio.mesh(square(2.0), layer, at(-0.7, 0.0, 1.0));
        studio.settle();
    }
}

fn deferred_material_on_a_forward_camera(studio: &mut Studio) {
    wall(studio);
    studio.settle();
    studio.world().insert_resource(DefaultOpaqueRendererMethod::deferred());
    studio.mesh(square(2.0), flat(RED), at(-0.7, 0.0, 0.0));
}

fn figure_with_a_shadow_and_a_range(studio: &mut Studio) {
    studio.shadow_wall();
    let figure = studio.figure(at(-1.5, -1.0, 0.0));
    // One mesh is kept. Where two cross, their depths can tie, and any other mesh in the scene can
    // change which of them Bevy draws last.
    let children = studio.entity(figure).get::<Children>().unwrap().to_vec();
    for mesh in children.into_iter().rev().take(2) {
        studio.world().despawn(mesh);
    }
    let fading = studio.mesh(ball(0.4), StandardMaterial::default(), at(-1.5, 1.4, 0.0));
    let range = VisibilityRange { start_margin: 0.0..0.0, end_margin: 8.0..12.0, use_aabb: false };
    studio.insert(fading, range);
    let pane = StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(RED.with_alpha(0.5)) };
    studio.mesh(square(1.0), pane, at(-1.0, 0.0, 1.0));
}

fn volumetric_fog(studio: &mut Studio) {
    studio.set_camera(VolumetricFog { step_count: 4, ..default() });
    studio.spawn((FogVolume::default(), at(-1.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))));
    let sun = studio.sun(Vec3::NEG_Z);
    studio.insert(sun, VolumetricLight);
}

fn mirror(studio: &mut Studio) {
    let reflection = studio.add(headless::target(UVec2::splat(64), TextureFormat::Rgba16Float));
    let camera = studio.spawn_camera();
    studio.insert(
        camera,
        (
            Camera { order: -1, invert_culling: true, ..default() },
            RenderTarget::from(reflection.clone()),
            RenderLayers::layer(2),
            at(0.0, 0.0, 10.0).with_scale(Vec3::new(-1.0, 1.0, 1.0)),
        ),
    );
    let ring = studio.mesh(Torus::new(0.5, 1.5), flat(RED), ORIGIN.looking_to(Vec3::ONE, Vec3::Y));
    // One-sided, so that it shows which faces are culled.
    let card = studio.mesh(square(3.0), flat(GREEN), at(0.0, 0.0, -2.0));
    for reflected in [ring, card] {
        studio.insert(reflected, RenderLayers::layer(2));
    }
    let pane = StandardMaterial { base_color_texture: Some(reflection), ..flat(Color::WHITE) };
    studio.mesh(square(2.4), pane, at(-0.7, 0.0, 0.0));
}

/// A minimap, which differs from the main view in MSAA and HDR.
fn unlike_cameras_on_one_target(studio: &mut Studio) {
    wall(studio);
    studio.retarget(UVec2::splat(128), TextureFormat::Rgba8UnormSrgb);
    studio.mesh(ball(1.0), flat(RED), at(-0.7, 0.0, 0.0));
    let minimap = studio.spawn_camera();
    let viewport = Some(Viewport { physical_size: UVec2::new(30, 60), ..default() });
    studio.insert(minimap, (Camera { order: 1, viewport, ..default() }, Msaa::Sample4));
    studio.entity(minimap).remove::<Hdr>();
}

/// A second camera draws a held weapon over the first one's picture.
fn two_passes(studio: &mut Studio) {
    wall(studio);
    let overlay = studio.spawn_camera();
    let camera = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    studio.insert(overlay, (camera, RenderLayers::layer(1)));
    let weapon = studio.mesh(ball(0.8), flat(RED), at(-0.7, -1.0, -5.0));
    studio.insert(weapon, RenderLayers::layer(1));
}

/// Bevy leaves the order of its sky and its glass open, and more passes could tip it.
fn glass_under_an_atmosphere(studio: &mut Studio) {
    studio.set_camera(perspective(4.0, 10.0));
    crate::cameras::settings::add_atmosphere(studio);
    studio.sun(Vec3::new(0.0, -1.0, -0.5));
    studio.mesh(square(2.0), glass(Color::WHITE), at(-0.7, 0.5, 0.0));
}
