//! A force field is an ordinary material on an ordinary mesh.

mod common;

use bevy::{core_pipeline::prepass::DepthPrepass, post_process::bloom::Bloom, prelude::*};
use bevy_material_fx::prelude::*;

fn main() -> AppExit {
    App::new()
        // In a game: `DefaultPlugins`.
        .add_plugins((common::default_plugins, MaterialFxPlugin::default()))
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(1.5).mesh().uv(64, 32))),
        MeshMaterial3d(fields.add(ForceFieldMaterial::default())),
        Transform::from_xyz(0.0, 0.5, 0.0),
    ));

    let grey = MeshMaterial3d(materials.add(Color::srgb(0.3, 0.3, 0.33)));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(50.0)))), grey.clone()));
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::default())),
        grey,
        Transform::from_xyz(1.3, 0.5, 0.4),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 1500.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        // Optional: it makes both effects cheaper. On WebGL2, Bevy allows it only with `Msaa::Off`.
        DepthPrepass,
        Transform::from_xyz(0.0, 2.4, 5.5).looking_at(Vec3::Y * 0.7, Vec3::Y),
    ));
}
