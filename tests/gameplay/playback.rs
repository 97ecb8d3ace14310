use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use proptest::prelude::*;

use crate::{server, step};

/// For each `DissolveFinished`: whether it vanished, and whether the entity still existed.
#[derive(Resource, Default)]
struct Finishes(Vec<(bool, bool)>);

struct Run(App, Entity);

impl Run {
    fn of(dissolve: Dissolve) -> Self {
        let mut app = server();
        app.init_resource::<Finishes>().add_observer(
            |done: On<DissolveFinished>, all: Query<()>, mut finishes: ResMut<Finishes>| {
                finishes.0.push((done.vanished, all.contains(done.entity)));
            },
        );
        let entity = app.world_mut().spawn(dissolve).id();
        Self(app, entity)
    }

    fn dissolve(&mut self) -> Mut<'_, Dissolve> {
        self.0.world_mut().get_mut(self.1).unwrap()
    }

    /// Steps by each time, and expects the progress beside it.
    #[track_caller]
    fn expect(&mut self, steps: &[(f32, f32)]) {
        for &(seconds, expected) in steps {
            step(&mut self.0, seconds);
            let found = self.0.world().get::<Dissolve>(self.1).map_or(0.0, Dissolve::progress);
            assert!((found - expected).abs() < 1e-4, "found {found}, expected {expected}");
        }
    }

    fn finishes(&self) -> &[(bool, bool)] {
        &self.0.world().resource::<Finishes>().0
    }
}

#[test]
fn vanish_finishes_once_and_stays() {
    let mut run = Run::of(Dissolve::vanish(2.0));
    run.expect(&[(0.5, 0.25), (1.0, 0.75)]);
    assert!(run.finishes().is_empty());
    run.expect(&[(1.0, 1.0), (1.0, 1.0)]);
    assert_eq!(run.finishes(), [(true, true)]);
    assert!(run.dissolve().is_finished());
}

#[test]
fn appear_removes_itself() {
    let mut run = Run::of(Dissolve::appear(1.0).then_despawn());
    run.expect(&[(0.0, 1.0), (0.25, 0.75), (1.0, 0.0), (1.0, 0.0)]);
    assert_eq!(run.finishes(), [(false, true)]);
    assert!(!run.0.world().entity(run.1).contains::<Dissolve>());
}

#[test]
fn despawning_comes_after_the_event() {
    let mut run = Run::of(Dissolve::vanish(0.0).then_despawn());
    step(&mut run.0, 0.1);
    assert_eq!(run.finishes(), [(true, true)]);
    assert!(run.0.world().get_entity(run.1).is_err());
}

#[test]
fn an_observer_can_start_the_next_run() {
    let mut run = Run::of(Dissolve::appear(1.0));
    run.0.add_observer(|done: On<DissolveFinished>, mut commands: Commands| {
        commands.entity(done.entity).insert(if done.vanished {
            Dissolve::appear(1.0)
        } else {
            Dissolve::vanish(1.0)
        });
    });
    run.expect(&[(1.0, 0.0), (0.25, 0.25), (1.0, 1.0), (0.25, 0.75)]);
}

#[test]
fn delay_and_easing_shape_the_pace() {
    Run::of(Dissolve::vanish(1.0).with_delay(1.0).with_easing(EaseFunction::QuadraticIn))
        .expect(&[(0.75, 0.0), (0.75, 0.25)]);
    Run::of(Dissolve::appear(1.0).with_easing(EaseFunction::QuadraticIn)).expect(&[(0.5, 0.75)]);
}

#[test]
fn reversing_and_replacing_do_not_jump() {
    let mut run = Run::of(Dissolve::vanish(1.0).with_easing(EaseFunction::QuadraticIn));
    run.expect(&[(0.8, 0.64)]);
    run.dissolve().reverse();
    run.expect(&[(0.0, 0.64), (0.3, 0.25)]);
    run.0
        .world_mut()
        .entity_mut(run.1)
        .insert(Dissolve::appear(2.0).with_easing(EaseFunction::SineInOut));
    run.expect(&[(0.0, 0.25), (2.0, 0.0)]);

    run.0
        .world_mut()
        .entity_mut(run.1)
        .insert(Dissolve::at(0.5))
        .remove::<Dissolve>()
        .insert(Dissolve::vanish(1.0));
    run.expect(&[(0.0, 0.0)]);
}

#[test]
fn loops_and_ping_pongs_never_finish() {
    let mut looping = Run::of(Dissolve::vanish(1.0).looping());
    looping.expect(&[(0.75, 0.75), (0.5, 0.25), (3.5, 0.75)]);
    let mut bouncing = Run::of(Dissolve::vanish(1.0).ping_pong());
    bouncing.expect(&[
        (0.75, 0.75),
        (0.5, 0.75),
        (0.75, 0.0),
        (0.25, 0.25),
        (0.75, 1.0),
        (0.25, 0.75),
        (2.0, 0.75),
        (1.25, 0.5),
        (0.25, 0.75),
    ]);
    bouncing.expect(&[(1.25, 0.0), (0.25, 0.25)]);
    assert!(looping.finishes().is_empty() && bouncing.finishes().is_empty());
}

#[test]
fn it_follows_virtual_time() {
    let mut run = Run::of(Dissolve::vanish(1.0));
    run.0.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.25);
    run.expect(&[(1.0, 0.25)]);
    run.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    run.expect(&[(5.0, 0.25)]);
}

#[test]
fn the_game_can_drive_it() {
    let mut run = Run::of(Dissolve::at(0.4));
    run.expect(&[(9.0, 0.4)]);
    run.dissolve().set_progress(7.0);
    run.expect(&[(9.0, 1.0)]);
    run.dissolve().set_progress(0.5);
    run.dissolve().resume();
    run.expect(&[(0.25, 0.75)]);
    assert!(run.finishes().is_empty());
}

#[test]
fn an_effect_is_unready_until_its_first_frame_even_if_it_never_has_one() {
    let mut app = server();
    let fleeting = app.world_mut().spawn(Dissolve::default()).id();
    assert!(!app.world().resource::<MaterialFxReadiness>().is_ready(fleeting));
    app.world_mut().despawn(fleeting);
    step(&mut app, 0.1);
    assert!(app.world().resource::<MaterialFxReadiness>().all_ready());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..default() })]

    #[test]
    fn any_numbers_give_a_progress_from_0_to_1(numbers in [proptest::num::f32::ANY; 4], kind in 0..6usize) {
        let [seconds, delay, progress, spring] = numbers;
        let dissolve = [Dissolve::vanish, Dissolve::appear][kind % 2](seconds).with_delay(delay);
        let mut dissolve = [|once| once, Dissolve::looping, Dissolve::ping_pong][kind / 2](dissolve).with_easing(EaseFunction::Elastic(spring));
        dissolve.set_progress(progress);
        let mut run = Run::of(dissolve);
        for _ in 0..3 {
            step(&mut run.0, 0.1);
            prop_assert!(run.0.world().get::<Dissolve>(run.1).is_none_or(|dissolve| (0.0..=1.0).contains(&dissolve.progress())));
        }
    }
}
