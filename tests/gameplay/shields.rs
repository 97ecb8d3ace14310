use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::{server, step};

#[derive(Resource, Default)]
struct Events(Vec<&'static str>);

fn watched(field: ForceField) -> (App, Entity) {
    let mut app = server();
    app.init_resource::<Events>()
        .add_observer(|_: On<ForceFieldRaised>, mut events: ResMut<Events>| events.0.push("raised"))
        .add_observer(|down: On<ForceFieldDown>, mut events: ResMut<Events>| {
            events.0.push(if down.collapsed { "collapsed" } else { "lowered" });
        });
    let shield = app.world_mut().spawn(ForceField { transition: 1.0, ..field }).id();
    (app, shield)
}

#[test]
fn it_rises_lowers_and_collapses_with_one_event_each() {
    let (mut app, shield) = watched(ForceField::rising());
    let changes: [(fn(&mut ForceField), f32, f32); 9] = [
        (|_| {}, 0.25, 0.25),
        (|_| {}, 2.0, 1.0),
        (|_| {}, 2.0, 1.0),
        (|field| field.raised = false, 0.5, 0.5),
        (|field| field.raised = true, 0.25, 0.75),
        (|field| field.raised = false, 2.0, 0.0),
        (|field| field.raised = true, 2.0, 1.0),
        (|field| field.health = -0.2, 2.0, 0.0),
        (|field| field.health = 0.1, 0.5, 0.5),
    ];
    for (change, seconds, level) in changes {
        change(&mut app.world_mut().get_mut(shield).unwrap());
        step(&mut app, seconds);
        assert_eq!(app.world().get::<ForceField>(shield).unwrap().level, level);
    }
    assert_eq!(app.world().resource::<Events>().0, ["raised", "lowered", "raised", "collapsed"]);
}

#[test]
fn it_stands_still_while_time_is_paused() {
    let (mut app, shield) = watched(ForceField::rising());
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    step(&mut app, 5.0);
    assert!(app.world().get::<ForceField>(shield).unwrap().is_down());
}

#[test]
fn stray_hits_change_nothing() {
    let (mut app, shield) = watched(default());
    let (unrelated, despawned) =
        (app.world_mut().spawn_empty().id(), app.world_mut().spawn(ForceField::default()).id());
    app.world_mut().despawn(despawned);
    for target in [shield, unrelated, despawned, Entity::PLACEHOLDER] {
        for _ in 0..1000 {
            app.world_mut().commands().trigger(ForceFieldHit::new(target, Vec3::ONE));
        }
    }
    step(&mut app, 0.1);
    assert!(
        app.world().get::<ForceField>(shield).unwrap().is_up()
            && app.world().resource::<Events>().0.is_empty()
    );
    assert!(!app.world().entity(unrelated).contains::<ForceField>());
}
