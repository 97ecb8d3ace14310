//! Dissolving into another look: a tower is built from its hologram, a figure turns to stone, and
//! another cloaks.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{
    figure::Figure,
    stage::{self, Stage},
};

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
            (stage::seen_from(Vec3::new(0.6, 2.0, 5.2), Vec3::Y * 1.15), build, petrify, cloak),
        )
        .run()
}

fn build(mut stage: Stage, mut fields: ResMut<Assets<ForceFieldMaterial>>) {
    let hologram = fields.add(ForceFieldMaterial::hologram());
    let tower = spawn_tower(&mut stage, Transform::from_xyz(-1.9, 0.0, -0.4));
    stage.commands.entity(tower).insert((
        Dissolve::appear(4.0).with_style(DissolveStyle::construct()).ping_pong(),
        DissolveInto(hologram),
    ));
}

fn petrify(mut stage: Stage, figure: Res<Figure>) {
    let stone = stage.materials.add(stage::stone());
    let victim = figure.spawn(&mut stage.commands, Transform::from_xyz(0.2, 0.0, 0.4));
    stage.commands.entity(victim).insert((
        Name::new("Statue"),
        Dissolve::vanish(4.0).with_style(DissolveStyle::petrify()).ping_pong(),
        DissolveInto(stone),
    ));
}

fn cloak(
    mut commands: Commands,
    figure: Res<Figure>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
) {
    let shimmer = fields.add(ForceFieldMaterial::cloak());
    let spy = figure.spawn(&mut commands, Transform::from_xyz(1.9, 0.0, 0.0));
    commands.entity(spy).insert((
        Name::new("Spy"),
        Dissolve::vanish(4.0).with_style(DissolveStyle::cloak()).ping_pong(),
        DissolveInto(shimmer),
    ));
}

/// A watchtower, with a lamp that comes on as it is built.
fn spawn_tower(stage: &mut Stage, at: Transform) -> Entity {
    let (plaster, timber) = (Color::srgb(0.78, 0.72, 0.62), Color::srgb(0.3, 0.19, 0.11));
    let up = |height| Transform::from_xyz(0.0, height, 0.0);
    let roof = Cone::new(0.95, 0.6).mesh().resolution(4).build().with_duplicated_vertices();
    let mut parts = vec![
        stage.block(Vec3::new(1.3, 0.2, 1.3), Vec3::ZERO, 0.0).id(),
        stage.solid(Cuboid::new(0.95, 1.3, 0.95), plaster, up(0.85)).id(),
        stage.solid(Cuboid::new(0.34, 0.6, 1.0), timber, up(0.5)).id(),
        stage.solid(Cuboid::new(1.25, 0.1, 1.25), timber, up(1.55)).id(),
        stage
            .solid(
                roof.with_computed_flat_normals(),
                Color::srgb(0.55, 0.17, 0.1),
                up(2.5).with_rotation(Quat::from_rotation_y(0.785)),
            )
            .id(),
        stage.lamp(LinearRgba::rgb(9.0, 5.0, 1.5), Vec3::splat(0.14), Vec3::Y * 1.95).id(),
    ];
    for (x, z) in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)] {
        parts.push(
            stage.solid(Cuboid::new(0.1, 2.0, 0.1), timber, Transform::from_xyz(x, 1.2, z)).id(),
        );
    }
    let light = PointLight { color: Color::srgb(1.0, 0.7, 0.35), intensity: 6e3, ..default() };
    parts.push(stage.commands.spawn((light, up(1.95))).id());
    let at = at.with_rotation(Quat::from_rotation_y(0.6));
    stage.commands.spawn((Name::new("Tower"), at, Visibility::default())).add_children(&parts).id()
}
