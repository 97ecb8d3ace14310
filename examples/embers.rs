//! Sparks, smoke, flakes and shards. Embers gather as a model appears, and outlive one that is despawned.

mod common;

use bevy::prelude::*;
use bevy_material_fx::{EmberKind, Embers, prelude::*};
use common::{figure::Figure, stage};

fn main() -> AppExit {
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            common::trooper::plugin,
        ))
        .add_systems(Startup, stage::seen_from(Vec3::new(0.0, 1.7, 4.6), Vec3::Y * 1.1))
        .add_systems(Update, respawn.run_if(not(any_with_component::<Dissolve>)))
        .run()
}

fn respawn(mut commands: Commands, figure: Res<Figure>) {
    let snow = Embers {
        kind: EmberKind::Ash,
        count: 1200,
        size: 0.006,
        lifetime: 1.6,
        colors: vec![Color::linear_rgb(2.0, 3.0, 4.0), Color::srgba(0.7, 0.85, 1.0, 0.0)],
        drift: Vec3::new(0.1, 0.2, 0.0),
        turbulence: 0.25,
        ..default()
    };
    let frost = DissolveStyle { ember_layers: vec![snow], ..DissolveStyle::freeze() };
    for (x, dissolve) in [
        (-1.9, Dissolve::vanish(3.0).with_style(DissolveStyle::burn())),
        (-0.2, Dissolve::vanish(3.0).with_style(DissolveStyle::disintegrate())),
        (1.9, Dissolve::appear(2.2).with_style(frost)),
    ] {
        let entity = figure.spawn(&mut commands, Transform::from_xyz(x, 0.0, 0.0));
        commands.entity(entity).insert(dissolve.then_despawn()).observe(leave_again);
    }
}

fn leave_again(done: On<DissolveFinished>, mut commands: Commands) {
    if !done.vanished {
        let fade = Dissolve::vanish(0.6).with_style(DissolveStyle::fade()).with_delay(1.4);
        commands.entity(done.entity).insert(fade.then_despawn());
    }
}
