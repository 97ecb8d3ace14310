//! The open panel, in a large game with many presets.

use bevy::prelude::*;
use bevy_material_fx::{
    IfExists,
    bevy_egui::{EguiContext, egui, input::EguiInputEvent},
    prelude::*,
};

use crate::{
    bench::Bench,
    dissolves,
    labels::{self, Labels, button},
    rig::{Rig, grid},
};

fn open_the_library(rig: &mut Rig) {
    labels::install(&mut rig.app);
    rig.settle();
    let world = rig.app.world_mut();
    let tab = world.resource::<Labels>().find("Library").expect("the panel is open");
    let context =
        world.query_filtered::<Entity, With<EguiContext>>().single(world).expect("one camera");
    for event in [egui::Event::PointerMoved(tab), button(tab, true), button(tab, false)] {
        rig.app.world_mut().write_message(EguiInputEvent { context, event });
        rig.time_frame();
    }
    let shows = |rig: &Rig, text| rig.app.world().resource::<Labels>().find(text).is_some();
    while !shows(rig, "look000") || shows(rig, "…") {
        rig.time_frame();
    }
    rig.app.world_mut().remove_resource::<Labels>();
}

/// Bevy sorts what is visible, in far less time if it is in order already. With a floor, that is down to chance.
fn floorless(bench: &Bench, build: &dyn Fn(&mut App)) -> Rig {
    let mut rig = bench.rig(build);
    let world = rig.app.world_mut();
    let floor = world.query_filtered::<Entity, (With<Mesh3d>, Without<Dissolve>)>().single(world);
    world.despawn(floor.expect("one floor"));
    rig
}

pub fn run(bench: &Bench) {
    for (count, files) in [(100, 5), (10_000, 500)] {
        if !bench.wants(&format!("inspector on {count} dissolves and {files} presets")) {
            continue;
        }
        let folder = tempfile::tempdir().expect("a temporary folder");
        for number in 0..files {
            let file = folder.path().join(format!("look{number:03}.dissolve.ron"));
            DissolveStyle::default().save(&file, IfExists::Fail).expect("the folder is writable");
        }
        let bench = bench.with_assets(folder.path()).for_a_panel();
        let scene = |app: &mut App| {
            // One triangle each, so that a software adapter can draw them all.
            dissolves::spawn_all(app, Triangle3d::default().into(), grid(bench.count(count)));
            dissolves::dissolve_all(app, &default());
        };
        let inspected =
            |app: &mut App| scene(app.add_plugins(MaterialFxInspectorPlugin::default()));
        let mut library = floorless(&bench, &inspected);
        open_the_library(&mut library);
        bench.time(&mut [
            ("without", floorless(&bench, &scene)),
            ("settings", floorless(&bench, &inspected)),
            ("library", library),
            ("without, again", floorless(&bench, &scene)),
        ]);
    }
}
