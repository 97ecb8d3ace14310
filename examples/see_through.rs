//! A capsule opens the walls between the camera and a walking player, and a plane cuts a tower away.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{
    figure::{self, Figure},
    stage::{self, Stage},
};

const WALLS: u32 = 1;
const TOWER: u32 = 2;

#[derive(Component)]
struct Player;

#[derive(Component)]
struct LineOfSight;

#[derive(Component)]
struct Cutaway;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            figure::plugin,
        ))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(0.0, 3.6, 8.5), Vec3::Y * 1.2), spawn_level),
        )
        .add_systems(Update, ((walk, keep_player_in_sight).chain(), move_cutaway))
        .run()
}

fn spawn_level(mut stage: Stage, figure: Res<Figure>) {
    let mut style = DissolveStyle::default();
    style.edge.colors = vec![Color::linear_rgb(1.5, 5.0, 7.0), Color::linear_rgb(0.05, 0.6, 2.0)];
    let house = (
        Name::new("House"),
        Cuttable::new(style),
        Transform::from_xyz(-1.8, 0.0, 0.0),
        Visibility::default(),
    );
    let house = stage.commands.spawn(house).id();
    for (size, foot) in [
        (Vec3::new(5.4, 2.6, 0.2), Vec3::Z * 1.5),
        (Vec3::new(5.4, 2.6, 0.2), Vec3::Z * -1.5),
        (Vec3::new(0.2, 2.6, 2.8), Vec3::X * 2.6),
        (Vec3::new(0.2, 2.6, 2.8), Vec3::X * -2.6),
        (Vec3::new(5.8, 0.2, 3.6), Vec3::Y * 2.6),
    ] {
        stage.block(size, foot, 0.0).insert(ChildOf(house));
    }
    let lamp = PointLight {
        color: Color::srgb(1.0, 0.75, 0.5),
        intensity: 150_000.0,
        range: 4.0,
        ..default()
    };
    stage.commands.spawn((lamp, Transform::from_xyz(-1.8, 2.2, 1.0)));
    let player = figure.spawn(&mut stage.commands, Transform::IDENTITY);
    stage.commands.entity(player).insert(Player);
    // The sun stays out, although the wall is open.
    let sight = Cutter { cuts_shadows: false, layers: WALLS, ..Cutter::capsule(1.15, 1.0) };
    stage.commands.spawn((Name::new("Line of sight"), sight, LineOfSight));

    let tower = Transform::from_xyz(3.2, 1.8, 0.5);
    stage
        .solid(Capsule3d::new(1.0, 1.6), Color::srgb(0.6, 0.62, 0.66), tower)
        .insert((Name::new("Tower"), Cuttable { layers: TOWER, ..default() }));
    stage.lamp(LinearRgba::rgb(0.5, 4.0, 1.5), Vec3::new(0.3, 2.4, 0.3), tower.translation);
    let tilt = tower.with_rotation(Quat::from_rotation_x(0.6));
    stage.commands.spawn((
        Name::new("Cutaway"),
        Cutter { layers: TOWER, softness: 0.3, ..Cutter::plane() },
        tilt,
        Cutaway,
    ));
}

fn walk(mut player: Single<&mut Transform, With<Player>>, time: Res<Time>) {
    let (sin, cos) = (time.elapsed_secs() * 0.5).sin_cos();
    player.translation = Vec3::new(-1.8 + 1.6 * sin, 0.0, 0.4 * cos);
    player.rotation = Quat::from_rotation_y((1.6 * cos).atan2(-0.4 * sin));
}

fn keep_player_in_sight(
    player: Single<&Transform, With<Player>>,
    camera: Single<&Transform, With<Camera>>,
    sight: Single<
        (&mut Transform, &mut Cutter),
        (With<LineOfSight>, Without<Player>, Without<Camera>),
    >,
) {
    let (mut transform, mut cutter) = sight.into_inner();
    // It stops short of the player, so that the wall behind stays whole.
    let end = (player.translation + Vec3::Y).move_towards(camera.translation, cutter.radius);
    transform.translation = end.midpoint(camera.translation);
    transform.rotation =
        Quat::from_rotation_arc(Vec3::Y, (camera.translation - end).normalize_or(Vec3::Y));
    cutter.length = end.distance(camera.translation);
}

fn move_cutaway(mut plane: Single<&mut Transform, With<Cutaway>>, time: Res<Time>) {
    plane.translation.y = 2.0 + 0.9 * (time.elapsed_secs() * 0.7).cos();
}
