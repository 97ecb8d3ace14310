//! A tiled floor at dusk, its lights, and a camera with bloom.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    light::CascadeShadowConfigBuilder,
    math::Affine2,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::orbit::Orbit;

const DUSK: Color = Color::srgb(0.055, 0.07, 0.115);

#[derive(SystemParam)]
pub struct Stage<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

/// A system that builds the stage, seen from `eye`.
pub fn seen_from(eye: Vec3, focus: Vec3) -> impl Fn(Stage) {
    move |mut stage| {
        let distance = eye.distance(focus);
        stage.commands.insert_resource(ClearColor(DUSK));
        stage.commands.spawn((
            Camera3d::default(),
            Transform::from_translation(eye).looking_at(focus, Vec3::Y),
            Orbit(focus),
            Bloom { intensity: 0.2, ..Bloom::NATURAL },
            AmbientLight { color: Color::srgb(0.6, 0.7, 1.0), brightness: 140.0, ..default() },
            DistanceFog {
                color: DUSK,
                falloff: FogFalloff::Linear { start: distance * 1.1, end: distance * 3.0 },
                ..default()
            },
        ));
        stage.commands.spawn((
            DirectionalLight {
                color: Color::srgb(1.0, 0.86, 0.72),
                illuminance: 2600.0,
                shadow_maps_enabled: true,
                ..default()
            },
            CascadeShadowConfigBuilder {
                num_cascades: 1,
                maximum_distance: distance * 2.4,
                ..default()
            }
            .build(),
            Transform::from_xyz(-4.0, 5.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        // WebGL2 has room for only one directional light.
        stage.commands.spawn((
            PointLight {
                color: Color::srgb(0.4, 0.55, 1.0),
                intensity: 9e4 * distance * distance,
                range: distance * 6.0,
                ..default()
            },
            Transform::from_translation(focus + Vec3::new(1.2, 1.0, -0.4) * distance),
        ));

        let floor = StandardMaterial {
            base_color: Color::srgb(0.27, 0.28, 0.31),
            base_color_texture: Some(stage.images.add(tile())),
            uv_transform: Affine2::from_scale(Vec2::splat(200.0)),
            perceptual_roughness: 0.75,
            reflectance: 0.3,
            ..default()
        };
        stage.solid(Plane3d::new(Vec3::Y, Vec2::splat(200.0)), floor, Transform::IDENTITY);
    }
}

impl Stage<'_, '_> {
    pub fn solid(
        &mut self,
        mesh: impl Into<Mesh>,
        material: impl Into<StandardMaterial>,
        at: Transform,
    ) -> EntityCommands<'_> {
        self.commands.spawn((
            Mesh3d(self.meshes.add(mesh)),
            MeshMaterial3d(self.materials.add(material)),
            at,
        ))
    }

    /// A block of stone standing on `foot`.
    pub fn block(&mut self, size: Vec3, foot: Vec3, turn: f32) -> EntityCommands<'_> {
        let at = Transform::from_translation(foot + Vec3::Y * size.y / 2.0)
            .with_rotation(Quat::from_rotation_y(turn));
        self.solid(Cuboid::from_size(size), stone(), at)
    }

    pub fn lamp(&mut self, color: LinearRgba, size: Vec3, at: Vec3) -> EntityCommands<'_> {
        let material = StandardMaterial { base_color: Color::BLACK, emissive: color, ..default() };
        self.solid(Cuboid::from_size(size), material, Transform::from_translation(at))
    }
}

pub fn stone() -> StandardMaterial {
    StandardMaterial {
        base_color: Color::srgb(0.33, 0.33, 0.36),
        perceptual_roughness: 0.85,
        ..default()
    }
}

/// Four flagstones, with mips so that the floor does not sparkle in the distance.
fn tile() -> Image {
    const SIDE: u32 = 256;
    let flagstones = image::GrayImage::from_fn(SIDE, SIDE, |x, y| {
        let is_joint = x % (SIDE / 2) < 3 || y % (SIDE / 2) < 3;
        let shade = [235, 205, 215, 250][(x * 2 / SIDE + y * 2 / SIDE * 2) as usize];
        image::Luma([if is_joint { 105 } else { shade }])
    });
    let mips = (0..=SIDE.ilog2()).flat_map(|level| {
        let mip = image::imageops::thumbnail(&flagstones, SIDE >> level, SIDE >> level);
        mip.into_raw().into_iter().flat_map(|grey| [grey, grey, grey, 255])
    });
    let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(
        size,
        TextureDimension::D2,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    image.data = Some(mips.collect());
    image.texture_descriptor.mip_level_count = SIDE.ilog2() + 1;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat).set_anisotropic_filter(8);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
