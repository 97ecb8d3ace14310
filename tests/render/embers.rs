//! Where and when embers are born, and that they end.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{RenderLayers, VisibilityRange},
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{log, picture::*, props::*, studio::Studio};

crate::tests![
    they_are_born_on_the_edge,
    they_follow_a_noise_cut,
    they_drift_and_change_colour,
    they_grow_with_a_model_that_starts_as_a_speck,
    they_gather_ahead_of_an_appearing_edge,
    they_outlive_a_despawned_skinned_model_and_then_end,
    a_mesh_that_is_only_on_the_gpu_dissolves_without_them,
    they_add_no_entity_for_a_game_to_save,
    a_game_can_clear_them,
    they_go_when_their_scene_is_torn_down,
    they_keep_to_their_models_layers_and_range,
    a_moving_model_leaves_a_trail,
    they_inherit_velocity_and_fall_against_drag,
    a_model_that_is_put_elsewhere_leaves_no_streak,
    they_gather_on_a_model_that_moves,
    an_easing_that_turns_back_gathers_each_only_once,
    they_are_born_where_morphs_put_the_surface,
    a_map_that_only_the_gpu_can_read_gives_none,
];

/// Red sparks that stand still, on a surface that is swept along X.
pub fn shedding(lifetime: f32) -> DissolveStyle {
    let embers = Embers {
        count: 3000,
        size: 0.06,
        lifetime,
        colors: vec![RED],
        drift: Vec3::ZERO,
        turbulence: 0.0,
        ..default()
    };
    DissolveStyle { embers, unit: LengthUnit::World, ..bare_shape(DissolveShape::sweep(Vec3::X)) }
}

pub fn sparks(picture: &Picture) -> Vec<Vec2> {
    picture.places().filter(|(_, color)| color.x > 0.05).map(|(at, _)| at).collect()
}

pub fn span(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(min, max), value| (min.min(value), max.max(value)))
}

fn they_are_born_on_the_edge(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let easing = EaseFunction::QuadraticIn;
    studio.insert(wall, Dissolve::vanish(2.0).with_style(shedding(0.2)).with_easing(easing));
    assert!(sparks(&studio.shoot()).is_empty());
    let edge_at = |seconds: f32| 4.0 * easing.sample_clamped(seconds / 2.0) - 2.0;
    for seconds in [0.8, 1.6] {
        studio.play(0.8, 16);
        let (oldest, newest) = span(sparks(&studio.picture()).iter().map(|at| at.x));
        assert_near(newest, edge_at(seconds), 0.07, "the newest");
        assert_near(oldest, edge_at(seconds - 0.19), 0.1, "the oldest");
    }
    studio.get::<Dissolve>(wall).pause();
    studio.play(0.25, 5);
    assert_eq!(
        (sparks(&studio.picture()).len(), studio.drawn()),
        (0, 1),
        "a held edge sheds nothing"
    );
}

fn they_follow_a_noise_cut(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let mut style = DissolveStyle { shape: default(), ..shedding(0.1) };
    (style.noise.size, style.embers.size) = (1.5, 0.04);
    studio.insert(wall, Dissolve::vanish(2.0).with_style(style));
    studio.settle();
    studio.play(0.9, 3);
    let before = studio.picture();
    studio.play(0.1, 4);
    let after = studio.picture();
    let just_went = |at: Vec2| {
        before.places().any(|(near, color)| {
            color.y > 0.5 && near.distance(at) < 0.08 && after.at_place(near.x, near.y).y < 0.5
        })
    };
    let sparks = sparks(&after);
    assert!(
        sparks.len() > 100
            && sparks.iter().filter(|&&at| just_went(at)).count() > sparks.len() * 95 / 100
    );
}

fn they_drift_and_change_colour(studio: &mut Studio) {
    for kind in [EmberKind::Spark, EmberKind::Ash, EmberKind::Flake] {
        studio.reset();
        let bar = studio.mesh(Rectangle::new(3.0, 0.1), flat(GREEN), at(0.0, -1.5, 0.0));
        let mut style = shedding(1.0);
        (style.embers.kind, style.embers.drift, style.embers.colors) =
            (kind, Vec3::Y * 2.0, vec![RED, BLUE]);
        studio.insert(bar, Dissolve::vanish(2.0).with_style(style));
        studio.settle();
        studio.play(1.5, 15);
        let picture = studio.picture();
        let blueness = |region: fn(Vec2) -> bool| {
            picture.mean(region, |color| color.z) / picture.mean(region, |color| color.x + color.z)
        };
        assert!(blueness(|at| at.y < -1.3) < 0.1 && blueness(|at| at.y > 0.0) > 0.6, "{kind:?}");
    }
}

