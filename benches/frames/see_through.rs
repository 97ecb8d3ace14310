//! Four entities in a level of walls, beside the same level with nothing cuttable.

use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::bench::{Bench, Variant};

/// Rows of walls that run on beyond the view.
#[derive(Clone, Copy)]
struct Level {
    walls: usize,
    /// Between the middles of two walls, along a row and from row to row.
    spacing: f32,
    wall_height: f32,
    hole_radius: f32,
    /// A plain box is cheaper to cap than any other shape.
    has_skirting: bool,
}

/// With `is_hidden`, the four walk just behind a row, and otherwise along its top.
fn build(app: &mut App, level: Level, is_hidden: bool, sees_through: bool) {
    let Level { walls, spacing, wall_height, hole_radius, has_skirting } = level;
    let world = app.world_mut();
    let root = world.spawn((Transform::default(), Visibility::default())).id();
    let size = Vec3::new(spacing, wall_height, 0.1 * spacing);
    let mut mesh = Mesh::from(Cuboid::from_size(size));
    if has_skirting {
        let board = Mesh::from(Cuboid::from_size(size * Vec3::new(1.0, 0.1, 1.2)));
        mesh.merge(&board.translated_by(Vec3::Y * -0.45 * wall_height)).expect("like attributes");
    }
    let wall = (
        Mesh3d(world.add_asset(mesh)),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.3, 0.45, 0.7))),
        ChildOf(root),
    );
    let side = walls.isqrt();
    for index in 0..walls {
        let [x, z] =
            [index % side, index / side].map(|place| (place as f32 - (side / 2) as f32) * spacing);
        world.spawn((wall.clone(), Transform::from_xyz(x, wall_height / 2.0, z)));
    }

    let (girth, height) = (0.1 * wall_height.min(spacing), 0.55 * wall_height);
    let walker = (
        Mesh3d(world.add_asset(Capsule3d::new(girth, height - 2.0 * girth))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.9, 0.3, 0.2))),
    );
    let y = height / 2.0 + if is_hidden { 0.0 } else { wall_height };
    let walkers = [(-4.0, -2.0), (3.0, -2.0), (-2.0, 2.0), (3.5, 2.0)].map(|(x, z): (f32, f32)| {
        let behind_row = ((z / spacing).round() - 0.06) * spacing - girth;
        world.spawn((walker.clone(), Transform::from_xyz(x, y, behind_row))).id()
    });
    if sees_through {
        world.entity_mut(root).insert(Cuttable::default());
        for walker in walkers {
            world
                .entity_mut(walker)
                .insert(SeeThrough { duration: 0.0, ..SeeThrough::new(hole_radius) });
        }
    }
    app.add_systems(Update, move |mut places: Query<&mut Transform>| {
        for walker in walkers {
            places.get_mut(walker).expect("it stays").translation.x += 0.01;
        }
    });
}

pub fn run(bench: &Bench) {
    // The entities are a twelfth as tall as the view, as in an isometric game.
    let rooms = Level {
        walls: 10_000,
        spacing: 2.0,
        wall_height: 1.5,
        hole_radius: 0.7,
        has_skirting: false,
    };
    for (name, level) in [
        ("1000 walls", Level { walls: 1000, ..rooms }),
        ("10000 walls", rooms),
        ("100000 walls", Level { walls: 100_000, ..rooms }),
        ("10000 walls with skirting", Level { has_skirting: true, ..rooms }),
        ("a maze all in view", Level { spacing: 0.12, wall_height: 0.6, ..rooms }),
    ] {
        let level = Level { walls: bench.count(level.walls), ..level };
        let scene = |is_hidden, sees_through| {
            move |app: &mut App| build(app, level, is_hidden, sees_through)
        };
        bench.compare(
            &format!("see-through in {name}, four hidden"),
            &[
                Variant { name: "plain", build: &scene(true, false) },
                Variant { name: "see-through", build: &scene(true, true) },
            ],
        );
        if bench.wants(&format!("see-through in {name}, none hidden")) {
            let variants = [("plain", false), ("see-through", true)];
            bench.time(
                &mut variants
                    .map(|(name, sees_through)| (name, bench.rig(&scene(false, sees_through)))),
            );
        }
    }
}
