//! Turrets whose bolts fly until they meet a shield.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_material_fx::prelude::*;

use super::{
    hard_surface::{loft, rod, slab},
    stage::Stage,
};

const BOLT_SPEED: f32 = 9.0;

#[derive(Component)]
pub struct Turret {
    shield: Entity,
    aim: Aim,
    reload: Timer,
    shots: u32,
}

/// Shots fall within `spread` of `point`.
#[derive(Clone, Copy)]
pub struct Aim {
    pub point: Vec3,
    pub spread: f32,
}

/// With the distance that it has left.
#[derive(Component)]
struct Bolt(f32);

#[derive(Resource)]
struct BoltAssets(Handle<Mesh>, Handle<StandardMaterial>);

pub fn plugin(app: &mut App) {
    let glow = StandardMaterial {
        base_color: Color::BLACK,
        emissive: LinearRgba::rgb(30.0, 5.0, 1.0),
        ..default()
    };
    let mesh = Mesh::from(Capsule3d::new(0.022, 0.45))
        .rotated_by(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let assets = BoltAssets(app.world_mut().add_asset(mesh), app.world_mut().add_asset(glow));
    app.insert_resource(assets).add_systems(Update, (fire, fly).chain());
}

/// A turret on a post at `foot`, which fires every `seconds` while `shield` is up.
pub fn spawn(stage: &mut Stage, foot: Vec3, shield: Entity, aim: Aim, seconds: f32) {
    let dark = Color::srgb(0.36, 0.38, 0.43);
    let base = loft(
        &[
            [0.0, 0.42, 0.42, 0.0],
            [0.12, 0.42, 0.42, 0.0],
            [0.3, 0.2, 0.2, 0.0],
            [0.62, 0.13, 0.13, 0.0],
        ],
        0.16,
    );
    let collar = rod(0.175, 0.02, Vec3::Y, [0.0, 0.45, 0.0]);
    stage.prop(vec![(dark, base)], vec![collar], Transform::from_translation(foot));
    let mut plates = vec![
        (Color::srgb(0.8, 0.2, 0.12), slab([0.34, 0.26, 0.52], [0.0, 0.0, 0.05])),
        (dark, rod(0.11, 0.46, Vec3::X, [0.0, -0.02, 0.08])),
    ];
    let mut muzzles = Vec::new();
    for x in [-0.07, 0.07] {
        plates.push((dark, rod(0.035, 0.5, Vec3::Z, [x, 0.0, -0.42])));
        muzzles.push(rod(0.042, 0.025, Vec3::Z, [x, 0.0, -0.6]));
    }
    let place = Transform::from_translation(foot + Vec3::Y * 0.72).looking_at(aim.point, Vec3::Y);
    let head = stage.prop(plates, muzzles, place);
    let mut reload = Timer::from_seconds(seconds, TimerMode::Repeating);
    reload.almost_finish();
    stage.commands.entity(head).insert(Turret { shield, aim, reload, shots: 0 });
}

fn fire(
    mut commands: Commands,
    mut turrets: Query<(&mut Transform, &mut Turret)>,
    shields: Query<&ForceField>,
    assets: Res<BoltAssets>,
    time: Res<Time>,
) {
    for (mut transform, mut turret) in &mut turrets {
        if turret.reload.tick(time.delta()).just_finished()
            && shields.get(turret.shield).is_ok_and(ForceField::is_up)
        {
            // The scatter repeats every four shots, so that a recording can loop.
            turret.shots += 1;
            let angle = (turret.shots % 4) as f32 * 2.4;
            let target = turret.aim.point + Vec2::from_angle(angle).extend(0.0) * turret.aim.spread;
            transform.look_at(target, Vec3::Y);
            commands.spawn((
                Bolt(2.0 * transform.translation.distance(target)),
                *transform,
                Mesh3d(assets.0.clone()),
                MeshMaterial3d(assets.1.clone()),
                NotShadowCaster,
            ));
        }
    }
}

fn fly(
    mut commands: Commands,
    mut bolts: Query<(Entity, &mut Transform, &mut Bolt)>,
    mut fields: ForceFieldRayCast,
    time: Res<Time>,
) {
    let travel = BOLT_SPEED * time.delta_secs();
    for (entity, mut transform, mut bolt) in &mut bolts {
        let ray = Ray3d::new(transform.translation, transform.forward());
        let hit = fields.cast_within(ray, travel, |_| true);
        if let Some(hit) = hit {
            commands.trigger(ForceFieldHit::new(hit.entity, hit.point));
        }
        (transform.translation, bolt.0) = (ray.get_point(travel), bolt.0 - travel);
        if hit.is_some() || bolt.0 < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