fn they_gather_ahead_of_an_appearing_edge(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Dissolve::appear(2.0).with_style(shedding(0.5)));
    assert!(sparks(&studio.shoot()).is_empty());
    studio.play(1.0, 10);
    // The edge is at 0 and moves left, so it will reach -1 within a lifetime.
    let (farthest, nearest) = span(sparks(&studio.picture()).iter().map(|at| at.x));
    assert_near(nearest, 0.0, 0.07, "the nearest");
    assert_near(farthest, -0.95, 0.12, "the farthest");
    studio.play(1.4, 14);
    assert_eq!((sparks(&studio.picture()).len(), studio.drawn()), (0, 1));
}

fn they_outlive_a_despawned_skinned_model_and_then_end(studio: &mut Studio) {
    let entities = |studio: &mut Studio| {
        studio.world().query::<&GlobalTransform>().iter(studio.app.world()).count()
    };
    let before = entities(studio);
    // Away from the origin, where embers that lost their place would still be seen.
    studio.set_camera(at(50.0, 0.0, 10.0));
    let figure = studio.figure(at(50.0, -1.8, 0.0).with_scale(Vec3::splat(2.0)));
    // Posed away from its rest position, so that embers which ignored the skin would show.
    let hips = studio.entity(figure).get::<Children>().unwrap()[0];
    studio.get::<Transform>(hips).translation.x = 0.5;
    let style = DissolveStyle {
        shape: DissolveShape { direction: Vec3::Y, ..shedding(1.0).shape },
        ..shedding(1.0)
    };
    studio.insert(figure, Dissolve::vanish(1.0).with_style(style).then_despawn());
    studio.settle();
    studio.play(1.2, 12);
    assert!(studio.world().get_entity(figure).is_err());
    let sparks = sparks(&studio.picture());
    let (left, right) = span(sparks.iter().map(|at| at.x));
    assert!(
        sparks.len() > 500 && left > 0.1 && right < 1.9,
        "{} from {left} to {right}",
        sparks.len()
    );
    assert_near(span(sparks.iter().map(|at| at.y)).1, 1.8, 0.1, "the head went last");
    studio.play(1.2, 12);
    assert_eq!((studio.picture().count(is_lit), entities(studio)), (0, before));
}

fn a_mesh_that_is_only_on_the_gpu_dissolves_without_them(studio: &mut Studio) {
    let mut mesh = Mesh::from(square(4.0));
    mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let wall = studio.mesh(mesh, flat(GREEN), ORIGIN);
    studio.settle();
    studio.insert(wall, (Name::new("Statue"), Dissolve::vanish(1.0).with_style(shedding(1.0))));
    studio.settle();
    studio.play(0.25, 5);
    assert!(sparks(&studio.picture()).is_empty());
    assert_near(studio.picture().share(anywhere, is_green), 0.75, 0.02, "it still sweeps");
    log::expect_warning(&["Statue", "MAIN_WORLD"]);
}

fn they_grow_with_a_model_that_starts_as_a_speck(studio: &mut Studio) {
    let [steady, grown] = [1.0, 0.01].map(|first_scale| {
        studio.reset();
        let wall =
            studio.mesh(square(4.0), flat(GREEN), ORIGIN.with_scale(Vec3::splat(first_scale)));
        let mut style = DissolveStyle { unit: LengthUnit::ModelSize, ..shedding(0.2) };
        style.embers.size = 0.03;
        studio.insert(wall, Dissolve::vanish(1.0).with_seed(1).with_style(style));
        studio.settle();
        studio.insert(wall, ORIGIN);
        studio.step(0.0);
        studio.play(0.5, 5);
        studio.picture()
    });
    assert!(sparks(&steady).len() > 500 && steady.differences(&grown) < 20);
}

/// Half-way through, with embers in flight.
fn burning_wall(studio: &mut Studio) -> Entity {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Dissolve::vanish(1.0).with_style(shedding(5.0)).then_despawn());
    studio.settle();
    studio.play(0.5, 5);
    assert!(sparks(&studio.picture()).len() > 500);
    wall
}

fn they_add_no_entity_for_a_game_to_save(studio: &mut Studio) {
    // Disabled ones too, as a save of the whole world has them.
    let entities = |studio: &mut Studio| {
        studio.world().archetypes().iter().map(|each| each.len()).sum::<u32>()
    };
    // Some of the plugin's resources, which are entities, are made by its first effect.
    let first = burning_wall(studio);
    studio.world().despawn(first);
    studio.play(9.0, 9);
    let before = entities(studio);
    let figure = studio.figure(ORIGIN);
    let with_figure = entities(studio);
    studio.insert(figure, Dissolve::vanish(1.0).with_style(shedding(5.0)).then_despawn());
    studio.settle();
    for expected in [with_figure, before] {
        studio.play(0.6, 6);
        assert!(sparks(&studio.picture()).len() > 100);
        assert_eq!(entities(studio), expected);
    }
}

