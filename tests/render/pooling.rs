//! Entities that are disabled and enabled, and those that are spawned at any point of a frame.

use bevy::{camera::visibility::VisibilitySystems, ecs::entity_disabling::Disabled, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_vanished_enemy_returns_from_the_pool,
    a_collapsed_shield_returns_from_the_pool,
    any_entity_of_a_hierarchy_can_be_disabled,
    a_disabled_cutter_cuts_nothing,
    what_an_observer_spawns_is_never_shown_early,
    what_any_schedule_spawns_is_never_shown_early,
];

fn remaining(picture: Picture) -> f32 {
    picture.share(anywhere, is_green)
}

fn a_vanished_enemy_returns_from_the_pool(studio: &mut Studio) {
    let enemy = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let returns: [(fn(&mut EntityWorldMut), f32); 3] = [
        (
            |enemy| {
                _ = enemy
                    .remove::<Disabled>()
                    .insert(Dissolve::appear(0.2).with_style(bare_style()))
            },
            0.5,
        ),
        (|enemy| _ = enemy.remove::<(Disabled, Dissolve)>(), 1.0),
        (|enemy| _ = enemy.remove::<Disabled>(), 1.0),
    ];
    for (index, (come_back, share)) in returns.into_iter().enumerate() {
        studio.insert(enemy, Dissolve::vanish(0.1).with_style(bare_style()));
        studio.settle();
        studio.play(0.3, 3);
        assert_eq!(remaining(studio.picture()), 0.0);
        studio.insert(enemy, Disabled);
        if index == 2 {
            studio.entity(enemy).remove::<Dissolve>();
        }
        // Long enough for the plugin to fall asleep, if nothing is left.
        studio.play(1.0, 30);
        come_back(&mut studio.entity(enemy));
        studio.settle();
        assert_near(remaining(studio.shoot_after(0.1)), share, 0.1, index);
        assert_eq!(remaining(studio.shoot_after(0.2)), 1.0);
    }
}

fn a_collapsed_shield_returns_from_the_pool(studio: &mut Studio) {
    let shield = studio.mesh(ball(1.5), ForceFieldMaterial::classic(), ORIGIN);
    let up = studio.shoot();
    studio.get::<ForceField>(shield).health = 0.0;
    assert_eq!(studio.shoot_after(1.0).count(is_lit), 0);
    studio.insert(shield, Disabled);
    studio.play(1.0, 3);
    studio.entity(shield).remove::<Disabled>();
    studio.get::<ForceField>(shield).health = 1.0;
    assert!(up.count(is_lit) > 1000 && studio.shoot_after(1.0).differences(&up) == 0);
}

/// Bevy goes on drawing the children of a disabled entity, so they must keep their look.
fn any_entity_of_a_hierarchy_can_be_disabled(studio: &mut Studio) {
    let root = studio.spawn((ORIGIN, Visibility::default()));
    let group = studio.spawn((ORIGIN, Visibility::default(), ChildOf(root)));
    let mesh = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(mesh, ChildOf(group));
    studio.settle();
    for disabled in [root, group, mesh] {
        studio.insert(disabled, Disabled);
        studio.insert(root, held(0.5, &bare_style()));
        let expected = if disabled == mesh { 0.0 } else { 0.5 };
        studio.settle();
        studio.until(|studio| (remaining(studio.picture()) - expected).abs() < 0.06);
        studio.entity(disabled).remove::<Disabled>();
        assert_near(remaining(studio.shoot()), 0.5, 0.06, "enabled");

        studio.insert(disabled, Disabled);
        assert_near(remaining(studio.shoot()), expected, 0.06, "disabled half-way");
        studio.entity(root).remove::<Dissolve>();
        studio.play(0.0, 30);
        studio.entity(disabled).remove::<Disabled>();
        assert_eq!(remaining(studio.shoot_after(0.0)), 1.0);
    }
}

fn a_disabled_cutter_cuts_nothing(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Cuttable::new(bare_style()));
    let cutter = studio.spawn(Cutter::sphere(1.0));
    studio.until(|studio| (0.7..0.9).contains(&remaining(studio.shoot())));
    let cut = studio.picture();
    for disabled in [cutter, wall] {
        studio.insert(disabled, Disabled);
        assert_eq!(remaining(studio.shoot_after(0.0)), f32::from(disabled == cutter));
        studio.entity(disabled).remove::<Disabled>();
        assert_eq!(studio.shoot_after(0.0).differences(&cut), 0);
    }
}

type Job = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// Run by the system of that number, once.
#[derive(Resource)]
struct Scheduled(usize, Job);

const PLACES: usize = 5;

pub fn plugin(app: &mut App) {
    let run = |place: usize| {
        move |world: &mut World| {
            if world.get_resource::<Scheduled>().is_some_and(|job| job.0 == place) {
                world.remove_resource::<Scheduled>().unwrap().1(world);
            }
        }
    };
    let in_time_to_be_seen = || VisibilitySystems::VisibilityPropagate;
    app.add_systems(Update, run(0)).add_systems(Last, run(1)).add_systems(
        PostUpdate,
        (
            run(2).after(MaterialFxSystems::Prepare).before(MaterialFxSystems::Playback),
            run(3).after(MaterialFxSystems::Playback).before(in_time_to_be_seen()),
            run(4).after(in_time_to_be_seen()).before(VisibilitySystems::CheckVisibility),
        ),
    );
}

/// Spawns loot that is to appear and a lowered shield, and takes more loot out of a pool.
fn loot(studio: &mut Studio) -> Job {
    let mesh = Mesh3d(studio.add(Mesh::from(square(1.8))));
    let green = MeshMaterial3d(studio.add(flat(GREEN)));
    let field = MeshMaterial3d(studio.add(ForceFieldMaterial { base_glow: 1.0, ..blank_field() }));
    // Each is drawn once, so that nothing is hidden merely for want of a pipeline.
    let pooled = studio.spawn((mesh.clone(), green.clone()));
    let warm = studio.spawn((mesh.clone(), field.clone()));
    studio.settle();
    studio.insert(pooled, Disabled);
    studio.world().despawn(warm);
    Box::new(move |world| {
        let appear = || Dissolve::appear(1.0).with_delay(100.0);
        world.spawn((appear(), ORIGIN, Visibility::default(), children![(mesh.clone(), green)]));
        world.spawn((mesh, field, ForceField::lowered()));
        world.entity_mut(pooled).remove::<Disabled>().insert(appear());
    })
}

#[track_caller]
fn assert_stays_empty(studio: &mut Studio, empty: &Picture, case: usize) {
    for frame in 0..6 {
        assert_eq!(studio.shoot_after(0.1).differences(empty), 0, "case {case}, frame {frame}");
    }
    assert_eq!(studio.count_of::<ForceField>(), 1, "case {case} spawned nothing");
}

fn what_an_observer_spawns_is_never_shown_early(studio: &mut Studio) {
    studio.shadow_wall();
    let empty = studio.shoot();
    let mut job = Some(loot(studio));
    let enemy = studio.spawn(Dissolve::vanish(0.15));
    studio.entity(enemy).observe(move |_: On<DissolveFinished>, mut commands: Commands| {
        commands.queue(job.take().unwrap());
    });
    assert_stays_empty(studio, &empty, 0);
}

fn what_any_schedule_spawns_is_never_shown_early(studio: &mut Studio) {
    for place in 0..PLACES {
        studio.reset();
        studio.shadow_wall();
        let empty = studio.shoot();
        let job = loot(studio);
        studio.world().insert_resource(Scheduled(place, job));
        assert_stays_empty(studio, &empty, place);
    }
}
