//! Settings, history, variants, views and effects.

use bevy::prelude::*;
use bevy_material_fx::{
    bevy_egui::egui,
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
    *,
};

use super::driver::*;
use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    edits_change_the_picture_and_can_be_undone_reset_and_compared,
    only_what_applies_is_shown_and_nothing_moves,
    gradient_stops_are_dragged_and_typed_and_the_hue_slides,
    views_show_the_mask_the_noise_and_the_contact,
    the_other_variant_outlasts_the_panel,
    every_effect_can_be_added_and_removed,
];

fn styled_wall(studio: &mut Studio, style: DissolveStyle) -> (Entity, Handle<DissolveStyle>) {
    let (wall, style) =
        (studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0)), studio.add(style));
    studio.insert(wall, (Name::new("Wall"), Dissolve::at(0.5).with_style(style.clone())));
    studio.refresh();
    (wall, style)
}

fn edits_change_the_picture_and_can_be_undone_reset_and_compared(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let look = studio.add(ForceFieldMaterial { color: GREEN, base_glow: 0.3, ..blank_field() });
    let mesh = Mesh3d(studio.add(Mesh::from(square(1.5))));
    let gate =
        studio.spawn((Name::new("Gate"), mesh, MeshMaterial3d(look.clone()), at(1.1, 0.0, 0.0)));
    studio.refresh();
    assert!(studio.label("Force field: Gate").is_some() && studio.label("Gate's look").is_some());
    let middle = |studio: &mut Studio| studio.picture().at_place(1.1, 0.3);

    studio.click("base glow", 140.0);
    let bright = middle(studio).y;
    assert!(bright > 0.9 && studio.label("Gate's look (unsaved)").is_some(), "{bright}");
    studio.click("Undo", 0.0);
    assert!((middle(studio).y - 0.3).abs() < 0.01 && studio.label("Gate's look").is_some());
    studio.click_each(&["Redo", "B"]);
    let reset = egui::pos2(studio.place_of("⟲").x, studio.place_of("base glow").y);
    studio.drag(reset, reset);
    assert_eq!(studio.asset(&look).base_glow, 0.3, "it is reset to the look as it was opened");
    studio.click("A", 0.0);
    assert_near(middle(studio).y, bright, 0.01, "A has kept its edit");

    // As the showcase's preset bar does.
    studio
        .world()
        .resource_mut::<MaterialFxInspector>()
        .open_built_in::<ForceFieldMaterial>("barrier");
    studio.refresh();
    assert!(is_green(middle(studio)), "it asks first");
    studio.click("Discard them", 0.0);
    assert!(
        studio.asset(&look) == ForceFieldMaterial::barrier() && studio.label("barrier").is_some()
    );
    studio.click("Undo", 0.0);
    studio.edit(&look, |look| look.color = BLUE);
    studio.refresh();
    assert!(is_blue(middle(studio)) && studio.says("The game has replaced"));
    studio.click_each(&["Undo", "Duplicate"]);
    assert_near(middle(studio).y, bright, 0.01, "the edit is back");
    assert_ne!(studio.get::<MeshMaterial3d<ForceFieldMaterial>>(gate).0, look);
}

fn only_what_applies_is_shown_and_nothing_moves(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let (_, style) = styled_wall(studio, default());
    studio.click("shape", 0.0);
    assert!(studio.label("direction").is_none());
    let fixed = |studio: &mut Studio| {
        ["Save", "shape", "kind", "Material FX (F1)"].map(|it| studio.place_of(it))
    };
    let before = fixed(studio);
    studio.click("kind", 120.0);
    studio.click_each(&["Sweep", "Copy RON"]);
    assert!(studio.label("direction").is_some() && studio.label("Copied.").is_some());
    assert_eq!(fixed(studio), before);

    studio.click_each(&["shape", "edge"]);
    studio.click("contrast", 210.0);
    studio.enter("9");
    assert_eq!(studio.asset(&style).edge.contrast, 9.0, "typing passes the slider's end");
    studio.click("contrast", 170.0);
    assert!((3.5..5.3).contains(&studio.asset(&style).edge.contrast));
}

fn gradient_stops_are_dragged_and_typed_and_the_hue_slides(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let edge = Edge { colors: vec![RED, GREEN], ..default() };
    let (_, style) = styled_wall(studio, DissolveStyle { edge, ..default() });
    studio.click_each(&["edge", "#FF0000"]);
    studio.enter("0000ff");
    assert_eq!(studio.asset(&style).edge.colors, [BLUE, GREEN]);
    let last = studio.place_of("#0000FF") + egui::vec2(92.0, -18.0);
    studio.drag(last, last - egui::vec2(82.0, 0.0));
    let colors = studio.asset(&style).edge.colors;
    assert!(colors[0] == BLUE && colors[2] != GREEN && colors[4..] == [GREEN; 4], "{colors:?}");

    studio.click("tint", 175.0);
    assert!(is_blue(studio.asset(&style).tint.unwrap().to_linear().to_vec3()));
}

