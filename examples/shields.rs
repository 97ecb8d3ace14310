//! Turrets wear down three shields that share one material. Click a shield to hit it yourself.

mod common;

use bevy::{
    math::bounding::{BoundingSphere, RayCast3d},
    prelude::*,
};
use bevy_material_fx::prelude::*;
use common::{
    figure::{self, Figure},
    input::Pointer,
    stage::{self, Stage},
    turret,
};

const RADIUS: f32 = 1.35;

#[derive(Component)]
struct Recharging(Timer);

fn main() -> AppExit {
    App::new()
        .add_plugins((common::default_plugins, MaterialFxPlugin::default(), common::inspector))
        .add_plugins((figure::plugin, turret::plugin))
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
    let mesh = Mesh3d(stage.meshes.add(Sphere::new(RADIUS).mesh().uv(64, 32)));
    let material = MeshMaterial3d(fields.add(ForceFieldMaterial::hex()));
    let (green, gold) = (Color::srgb(0.2, 0.9, 0.4), Color::srgb(0.9, 0.7, 0.15));
    for (x, tint, reload) in [(-3.1, Some(green), 1.1), (0.0, None, 0.7), (3.1, Some(gold), 0.35)] {
        figure.spawn(&mut stage.commands, Transform::from_xyz(x, 0.0, 0.0));
        let field = ForceField { tint, transition: 0.9, ..ForceField::rising() };
        let shield = stage
            .commands
            .spawn((mesh.clone(), material.clone(), field, Transform::from_xyz(x, 0.8, 0.0)))
            .id();
        turret::spawn(&mut stage, Vec3::new(x * 0.6 + 1.0, 0.0, 3.2), shield, RADIUS, reload);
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
    shields: Query<(Entity, &Transform), With<ForceField>>,
) {
    if pointer.buttons.just_pressed(MouseButton::Left)
        && !pointer.is_on_panel()
        && let Some(cursor) = window.cursor_position()
        && let Ok(ray) = camera.0.viewport_to_world(camera.1, cursor)
    {
        let cast = RayCast3d::from_ray(ray, f32::MAX);
        let hits = shields.iter().filter_map(|(shield, at)| {
            Some((
                shield,
                cast.sphere_intersection_at(&BoundingSphere::new(at.translation, RADIUS))?,
            ))
        });
        if let Some((shield, distance)) = hits.min_by(|a, b| a.1.total_cmp(&b.1)) {
            commands
                .trigger(ForceFieldHit::new(shield, ray.get_point(distance)).with_strength(2.0));
        }
    }
}
