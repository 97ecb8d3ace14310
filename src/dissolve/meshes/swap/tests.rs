use std::sync::Arc;

use super::*;
use crate::{dissolve::looks::Look, mask::derive::Derived};

fn appearance() -> Appearance {
    let row = InstanceTable::default().allocate(&default()).unwrap();
    let look = Arc::new(Look { style: default(), row });
    Appearance {
        material: Derived::for_tests(crate::mask::features::Features::of(&default())),
        look,
        second: None,
        cap: None,
    }
}

fn pending(was_on_screen: bool) -> Target {
    Target::Pending { appearance: None, was_on_screen }
}

fn playing(progress: f32) -> Situation {
    Situation { progress, is_playing: true, ..default() }
}

fn after(swap: &Swap, target: &Target, now: Situation) -> Swap {
    swap.next(target, now).unwrap_or_else(|| swap.clone())
}

#[test]
fn a_mesh_on_screen_keeps_its_look_until_the_next_is_ready() {
    let (old, new) = (Swap::StandIn(appearance()), appearance());
    for shown in [Swap::Own, old] {
        assert!(after(&shown, &pending(true), playing(0.5)) == shown);
        assert!(
            after(&shown, &Target::Ready(new.clone()), playing(0.5)) == Swap::StandIn(new.clone())
        );
    }
}

#[test]
fn a_mesh_that_was_not_on_screen_is_never_shown_whole() {
    for hidden in [Swap::Own, Swap::Withheld, Swap::Gone] {
        assert!(after(&hidden, &pending(false), playing(0.5)) == Swap::Withheld);
        assert!(after(&hidden, &pending(false), playing(0.0)) == Swap::Own);
    }
}

#[test]
fn a_mesh_is_culled_at_the_end_unless_it_waits_to_appear() {
    for target in [Target::OwnMaterial, pending(true), Target::Ready(appearance())] {
        assert!(after(&Swap::Own, &target, playing(1.0)) == Swap::Gone);
        assert!(
            after(&Swap::Gone, &target, Situation { is_held: true, ..playing(1.0) })
                == Swap::Withheld
        );
    }
}

#[test]
fn a_whole_mesh_is_swapped_only_if_something_is_about_to_cut_it() {
    let ready = appearance();
    let (shown, target) = (Swap::StandIn(ready.clone()), Target::Ready(ready));
    assert!(after(&shown, &target, default()) == Swap::Own);
    assert!(after(&Swap::Own, &target, playing(0.0)) == shown);
    assert!(after(&Swap::Own, &target, Situation { is_near_cutter: true, ..default() }) == shown);
    assert!(after(&shown, &Target::OwnMaterial, playing(0.5)) == Swap::Own);
}