fn a_game_can_clear_them(studio: &mut Studio) {
    burning_wall(studio);
    studio.world().trigger(ClearParticles);
    assert!(sparks(&studio.shoot_after(0.0)).is_empty());
    studio.play(0.6, 6);
    assert!(span(sparks(&studio.picture()).iter().map(|at| at.x)).0 > -0.2, "it sheds on");
    studio.world().trigger(ClearParticles);
    assert_eq!(studio.shoot_after(0.0).count(is_lit), 0);
}

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    Elsewhere,
}

pub fn plugin(app: &mut App) {
    app.init_state::<Screen>();
}

fn they_go_when_their_scene_is_torn_down(studio: &mut Studio) {
    fn enter(studio: &mut Studio, screen: Screen) {
        studio.world().resource_mut::<NextState<Screen>>().set(screen);
    }
    let teardowns: [(fn(&mut Studio, Entity, Entity), bool); 5] = [
        (
            |studio, _, floor| {
                studio.world().resource_mut::<Time<Virtual>>().pause();
                let level = studio.entity(floor).get::<ChildOf>().unwrap().parent();
                studio.entity(level).despawn_children();
            },
            true,
        ),
        (
            |studio, level, _| {
                for child in studio.entity(level).get::<Children>().unwrap().to_vec() {
                    studio.insert(child, DespawnOnExit(Screen::Playing));
                }
                enter(studio, Screen::Elsewhere);
            },
            true,
        ),
        // Play goes on: a menu opens, or something else is destroyed.
        (|studio, _, _| enter(studio, Screen::Elsewhere), false),
        (|studio, _, floor| _ = studio.world().despawn(floor), false),
        (|studio, parent, _| _ = studio.world().despawn(parent), false),
    ];
    for (index, (tear_down, clears)) in teardowns.into_iter().enumerate() {
        for has_finished in [false, true] {
            studio.reset();
            enter(studio, Screen::Playing);
            let level = studio.spawn((ORIGIN, Visibility::default()));
            let floor = studio.mesh(square(4.0), flat(BLUE), at(0.0, 0.0, -1.0));
            let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
            studio.entity(level).add_children(&[floor, wall]);
            studio.insert(wall, Dissolve::vanish(1.0).with_style(shedding(5.0)).then_despawn());
            studio.settle();
            studio.play(if has_finished { 1.2 } else { 0.5 }, 5);
            assert!(sparks(&studio.picture()).len() > 500);
            tear_down(studio, level, floor);
            assert_eq!(
                sparks(&studio.shoot_after(0.01)).is_empty(),
                clears,
                "{index}, {has_finished}"
            );
        }
    }
}

fn they_keep_to_their_models_layers_and_range(studio: &mut Studio) {
    let wall = burning_wall(studio);
    studio.insert(wall, RenderLayers::layer(1));
    assert!(sparks(&studio.shoot()).is_empty());
    studio.set_camera(RenderLayers::layer(1));
    assert!(!sparks(&studio.shoot()).is_empty());
    studio.insert(wall, VisibilityRange::abrupt(0.0, 5.0));
    assert!(sparks(&studio.shoot()).is_empty());
}

/// A thin post, swept upward while it moves from -1.5 to 0.5 in a second.
fn drive(studio: &mut Studio, dissolve: Dissolve, embers: Embers) -> Entity {
    let post = studio.mesh(Rectangle::new(0.02, 2.0), flat(GREEN), at(-1.5, 0.0, 0.0));
    let shape = DissolveShape { direction: Vec3::Y, ..shedding(1.0).shape };
    studio.insert(post, dissolve.with_style(DissolveStyle { shape, embers, ..shedding(1.0) }));
    studio.settle();
    for _ in 0..5 {
        studio.get::<Transform>(post).translation.x += 0.4;
        studio.step(0.2);
    }
    post
}

fn a_moving_model_leaves_a_trail(studio: &mut Studio) {
    drive(studio, Dissolve::vanish(1.0).then_despawn(), shedding(30.0).embers);
    studio.play(0.2, 2);
    let sparks = sparks(&studio.picture());
    let (left, right) = span(sparks.iter().map(|at| at.x));
    assert!(left < -1.45 && right > 0.45, "from {left} to {right}");
    // Each is where the edge was, even if that was between two frames.
    let (least, most) = span(sparks.iter().map(|at| at.y - at.x - 0.5));
    assert!(least > -0.12 && most < 0.12, "from {least} to {most} off the edge's path");
}

