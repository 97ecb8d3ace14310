//! A figure walks through a house, which opens wherever it would hide them.

mod common;

use bevy::{camera::ScalingMode, prelude::*};
use bevy_material_fx::prelude::*;
use common::{
    figure::Figure,
    house,
    stage::{self, Stage},
};

fn main() -> AppExit {
    let eye = house::MIDDLE + Vec3::new(14.0, 14.0, 14.0);
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            common::trooper::plugin,
        ))
        .add_systems(
            Startup,
            (stage::seen_from(eye, house::MIDDLE), make_isometric, spawn_level).chain(),
        )
        .add_systems(Update, house::walk)
        .run()
}

fn spawn_level(mut stage: Stage, figure: Res<Figure>) {
    let house = house::build(&mut stage);
    stage.commands.entity(house).insert(Cuttable::default());

    let player = figure.spawn(&mut stage.commands, Transform::IDENTITY);
    stage.commands.entity(player).insert((SeeThrough::new(2.0), house::Walker));
}

fn make_isometric(mut projection: Single<&mut Projection>) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 13.5 };
    **projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into();
}
