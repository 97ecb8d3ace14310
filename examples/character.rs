//! A skinned figure of several meshes is shot, burns away from the wound, and teleports back in.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{figure::Figure, stage};

fn main() -> AppExit {
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            common::trooper::plugin,
        ))
        .add_systems(Startup, (stage::seen_from(Vec3::new(1.2, 1.6, 3.2), Vec3::Y), spawn_hero))
        .add_observer(live_and_die)
        .run()
}

fn spawn_hero(mut commands: Commands, figure: Res<Figure>) {
    let hero = figure.spawn(&mut commands, Transform::IDENTITY);
    commands.entity(hero).insert((Name::new("Hero"), death()));
}

fn death() -> Dissolve {
    let wound = Vec3::new(0.1, 1.3, 0.15);
    Dissolve::vanish(2.5).with_style(DissolveStyle::burn()).with_origin(wound).with_delay(0.8)
}

fn live_and_die(done: On<DissolveFinished>, mut commands: Commands) {
    let next = if done.vanished {
        let arrival = Dissolve::appear(1.5).with_easing(EaseFunction::SineInOut);
        arrival.with_style(DissolveStyle::teleport()).with_delay(1.2)
    } else {
        death()
    };
    commands.entity(done.entity).insert(next);
}
