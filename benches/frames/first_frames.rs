//! The main world's worst frame as a dissolve starts on something that it has not met before.

use std::time::Instant;

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::{bench::Bench, rig::median};

#[derive(Resource)]
struct Stopwatch {
    start: Instant,
    worst_milliseconds: f64,
}

pub fn run(bench: &Bench) {
    if !bench.wants("first frames") {
        return;
    }
    let mut rig = bench.rig(&|app| {
        // Waking a thread can take longer than the work that is timed.
        for schedule in [First.intern(), PreUpdate.intern(), PostUpdate.intern(), Last.intern()] {
            app.edit_schedule(schedule, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
        }
        app.insert_resource(Stopwatch { start: Instant::now(), worst_milliseconds: 0.0 })
            .add_systems(First, |mut watch: ResMut<Stopwatch>| watch.start = Instant::now())
            .add_systems(Last, |mut watch: ResMut<Stopwatch>| {
                let frame = watch.start.elapsed().as_secs_f64() * 1e3;
                watch.worst_milliseconds = watch.worst_milliseconds.max(frame);
            });
    });
    let material = MeshMaterial3d::<StandardMaterial>(rig.app.world_mut().add_asset(Color::WHITE));
    let mut seed = 0;
    let mut worst_frame = |meshes: usize, triangles: usize, style: Option<DissolveStyle>| {
        let rings = (triangles as f32 / 2.0).sqrt().max(3.0) as u32;
        let world = rig.app.world_mut();
        // A hidden model is measured all the same, and a software adapter need not draw it.
        let root = world.spawn((Transform::default(), Visibility::Hidden)).id();
        for _ in 0..meshes {
            let mesh = Mesh3d(world.add_asset(Sphere::new(1.0).mesh().uv(rings, rings)));
            world.spawn((mesh, material.clone(), ChildOf(root)));
        }
        rig.settle();
        if let Some(mut style) = style {
            // A seed of its own, where that makes a noise of its own.
            seed += 1;
            style.noise.bake.seed = seed;
            rig.app.world_mut().entity_mut(root).insert(Dissolve::vanish(2.0).with_style(style));
        }
        rig.app.world_mut().resource_mut::<Stopwatch>().worst_milliseconds = 0.0;
        (0..12).for_each(|_| _ = rig.time_frame());
        rig.app.world_mut().despawn(root);
        rig.app.world().resource::<Stopwatch>().worst_milliseconds
    };

    let mut new_noise = DissolveStyle::freeze();
    new_noise.noise.per_entity = false;
    let burn = DissolveStyle::burn();
    for (name, meshes, triangles, style) in [
        ("burn, 10,000 triangles", 1, 10_000, &burn),
        ("burn, a million", 1, 1_000_000, &burn),
        ("burn, five million", 1, 5_000_000, &burn),
        ("burn, 50 meshes of 20,000", 50, 20_000, &burn),
        ("a new cellular noise", 1, 1000, &new_noise),
    ] {
        let [plain, dissolving] = [None, Some(style)]
            .map(|style| median((0..5).map(|_| worst_frame(meshes, triangles, style.cloned()))));
        println!("  {name:<28} {dissolving:6.2} ms, and {plain:.2} ms with no dissolve");
    }
}
