//! What the plugin costs besides drawing: idling, starting, memory, bakes and presets.

use std::hint::black_box;

use bevy::{prelude::*, render::renderer::RenderDevice};
use bevy_material_fx::{NoiseKind, NoiseSettings, prelude::*};

use crate::{
    bench::Bench,
    dissolves, headless,
    rig::{Rig, median, milliseconds},
};

pub fn idle(bench: &Bench, name: &str, scene: &dyn Fn(&mut App)) {
    if bench.wants(name) {
        bench.time(&mut [
            ("without", bench.bare_rig(scene)),
            ("with", bench.rig(scene)),
            ("without, again", bench.bare_rig(scene)),
        ]);
    }
}

pub fn run_idle(bench: &Bench) {
    idle(bench, "idle plugin, 1000 spheres", &|app| dissolves::crowd(app, bench.count(1000)));
}

pub fn run(bench: &Bench) {
    start_up(bench);
    memory(bench);
    bakes_and_presets(bench);
}

fn gpu_megabytes(rig: &Rig) -> f64 {
    let report =
        rig.app.world().resource::<RenderDevice>().wgpu_device().generate_allocator_report();
    report.map_or(f64::NAN, |report| report.total_allocated_bytes as f64 / 1e6)
}

fn start_up(bench: &Bench) {
    if !bench.wants("start-up") {
        return;
    }
    // Building Bevy's own plugins varies by more than ours costs, so that is left out.
    let run = |with_plugin: bool| {
        let building = std::cell::Cell::new(0.0);
        let mut rig = bench.bare_rig(&|app| {
            if with_plugin {
                building.set(milliseconds(|| _ = app.add_plugins(MaterialFxPlugin::default())));
            }
        });
        headless::wait_for_gpu(&rig.app);
        let megabytes_before = gpu_megabytes(&rig);
        // Not the first frame alone: which frame compiles Bevy's shaders is down to chance.
        let first_picture = milliseconds(|| rig.settle());
        (first_picture, gpu_megabytes(&rig) - megabytes_before, building.get())
    };
    let runs: Vec<_> = (0..bench.count(9)).map(|_| (run(false), run(true))).collect();
    println!("  adding the plugin takes {:.1} ms", median(runs.iter().map(|(_, with)| with.2)));
    println!(
        "  the first complete picture takes {:.1} ms without it, {:.1} ms with it",
        median(runs.iter().map(|(without, _)| without.0)),
        median(runs.iter().map(|(_, with)| with.0))
    );
    println!(
        "  adds {:.1} MB of GPU memory",
        median(runs.iter().map(|(without, with)| with.1 - without.1))
    );
}

fn component_bytes(world: &World, entity: Entity) -> usize {
    world
        .inspect_entity(entity)
        .into_iter()
        .flatten()
        .map(|(_, component)| component.layout().size())
        .sum()
}

/// Only on Linux.
fn resident_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1e3)
}

fn memory(bench: &Bench) {
    if !bench.wants("memory") {
        return;
    }
    let mut rig = bench.rig(&|_| {});
    let world = rig.app.world_mut();
    let mesh = Mesh3d(world.add_asset(Sphere::new(0.1)));
    let plain = (mesh.clone(), MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)));
    let field =
        MeshMaterial3d::<ForceFieldMaterial>(world.add_asset(ForceFieldMaterial::default()));
    let entities = [
        world.spawn(plain.clone()).id(),
        world.spawn((plain.clone(), Dissolve::at(0.5))).id(),
        world.spawn((mesh, field)).id(),
    ];
    rig.settle();
    let [base, dissolve, shield] = entities.map(|entity| component_bytes(rig.app.world(), entity));
    println!(
        "  components: {} bytes for a dissolve, {} for a shield",
        dissolve - base,
        shield - base
    );

    for round in 0..4 {
        for _ in 0..bench.count(100) {
            rig.app.world_mut().spawn_batch(vec![
                (
                    plain.clone(),
                    Dissolve::vanish(0.02).then_despawn()
                );
                100
            ]);
            (0..3).for_each(|_| _ = rig.time_frame());
        }
        let (cycles, resident) =
            ((round + 1) * bench.count(100) * 100, resident_megabytes().unwrap_or(f64::NAN));
        println!(
            "  after {cycles} cycles: {resident:.1} MB resident, {:.1} MB on the GPU",
            gpu_megabytes(&rig)
        );
    }
}

fn bakes_and_presets(bench: &Bench) {
    let time = |work: &dyn Fn()| median((0..3).map(|_| milliseconds(work)));
    if bench.wants("noise bakes") {
        for kind in [NoiseKind::Gradient, NoiseKind::Cellular, NoiseKind::Ridged] {
            let noise = NoiseSettings { kind, ..default() };
            let [small_2d, large_2d] =
                [256, 810].map(|side| time(&|| _ = black_box(noise.bake_2d(side))));
            let [small_3d, large_3d] =
                [64, 138].map(|side| time(&|| _ = black_box(noise.bake_3d(side))));
            println!(
                "  {kind:?}: 256² {small_2d:.1} ms, 810² {large_2d:.1} ms, 64³ {small_3d:.1} ms, 138³ {large_3d:.1} ms"
            );
        }
    }
    if bench.wants("preset loading") {
        let text = DissolveStyle::burn().to_ron().expect("a built-in preset is valid");
        for count in [100, 1000] {
            let total = time(&|| {
                (0..count)
                    .for_each(|_| _ = black_box(DissolveStyle::from_ron(&text, |_| default())))
            });
            println!("  {count} presets with every field: {total:.1} ms");
        }
    }
}
