//! Each layer of a look, beside the same scene without it.

use bevy::prelude::*;
use bevy_material_fx::{CastLight, Cut, Damage, Edge, Pattern, Rim, Scorch, prelude::*};

use crate::{
    bench::{Bench, Variant},
    dissolves::{characters, dissolve_all},
    fields::{bombard, shared, spawn_all},
    rig::nine,
};

/// The first is the baseline.
fn compare<L>(
    bench: &Bench,
    scene: &str,
    looks: &[(&'static str, L)],
    build: impl Fn(&mut App, &L),
) {
    let build = &build;
    let builds: Vec<_> =
        looks.iter().map(|(_, look)| move |app: &mut App| build(app, look)).collect();
    let variants = looks.iter().zip(&builds).map(|((name, _), build)| Variant { name, build });
    bench.compare(scene, &variants.collect::<Vec<_>>());
}

fn light() -> CastLight {
    CastLight { intensity: 1.0, ..default() }
}

fn dissolve_layers(bench: &Bench) {
    let burn = DissolveStyle::burn();
    let bare = DissolveStyle {
        edge: Edge { variation: 0.0, ..burn.edge.clone() },
        scorch: Scorch { cracks: 0.0, ..burn.scorch },
        embers: default(),
        ember_layers: vec![],
        ..burn.clone()
    };
    let shedding = |embers| DissolveStyle { embers, ..bare.clone() };
    let styles = [
        ("bare sweep", bare.clone()),
        ("uneven edge", DissolveStyle { edge: burn.edge.clone(), ..bare.clone() }),
        ("cracks", DissolveStyle { scorch: burn.scorch.clone(), ..bare.clone() }),
        ("shattered", DissolveStyle { cut: Cut::Shattered, ..bare.clone() }),
        ("cast light", DissolveStyle { light: light(), ..bare.clone() }),
        ("sparks", shedding(burn.embers.clone())),
        ("smoke", shedding(burn.ember_layers[0].clone())),
        ("ash", shedding(burn.ember_layers[1].clone())),
        ("cubes", shedding(DissolveStyle::pixelate().embers)),
        ("burn", burn.clone()),
    ];
    for count in [3, bench.count(500)] {
        compare(bench, &format!("layers on {count} characters"), &styles, |app, style| {
            characters(app, count);
            dissolve_all(app, style);
        });
    }
}

fn field_layers(bench: &Bench) {
    let hex = ForceFieldMaterial::hex();
    let pattern = Pattern { pulse: 0.0, current: 0.0, ..hex.pattern.clone() };
    let bare = ForceFieldMaterial { pattern, ..default() };
    let looks = [
        ("bare hexagons", bare.clone()),
        ("accents", ForceFieldMaterial { back_color: Some(Color::WHITE), ..bare.clone() }),
        (
            "hot, torn rim",
            ForceFieldMaterial { rim: Rim { color: None, ..hex.rim }, ..bare.clone() },
        ),
        ("pulse, current", ForceFieldMaterial { pattern: hex.pattern.clone(), ..bare.clone() }),
        (
            "cracks",
            ForceFieldMaterial { damage: Damage { cracks: 1.0, ..default() }, ..bare.clone() },
        ),
        ("cast light", ForceFieldMaterial { light: light(), ..bare.clone() }),
        ("sparks", ForceFieldMaterial { sparks: hex.sparks.clone(), ..bare.clone() }),
        (
            "lightning",
            ForceFieldMaterial { pattern: ForceFieldMaterial::plasma().pattern, ..bare.clone() },
        ),
    ];
    let dome = Sphere::new(3.0).mesh().uv(48, 24);
    compare(bench, "layers on nine damaged fields", &looks, |app, look| {
        spawn_all(app, &dome, nine(0.0), shared(look.clone()));
        let world = app.world_mut();
        world.query::<&mut ForceField>().iter_mut(world).for_each(|mut field| field.health = 0.5);
        bombard(app, 3.0, 6);
    });
}

pub fn run(bench: &Bench) {
    dissolve_layers(bench);
    field_layers(bench);
}
