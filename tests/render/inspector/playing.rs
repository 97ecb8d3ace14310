//! The timeline, and clicks in the scene.

use bevy::prelude::*;
use bevy_material_fx::{
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
};

use super::driver::*;
use crate::{embers::shedding, picture::*, props::*, studio::Studio};

crate::tests![
    it_plays_slows_steps_and_loops_a_dissolve,
    a_replay_keeps_the_look_and_the_entity_stays_listed,
    clicks_select_hit_and_set_the_origin,
    it_holds_bombards_and_collapses_a_shield,
    a_held_dissolve_sheds_while_it_is_selected_and_gains_a_layer,
];

fn it_plays_slows_steps_and_loops_a_dissolve(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.insert(wall, held(0.25, &bare_style()));
    studio.refresh();
    let after = |studio: &mut Studio, seconds| {
        studio.step(seconds);
        studio.get::<Dissolve>(wall).progress()
    };
    studio.click("Play", 0.0);
    assert_near(after(studio, 0.5), 0.75, 0.01, "played");
    studio.click("Reverse", 0.0);
    assert_near(after(studio, 0.25), 0.5, 0.01, "reversed");
    studio.click("Freeze", 0.0);
    let frozen = after(studio, 1.0);
    studio.click("Step", 0.0);
    assert_near(frozen - after(studio, 1.0), 1.0 / 60.0, 1e-4, "one step");
    studio.click_each(&["Freeze", "Loop", "Linear", "QuadraticIn"]);
    studio.click("Vanish", 0.0);
    assert_near(after(studio, 1.5), 0.25, 0.01, "eased, and on its second run");

    studio.click("Step", 70.0);
    assert!(studio.world().resource::<Time<Virtual>>().relative_speed() < 0.5);
    studio.world().resource_mut::<MaterialFxInspector>().open = false;
    studio.refresh();
    assert_eq!(studio.world().resource::<Time<Virtual>>().relative_speed(), 1.0);
}

fn a_replay_keeps_the_look_and_the_entity_stays_listed(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    let wound = held(0.5, &bare_style()).with_origin(Vec3::new(1.5, 0.5, 0.0));
    studio.insert(wall, (Name::new("Wall"), wound));
    studio.settle();
    studio.play(TICK, 5);
    let before = studio.shoot();
    studio.click("Appear", 0.0);
    studio.play(3.0, 6);
    assert!(
        !studio.entity(wall).contains::<Dissolve>() && studio.label("Dissolve: Wall").is_some()
    );
    studio.click("Vanish", 0.0);
    let change = studio.shoot_after(0.5).minus(&before);
    assert!(change.share(|at| within(0.75)(at - Vec2::X * 1.1), |apart| apart.y > 100.0) < 0.01);
}

fn clicks_select_hit_and_set_the_origin(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let shield = studio.mesh(ball(0.6), blank_field(), at(1.1, 1.0, 0.0));
    let wall = studio.mesh(square(1.4), flat(GREEN), at(1.1, -1.0, 0.0));
    studio.insert(wall, held(0.1, &bare_shape(DissolveShape::sweep(Vec3::X))));
    studio.refresh();
    let selected = |studio: &mut Studio| studio.world().resource::<MaterialFxInspector>().selected;
    studio.click_scene(1.1, -1.0);
    assert_eq!(selected(studio), Some(Inspected::Entity(wall)));
    studio.click("Set origin", 0.0);
    studio.click_scene(1.4, -0.8);
    let picture = studio.shoot();
    assert!(!is_lit(picture.at_place(1.4, -0.8)) && is_green(picture.at_place(0.45, -1.0)));

    assert!(!is_lit(picture.at_place(1.4, 1.1)));
    studio.click_scene(1.4, 1.1);
    assert!(
        selected(studio) == Some(Inspected::Entity(shield))
            && studio.picture().at_place(1.4, 1.1).x > 1.0
    );
}

fn it_holds_bombards_and_collapses_a_shield(_: &mut Studio) {
    #[derive(Resource)]
    struct Hits(u32);
    let studio = &mut inspected(alone);
    studio
        .app
        .insert_resource(Hits(0))
        .add_observer(|_: On<ForceFieldHit>, mut hits: ResMut<Hits>| hits.0 += 1);
    let shield = studio.mesh(ball(0.6), blank_field(), at(1.1, 0.0, 0.0));
    studio.refresh();
    studio.click("hits a second", -95.0);
    studio.play(2.1, 21);
    assert!((4..=6).contains(&studio.world().resource::<Hits>().0));
    studio.click("level", -100.0);
    studio.play(2.0, 2);
    assert!(
        (0.1..0.9).contains(&studio.get::<ForceField>(shield).level),
        "it is held part of the way"
    );
    studio.click("Collapse", 0.0);
    studio.play(0.7, 2);
    assert!(studio.get::<ForceField>(shield).is_down());
    studio.click("Restore", 0.0);
    studio.play(0.7, 2);
    assert_eq!(*studio.get::<ForceField>(shield), default());
}

fn a_held_dissolve_sheds_while_it_is_selected_and_gains_a_layer(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let style = studio.add(shedding(0.3));
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.insert(wall, Dissolve::at(0.5).with_style(style.clone()));
    let (entity, look) = (Inspected::Entity(wall), Inspected::DissolveStyle(style.id()));
    for (open, selected) in [(false, entity), (true, entity), (false, look), (true, look)] {
        let mut inspector = studio.world().resource_mut::<MaterialFxInspector>();
        (inspector.open, inspector.selected) = (open, Some(selected));
        studio.settle();
        studio.play(0.4, 4);
        let picture = studio.picture();
        let sheds = |x: f32| picture.share(|at| (at.x - x).abs() < 0.1, is_red) > 0.01;
        assert_eq!((sheds(1.05), sheds(0.6)), (open, false));
    }
    studio.click("ember layers", 0.0);
    studio.click("Add", 0.0);
    let styles = studio.world().resource::<Assets<DissolveStyle>>();
    assert_eq!(styles.get(&style).unwrap().ember_layers, [default()]);
}
