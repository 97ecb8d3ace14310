//! Components survive a scene's saving and loading.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::serde::WorldDeserializer};
use bevy_material_fx::prelude::*;
use serde::de::DeserializeSeed;

use crate::{server_with_assets, step};

/// The presets as they were when the scene of version 1 was saved.
const BURN: &str = r##"(
    version: 1,
    noise: (bake: (roughness: 0.5), size: 0.13),
    shape: (kind: Sweep, direction: (0.0, 1.0, 0.0), world_space: true, noise_amount: 0.3),
    edge: (width: 0.05, colors: [(14.0, 7.0, 1.6), (7.0, 1.3, 0.06), (1.2, 0.05, 0.0)]),
    scorch: (width: 0.18, strength: 1.0),
    interior: (glow: (0.25, 0.025, 0.0)),
    embers: (
        kind: Spark,
        count: 1400,
        size: 0.006,
        lifetime: 1.4,
        drift: (0.03, 0.3, 0.0),
        turbulence: 0.09,
    ),
)"##;
const FREEZE: &str = r##"(
    version: 1,
    noise: (bake: (kind: Cellular, cells: 6, octaves: 2, roughness: 0.2), size: 0.13),
    edge: (width: 0.07, colors: [(2.2, 3.2, 4.0), (0.2, 0.8, 1.9)]),
    scorch: (width: 0.55, color: "#8fd0ff", strength: 0.95),
    interior: (color: "#5fa6d9", glow: (0.01, 0.05, 0.12)),
)"##;

fn read_style(text: &str) -> DissolveStyle {
    DissolveStyle::from_ron(text, |_| default()).unwrap()
}

/// One of every public component, with nothing left at its default.
fn populated() -> App {
    let mut app = server_with_assets("tests/fixtures");
    let server = app.world().resource::<AssetServer>().clone();
    let mapped = DissolveStyle {
        shape: DissolveShape::texture(server.load("maps/cracks.png")),
        ..read_style(BURN)
    };
    let by_handle: Handle<DissolveStyle> = server.load("v1/every_field.dissolve.ron");
    let mut returning = Dissolve::vanish(2.0)
        .with_style(mapped)
        .with_easing(EaseFunction::CubicIn)
        .with_origin(Vec3::ONE);
    returning.set_progress(0.125);
    returning.reverse();

    let world = app.world_mut();
    let field = ForceField {
        health: 0.5,
        tint: Some(Color::BLACK),
        raised: false,
        transition: 2.0,
        origin: Some(Vec3::X),
        level: 0.75,
    };
    let material =
        MeshMaterial3d::<ForceFieldMaterial>(server.load("v1/every_field.force_field.ron"));
    let shield = world.spawn((Name::new("a"), field, material)).id();
    world.spawn((Name::new("b"), ForceFieldTouch { field: shield, strength: 2.0 }, NoDissolve));
    world.spawn((
        Name::new("c"),
        returning.with_seed(5).with_delay(0.25).ping_pong().then_despawn(),
    ));
    world.spawn((Name::new("d"), Dissolve::appear(4.0).with_style(by_handle).looping()));
    let cutter = Cutter {
        size: Vec3::Y,
        softness: 0.1,
        inverted: true,
        cuts_shadows: false,
        layers: 6,
        ..Cutter::capsule(2.0, 3.0)
    };
    world.spawn((
        Name::new("e"),
        cutter,
        Cuttable { layers: 4, ..Cuttable::new(read_style(FREEZE)) },
    ));
    app
}

fn named(app: &mut App) -> Vec<Entity> {
    let world = app.world_mut();
    world.query::<(Entity, &Name)>().iter(world).sort::<&Name>().map(|(entity, _)| entity).collect()
}

fn save(app: &mut App, entities: &[Entity]) -> String {
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let scene = DynamicWorldBuilder::from_world(app.world(), &registry)
        .extract_entities(entities.iter().copied())
        .build();
    scene.serialize(&registry).unwrap()
}

fn load(text: &str) -> App {
    let mut app = server_with_assets("tests/fixtures");
    let (registry, mut server) = (
        app.world().resource::<AppTypeRegistry>().clone(),
        app.world().resource::<AssetServer>().clone(),
    );
    let deserializer =
        WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut server };
    let scene = deserializer.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).unwrap();
    scene.write_to_world(app.world_mut(), &mut EntityHashMap::new()).unwrap();
    app.world_mut().flush();
    app
}

/// Each entity's saved text, without the lines that hold entity numbers.
fn contents(app: &mut App) -> Vec<Vec<String>> {
    let has_no_id = |line: &&str| {
        !line.trim().starts_with("field:")
            && !line.trim().starts_with(|first: char| first.is_ascii_digit())
    };
    named(app)
        .into_iter()
        .map(|entity| save(app, &[entity]).lines().filter(has_no_id).map(str::to_owned).collect())
        .collect()
}

