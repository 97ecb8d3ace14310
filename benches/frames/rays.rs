//! `ForceFieldRayCast` beside Bevy's `MeshRayCast`, on the same entities and rays.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use bevy_picking::mesh_picking::ray_cast::{MeshRayCast, MeshRayCastSettings};

use crate::{
    bench::Bench,
    rig::{grid, median, milliseconds, scatter},
    shells::crowd,
};

const RAYS: usize = 500;

/// From the camera to points all over the floor.
fn rays() -> impl Iterator<Item = Ray3d> {
    let eye = Vec3::new(0.0, 11.0, 7.5);
    (0..RAYS).map(move |index| {
        let target =
            Vec3::new(scatter(index) * 16.0 - 8.0, 0.0, index as f32 / RAYS as f32 * 9.0 - 4.5);
        Ray3d::new(eye, Dir3::new(target - eye).expect("the camera is above the floor"))
    })
}

fn ours(mut fields: ForceFieldRayCast) -> usize {
    rays().filter_map(|ray| black_box(fields.cast(ray))).count()
}

fn bevys(
    mut meshes: MeshRayCast,
    floor: Query<(), (Without<ForceField>, Without<ChildOf>)>,
) -> usize {
    let is_not_floor = |entity| !floor.contains(entity);
    let settings = MeshRayCastSettings::default().with_filter(&is_not_floor);
    rays().filter(|&ray| !black_box(meshes.cast_ray(ray, &settings)).is_empty()).count()
}

fn compare(bench: &Bench, scene: &str, build: &dyn Fn(&mut App)) {
    if !bench.wants(&format!("rays against {scene}")) {
        return;
    }
    let mut rig = bench.rig(build);
    rig.settle();
    let world = rig.app.world_mut();
    let systems =
        [("MeshRayCast", world.register_system(bevys)), ("ours", world.register_system(ours))];
    let [theirs, ours] = systems.map(|(name, system)| {
        let mut hits = 0;
        let runs = (0..9)
            .map(|_| milliseconds(|| hits = world.run_system(system).expect("it is registered")));
        let each = median(runs) * 1e3 / RAYS as f64;
        println!("  {name:<16} {each:8.2} µs a ray, and {hits} of {RAYS} hit");
        each
    });
    println!("  {:.1} times as fast", theirs / ours);
}

pub fn run(bench: &Bench) {
    let ball = Sphere::new(0.45).mesh().ico(3).expect("few subdivisions");
    let ring = Mesh::from(Torus::new(0.2, 0.45));
    for (count, kind, mesh) in [
        (10, "round", &ball),
        (1000, "round", &ball),
        (10_000, "round", &ball),
        (1000, "ring-shaped", &ring),
    ] {
        compare(bench, &format!("{count} {kind} fields"), &|app| {
            let world = app.world_mut();
            let look = MeshMaterial3d::<ForceFieldMaterial>(
                world.add_asset(ForceFieldMaterial::default()),
            );
            let mesh = Mesh3d(world.add_asset(mesh.clone()));
            world.spawn_batch(
                grid(count).map(|place| (mesh.clone(), look.clone(), place)).collect::<Vec<_>>(),
            );
        });
    }
    let skin = ForceFieldShell::skin(ForceFieldMaterial::default());
    compare(bench, "200 skins", &|app| crowd(app, 200, Some(skin.clone())));
}
