//! The two ways to dissolve: a component that animates, and a material that stands still.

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
    mut dissolves: ResMut<Assets<DissolveMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.9))),
        MeshMaterial3d(materials.add(Color::srgb(0.2, 0.45, 0.8))),
        Transform::from_xyz(-1.2, 1.0, 0.0),
        Dissolve::vanish(3.0).ping_pong(),
    ));

    commands.spawn((
        Mesh3d(meshes.add(Cuboid::from_length(1.4))),
        MeshMaterial3d(dissolves.add(DissolveMaterial {
            base: Color::srgb(0.8, 0.75, 0.65).into(),
            style: DissolveStyle::default(),
            progress: 0.25,
        })),
        Transform::from_xyz(1.2, 0.71, 0.0).with_rotation(Quat::from_rotation_y(0.5)),
    ));

    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(50.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.3, 0.33))),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-3.0, 4.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        // Optional: it makes both effects cheaper. On WebGL2, Bevy allows it only with `Msaa::Off`.
        DepthPrepass,
        Transform::from_xyz(0.0, 2.4, 5.0).looking_at(Vec3::Y * 0.7, Vec3::Y),
    ));
}
