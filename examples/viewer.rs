//! Tries both effects on your own model. Pass a glTF file, or drop one on the window. Press D for a
//! dissolve, F for a force field that hugs the model and B for a bubble. `--look FILE` opens a preset
//! on it, and so does dropping one.

mod common;

use std::path::{Path, PathBuf};

use bevy::{
    asset::RecursiveDependencyLoadState, camera::primitives::Aabb, prelude::*,
    world_serialization::WorldInstanceReady,
};
use bevy_material_fx::{ShellKind, prelude::*};
use common::{Arguments, Loading, bounds, input::Keys, stage};

/// The longest side that a model is scaled to.
const SIZE: f32 = 2.0;

/// The entity above the model's scene.
#[derive(Component)]
struct Exhibit {
    path: PathBuf,
    gltf: Handle<Gltf>,
}

#[derive(Component)]
struct Unframed;

/// Something to tell the user. An error ends a run that has no window.
#[derive(Event)]
struct Report(Result<String, String>);

fn main() -> AppExit {
    App::new()
        .add_plugins((common::default_plugins, MaterialFxPlugin::default(), common::inspector))
        .add_systems(
            Startup,
            (stage::seen_from(Vec3::new(2.4, 1.6, 2.4), Vec3::Y * 0.7), open_argument),
        )
        .add_systems(Update, (open_dropped, spawn_when_loaded, frame, switch_effect))
        .add_observer(animate)
        .add_observer(report)
        .run()
}

fn report(report: On<Report>, mut windows: Query<&mut Window>, mut exit: MessageWriter<AppExit>) {
    let (Ok(text) | Err(text)) = &report.0;
    if report.0.is_ok() {
        info!("{text}")
    } else {
        error!("{text}")
    }
    match windows.single_mut() {
        Ok(mut window) => window.title.clone_from(text),
        Err(_) if report.0.is_err() => _ = exit.write(AppExit::error()),
        Err(_) => {}
    }
}

fn open_argument(mut commands: Commands, arguments: Res<Arguments>) {
    match arguments.subject.clone() {
        Some(path) => commands.run_system_cached_with(open, path),
        None => commands.trigger(Report(Ok("Drop a .glb or .gltf file on this window".into()))),
    }
}

fn open_dropped(mut commands: Commands, mut drops: MessageReader<FileDragAndDrop>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop
            // The inspector takes presets.
            && path_buf.extension().is_none_or(|extension| extension != "ron")
        {
            commands.run_system_cached_with(open, path_buf.clone());
        }
    }
}

fn open(
    In(path): In<PathBuf>,
    mut commands: Commands,
    server: Res<AssetServer>,
    shown: Query<Entity, With<Exhibit>>,
) {
    match path.canonicalize() {
        Ok(full_path) => {
            shown.iter().for_each(|old| commands.entity(old).despawn());
            let gltf = server.load_builder().override_unapproved().load(full_path);
            commands.spawn((
                Name::new("Model"),
                Exhibit { path, gltf },
                Loading,
                Transform::default(),
                Visibility::default(),
            ));
        }
        Err(error) => commands.trigger(cannot_open(&path, error)),
    }
}

fn cannot_open(path: &Path, cause: impl std::fmt::Display) -> Report {
    Report(Err(format!("Cannot open {} as glTF: {cause}", path.display())))
}

fn spawn_when_loaded(
    mut commands: Commands,
    exhibit: Single<(Entity, &Exhibit), Without<WorldAssetRoot>>,
    gltfs: Res<Assets<Gltf>>,
    server: Res<AssetServer>,
) {
    let (entity, Exhibit { path, gltf }) = *exhibit;
    let scene = match (server.recursive_dependency_load_state(gltf), gltfs.get(gltf)) {
        (RecursiveDependencyLoadState::Failed(error), _) => Err(error.to_string()),
        (RecursiveDependencyLoadState::Loaded, Some(gltf)) => {
            gltf.default_scene.as_ref().or(gltf.scenes.first()).ok_or("it has no scene".into())
        }
        _ => return,
    };
    match scene {
        Ok(scene) => {
            commands.entity(entity).insert(WorldAssetRoot(scene.clone()));
            commands.trigger(Report(Ok(format!(
                "{} (D: dissolve, F: skin, B: bubble, F1: inspector)",
                path.display()
            ))));
        }
        Err(cause) => {
            commands.entity(entity).despawn();
            commands.trigger(cannot_open(path, cause));
        }
    }
}

