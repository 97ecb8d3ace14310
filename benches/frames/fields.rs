//! Force fields beside Bevy's own glass.

use bevy::{
    diagnostic::FrameCount, light::NotShadowCaster, pbr::ScreenSpaceTransmission, prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::{
    bench::{Bench, Variant},
    rig::{FRAME_SECONDS, grid, nine, scatter},
    usual::{self, UsualShield},
};

/// Glass casts no shadow here, as a field casts none.
pub fn spawn_all<M: Material>(
    app: &mut App,
    mesh: &Mesh,
    places: impl Iterator<Item = Transform>,
    mut material: impl FnMut(&mut World) -> Handle<M>,
) {
    let world = app.world_mut();
    let mesh = Mesh3d(world.add_asset(mesh.clone()));
    let mut is_glass = false;
    for place in places {
        let material = material(world);
        let drawn = world.resource::<Assets<M>>().get(&material);
        is_glass |= drawn.is_some_and(M::reads_view_transmission_texture);
        world.spawn((mesh.clone(), MeshMaterial3d(material), place, NotShadowCaster));
    }
    if is_glass {
        app.register_required_components::<Camera3d, ScreenSpaceTransmission>();
    }
}

pub fn shared<M: Material>(material: M) -> impl FnMut(&mut World) -> Handle<M> {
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
pub fn bombard(app: &mut App, radius: f32, frames: usize) {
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

/// Clusters of eight domes, in which each overlaps from three to five others.
fn groups(bench: &Bench) {
    for (clusters, mesh) in
        [(1, Sphere::new(2.4).mesh().uv(48, 24)), (125, Sphere::new(2.4).mesh().uv(16, 12))]
    {
        let clusters = if clusters == 1 { 1 } else { bench.count(clusters) };
        let build = |app: &mut App, is_grouped: bool| {
            let world = app.world_mut();
            let look =
                MeshMaterial3d::<ForceFieldMaterial>(world.add_asset(ForceFieldMaterial::hex()));
            let mesh = Mesh3d(world.add_asset(mesh.clone()));
            for (group, cell) in (0..).zip(grid(clusters)) {
                let cell = cell
                    .with_translation(cell.translation.with_y(0.0))
                    .with_scale(cell.scale / 16.0);
                let cell = if clusters == 1 { Transform::IDENTITY } else { cell };
                for member in 0..8 {
                    let place = Transform::from_xyz(
                        (member % 4) as f32 * 3.2 - 4.8,
                        0.0,
                        (member / 4) as f32 * 3.2 - 1.6,
                    );
                    let mut field = world.spawn((mesh.clone(), look.clone(), cell * place));
                    if is_grouped {
                        field.insert(ForceFieldGroup(group));
                    }
                }
            }
        };
        for (state, set_going) in [
            ("at rest", (|_| {}) as fn(&mut App)),
            ("moving, each hit three times a second", |app| {
                bombard(app, 2.4, 20);
                app.add_systems(
                    Update,
                    |mut fields: Query<&mut Transform, With<ForceField>>, time: Res<Time>| {
                        for mut place in &mut fields {
                            place.translation.x += 0.01
                                * place.scale.x
                                * (time.elapsed_secs() + place.translation.z).cos();
                        }
                    },
                );
            }),
        ] {
            let [apart, grouped] = [false, true].map(|is_grouped| {
                move |app: &mut App| {
                    build(app, is_grouped);
                    set_going(app);
                }
            });
            let variants = [
                Variant { name: "apart", build: &apart },
                Variant { name: "grouped", build: &grouped },
            ];
            bench.compare(&format!("{clusters} groups of 8, {state}"), &variants);
        }
    }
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
                let mut look = ForceFieldMaterial::hex();
                look.ripple.duration = 16.0 * 4.0 * FRAME_SECONDS;
                domes(look)(app);
                bombard(app, 3.0, 4);
            },
        },
    ];
    if let Some(timings) = bench.compare("nine large fields", &variants) {
        for (variant, timing) in variants.iter().zip(&timings).skip(2) {
            let added = (timing.gpu - timings[0].gpu) / (timings[1].gpu - timings[0].gpu);
            println!("  {:<16} adds {added:.2} times the GPU time that glass adds", variant.name);
        }
    }

    groups(bench);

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