fn they_inherit_velocity_and_fall_against_drag(studio: &mut Studio) {
    let embers = Embers { inherit: 0.5, drag: 2.0, gravity: Vec3::NEG_Y, ..shedding(30.0).embers };
    let post = drive(studio, Dissolve::vanish(1.0), embers);
    studio.world().despawn(post);
    studio.play(1.0, 2);
    let sparks = sparks(&studio.picture());
    // The first was born at (-1.5, -1) two seconds ago, at 1 unit a second.
    let coasted = (1.0 - (-4.0_f32).exp()) / 2.0;
    assert_near(span(sparks.iter().map(|at| at.x)).0, -1.5 + coasted, 0.07, "carried");
    assert_near(span(sparks.iter().map(|at| at.y)).0, -1.0 - (2.0 - coasted) / 2.0, 0.07, "fallen");
}

fn a_model_that_is_put_elsewhere_leaves_no_streak(studio: &mut Studio) {
    let post = studio.mesh(Rectangle::new(0.02, 2.0), flat(GREEN), at(-90.0, 0.0, 0.0));
    let mut style = shedding(30.0);
    style.embers.inherit = 1.0;
    studio.insert(post, Dissolve::vanish(1.0).with_style(style));
    studio.settle();
    studio.step(0.1);
    studio.insert(post, ORIGIN);
    studio.step(0.1);
    let sparks = sparks(&studio.picture());
    assert!(sparks.len() > 50 && sparks.iter().all(|at| at.x.abs() < 0.1));
}

fn they_gather_on_a_model_that_moves(studio: &mut Studio) {
    drive(studio, Dissolve::appear(2.0), shedding(2.0).embers);
    let sparks = sparks(&studio.picture());
    assert!(sparks.len() > 50 && sparks.iter().all(|at| (at.x - 0.5).abs() < 0.1));
}

fn they_are_born_where_morphs_put_the_surface(studio: &mut Studio) {
    let mut mesh = Mesh::from(square(1.0));
    mesh.set_morph_targets(vec![MorphAttributes::new(Vec3::Y * 2.0, Vec3::ZERO, Vec3::ZERO); 4]);
    let wall = studio.mesh(mesh, flat(GREEN), ORIGIN);
    let dissolve = Dissolve::vanish(1.0).with_style(shedding(30.0));
    studio.insert(wall, (MeshMorphWeights::Value { weights: vec![0.5] }, dissolve));
    studio.settle();
    studio.play(0.5, 5);
    let (bottom, top) = span(sparks(&studio.picture()).iter().map(|at| at.y));
    assert_near(bottom, 0.5, 0.07, "the lowest");
    assert_near(top, 1.5, 0.07, "the highest");
}

fn a_map_that_only_the_gpu_can_read_gives_none(studio: &mut Studio) {
    for usage in [RenderAssetUsages::all(), RenderAssetUsages::RENDER_WORLD] {
        studio.reset();
        let mut ramp = image(UVec2::splat(32), TextureFormat::Rgba8Unorm, |uv| {
            Color::linear_rgb(uv.x, 0.0, 0.0)
        });
        ramp.asset_usage = usage;
        let shape = DissolveShape { noise_amount: 0.0, ..DissolveShape::texture(studio.add(ramp)) };
        let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
        studio.insert(
            wall,
            Dissolve::vanish(1.0).with_style(DissolveStyle { shape, ..shedding(30.0) }),
        );
        studio.settle();
        studio.play(0.75, 5);
        let sparks = sparks(&studio.picture());
        if usage == RenderAssetUsages::all() {
            assert_near(span(sparks.iter().map(|at| at.x)).1, 1.0, 0.1, "the newest");
        } else {
            assert!(sparks.is_empty());
            log::expect_warning(&["no embers", "MAIN_WORLD"]);
        }
    }
}

fn an_easing_that_turns_back_gathers_each_only_once(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let mut style = shedding(60.0);
    style.embers.count = 20;
    studio
        .insert(wall, Dissolve::appear(2.0).with_easing(EaseFunction::BounceIn).with_style(style));
    studio.settle();
    // Through the fall of the largest bounce.
    studio.play(1.3, 26);
    let (_, brightest) = span(studio.picture().places().map(|(_, color)| color.x));
    assert!((0.3..1.5).contains(&brightest), "{brightest}");
}
