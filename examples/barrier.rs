//! A figure in a second skin walks through a doorway field, which glows where it is touched.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{
    figure::Figure,
    stage::{self, Stage},
};

#[derive(Component)]
struct Walker;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            common::trooper::plugin,
        ))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(2.4, 1.9, 4.4), Vec3::Y * 1.2), spawn_doorway),
        )
        .add_systems(Update, walk_through)
        .run()
}

fn spawn_doorway(
    mut stage: Stage,
    figure: Res<Figure>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
) {
    for side in [-1.0, 1.0] {
        stage.block(Vec3::new(1.4, 2.5, 0.5), Vec3::X * side * 1.7, 0.0);
    }
    stage.block(Vec3::new(4.8, 0.5, 0.6), Vec3::Y * 2.5, 0.0);
    let door = (
        Mesh3d(stage.meshes.add(Rectangle::new(2.0, 2.5))),
        MeshMaterial3d(fields.add(ForceFieldMaterial::barrier())),
    );
    let door =
        stage.commands.spawn((Name::new("Door"), door, Transform::from_xyz(0.0, 1.25, 0.0))).id();

    let walker = figure.spawn(&mut stage.commands, Transform::IDENTITY);
    let chest = (ForceFieldTouch::new(door), Transform::from_xyz(0.0, 1.3, 0.0));
    stage
        .commands
        .entity(walker)
        .insert((Walker, ForceFieldShell::skin(ForceFieldMaterial::hex())))
        .with_child(chest);
}

fn walk_through(
    mut commands: Commands,
    mut walker: Single<&mut Transform, With<Walker>>,
    touch: Single<&ForceFieldTouch>,
    time: Res<Time>,
) {
    let before = walker.translation.z;
    walker.translation.z = (time.elapsed_secs() * 0.7 + 1.0) % 4.0 - 2.0;
    if before < -0.15 && walker.translation.z >= -0.15 {
        commands.trigger(ForceFieldHit::new(touch.field, Vec3::Y * 1.3));
    }
}