#[test]
fn a_scene_loads_as_it_was_saved_and_so_does_one_from_version_1() {
    let mut original = populated();
    let entities = named(&mut original);
    let text = save(&mut original, &entities);
    assert!(
        text.contains("maps/cracks.png")
            && text.contains("every_field.dissolve.ron")
            && text.contains("every_field.force_field.ron")
    );

    for text in [&text, include_str!("../fixtures/v1/every_component.scn.ron")] {
        let mut loaded = load(text);
        assert_eq!(contents(&mut loaded), contents(&mut original));
        let [shield, hand, returning, ..] = named(&mut loaded)[..] else {
            panic!("entities are missing")
        };
        assert_eq!(loaded.world().get::<ForceFieldTouch>(hand).unwrap().field, shield);
        step(&mut loaded, 0.75);
        assert!(
            (loaded.world().get::<Dissolve>(returning).unwrap().progress() - 0.25_f32.powi(3))
                .abs()
                < 1e-4
        );
        assert_eq!(loaded.world().get::<ForceField>(shield).unwrap().level, 0.375);
    }
}

#[test]
fn a_version_1_mesh_saved_during_an_effect_gets_its_own_tag_back() {
    let mesh = |name: &str, game: &str, tag: u32| {
        format!(
            r#"(components: {{
                "bevy_ecs::name::Name": "{name}",
                "bevy_material_fx::DisplacedTag": (game: {game}, ours: 4096),
                "bevy_mesh::components::MeshTag": ({tag}),
            }})"#
        )
    };
    let [own, none, later] =
        [mesh("a", "Some(7)", 4096), mesh("b", "None", 4096), mesh("c", "Some(7)", 9)];
    let mut app =
        load(&format!("(resources: {{}}, entities: {{1: {own}, 2: {none}, 3: {later}}})"));
    let entities = named(&mut app);
    let tags = entities
        .iter()
        .map(|&entity| app.world().get::<bevy::mesh::MeshTag>(entity).map(|tag| tag.value));
    assert_eq!(tags.collect::<Vec<_>>(), [Some(7), None, Some(9)]);
    let saved = save(&mut app, &entities);
    assert!(!saved.contains("DisplacedTag"));

    let mut again = load(&saved);
    let own = named(&mut again)[0];
    assert_eq!(again.world().get::<bevy::mesh::MeshTag>(own).map(|tag| tag.value), Some(7));
}

#[test]
fn a_dissolve_says_its_version_and_a_newer_one_is_refused_by_name() {
    let text = ron::to_string(&Dissolve::at(0.25)).unwrap();
    assert_eq!(ron::from_str::<Dissolve>(&text).unwrap().progress(), 0.25);
    let newer = text.replacen("(version:1,", "(version:2,tint:None,", 1);
    let error = ron::from_str::<Dissolve>(&newer).unwrap_err().to_string();
    assert!(error.contains("format version 2"), "{error}");
}

#[test]
fn a_version_1_emitter_of_embers_is_dropped() {
    let material = "bevy_pbr::mesh_material::MeshMaterial3d<bevy_material_fx::Dissolving<\
                    bevy_material_fx::dissolve::embers::EmberBase>>";
    let mut app = load(&format!(
        r#"(resources: {{}}, entities: {{
            1: (components: {{
                "bevy_ecs::name::Name": "emitter",
                "{material}": (Uuid("97128bb1-2588-480b-bdc6-87b4adbec477")),
                "bevy_transform::components::transform::TransformTreeChanged": (),
            }}),
            2: (components: {{"bevy_ecs::name::Name": "orc"}}),
        }})"#
    ));
    step(&mut app, 0.0);
    let [orc] = named(&mut app)[..] else { panic!("the emitter is still there") };
    assert_eq!(app.world().get::<Name>(orc).unwrap().as_str(), "orc");
}

#[test]
fn shells_and_groups_are_saved_with_their_looks() {
    let mut original = server_with_assets("tests/fixtures");
    let server = original.world().resource::<AssetServer>().clone();
    let mut look = ForceFieldMaterial::plasma();
    look.noise.map.image = Some(server.load("maps/waves.png"));
    look.pattern.image = Some(server.load("maps/runes.png"));
    let by_path: Handle<ForceFieldMaterial> = server.load("v1/every_field.force_field.ron");
    let world = original.world_mut();
    world.spawn((Name::new("a"), ForceFieldShell::skin(look).with_thickness(0.25)));
    world.spawn((Name::new("b"), ForceFieldShell::bubble(by_path), ForceFieldGroup(7)));
    world.spawn((Name::new("c"), NoForceFieldShell));
    step(&mut original, 0.0);

    let entities = named(&mut original);
    let text = save(&mut original, &entities);
    for part in [
        "waves.png",
        "runes.png",
        "every_field.force_field",
        "0.25",
        "Bubble",
        "(7)",
        "NoForceFieldShell",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(contents(&mut load(&text)), contents(&mut original));
}

#[test]
fn a_see_through_is_saved_with_its_look_and_its_camera() {
    let mut original = server_with_assets("tests/fixtures");
    let world = original.world_mut();
    let camera = world.spawn(Name::new("a")).id();
    world.spawn((
        Name::new("b"),
        SeeThrough::new(2.5).with_style(read_style(FREEZE)).only_for(camera),
    ));
    let entities = named(&mut original);
    let text = save(&mut original, &entities);
    assert!(text.contains("Cellular"), "{text}");

    let mut loaded = load(&text);
    let [camera, player] = named(&mut loaded)[..] else { panic!("entities are missing") };
    let found = loaded.world().get::<SeeThrough>(player).unwrap();
    assert_eq!((found.radius, found.camera), (2.5, Some(camera)));

    // With no picture, there are no holes.
    let is_gone = move |In(player), holes: Holes| holes.is_gone(player, Vec3::ZERO);
    assert!(!loaded.world_mut().run_system_cached_with(is_gone, player).unwrap());
}
