//! Turrets whose bolts fly at a spherical shield and hit it.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_material_fx::prelude::*;

use super::stage::Stage;

const BOLT_SPEED: f32 = 9.0;

#[derive(Component)]
pub struct Turret {
    shield: Entity,
    radius: f32,
    reload: Timer,
    shots: u32,
}

#[derive(Component)]
struct Bolt {
    shield: Entity,
    target: Vec3,
}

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

/// A turret on a post at `foot`, which fires every `seconds` at a shield of this `radius`.
pub fn spawn(stage: &mut Stage, foot: Vec3, shield: Entity, radius: f32, seconds: f32) {
    let metal = StandardMaterial {
        base_color: Color::srgb(0.3, 0.31, 0.34),
        perceptual_roughness: 0.4,
        ..default()
    };
    stage.solid(
        ConicalFrustum { radius_top: 0.1, radius_bottom: 0.28, height: 0.6 },
        metal.clone(),
        Transform::from_translation(foot + Vec3::Y * 0.3),
    );
    let barrel = stage
        .solid(Cuboid::new(0.08, 0.08, 0.5), metal.clone(), Transform::from_xyz(0.0, 0.0, -0.3))
        .id();
    let muzzle = stage
        .lamp(LinearRgba::rgb(8.0, 1.2, 0.2), Vec3::new(0.09, 0.09, 0.04), Vec3::NEG_Z * 0.5)
        .id();
    let mut reload = Timer::from_seconds(seconds, TimerMode::Repeating);
    reload.almost_finish();
    (stage.solid(Sphere::new(0.2), metal, Transform::from_translation(foot + Vec3::Y * 0.72)))
        .insert(Turret { shield, radius, reload, shots: 0 })
        .add_children(&[barrel, muzzle]);
}

fn fire(
    mut commands: Commands,
    mut turrets: Query<(&mut Transform, &mut Turret)>,
    shields: Query<(&Transform, &ForceField), Without<Turret>>,
    assets: Res<BoltAssets>,
    time: Res<Time>,
) {
    for (mut transform, mut turret) in &mut turrets {
        if turret.reload.tick(time.delta()).just_finished()
            && let Ok((shield, field)) = shields.get(turret.shield)
            && field.is_up()
        {
            // The scatter repeats every four shots, so that a recording can loop.
            turret.shots += 1;
            let angle = (turret.shots % 4) as f32 * 2.4;
            let scatter = Vec3::new(0.3 * angle.cos(), 0.4 + 0.25 * angle.sin(), 0.25);
            let outward =
                ((transform.translation - shield.translation).normalize() + scatter).normalize();
            let target = shield.translation + outward * turret.radius;
            transform.look_at(target, Vec3::Y);
            let bolt = Bolt { shield: turret.shield, target };
            commands.spawn((
                bolt,
                *transform,
                Mesh3d(assets.0.clone()),
                MeshMaterial3d(assets.1.clone()),
                NotShadowCaster,
            ));
        }
    }
}

fn fly(mut commands: Commands, mut bolts: Query<(Entity, &mut Transform, &Bolt)>, time: Res<Time>) {
    for (entity, mut transform, bolt) in &mut bolts {
        transform.translation =
            transform.translation.move_towards(bolt.target, BOLT_SPEED * time.delta_secs());
        if transform.translation == bolt.target {
            commands.trigger(ForceFieldHit::new(bolt.shield, bolt.target));
            commands.entity(entity).despawn();
        }
    }
}
