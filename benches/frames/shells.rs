//! Characters in shells, beside the same characters drawn a second time in a blended material.

use bevy::{light::NotShadowCaster, mesh::skinning::SkinnedMesh, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{
    bench::{Bench, Variant},
    fields::bombard,
    figure::Figure,
    rig::grid,
};

pub fn crowd(app: &mut App, count: usize, shell: Option<ForceFieldShell>) {
    crate::mannequin::plugin(app);
    let world = app.world_mut();
    let figure = world.resource::<Figure>().clone();
    for cell in grid(count) {
        let place =
            cell.with_translation(cell.translation.with_y(0.0)).with_scale(cell.scale * 0.8);
        let root = figure.spawn(&mut world.commands(), place);
        if let Some(shell) = shell.clone() {
            world.commands().entity(root).insert(shell);
        }
    }
    world.flush();
}

/// The copies cast no shadow, as a skin casts none.
fn draw_again(app: &mut App) {
    let world = app.world_mut();
    let blended = StandardMaterial::from(Color::srgba(0.2, 0.6, 1.0, 0.5));
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(blended));
    let parts: Vec<_> = world.query_filtered::<Entity, With<SkinnedMesh>>().iter(world).collect();
    for part in parts {
        let copy = world.entity_mut(part).clone_and_spawn();
        world.entity_mut(copy).insert((material.clone(), NotShadowCaster));
    }
}

pub fn run(bench: &Bench) {
    for count in [4, 200, 2000] {
        let count = if count == 4 { count } else { bench.count(count) };
        let wearing =
            |shell: ForceFieldShell| move |app: &mut App| crowd(app, count, Some(shell.clone()));
        let skins = wearing(ForceFieldShell::skin(ForceFieldMaterial::default()));
        let variants = [
            Variant { name: "plain", build: &|app| crowd(app, count, None) },
            Variant {
                name: "drawn again",
                build: &|app| {
                    crowd(app, count, None);
                    draw_again(app);
                },
            },
            Variant { name: "skins", build: &skins },
            Variant {
                name: "hex skins",
                build: &wearing(ForceFieldShell::skin(ForceFieldMaterial::hex())),
            },
            Variant {
                name: "skins, hit",
                build: &|app| {
                    skins(app);
                    bombard(app, 1.2, 20);
                },
            },
            Variant {
                name: "bubbles",
                build: &wearing(ForceFieldShell::bubble(ForceFieldMaterial::default())),
            },
        ];
        if let Some(timings) = bench.compare(&format!("{count} characters in shells"), &variants) {
            for (variant, timing) in variants.iter().zip(&timings).skip(2) {
                let added =
                    (timing.frame - timings[0].frame) / (timings[1].frame - timings[0].frame);
                println!(
                    "  {:<16} add {added:.2} times what drawing again adds to a frame",
                    variant.name
                );
            }
        }
    }
}
