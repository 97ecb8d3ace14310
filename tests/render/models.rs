//! Both effects on the Khronos glTF sample models.

use std::path::PathBuf;

use bevy::{anti_alias::taa::TemporalAntiAliasing, camera::primitives::Aabb, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{bounds, picture::*, props::*, studio::Studio};

crate::tests![
    every_model_is_untouched_then_gone_then_back,
    every_model_wears_both_shells,
    each_pixel_of_every_model_is_in_one_look_or_the_other,
    a_shell_waits_for_its_model_to_load,
    instances_do_not_affect_each_other,
    a_dissolve_waits_for_its_model_to_load,
    shadows_with_holes_follow_animated_models,
];

fn folders() -> Vec<PathBuf> {
    let list = std::env::var_os("MATERIAL_FX_MODELS");
    let folders = list.iter().flat_map(std::env::split_paths);
    folders.map(|folder| folder.canonicalize().expect("MATERIAL_FX_MODELS lists folders")).collect()
}

/// The one with the models that tests ask for by name.
pub fn folder() -> Option<PathBuf> {
    folders().into_iter().next()
}

fn files_in(folders: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let entries = folders.into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let files: Vec<_> = paths.filter(|path| path.ends_with(".glb")).collect();
    assert!(!files.is_empty());
    files
}

fn start_loading(studio: &mut Studio, name: &str) -> Entity {
    let scene = studio
        .world()
        .load_asset(GltfAssetLabel::Scene(0).from_asset(folder().unwrap().join(name)));
    studio.spawn(WorldAssetRoot(scene))
}

fn descendants(world: &World, root: Entity) -> Vec<Entity> {
    let children = world.get::<Children>(root).into_iter().flatten();
    children.flat_map(|&child| [vec![child], descendants(world, child)].concat()).collect()
}

/// Loads a model, and scales it to `size` around `center`, turned a little.
pub fn load(studio: &mut Studio, name: &str, size: f32, center: Vec3) -> Entity {
    let root = start_loading(studio, name);
    studio.insert(root, ORIGIN.with_rotation(Quat::from_euler(EulerRot::XYZ, 0.2, 0.6, 0.0)));
    studio.until(|studio| studio.entity(root).contains::<Children>());
    studio.step(0.0);
    let entities = descendants(studio.world(), root);
    let world = studio.world();
    let (min, max) = bounds::corners(
        world.query::<(&Aabb, &GlobalTransform)>().iter_many(world, &entities).matched(),
    )
    .unwrap();
    for entity in entities {
        if studio.world().get::<Camera>(entity).is_some() {
            studio.world().despawn(entity);
        }
    }
    let scale = size / (max - min).max_element();
    let mut transform = studio.get::<Transform>(root);
    (transform.translation, transform.scale) =
        (center - min.midpoint(max) * scale, Vec3::splat(scale));
    root
}

fn materials(studio: &mut Studio, root: Entity) -> Vec<MeshMaterial3d<StandardMaterial>> {
    let world = studio.world();
    descendants(world, root).into_iter().filter_map(|entity| world.get(entity).cloned()).collect()
}

fn every_model_is_untouched_then_gone_then_back(studio: &mut Studio) {
    for name in files_in(folder()) {
        studio.reset();
        studio.shadow_wall();
        studio.world().insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
        let empty = studio.shoot();
        let model = load(studio, &name, 2.6, Vec3::NEG_X * 0.6);
        let whole = studio.shoot();
        let area = whole.differences(&empty);
        assert!(area > 500, "{name} is drawn");

        let mut remaining = area;
        for progress in [1e-5, 0.3, 0.6, 0.9, 1.0] {
            studio.insert(model, held(progress, &default()));
            let picture = studio.shoot();
            let now = picture.differences(&empty);
            if progress < 0.1 {
                assert!(
                    picture.differences(&whole) <= area / 200,
                    "{name}: {} of {area} changed",
                    picture.differences(&whole)
                );
            } else {
                assert!(
                    now < remaining.max(1) + area / 10 && (now == 0) == (progress == 1.0),
                    "{name} at {progress}: {now} of {area}"
                );
                assert!(picture.differences(&whole) > area / 8, "{name} at {progress}");
            }
            remaining = now;
        }
        studio.entity(model).remove::<Dissolve>();
        assert_eq!(studio.shoot_after(0.0).differences(&whole), 0, "{name}");
    }
}

fn each_pixel_of_every_model_is_in_one_look_or_the_other(studio: &mut Studio) {
    let style = DissolveStyle { keeps_detail: true, ..bare_style() };
    let stone = DissolveInto(studio.add(StandardMaterial::from(Color::srgb(0.8, 0.1, 0.7))));
    for name in files_in(folder()) {
        studio.reset();
        studio.shadow_wall();
        studio.world().insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
        let model = load(studio, &name, 2.6, Vec3::NEG_X * 0.6);
        let own = studio.shoot();
        studio.insert(model, (held(1.0, &style), stone.clone()));
        let other = studio.shoot();
        let area = own.differences(&other);
        for progress in [0.2, 0.5, 0.8] {
            studio.get::<Dissolve>(model).set_progress(progress);
            let picture = studio.shoot();
            let wrong = picture.in_neither([&own, &other]);
            // Through a blended surface in one look, another can be seen in the other.
            let allowed = if name.contains("AlphaBlend") { area / 25 } else { 0 };
            assert!(wrong <= allowed, "{name} at {progress}: {wrong} pixels are in neither look");
            assert!(
                area > 200
                    && picture.differences(&own).min(picture.differences(&other)) > area / 50
            );
        }
        studio.entity(model).remove::<DissolveInto<StandardMaterial>>().remove::<Dissolve>();
        assert_eq!(studio.shoot_after(0.0).differences(&own), 0, "{name}");
    }
}

#[derive(Component, Default)]
struct Collapses(u32);

fn every_model_wears_both_shells(studio: &mut Studio) {
    let count = studio
        .world()
        .add_observer(|_: On<ForceFieldDown>, mut count: Single<&mut Collapses>| count.0 += 1)
        .id();
    for name in files_in(folders()) {
        studio.reset();
        studio.world().insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
        studio.world().insert_resource(ClearColor(GREEN));
        let is_model = |color: Vec3| color != Vec3::Y;
        let model = load(studio, &name, 2.0, Vec3::ZERO);
        let whole = studio.shoot();
        let is_shielded = |color: Vec3| color.z > 5.0;
        let look = ForceFieldMaterial { color: BLUE, base_glow: 8.0, ..blank_field() };
        for shell in [ForceFieldShell::skin(look.clone()), ForceFieldShell::bubble(look)] {
            let what = format!("{name} in a {:?}", shell.kind);
            studio.insert(model, (shell, Collapses(0)));
            let shielded = studio.shoot();
            let pixels = whole.pixels.iter().zip(&shielded.pixels);
            let bare =
                pixels.filter(|(own, now)| is_model(**own) && !is_shielded(**now - **own)).count();
            assert!(
                whole.count(is_model) > 100 && bare <= whole.count(is_model) / 50,
                "{what}: {bare} pixels are bare"
            );

            let mut met = None;
            let mut disagreements = 0;
            for ((at, now), own) in shielded.places().zip(&whole.pixels).step_by(7) {
                let hit = studio.cast(at);
                disagreements += usize::from(hit.is_some() != is_shielded(now - *own));
                met = met.or(hit);
            }
            assert!(
                disagreements <= 4 + shielded.count(is_shielded) / 250,
                "{what}: {disagreements} rays"
            );
            let met = met.unwrap();
            studio.world().trigger(ForceFieldHit::new(met.entity, met.point));
            studio.get::<ForceField>(model).health = 0.0;
            studio.play(1.0, 4);
            assert_eq!(studio.get::<Collapses>(model).0, 1, "{what}");
            assert_eq!(studio.picture().differences(&whole), 0, "{what}");

            studio.get::<ForceField>(model).health = 1.0;
            assert!(studio.shoot_after(1.0).count(is_shielded) > 100, "{what}");
            studio.entity(model).remove::<ForceFieldShell>();
            assert!(studio.shoot_after(0.0).pixels == whole.pixels, "{what}");
        }
    }
    studio.world().despawn(count);
}

fn a_shell_waits_for_its_model_to_load(studio: &mut Studio) {
    studio.settle();
    let model = start_loading(studio, "AlphaBlendModeTest.glb");
    let look = ForceFieldMaterial { color: BLUE, base_glow: 8.0, ..blank_field() };
    studio.insert(
        model,
        (ORIGIN.with_scale(Vec3::splat(0.4)), ForceFieldShell::skin(look), ForceField::rising()),
    );
    studio.until(|studio| {
        studio.step(0.1);
        studio.get::<ForceField>(model).level > 0.0
    });
    assert!(!materials(studio, model).is_empty(), "it waited");
    assert!(studio.shoot_after(1.0).count(|color| color.z > 5.0) > 500);
}

fn instances_do_not_affect_each_other(studio: &mut Studio) {
    studio.sun(Vec3::NEG_Z);
    let [left, middle, right] =
        [-1.35, 0.0, 1.35].map(|x| load(studio, "Fox.glb", 1.2, Vec3::X * x));
    let (before, handles) = (studio.shoot(), materials(studio, left));
    let hidden = load(studio, "Fox.glb", 1.0, Vec3::Y * 50.0);
    studio.insert(hidden, Dissolve::warm_up());
    studio.settle();
    for frame in 0..12 {
        let (gains, loses) = if frame % 2 == 0 { (left, middle) } else { (middle, left) };
        studio.insert(gains, Dissolve::at(0.6));
        studio.entity(loses).remove::<Dissolve>();
        let change = studio.shoot_after(0.0).minus(&before);
        let changed = [left, middle, right].into_iter().zip([-1.35, 0.0, 1.35]).filter(|(_, x)| {
            change.share(|at| (at.x - x).abs() < 0.66, |apart| apart.x > 1.0) > 0.0
        });
        assert_eq!(changed.map(|(entity, _)| entity).collect::<Vec<_>>(), [gains], "frame {frame}");
    }
    assert!([left, middle, right].iter().all(|&fox| materials(studio, fox) == handles));
}

fn a_dissolve_waits_for_its_model_to_load(studio: &mut Studio) {
    studio.world().insert_resource(ClearColor(BLUE));
    studio.settle();
    let model = start_loading(studio, "AlphaBlendModeTest.glb");
    studio.insert(
        model,
        (
            ORIGIN.with_scale(Vec3::splat(0.4)),
            Dissolve::appear(1.0).with_style(DissolveStyle::fade()),
        ),
    );
    let is_drawn = |color: Vec3| color != Vec3::Z;
    studio.until(|studio| {
        assert_eq!(studio.shoot_after(0.001).count(is_drawn) / 10, 0);
        studio.get::<Dissolve>(model).progress() < 1.0
    });
    assert!(!materials(studio, model).is_empty(), "the clock waited");
    let half = studio.shoot_after(0.5).count(is_drawn);
    studio.get::<Dissolve>(model).set_progress(0.001);
    let whole = studio.shoot_after(0.0).count(is_drawn);
    assert_near(half as f32 / whole as f32, 0.5, 0.06, "every mesh takes part");

    studio.get::<Dissolve>(model).set_progress(0.5);
    studio.step(0.1);
    studio.world().despawn(model);
    assert_eq!(studio.shoot_after(0.1).count(is_drawn), 0);
}

fn shadows_with_holes_follow_animated_models(studio: &mut Studio) {
    // The fox's bounds are loose.
    for (name, size, animation) in [("Fox.glb", 3.2, 2), ("AnimatedMorphCube.glb", 1.6, 0)] {
        studio.reset();
        studio.set_camera((TemporalAntiAliasing::default(), perspective(4.0, 10.0)));
        studio.shadow_wall();
        let empty = studio.shoot();
        // The whole file first, as loading a clip later would spawn the scene anew.
        let file: Handle<Gltf> = studio.world().load_asset(folder().unwrap().join(name));
        studio.until(|studio| studio.world().resource::<Assets<Gltf>>().contains(&file));
        let clip = studio.world().resource::<Assets<Gltf>>().get(&file).unwrap().animations
            [animation]
            .clone();
        let model = load(studio, name, size, Vec3::NEG_X);
        let (graph, node) = AnimationGraph::from_clip(clip);
        let graph = AnimationGraphHandle(studio.add(graph));
        let player = descendants(studio.world(), model)
            .into_iter()
            .find(|&entity| studio.entity(entity).contains::<AnimationPlayer>())
            .unwrap();
        studio.insert(player, graph);
        studio.get::<AnimationPlayer>(player).play(node).repeat();

        // The shadow of the solid model, and of the holed one, in two poses.
        let mut poses = Vec::new();
        for _ in 0..2 {
            studio.step(0.9);
            poses.push([1e-5, 0.6].map(|progress| {
                studio.insert(model, held(progress, &bare_style()));
                studio.play(0.0, 12);
                let picture = studio.shoot();
                assert!(picture.is_finite_and_not_negative());
                picture.minus(&empty)
            }));
        }
        let pixels = poses[0][0].places().zip(poses[1][0].places());
        let moved = pixels
            .filter(|((at, first), (_, second))| at.x > 0.0 && (first.x - second.x).abs() > 100.0);
        assert!(moved.count() > 20, "{name}: the shadow follows the pose");
        for [solid, holed] in &poses {
            let in_shadow = |picture: &Picture| {
                picture
                    .places()
                    .filter(|(at, apart)| at.x > 0.0 && apart.x > 60.0)
                    .map(|(at, _)| at)
                    .collect::<Vec<_>>()
            };
            let (all, some) = (in_shadow(solid), in_shadow(holed));
            assert!(
                some.len() * 10 > all.len() * 2 && some.len() * 10 < all.len() * 9,
                "{name}: {} of {}",
                some.len(),
                all.len()
            );
            assert!(
                some.iter().all(|at| solid.at_place(at.x, at.y).x > 20.0),
                "{name}: the shadow is within the pose's"
            );
        }
    }
}
