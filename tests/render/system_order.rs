//! Where nothing orders two systems, any plugin of a game's can tip which of them runs first.

use std::collections::HashMap;

use bevy::{
    prelude::*,
    render::{Render, RenderSystems},
};

use crate::studio::{Options, Studio};

crate::tests![
    no_two_systems_of_a_stage_are_ambiguous,
    materials_are_edited_before_the_prepass_is_specialised
];

fn render_schedule(studio: &mut Studio) -> &Schedule {
    studio.settle();
    studio.render_world().resource::<Schedules>().get(Render).unwrap()
}

/// Bevy's system for that is private. It is the only exclusive one in `PrepareMeshes`, and so
/// the only one that cannot be sent to another thread.
fn materials_are_edited_before_the_prepass_is_specialised(studio: &mut Studio) {
    let preparing_meshes = |schedule: &Schedule| {
        let set = schedule.graph().systems_in_set(RenderSystems::PrepareMeshes.intern()).unwrap();
        (schedule.systems().unwrap().filter(|(key, _)| set.contains(key)))
            .map(|(key, system)| (key, (system.system_type(), !system.is_send())))
            .collect::<HashMap<_, _>>()
    };
    let bare = &mut Studio::new(Options { has_plugin: false, ..default() });
    let bevys: Vec<_> = preparing_meshes(render_schedule(bare)).into_values().collect();
    let exclusive: Vec<_> = bevys.iter().filter(|(_, is_exclusive)| *is_exclusive).collect();
    let [specialise] = exclusive[..] else { panic!("Bevy has moved its systems") };

    let schedule = render_schedule(studio);
    let all = preparing_meshes(schedule);
    let is_ours = |key| all.get(key).is_some_and(|system| !bevys.contains(system));
    assert!(all.keys().any(is_ours));
    let unordered = schedule.graph().conflicting_systems().iter().filter(|(a, b, _)| {
        [(a, b), (b, a)]
            .iter()
            .any(|&(ours, other)| is_ours(ours) && all.get(other) == Some(specialise))
    });
    assert_eq!(unordered.count(), 0);
}

/// The studio has several types of material registered, whose systems count too.
fn no_two_systems_of_a_stage_are_ambiguous(studio: &mut Studio) {
    studio.spawn((Transform::IDENTITY, bevy_material_fx::Dissolve::default()));
    studio.settle();
    let schedules = studio.world().resource::<Schedules>();
    for stage in ["Claim", "Play", "Gather", "Write", "Withhold"] {
        let (_, schedule) =
            schedules.iter().find(|(label, _)| format!("{label:?}") == stage).unwrap();
        let names: HashMap<_, _> =
            schedule.systems().unwrap().map(|(key, it)| (key, it.name())).collect();
        let pairs = schedule.graph().conflicting_systems().iter();
        let pairs: Vec<_> =
            pairs.map(|(a, b, _)| format!("{} and {}", names[a], names[b])).collect();
        assert!(names.len() > 1 && pairs.is_empty(), "in {stage}: {pairs:#?}");
    }
}
