//! A plated floor, its lights, and a camera with bloom.

use bevy::{
    ecs::system::SystemParam, light::CascadeShadowConfigBuilder, math::Affine2,
    post_process::bloom::Bloom, prelude::*,
};

use super::{
    hard_surface,
    orbit::Orbit,
    sky::{SUNWARD, Sun},
};

#[derive(Component)]
pub struct Floor;

#[derive(SystemParam)]
pub struct Stage<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
    panels: Local<'s, Option<Handle<Image>>>,
}

/// A system that builds the stage, seen from `eye`.
pub fn seen_from(eye: Vec3, focus: Vec3) -> impl Fn(Stage) {
    move |mut stage| {
        let distance = eye.distance(focus);
        stage.commands.spawn((
            Camera3d::default(),
            Transform::from_translation(eye).looking_at(focus, Vec3::Y),
            Orbit(focus),
            Bloom { intensity: 0.2, ..Bloom::NATURAL },
            AmbientLight { brightness: 0.0, ..default() },
            DistanceFog {
                falloff: FogFalloff::Linear { start: distance * 1.3, end: distance * 4.5 },
                ..default()
            },
        ));
        stage.commands.spawn((
            Sun,
            DirectionalLight { shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder {
                num_cascades: 1,
                maximum_distance: distance * 2.4,
                ..default()
            }
            .build(),
            Transform::default().looking_to(-SUNWARD, Vec3::Y),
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
            base_color_texture: Some(stage.panels()),
            uv_transform: Affine2::from_scale(Vec2::splat(100.0)),
            perceptual_roughness: 0.75,
            reflectance: 0.3,
            ..default()
        };
        stage
            .solid(Plane3d::new(Vec3::Y, Vec2::splat(200.0)), floor, Transform::IDENTITY)
            .insert(Floor);
    }
}

impl Stage<'_, '_> {
    pub fn panels(&mut self) -> Handle<Image> {
        self.panels.get_or_insert_with(|| self.images.add(hard_surface::panels())).clone()
    }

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