/// Plays the first animation, and removes any camera that came with the model.
fn animate(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    (exhibits, children): (Query<&Exhibit>, Query<&Children>),
    mut players: Query<&mut AnimationPlayer>,
    (gltfs, mut graphs): (Res<Assets<Gltf>>, ResMut<Assets<AnimationGraph>>),
) {
    let clip = exhibits
        .get(ready.entity)
        .ok()
        .and_then(|exhibit| gltfs.get(&exhibit.gltf)?.animations.first());
    for entity in children.iter_descendants(ready.entity) {
        commands.entity(entity).remove::<(Camera, Camera3d)>();
        if let (Some(clip), Ok(mut player)) = (clip, players.get_mut(entity)) {
            let (graph, node) = AnimationGraph::from_clip(clip.clone());
            player.play(node).repeat();
            commands.entity(entity).insert(AnimationGraphHandle(graphs.add(graph)));
        }
    }
    commands.entity(ready.entity).insert(Unframed);
}

/// Stands the model on the floor at a known size, which frames it.
fn frame(
    mut commands: Commands,
    exhibit: Single<(Entity, &Exhibit, &mut Transform), With<Unframed>>,
    children: Query<&Children>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
) {
    let (entity, exhibit, mut transform) = exhibit.into_inner();
    if let Some((min, max)) =
        bounds::corners(meshes.iter_many(children.iter_descendants(entity)).matched())
    {
        let scale = SIZE / (max - min).max_element();
        let foot = min.midpoint(max).with_y(min.y);
        *transform = Transform::from_translation(Vec3::Y * 0.01 - foot * scale)
            .with_scale(Vec3::splat(scale));
        commands.entity(entity).remove::<(Unframed, Loading)>().insert(burning());
        #[cfg(feature = "inspector")]
        commands.run_system_cached_with(inspect, entity);
    } else {
        commands.entity(entity).despawn();
        commands.trigger(cannot_open(&exhibit.path, "it has no mesh"));
    }
}

#[cfg(feature = "inspector")]
fn inspect(
    In(model): In<Entity>,
    mut commands: Commands,
    mut arguments: ResMut<Arguments>,
    mut inspector: ResMut<bevy_material_fx::inspector::MaterialFxInspector>,
) {
    inspector.selected = Some(bevy_material_fx::inspector::Inspected::Entity(model));
    if let Some(look) = arguments.look.take() {
        if ForceFieldMaterial::is_kind_of(&look) {
            commands.entity(model).remove::<Dissolve>();
        }
        inspector.open_look(std::path::absolute(&look).unwrap_or(look));
    }
}

fn burning() -> Dissolve {
    Dissolve::vanish(3.5).with_style(DissolveStyle::burn()).ping_pong()
}

fn switch_effect(
    mut commands: Commands,
    keys: Keys,
    exhibit: Single<(Entity, Has<Dissolve>, Option<&ForceFieldShell>), With<Exhibit>>,
) {
    let (model, is_dissolving, shell) = *exhibit;
    let mut model = commands.entity(model);
    match is_dissolving {
        _ if !keys.just_pressed(KeyCode::KeyD) => {}
        true => _ = model.remove::<Dissolve>(),
        false => _ = model.insert(burning()),
    }
    for (key, kind) in [(KeyCode::KeyF, ShellKind::Skin), (KeyCode::KeyB, ShellKind::Bubble)] {
        if !keys.just_pressed(key) {
            continue;
        }
        if shell.is_some_and(|shell| shell.kind == kind) {
            model.remove::<ForceFieldShell>();
        } else {
            let mut shell = ForceFieldShell::skin(ForceFieldMaterial::hex());
            shell.kind = kind;
            model.insert((shell, ForceField::rising()));
        }
    }
}
