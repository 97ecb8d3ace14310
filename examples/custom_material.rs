//! A toon material of the game's own dissolves beside Bevy's. `assets/shaders/toon.wesl` has the
//! shader's half.

mod common;

use bevy::{prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef};
use bevy_material_fx::prelude::*;
use common::{figure::Figure, stage};

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct ToonMaterial {
    #[uniform(0)]
    color: LinearRgba,
}

impl Material for ToonMaterial {
    fn fragment_shader() -> ShaderRef {
        "shaders/toon.wesl".into()
    }
}

fn main() -> AppExit {
    App::new()
        .add_plugins((
            common::default_plugins,
            MaterialFxPlugin::default(),
            common::inspector,
            common::trooper::plugin,
        ))
        .add_plugins((
            MaterialPlugin::<ToonMaterial>::default(),
            DissolvePlugin::<ToonMaterial>::default(),
        ))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(0.0, 1.7, 3.6), Vec3::Y * 0.9), spawn_pair),
        )
        .run()
}

fn spawn_pair(
    mut commands: Commands,
    figure: Res<Figure>,
    mut toons: ResMut<Assets<ToonMaterial>>,
) {
    let colors = [[0.5, 0.04, 0.03], [0.75, 0.75, 0.7], [0.3, 2.5, 4.0]];
    let materials = colors
        .map(|rgb| toons.add(ToonMaterial { color: LinearRgba::from_f32_array_no_alpha(rgb) }));
    let toon = figure.spawn_with(&mut commands, Transform::from_xyz(-0.8, 0.0, 0.0), materials);
    let standard = figure.spawn(&mut commands, Transform::from_xyz(0.8, 0.0, 0.0));
    for entity in [toon, standard] {
        commands.entity(entity).insert(Dissolve::vanish(4.0).with_seed(7).ping_pong());
    }
}
