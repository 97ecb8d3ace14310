//! Shells on a server: their members, their shape and their events.

use bevy::{
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::level::{Level, at};

fn skin() -> ForceFieldShell {
    ForceFieldShell::skin(ForceFieldMaterial::default()).with_thickness(0.1)
}

fn bubble() -> ForceFieldShell {
    ForceFieldShell::bubble(ForceFieldMaterial::default())
}

fn cube_below(level: &mut Level, parent: Entity, x: f32) -> Entity {
    let cube = level.mesh(Cuboid::default(), at(x, 0.0, 0.0));
    level.insert(cube, ChildOf(parent));
    cube
}

#[test]
fn a_skin_follows_its_members_as_they_come_and_go() {
    let mut level = Level::new();
    let root = level.world().spawn((Transform::IDENTITY, skin())).id();
    let owners = |level: &mut Level| {
        level.step(0.0);
        [0.0, 2.0, 4.0].map(|x| level.cast([x, 0.0, 5.0], Vec3::NEG_Z).map(|hit| hit.entity))
    };
    assert_eq!(owners(&mut level), [None; 3]);
    let body = cube_below(&mut level, root, 0.0);
    let arm = cube_below(&mut level, body, 2.0);
    let hand = cube_below(&mut level, arm, 2.0);
    assert_eq!(owners(&mut level), [Some(root); 3]);
    level.expect_walls([0.58, 0.58, 5.0], Vec3::NEG_Z, &[4.4, 5.6]);

    level.insert(arm, NoForceFieldShell);
    assert_eq!(owners(&mut level), [Some(root), None, None]);
    level.world().entity_mut(arm).remove::<NoForceFieldShell>();
    level.insert(hand, skin());
    assert_eq!(owners(&mut level), [Some(root), Some(root), Some(hand)]);
    level.world().entity_mut(hand).remove::<ForceFieldShell>();
    level.world().entity_mut(root).remove::<ForceFieldShell>().insert(skin());
    assert_eq!(owners(&mut level), [Some(root); 3]);
    // While there is no shell at all, the arm is put down.
    level.world().entity_mut(root).remove::<ForceFieldShell>();
    level.world().entity_mut(arm).remove::<ChildOf>();
    level.insert(root, skin());
    assert_eq!(owners(&mut level), [Some(root), None, None]);
    level.insert(arm, ChildOf(body));
    assert_eq!(owners(&mut level), [Some(root); 3]);
    level.world().despawn(arm);
    assert_eq!(owners(&mut level), [Some(root), None, None]);
}

#[test]
fn a_skin_is_met_in_its_current_pose() {
    let mut level = Level::new();
    let hero = level.figure();
    level.insert(hero, skin().with_thickness(0.02));
    let front_of_shin =
        |level: &mut Level, x| level.cast([x, 0.35, 5.0], Vec3::NEG_Z).unwrap().point.z;
    level.step(0.5);
    let [left, right] = [0.115, -0.115].map(|x| front_of_shin(&mut level, x));
    level.step(1.0);
    assert!(right > left + 0.3, "{left} {right}");
    assert!(
        (front_of_shin(&mut level, 0.115) - right).abs() < 0.01,
        "the legs have changed places"
    );
}

#[test]
fn a_skin_follows_morphs() {
    let mut level = Level::new();
    let stretch = MorphAttributes::new(Vec3::Z * 2.0, Vec3::ZERO, Vec3::ZERO);
    let cube = level.mesh(
        Mesh::from(Cuboid::default()).with_morph_targets(vec![stretch; 24]),
        at(0.0, 0.0, 0.0),
    );
    for (weight, walls) in [(0.0, [4.4, 5.6]), (0.75, [2.9, 4.1])] {
        level.insert(cube, (skin(), MeshMorphWeights::Value { weights: vec![weight] }));
        level.step(0.0);
        level.expect_walls([0.1, 0.2, 5.0], Vec3::NEG_Z, &walls);
    }
}

#[test]
fn a_large_mesh_is_inflated_in_the_background() {
    let mut level = Level::new();
    let ball = level.mesh(Sphere::new(1.0).mesh().uv(200, 150), at(0.0, 0.0, 0.0));
    level.insert(ball, skin());
    level.step(0.0);
    assert!(!level.world().resource::<MaterialFxReadiness>().is_ready(ball));
    level.expect_walls([0.01, 0.02, 5.0], Vec3::NEG_Z, &[4.0, 6.0]);
    crate::until(&mut level.0, |app| app.world().resource::<MaterialFxReadiness>().all_ready());
    level.expect_walls([0.01, 0.02, 5.0], Vec3::NEG_Z, &[3.9, 6.1]);
}

fn bubble_radii(level: &mut Level, center: Vec3) -> Vec3 {
    Vec3::from(Vec3::AXES.map(|axis| {
        let walls = level.walls(center - axis * 50.0, axis);
        (walls[1] - walls[0]) / 2.0
    }))
}

#[test]
fn a_bubble_holds_a_walking_figure_and_does_not_pump() {
    let mut level = Level::new();
    let hero = level.figure();
    level.insert(hero, bubble());
    level.step(0.0);
    let first = bubble_radii(&mut level, Vec3::Y * 0.9);
    assert!((0.9..1.2).contains(&first.y) && first.x < 0.8 * first.y, "{first}");
    let mut last = first;
    for frame in 0..120 {
        // A muzzle flash comes and goes, and the game inserts its shell again.
        let flash = level.mesh(Sphere::new(0.05), at(0.3, 1.0, 0.4));
        level.insert(flash, ChildOf(hero));
        level.insert(hero, bubble());
        level.step(0.05);
        level.world().despawn(flash);
        let now = bubble_radii(&mut level, Vec3::Y * 0.9);
        assert!(now.cmpge(last).all() && (frame < 40 || now == last), "{last} became {now}");
        last = now;
    }
    assert!((last / first).max_element() < 1.15, "{first} became {last}");
}

#[test]
fn a_bubble_follows_a_jump_at_one_size_and_ignores_a_hidden_beam() {
    let mut level = Level::new();
    let hero = level.figure();
    let beam = level.mesh(Cuboid::new(0.1, 0.1, 30.0), at(0.0, 1.0, 15.0));
    level.insert(beam, (ChildOf(hero), Visibility::Hidden));
    level.insert(hero, bubble());
    level.step(0.0);
    let (hips, first) =
        (level.world().get::<Children>(hero).unwrap()[0], bubble_radii(&mut level, Vec3::Y * 0.9));
    assert!(first.max_element() < 1.2, "{first}");
    for height in [3.0, 0.0, 1.0, 0.0] {
        level.insert(hips, at(0.0, 0.95 + height, 0.0));
        (0..20).for_each(|_| level.step(0.1));
        let now = bubble_radii(&mut level, Vec3::Y * (0.9 + height));
        assert!((now / first - 1.0).abs().max_element() < 0.15, "{first} became {now} at {height}");
    }
}

#[test]
fn a_bubble_is_long_round_a_long_model_and_grows_with_it() {
    let mut level = Level::new();
    let ship = level.world().spawn((Transform::IDENTITY, bubble())).id();
    let [_, bow] = [-1.0, 1.0].map(|x| cube_below(&mut level, ship, x));
    level.step(0.0);
    let radii = bubble_radii(&mut level, Vec3::ZERO);
    assert!(radii.x > 2.0 * radii.y && radii.x < 3.2, "{radii}");
    for x in [1.8, 12.0] {
        level.insert(bow, at(x, 0.0, 0.0));
        (0..20).for_each(|_| level.step(0.1));
        assert!(level.cast([x + 0.5, 0.5, 0.5], Vec3::Y).unwrap().is_from_inside, "{x}");
    }
}

#[derive(Resource, Default)]
struct Seen(Vec<(&'static str, Entity)>);

#[test]
fn a_model_is_one_shield_and_removal_leaves_nothing() {
    for shell in [skin(), bubble()] {
        let mut level = Level::new();
        level
            .0
            .init_resource::<Seen>()
            .add_observer(|hit: On<ForceFieldHit>, mut seen: ResMut<Seen>| {
                seen.0.push(("hit", hit.entity))
            })
            .add_observer(|down: On<ForceFieldDown>, mut seen: ResMut<Seen>| {
                seen.0.push(("down", down.entity))
            });
        let hero = level.figure();
        level.step(0.0);
        let archetypes = |level: &mut Level| {
            let world = level.world();
            let mut all: Vec<_> = world
                .query::<EntityRef>()
                .iter(world)
                .map(|each| (each.id(), each.archetype().id()))
                .collect();
            all.sort();
            all
        };
        let before = archetypes(&mut level);
        level.insert(hero, shell);
        level.step(0.0);

        let armour = level.world().get::<Children>(hero).unwrap()[2];
        level.world().trigger(ForceFieldHit::new(armour, Vec3::Y));
        level.world().flush();
        level.world().get_mut::<ForceField>(hero).unwrap().health = 0.0;
        (0..3).for_each(|_| level.step(0.5));
        assert_eq!(
            level.world().resource::<Seen>().0,
            [("hit", armour), ("hit", hero), ("down", hero)]
        );

        level.world().entity_mut(hero).remove::<ForceFieldShell>();
        level.step(0.0);
        assert_eq!(archetypes(&mut level), before);
    }
}
