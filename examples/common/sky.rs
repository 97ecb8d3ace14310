//! Day and night: the sun, the fog, and a sky for things to reflect. Press N to switch.

use bevy::{
    light::Skybox,
    prelude::*,
    render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    },
};

use super::{Arguments, input::Keys};

#[derive(Resource, Clone, Copy, PartialEq)]
pub enum Hour {
    Day,
    Night,
}

/// On the stage's own light.
#[derive(Component)]
pub struct Sun;

/// Toward the sun.
pub const SUNWARD: Vec3 = vec3(-0.62, 0.66, 0.42);

/// Its colours are relative to `brightness`, so that eight bits are enough by night.
struct Sky {
    zenith: Vec3,
    horizon: Vec3,
    ground: Vec3,
    brightness: f32,
    sun: Color,
    illuminance: f32,
    /// How much brighter its light is than it looks, as on a film set.
    fill: f32,
}

const DAY: Sky = Sky {
    zenith: vec3(0.1, 0.27, 0.68),
    horizon: vec3(0.62, 0.7, 0.8),
    ground: vec3(0.16, 0.15, 0.14),
    brightness: 1.0,
    sun: Color::srgb(1.0, 0.94, 0.84),
    illuminance: 6500.0,
    fill: 0.7,
};

const NIGHT: Sky = Sky {
    zenith: vec3(0.03, 0.06, 0.2),
    horizon: vec3(0.3, 0.42, 0.8),
    ground: vec3(0.08, 0.08, 0.1),
    brightness: 0.06,
    sun: Color::srgb(0.9, 0.9, 1.0),
    illuminance: 2000.0,
    fill: 6.0,
};

impl Sky {
    /// `blur` runs from 0, for a mirror, to 1.
    fn toward(&self, direction: Vec3, blur: f32) -> Vec3 {
        let beyond = if direction.y > 0.0 { self.zenith } else { self.ground };
        let haze = (-(direction.y.abs() - 0.02).max(0.0) * 5.0.lerp(1.5, blur)).exp();
        beyond.lerp(self.horizon, haze)
    }

    /// Each mip is more blurred than the last.
    fn cube_map(&self, side: u32, least_blur: f32) -> Image {
        let mut bytes = Vec::new();
        // Each face's direction, and those of its right and its bottom.
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        for axes in [[x, -z, -y], [-x, z, -y], [y, x, z], [-y, x, -z], [z, x, -y], [-z, -x, -y]] {
            for level in 0..=side.ilog2() {
                let (size, blur) = (side >> level, level as f32 / side.ilog2() as f32);
                for texel in 0..size * size {
                    let at = (uvec2(texel % size, texel / size).as_vec2() + 0.5) / size as f32
                        * 2.0
                        - 1.0;
                    let direction = (axes[0] + axes[1] * at.x + axes[2] * at.y).normalize();
                    let light = self.toward(direction, blur.max(least_blur));
                    bytes.extend(Srgba::from(LinearRgba::from_vec3(light)).to_u8_array());
                }
            }
        }
        let size = Extent3d { width: side, height: side, depth_or_array_layers: 6 };
        let mut image =
            Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, default());
        image.data = Some(bytes);
        image.texture_descriptor.mip_level_count = side.ilog2() + 1;
        let dimension = Some(TextureViewDimension::Cube);
        image.texture_view_descriptor = Some(TextureViewDescriptor { dimension, ..default() });
        image
    }
}

pub fn plugin(app: &mut App) {
    let is_day = app.world().resource::<Arguments>().day;
    app.insert_resource(if is_day { Hour::Day } else { Hour::Night })
        .add_systems(Update, (switch, light_the_stage.run_if(resource_changed::<Hour>)).chain());
}

fn switch(keys: Keys, mut hour: ResMut<Hour>) {
    if keys.just_pressed(KeyCode::KeyN) {
        *hour = if *hour == Hour::Day { Hour::Night } else { Hour::Day };
    }
}

fn light_the_stage(
    mut commands: Commands,
    mut cameras: Query<(Entity, &mut DistanceFog)>,
    mut suns: Query<&mut DirectionalLight, With<Sun>>,
    mut images: ResMut<Assets<Image>>,
    hour: Res<Hour>,
) {
    let sky = if *hour == Hour::Day { DAY } else { NIGHT };
    // At Bevy's default exposure, this shows a colour as it is.
    let brightness = 1000.0 * sky.brightness;
    let light = EnvironmentMapLight {
        specular_map: images.add(sky.cube_map(64, 0.0)),
        diffuse_map: images.add(sky.cube_map(8, 1.0)),
        intensity: brightness * sky.fill,
        ..default()
    };
    for (camera, mut fog) in &mut cameras {
        fog.color = LinearRgba::from_vec3(sky.horizon * sky.brightness).into();
        let skybox = Skybox { image: Some(light.specular_map.clone()), brightness, ..default() };
        commands.entity(camera).insert((skybox, light.clone()));
    }
    for mut sun in &mut suns {
        (sun.color, sun.illuminance) = (sky.sun, sky.illuminance);
    }
}