fn views_show_the_mask_the_noise_and_the_contact(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let sweep = bare_shape(DissolveShape::sweep(Vec3::X));
    let (wall, style) = styled_wall(studio, sweep.clone());
    let before = studio.picture();
    studio.click("Mask", 0.0);
    for x in [0.5, 1.1, 1.7] {
        assert_near(studio.picture().at_place(x, 0.0).x.sqrt(), (x - 0.35) / 1.5, 0.02, x);
    }
    studio.click("Noise", 0.0);
    let column = studio
        .picture()
        .mean(|at| (at - vec2(0.5, 0.0)).abs().cmplt(vec2(0.1, 0.7)).all(), |color| color.x.sqrt());
    assert!((0.3..0.7).contains(&column) && studio.asset(&style) == sweep, "{column}");
    studio.click("Look", 0.0);
    assert_eq!(studio.picture().minus(&before).share(|at| at.x > 0.2, is_lit), 0.0);

    studio.entity(wall).remove::<Dissolve>();
    let dome = studio.mesh(ball(0.6), ForceFieldMaterial::hex(), at(1.1, 0.0, 0.0));
    let look = studio.get::<MeshMaterial3d<ForceFieldMaterial>>(dome).0.clone();
    studio.world().resource_mut::<MaterialFxInspector>().selected = Some(Inspected::Entity(dome));
    studio.refresh();
    studio.click("Contact", 0.0);
    let picture = studio.picture();
    assert!(
        picture.at_place(1.695, 0.0).x > 0.1 && picture.at_place(1.1, 0.0).distance(Vec3::Y) < 0.01
    );
    assert!(!studio.says("unsaved"));
    studio.world().resource_mut::<MaterialFxInspector>().open = false;
    studio.refresh();
    assert!(studio.asset(&look) == ForceFieldMaterial::hex(), "closing the panel ends the view");

    studio.world().resource_mut::<MaterialFxInspector>().open = true;
    studio.refresh();
    assert!(studio.asset(&look) != ForceFieldMaterial::hex(), "the view is back");
    studio.world().resource_mut::<MaterialFxInspector>().open = false;
    studio.edit(&look, |look| *look = ForceFieldMaterial::barrier());
    studio.refresh();
    assert!(studio.asset(&look) == ForceFieldMaterial::barrier(), "what the game put there stays");
}

fn every_effect_can_be_added_and_removed(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(Cuboid::default(), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.refresh();
    studio.click_scene(1.1, 0.0);
    let effects: [(&str, fn(&EntityWorldMut) -> bool); _] = [
        ("Seen through scenery", |it| it.contains::<SeeThrough>()),
        ("Cuts scenery", |it| it.contains::<Cutter>()),
        ("Capped with a material", |it| it.contains::<CapMaterial>()),
        ("Into a material", |it| it.contains::<DissolveInto<StandardMaterial>>()),
        ("Left out of a shell above it", |it| it.contains::<NoForceFieldShell>()),
        ("Left out of a dissolve above it", |it| it.contains::<NoDissolve>()),
        ("Into a force field", |it| it.contains::<DissolveInto<ForceFieldMaterial>>()),
        ("Has a shell", |it| it.contains::<ForceFieldShell>()),
        ("Can be cut", |it| it.contains::<Cuttable>()),
        ("Dissolves", |it| it.contains::<Dissolve>()),
    ];
    for (label, is_there) in effects {
        for expected in [true, false] {
            studio.click(label, 0.0);
            assert_eq!(is_there(&studio.entity(wall)), expected, "{label}");
        }
    }
    studio.click_each(&["Has a shell", "Bubble", "Merges with a group"]);
    assert!(
        studio.get::<ForceFieldShell>(wall).kind == ShellKind::Bubble
            && studio.entity(wall).contains::<ForceFieldGroup>()
    );
}

fn the_other_variant_outlasts_the_panel(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let (_, style) = styled_wall(studio, default());
    studio.click("B", 0.0);
    studio.world().resource_mut::<MaterialFxInspector>().open_built_in::<DissolveStyle>("fade");
    studio.refresh();
    studio.click("A", 0.0);
    for open in [false, true] {
        studio.world().resource_mut::<MaterialFxInspector>().open = open;
        studio.refresh();
    }
    assert!(studio.asset(&style) == default());
    studio.click("B", 0.0);
    assert!(studio.asset(&style) == DissolveStyle::fade());
}
