//! One colour recolours a dissolve.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![it_recolours_every_glow_and_keeps_its_brightness, it_needs_no_material_of_its_own];

const HOT: Color = Color::linear_rgb(3.0, 0.0, 0.0);

fn it_recolours_every_glow_and_keeps_its_brightness(studio: &mut Studio) {
    let edge =
        DissolveStyle { edge: Edge { width: 0.2, colors: vec![HOT], ..default() }, ..bare_style() };
    let interior = DissolveStyle {
        interior: Interior { color: Color::BLACK, glow: HOT, tint: 1.0, ..default() },
        ..bare_style()
    };
    let embers = DissolveStyle {
        embers: Embers {
            kind: EmberKind::Spark,
            count: 600,
            size: 0.05,
            colors: vec![HOT],
            ..default()
        },
        ..bare_style()
    };
    let mut ash = embers.clone();
    (ash.embers.kind, ash.embers.lit) = (EmberKind::Ash, true);
    for (what, style) in
        [("edge", edge), ("interior", interior), ("embers", embers), ("lit ash", ash)]
    {
        studio.reset();
        if style.embers.lit {
            studio.world().insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() });
        }
        let model = studio.mesh(ball(1.5), flat(Color::BLACK), ORIGIN);
        let style = studio.add(style);
        studio.insert(model, Dissolve::vanish(2.0).with_style(style.clone()).with_seed(1));
        studio.settle();
        studio.play(1.0, 10);
        let red = studio.shoot();
        assert!(red.count(is_red) > 200, "{what}");
        let is_recoloured = |picture: Picture, channel: usize| {
            let mut pairs = picture.places().zip(red.places());
            pairs.all(|((_, now), (_, was))| {
                now.abs_diff_eq(Vec3::AXES[channel] * was.x, 0.01 + 0.01 * was.x)
            })
        };

        studio.edit(&style, |style| style.tint = Some(Color::linear_rgb(0.0, 0.1, 0.0)));
        assert!(is_recoloured(studio.shoot(), 1), "{what}, by the style");
        studio.get::<Dissolve>(model).set_tint(BLUE);
        assert!(is_recoloured(studio.shoot_after(0.0), 2), "{what}, by the dissolve");
        studio.get::<Dissolve>(model).set_tint(None);
        assert!(is_recoloured(studio.shoot_after(0.0), 1), "{what}, by the style again");
    }
}

fn it_needs_no_material_of_its_own(studio: &mut Studio) {
    let style =
        DissolveStyle { edge: Edge { width: 0.3, colors: vec![HOT], ..default() }, ..bare_style() };
    let shared =
        (Mesh3d(studio.add(square(1.2).into())), MeshMaterial3d(studio.add(flat(Color::BLACK))));
    studio.spawn((shared.clone(), at(-1.3, 0.0, 0.0), held(0.5, &style)));
    studio.settle();
    let before = (studio.prepared_materials(), studio.pipelines());
    for (x, tint) in [(0.0, GREEN), (1.3, BLUE)] {
        studio.spawn((shared.clone(), at(x, 0.0, 0.0), held(0.5, &style).with_tint(tint)));
    }
    let picture = studio.shoot();
    assert!([is_red, is_green, is_blue].iter().all(|is| picture.count(is) > 100));
    assert_eq!((studio.prepared_materials(), studio.pipelines()), before);
}
