//! A game's own pixels are the same without the plugin, with it, and with both effects beside them.

mod scenes;

use std::time::Duration;

use bevy::{
    camera::visibility::RenderLayers,
    light::{NotShadowCaster, NotShadowReceiver},
    prelude::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    log,
    picture::*,
    props::*,
    studio::{Options, Studio},
};
use scenes::Scene;

crate::tests![
    materials_are_untouched,
    cameras_are_untouched,
    settings_that_are_switched_are_untouched,
    glass_under_an_atmosphere_is_untouched,
];

/// The game has the part of the view that is left of this.
const BORDER: f32 = 0.9;

fn materials_are_untouched(_: &mut Studio) {
    check(scenes::MATERIALS);
}

fn cameras_are_untouched(_: &mut Studio) {
    check(scenes::CAMERAS);
}

fn settings_that_are_switched_are_untouched(_: &mut Studio) {
    check(&[scenes::SWITCHED]);
}

fn glass_under_an_atmosphere_is_untouched(_: &mut Studio) {
    check(&[scenes::ATMOSPHERE]);
}

/// Two fields, and a burning ball with embers in flight.
fn add_effects(studio: &mut Studio) {
    let mut style = DissolveStyle::burn();
    (style.embers.drift, style.embers.turbulence) = (Vec3::ZERO, 0.0);
    let burning = studio.mesh(ball(0.3), flat(GREEN), at(1.6, -1.0, 0.0));
    studio.insert(burning, Dissolve::vanish(1.0).with_style(style));
    let fields = [0.0, 1.0].map(|y| {
        let look = ForceFieldMaterial { pattern: Pattern::default(), ..ForceFieldMaterial::hex() };
        studio.mesh(ball(0.3), look, at(1.6, y, 0.0))
    });
    for effect in fields.into_iter().chain([burning]) {
        let layers = RenderLayers::from_layers(&[0, 1]);
        studio.insert(effect, (NotShadowCaster, NotShadowReceiver, layers));
    }
}

/// A picture after each of the scene's steps, and what was logged.
fn film(studio: &mut Studio, scene: &Scene, with_effects: bool) -> (Vec<Picture>, Vec<String>) {
    studio.reset();
    // The figure's pose follows the clock.
    studio.world().insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX));
    studio.world().insert_resource(ClearColor(BLUE));
    let mut pictures = Vec::new();
    for (index, step) in scene.steps.iter().enumerate() {
        step(studio);
        if index == 0 {
            if with_effects {
                add_effects(studio);
            }
            studio.settle();
            studio.play(0.4, 3);
        }
        pictures.push(studio.shoot());
    }
    (pictures, log::take_other_warnings())
}

fn check(scenes: &[Scene]) {
    // Both new, because what an app drew before sets the order of its draws, and so breaks ties.
    let studio = &mut Studio::new(default());
    let bare = &mut Studio::new(Options { has_plugin: false, ..default() });
    let mut faults = Vec::new();
    for scene in scenes {
        let (expected, bevys_warnings) = film(bare, scene, false);
        let game = |at: Vec2| at.x < BORDER;
        let drawn = expected[0].share(game, |color| color != Vec3::Z);
        assert!(drawn > 0.05, "{} draws nothing", scene.name);

        for with_effects in [false, true] {
            let (pictures, mut warnings) = film(studio, scene, with_effects);
            warnings.retain(|warning| !bevys_warnings.contains(warning));
            faults.extend(warnings.iter().map(|warning| format!("{}: {warning}", scene.name)));
            for (step, (found, expected)) in pictures.iter().zip(&expected).enumerate() {
                let changed = |region: &dyn Fn(Vec2) -> bool| {
                    let pairs = found.places().zip(&expected.pixels);
                    pairs
                        .filter(|((at, found), expected)| region(*at) && found != *expected)
                        .count()
                };
                let (of_game, beside) = (changed(&game), changed(&|at| !game(at)));
                if of_game > 0 || (beside > 100) != with_effects {
                    faults.push(format!(
                        "{}, step {step}, effects {with_effects}: {of_game} of the game's pixels \
                         changed, and {beside} beside them",
                        scene.name
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
