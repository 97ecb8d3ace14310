//! Turrets wear down a skin, a bubble and two merged domes, which share one material. Click a
//! shield to hit it yourself.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{
    figure::Figure,
    input::Pointer,
    stage::{self, Stage},
    turret::{self, Aim},
};

#[derive(Component)]
struct Recharging(Timer);

fn main() -> AppExit {
    App::new()
        .add_plugins((common::default_plugins, MaterialFxPlugin::default(), common::inspector))
        .add_plugins((common::trooper::plugin, turret::plugin))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(0.0, 3.2, 7.5), Vec3::Y * 0.7), spawn_shields),
        )
        .add_systems(Update, (shoot_on_click, recharge))
        .add_observer(take_damage)
        .add_observer(|down: On<ForceFieldDown>, mut commands: Commands| {
            commands
                .entity(down.entity)
                .insert(Recharging(Timer::from_seconds(1.5, TimerMode::Once)));
        })
        .run()
}

fn spawn_shields(
    mut stage: Stage,
    figure: Res<Figure>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
) {
    let look = fields.add(ForceFieldMaterial::hex());
    let (green, gold) = (Color::srgb(0.2, 0.9, 0.4), Color::srgb(0.9, 0.7, 0.15));
    let rising = |tint| ForceField { tint, transition: 0.9, ..ForceField::rising() };
    let guard = |stage: &mut Stage, shield, point: Vec3, spread, reload| {
        let foot = Vec3::new(point.x * 0.6 + 1.0, 0.0, 3.2);
        turret::spawn(stage, foot, shield, Aim { point, spread }, reload);
    };

    for (x, shell, tint, spread) in [
        (-3.2, ForceFieldShell::bubble(look.clone()), green, 0.4),
        (-1.2, ForceFieldShell::skin(look.clone()), gold, 0.15),
    ] {
        let hero = figure.spawn(&mut stage.commands, Transform::from_xyz(x, 0.0, 1.0));
        stage.commands.entity(hero).insert((shell, rising(Some(tint))));
        guard(&mut stage, hero, Vec3::new(x, 1.2, 1.0), spread, 0.7);
    }

    let dome =
        (Mesh3d(stage.meshes.add(Sphere::new(1.35))), MeshMaterial3d(look), ForceFieldGroup(1));
    for (x, reload) in [(1.3, 0.5), (3.1, 1.1)] {
        figure.spawn(&mut stage.commands, Transform::from_xyz(x, 0.0, 0.0));
        let place = Transform::from_xyz(x, 0.8, 0.0);
        let shield = stage.commands.spawn((dome.clone(), rising(None), place)).id();
        guard(&mut stage, shield, Vec3::new(x, 1.3, 0.0), 0.5, reload);
    }
}

fn take_damage(hit: On<ForceFieldHit>, mut shields: Query<&mut ForceField>) {
    if let Ok(mut shield) = shields.get_mut(hit.entity) {
        shield.health -= 0.125 * hit.strength;
    }
}

fn recharge(
    mut commands: Commands,
    mut shields: Query<(Entity, &mut ForceField, &mut Recharging)>,
    time: Res<Time>,
) {
    for (entity, mut shield, mut recharging) in &mut shields {
        if recharging.0.tick(time.delta()).is_finished() {
            shield.health = 1.0;
            commands.entity(entity).remove::<Recharging>();
        }
    }
}

fn shoot_on_click(
    mut commands: Commands,
    pointer: Pointer,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut fields: ForceFieldRayCast,
) {
    if pointer.buttons.just_pressed(MouseButton::Left)
        && !pointer.is_on_panel()
        && let Some(cursor) = window.cursor_position()
        && let Ok(ray) = camera.0.viewport_to_world(camera.1, cursor)
        && let Some(hit) = fields.cast(ray)
    {
        commands.trigger(ForceFieldHit::new(hit.entity, hit.point).with_strength(2.0));
    }
}
