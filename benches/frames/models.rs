//! Crowds of the glTF models in the folder that `MATERIAL_FX_BENCH_MODELS` names.

use std::path::PathBuf;

use bevy::{camera::primitives::Aabb, gltf::GltfLoaderSettings, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{
    bench::Bench,
    bounds,
    dissolves::{Subject, against_plain, swept},
    overheads::idle,
    rig::grid,
};

const COUNT: usize = 300;

fn load(world: &World, file: &str) -> WorldAssetRoot {
    let meshes_alone = |settings: &mut GltfLoaderSettings| {
        (settings.load_cameras, settings.load_lights) = (false, false);
    };
    let loader = world.resource::<AssetServer>().load_builder().with_settings(meshes_alone);
    WorldAssetRoot(loader.load(GltfAssetLabel::Scene(0).from_asset(file.to_owned())))
}

/// What stands the model on the floor, at most a unit across.
fn fitting(bench: &Bench, file: &str) -> Transform {
    let mut rig = bench.bare_rig(&|app| {
        let model = load(app.world(), file);
        app.world_mut().spawn(model);
    });
    rig.settle();
    let world = rig.app.world_mut();
    let mut meshes = world.query_filtered::<(&Aabb, &GlobalTransform), With<ChildOf>>();
    let (min, max) = bounds::corners(meshes.iter(world)).expect("the model has meshes");
    let scale = 1.0 / (max - min).max_element();
    Transform::from_translation(-min.midpoint(max).with_y(min.y) * scale)
        .with_scale(Vec3::splat(scale))
}

pub fn run(bench: &Bench) {
    let Some(folder) = std::env::var_os("MATERIAL_FX_BENCH_MODELS").map(PathBuf::from) else {
        if bench.wants("real models") {
            println!("  MATERIAL_FX_BENCH_MODELS names no folder");
        }
        return;
    };
    let folder = folder.canonicalize().expect("MATERIAL_FX_BENCH_MODELS names a folder");
    let entries = folder.read_dir().expect("the folder can be read").flatten();
    let mut files: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    files.retain(|file| file.ends_with(".glb"));
    files.sort();

    let bench = &bench.with_assets(&folder);
    for file in &files {
        let fitted = std::cell::LazyCell::new(|| fitting(bench, file));
        let crowd = |app: &mut App| {
            let model = load(app.world(), file);
            for place in grid(bench.count(COUNT)) {
                let place = place.with_translation(place.translation.with_y(0.0));
                app.world_mut().spawn((Subject, model.clone(), place * *fitted));
            }
        };
        let styles = [("dissolve", DissolveStyle::default()), ("sweep", swept())];
        against_plain(bench, &format!("{COUNT} real models, {file}"), &crowd, &styles, false);
        idle(bench, &format!("idle plugin, {COUNT} of {file}"), &crowd);
    }
}
