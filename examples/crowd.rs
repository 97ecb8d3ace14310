//! Ten thousand cubes dissolve in a wave, each at its own progress, on one shared material.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::stage::{self, Stage};

const SIDE: i32 = 100;

fn main() -> AppExit {
    App::new()
        .add_plugins((common::default_plugins, MaterialFxPlugin::default(), common::inspector))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(9.0, 8.0, 16.0), Vec3::ZERO), spawn_crowd),
        )
        .add_systems(Update, wave)
        .run()
}

fn spawn_crowd(mut stage: Stage) {
    let mesh = Mesh3d(stage.meshes.add(Cuboid::from_length(0.7)));
    let material = MeshMaterial3d(stage.materials.add(Color::srgb(0.45, 0.55, 0.7)));
    let mut style = DissolveStyle::default();
    style.noise.size = 0.4;
    for index in 0..SIDE * SIDE {
        let at =
            IVec3::new(index % SIDE - SIDE / 2, 0, index / SIDE - SIDE / 2).as_vec3().with_y(0.36);
        let dissolve = Dissolve::at(0.0).with_style(style.clone());
        stage.commands.spawn((
            mesh.clone(),
            material.clone(),
            Transform::from_translation(at),
            dissolve,
        ));
    }
}

fn wave(mut crowd: Query<(&mut Dissolve, &Transform)>, time: Res<Time>) {
    for (mut dissolve, transform) in &mut crowd {
        let phase = transform.translation.length() * 0.45 - time.elapsed_secs() * 1.5;
        dissolve.set_progress(0.5 + 0.49 * phase.sin());
    }
}
