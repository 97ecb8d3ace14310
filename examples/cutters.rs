//! A plane cuts a tower away and caps the cut, and a torch reveals what is hidden.

mod common;

use bevy::prelude::*;
use bevy_material_fx::{Edge, prelude::*};
use common::stage::{self, Stage};

const TOWER: u32 = 1;
const SECRET: u32 = 2;

#[derive(Component)]
struct Cutaway;

#[derive(Component)]
struct Torch;

fn main() -> AppExit {
    App::new()
        .add_plugins((common::default_plugins, MaterialFxPlugin::default(), common::inspector))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(0.0, 4.2, 7.5), Vec3::Y * 1.2), spawn_tower, spawn_secret),
        )
        .add_systems(Update, (move_cutaway, sweep_torch))
        .run()
}

fn spawn_tower(mut stage: Stage) {
    let core = StandardMaterial { base_color: Color::srgb(0.75, 0.42, 0.16), ..stage::stone() };
    let core = CapMaterial(stage.materials.add(core));
    let tower = Transform::from_xyz(2.4, 1.6, 0.0);
    let scenery = Cuttable { layers: TOWER, ..default() };
    stage.solid(Cylinder::new(1.0, 3.2), Color::srgb(0.6, 0.62, 0.66), tower).insert((
        Name::new("Tower"),
        scenery,
        core,
    ));

    let plane = Cutter { layers: TOWER, softness: 0.0, ..Cutter::plane() };
    stage.commands.spawn((
        Name::new("Cutaway"),
        plane,
        tower.with_rotation(Quat::from_rotation_x(0.4)),
        Cutaway,
    ));
}

fn spawn_secret(mut stage: Stage) {
    let colors = vec![Color::linear_rgb(1.5, 5.0, 7.0), Color::linear_rgb(0.05, 0.6, 2.0)];
    let mut style = DissolveStyle { edge: Edge { colors, ..default() }, ..default() };
    style.interior.capped = true;
    let scenery = Cuttable { layers: SECRET, ..Cuttable::new(style) };
    let stairs = stage
        .commands
        .spawn((Name::new("Hidden stairs"), scenery, Transform::IDENTITY, Visibility::default()))
        .id();
    for step in 0..8 {
        let (size, foot) =
            (Vec3::new(0.55, 0.3 * (step + 1) as f32, 1.2), Vec3::X * (0.55 * step as f32 - 4.0));
        stage.block(size, foot, 0.0).insert(ChildOf(stairs));
    }

    let beam = Cutter { inverted: true, layers: SECRET, softness: 0.25, ..Cutter::cone(2.2, 8.0) };
    let light = SpotLight { intensity: 2.5e6, outer_angle: 0.3, inner_angle: 0.2, ..default() };
    stage.commands.spawn((
        Name::new("Torch"),
        beam,
        light,
        Transform::from_xyz(-3.0, 2.0, 4.5),
        Torch,
    ));
}

fn move_cutaway(mut plane: Single<&mut Transform, With<Cutaway>>, time: Res<Time>) {
    plane.translation.y = 1.7 + 0.9 * (time.elapsed_secs() * 0.7).cos();
}

fn sweep_torch(mut torch: Single<&mut Transform, With<Torch>>, time: Res<Time>) {
    let along = (time.elapsed_secs() * 0.6).sin();
    torch.look_at(Vec3::new(-2.0 + 1.5 * along, 1.0 + 0.6 * along, 0.0), Vec3::Y);
}
