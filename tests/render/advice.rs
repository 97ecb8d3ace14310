//! A warning names the material that cannot dissolve, and following it cannot break the game.

use bevy::{prelude::*, render::render_resource::AsBindGroup};
use bevy_material_fx::prelude::*;

use crate::{
    game_materials::{Swaying, Wavy},
    log,
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![registering_a_material_that_cannot_dissolve_is_harmless];

#[derive(Asset, AsBindGroup, Clone, Default, TypePath)]
struct Clashing {
    #[uniform(243)]
    unused: Vec4,
}

impl Material for Clashing {}

fn registering_a_material_that_cannot_dissolve_is_harmless(_: &mut Studio) {
    fn check(studio: &mut Studio, material: impl Material, words: &[&str]) {
        studio.reset();
        let enemy = studio.spawn((ORIGIN, Visibility::default()));
        let part = studio.mesh(ball(1.0), material, ORIGIN);
        studio.insert(part, ChildOf(enemy));
        let whole = studio.shoot();
        studio.insert(enemy, Dissolve::at(0.5));
        assert!(whole.count(is_lit) > 500 && studio.shoot().differences(&whole) == 0, "{words:?}");
        log::expect_warning(words);
        studio.get::<Dissolve>(enemy).set_progress(1.0);
        assert_eq!(studio.shoot().count(is_lit), 0);
    }
    let plugins = |app: &mut App| {
        app.add_plugins((
            MaterialPlugin::<Clashing>::default(),
            MaterialPlugin::<Swaying>::default(),
        ))
        .add_plugins((
            DissolvePlugin::<ForceFieldMaterial>::default(),
            DissolvePlugin::<DissolveMaterial>::default(),
            DissolvePlugin::<Clashing>::default(),
            DissolvePlugin::<Swaying>::default(),
            DissolvePlugin::<Wavy>::default(),
        ));
    };
    let studio = &mut Studio::new(Options { plugins, ..default() });
    check(studio, Clashing::default(), &["Clashing", "243"]);
    check(studio, Wavy {}, &["Wavy", "wavy.wesl", "dissolve_input", "dissolve_cut"]);
    let swaying = Swaying { base: flat(GREEN), extension: default() };
    check(studio, swaying, &["Sway", "wavy.wesl", "dissolve_input"]);

    studio.reset();
    let own = DissolveMaterial { base: flat(GREEN), style: bare_style(), progress: 0.0 };
    let wall = studio.mesh(square(4.0), own, ORIGIN);
    studio.insert(wall, held(0.5, &bare_style()));
    assert_near(studio.shoot().share(anywhere, is_green), 0.5, 0.06, "it dissolves as before");
}
