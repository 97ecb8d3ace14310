//! Four entities in a level of walls, beside the same level with nothing cuttable.

use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::rig::{Bench, Variant, grid};

/// With `is_hidden`, the four walk among the walls, and otherwise along their tops.
fn level(app: &mut App, count: usize, is_hidden: bool, sees_through: bool) {
    let world = app.world_mut();
    let spacing = grid(count).next().map_or(1.0, |cell| cell.scale.x);
    let root = world.spawn((Transform::default(), Visibility::default())).id();
    let wall = (
        Mesh3d(world.add_asset(Cuboid::new(1.0, 5.0, 0.2))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.3, 0.45, 0.7))),
        ChildOf(root),
    );
    for cell in grid(count) {
        world.spawn((wall.clone(), cell.with_translation(cell.translation.with_y(2.5 * spacing))));
    }

    let walker = (
        Mesh3d(world.add_asset(Capsule3d::new(0.3 * spacing, 2.0 * spacing))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.9, 0.3, 0.2))),
    );
    let height = spacing * if is_hidden { 1.3 } else { 6.3 };
    let walkers = [(-4.0, 0.25), (3.0, 0.4), (-2.0, 0.6), (4.0, 0.8)].map(
        |(x, share_of_depth): (f32, f32)| {
            let z = (9.0 * share_of_depth / spacing).floor() * spacing - 4.5;
            world.spawn((walker.clone(), Transform::from_xyz(x, height, z))).id()
        },
    );
    if sees_through {
        world.entity_mut(root).insert(Cuttable::default());
        for walker in walkers {
            world.entity_mut(walker).insert(SeeThrough { duration: 0.0, ..SeeThrough::new(0.8) });
        }
    }
    app.add_systems(Update, move |mut places: Query<&mut Transform>| {
        for walker in walkers {
            places.get_mut(walker).expect("it stays").translation.x += 0.01;
        }
    });
}

pub fn run(bench: &Bench) {
    for walls in [1000, 10_000, 100_000] {
        let build = |is_hidden, sees_through| {
            move |app: &mut App| level(app, bench.count(walls), is_hidden, sees_through)
        };
        bench.compare(
            &format!("see-through in {walls} walls, four hidden"),
            &[
                Variant { name: "plain", build: &build(true, false) },
                Variant { name: "see-through", build: &build(true, true) },
            ],
        );
        if bench.wants(&format!("see-through in {walls} walls, none hidden")) {
            let variants = [("plain", false), ("see-through", true)];
            bench.time(
                &mut variants
                    .map(|(name, sees_through)| (name, bench.rig(&build(false, sees_through)))),
            );
        }
    }
}
