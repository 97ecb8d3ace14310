//! Force fields beside Bevy's own glass.

use bevy::{diagnostic::FrameCount, light::NotShadowCaster, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{
    rig::{Bench, Variant, grid, nine, scatter},
    usual::{self, UsualShield},
};

/// Glass casts no shadow here, as a field casts none.
fn spawn_all<M: Material>(
    app: &mut App,
    mesh: &Mesh,
    places: impl Iterator<Item = Transform>,
    mut material: impl FnMut(&mut World) -> Handle<M>,
) {
    let world = app.world_mut();
    let mesh = Mesh3d(world.add_asset(mesh.clone()));
    for place in places {
        let material = MeshMaterial3d(material(world));
        world.spawn((mesh.clone(), material, place, NotShadowCaster));
    }
}

fn shared<M: Material>(material: M) -> impl FnMut(&mut World) -> Handle<M> {
    let mut handle = None;
    move |world| handle.get_or_insert_with(|| world.add_asset(material.clone())).clone()
}

fn glass() -> StandardMaterial {
    StandardMaterial {
        specular_transmission: 1.0,
        thickness: 0.3,
        perceptual_roughness: 0.15,
        ..Color::srgb(0.5, 0.8, 1.0).into()
    }
}

/// Hits each shield, of this radius, once in so many frames.
fn bombard(app: &mut App, radius: f32, frames: usize) {
    app.add_systems(
        Update,
        move |mut commands: Commands,
              shields: Query<(Entity, &Transform), With<ForceField>>,
              frame: Res<FrameCount>| {
            for (index, (shield, transform)) in shields.iter().enumerate() {
                let shot = index + frame.0 as usize;
                if shot.is_multiple_of(frames) {
                    let direction =
                        Quat::from_rotation_y(scatter(shot) * 6.3) * Vec3::new(0.8, 0.6, 0.0);
                    commands.trigger(ForceFieldHit::new(
                        shield,
                        transform.transform_point(direction * radius),
                    ));
                }
            }
        },
    );
}

pub fn run(bench: &Bench) {
    let dome = Sphere::new(3.0).mesh().uv(48, 24);
    let domes = |look: ForceFieldMaterial| {
        let dome = &dome;
        move |app: &mut App| spawn_all(app, dome, nine(0.0), shared(look.clone()))
    };
    let variants = [
        Variant { name: "empty", build: &|_| {} },
        Variant { name: "glass", build: &|app| spawn_all(app, &dome, nine(0.0), shared(glass())) },
        Variant { name: "classic", build: &domes(ForceFieldMaterial::classic()) },
        Variant { name: "default", build: &domes(default()) },
        Variant { name: "hex", build: &domes(ForceFieldMaterial::hex()) },
        Variant {
            name: "hex, 16 hits",
            build: &|app| {
                domes(ForceFieldMaterial::hex())(app);
                bombard(app, 3.0, 1);
            },
        },
    ];
    if let Some(timings) = bench.compare("nine large fields", &variants) {
        for (variant, timing) in variants.iter().zip(&timings).skip(2) {
            let added = (timing.gpu - timings[0].gpu) / (timings[1].gpu - timings[0].gpu);
            println!("  {:<16} adds {added:.2} times the GPU time that glass adds", variant.name);
        }
    }

    let bubble = Sphere::new(0.45).mesh().ico(3).expect("few subdivisions");
    for count in [1000, 10_000] {
        let places = || grid(bench.count(count));
        let variants = [
            Variant {
                name: "glass",
                build: &|app| spawn_all(app, &bubble, places(), shared(glass())),
            },
            Variant {
                name: "shields",
                build: &|app| {
                    spawn_all(app, &bubble, places(), shared(ForceFieldMaterial::default()));
                    bombard(app, 0.45, 6);
                },
            },
            Variant {
                name: "no distortion",
                build: &|app| {
                    let mut look = ForceFieldMaterial::default();
                    look.distortion.strength = 0.0;
                    spawn_all(app, &bubble, places(), shared(look));
                    bombard(app, 0.45, 6);
                },
            },
            Variant {
                name: "usual",
                build: &|app| {
                    spawn_all(app.add_plugins(usual::plugin), &bubble, places(), |world| {
                        world.add_asset::<UsualShield>(UsualShield::default())
                    })
                },
            },
        ];
        let variants = &variants[..if count == 1000 { 4 } else { 3 }];
        if let Some([_, ours, _, usual]) = bench
            .compare(&format!("{count} shields, each hit ten times a second"), variants)
            .as_deref()
        {
            println!("  {:.1} times as fast as usual", usual.frame / ours.frame);
        }
    }
}
