//! Characters that dissolve into another look, beside the same characters left alone.

use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::{
    bench::{Bench, Variant},
    dissolves::{characters, dissolve_all, subjects},
};

fn transform<M: Material>(
    app: &mut App,
    count: usize,
    style: &DissolveStyle,
    into: M,
    is_finished: bool,
) {
    characters(app, count);
    dissolve_all(app, style);
    let into = DissolveInto::<M>(app.world_mut().add_asset(into));
    for entity in subjects(app) {
        let mut entity = app.world_mut().entity_mut(entity);
        entity.insert(into.clone());
        if is_finished {
            let mut style = style.clone();
            // Or they would be in flight for most of the frames that are timed.
            style.embers.lifetime = 0.02;
            entity.insert(Dissolve::vanish(0.01).with_style(style));
        }
    }
}

pub fn run(bench: &Bench) {
    let stone = || StandardMaterial::from(Color::srgb(0.45, 0.4, 0.3));
    let (petrify, construct) = (DissolveStyle::petrify(), DissolveStyle::construct());
    let hologram = ForceFieldMaterial::hologram;
    for count in [3, bench.count(300), bench.count(3000)] {
        let variants = [
            Variant { name: "plain", build: &|app| characters(app, count) },
            Variant {
                name: "to stone",
                build: &|app| transform(app, count, &default(), stone(), false),
            },
            Variant {
                name: "petrify",
                build: &|app| transform(app, count, &petrify, stone(), false),
            },
            Variant { name: "stone", build: &|app| transform(app, count, &petrify, stone(), true) },
            Variant {
                name: "construct",
                build: &|app| transform(app, count, &construct, hologram(), false),
            },
            Variant {
                name: "hologram",
                build: &|app| transform(app, count, &construct, hologram(), true),
            },
        ];
        bench.compare(&format!("{count} characters change their look"), &variants);
    }
}
