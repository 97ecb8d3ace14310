//! Dissolves beside the same entities in `StandardMaterial`.

use bevy::prelude::*;
use bevy_material_fx::prelude::*;

use crate::{
    bench::{Bench, FLOOR, Variant},
    figure::Figure,
    rig::{FRAME_SECONDS, Timing, grid, nine, scatter},
    usual::{self, Progress, UsualDissolve},
};

/// Marks the entities that a scene dissolves.
#[derive(Component, Clone)]
pub struct Subject;

const BLUE: Color = Color::srgb(0.3, 0.45, 0.7);

pub fn spawn_all(app: &mut App, mesh: Mesh, places: impl Iterator<Item = Transform>) {
    let world = app.world_mut();
    let shared = (
        Subject,
        Mesh3d(world.add_asset(mesh)),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(BLUE)),
    );
    world.spawn_batch(places.map(|place| (shared.clone(), place)).collect::<Vec<_>>());
}

pub fn crowd(app: &mut App, count: usize) {
    spawn_all(app, Sphere::new(0.42).mesh().ico(2).expect("few subdivisions"), grid(count));
}

pub fn characters(app: &mut App, count: usize) {
    let figure = app.add_plugins(crate::mannequin::plugin).world().resource::<Figure>().clone();
    let mut commands = app.world_mut().commands();
    for place in grid(count) {
        let entity =
            figure.spawn(&mut commands, place.with_translation(place.translation.with_y(0.0)));
        commands.entity(entity).insert(Subject);
    }
    app.world_mut().flush();
}

pub fn subjects(app: &mut App) -> Vec<Entity> {
    let world = app.world_mut();
    world.query_filtered::<Entity, With<Subject>>().iter(world).collect()
}

/// Sets each subject going back and forth from a progress of its own.
pub fn dissolve_all(app: &mut App, style: &DissolveStyle) {
    dissolve_each(app, |_| style.clone());
}

fn dissolve_each(app: &mut App, style_of: impl Fn(usize) -> DissolveStyle) {
    for (index, entity) in subjects(app).into_iter().enumerate() {
        let mut dissolve = Dissolve::vanish(2.0).with_style(style_of(index)).ping_pong();
        dissolve.set_progress(scatter(index));
        if index % 2 == 1 {
            dissolve.reverse();
        }
        app.world_mut().entity_mut(entity).insert(dissolve);
    }
}

/// As they arrive, since a model's are loaded later. They are made lighter, so that the picture differs.
fn cut_out_new_materials(
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for event in events.read() {
        if let AssetEvent::Added { id } = event
            && *id != FLOOR.id()
            && let Some(mut material) = materials.get_mut(*id)
        {
            (material.alpha_mode, material.cull_mode) = (AlphaMode::Mask(0.5), None);
            material.base_color = material.base_color.lighter(0.2);
        }
    }
}

pub fn swept() -> DissolveStyle {
    DissolveStyle { shape: DissolveShape::sweep(Vec3::Y), ..default() }
}

/// Compares a scene as it is with the same scene in each of the styles.
pub fn against_plain(
    bench: &Bench,
    scene: &str,
    build: &dyn Fn(&mut App),
    styles: &[(&'static str, DissolveStyle)],
    usual: bool,
) {
    let builds: Vec<_> = (styles.iter())
        .map(|(_, style)| {
            move |app: &mut App| {
                build(app);
                dissolve_all(app, style);
            }
        })
        .collect();
    let the_usual_way = |app: &mut App| {
        build(app.add_plugins(usual::plugin));
        for (index, entity) in subjects(app).into_iter().enumerate() {
            let base = StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..BLUE.into() };
            let own = app.world_mut().add_asset::<UsualDissolve>(UsualDissolve {
                base,
                extension: Progress { progress: scatter(index) },
            });
            app.world_mut()
                .entity_mut(entity)
                .remove::<MeshMaterial3d<StandardMaterial>>()
                .insert(MeshMaterial3d(own));
        }
    };
    // What Bevy itself charges for a surface that may have holes and shows its inside.
    let cut_out = |app: &mut App| {
        build(app);
        app.add_systems(Update, cut_out_new_materials);
    };
    let mut variants = vec![Variant { name: "plain", build }];
    variants.extend(styles.iter().zip(&builds).map(|((name, _), build)| Variant { name, build }));
    variants.push(Variant { name: "Bevy's cut-out", build: &cut_out });
    variants.extend(usual.then_some(Variant { name: "usual", build: &the_usual_way }));
    if let Some([_, ours, .., usual_way]) =
        bench.compare(scene, &variants).as_deref().filter(|_| usual)
    {
        println!("  {:.1} times as fast as usual", usual_way.frame / ours.frame);
    }
}

pub fn run(bench: &Bench) {
    let default_style = || ("dissolve", DissolveStyle::default());
    let sweep = ("sweep", swept());
    let mut hollow = DissolveStyle::default();
    hollow.interior.visible = false;
    let hollow = ("no interior", hollow);
    for count in [1000, 10_000, 100_000] {
        let build = |app: &mut App| crowd(app, bench.count(count));
        against_plain(
            bench,
            &format!("crowd of {count}."),
            &build,
            &[default_style(), sweep.clone(), hollow.clone()],
            count == 1000,
        );
    }

    let characters = |app: &mut App| characters(app, bench.count(500));
    against_plain(
        bench,
        "500 skinned characters",
        &characters,
        &[default_style(), sweep, ("burn, embers", DissolveStyle::burn())],
        false,
    );

    let spheres = |app: &mut App| spawn_all(app, Sphere::new(3.0).mesh().uv(48, 24), nine(1.0));
    let styles = [
        default_style(),
        hollow,
        ("teleport", DissolveStyle::teleport()),
        ("pixelate", DissolveStyle::pixelate()),
    ];
    against_plain(bench, "nine spheres fill the screen", &spheres, &styles, false);

    starts_and_ends(bench);
    for scale in [1, 10] {
        many_materials(bench, 100 * scale);
        many_styles(bench, 1000 * scale);
        deep_hierarchies(bench, 10 * scale);
        cutters(bench, 1000 * scale, 4 * scale);
    }
}

fn starts_and_ends(bench: &Bench) {
    if !bench.wants("1000 dissolves start and end") {
        return;
    }
    let mut rig = bench.rig(&|app| crowd(app, bench.count(1000)));
    let all = subjects(&mut rig.app);
    rig.app.world_mut().entity_mut(all[0]).insert(Dissolve::warm_up());
    rig.settle();
    let (mut steady, mut starts, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..bench.count(9).max(2) {
        // Queued, so that the inserts are part of the timed frame.
        let appear = Dissolve::appear(11.5 * FRAME_SECONDS);
        rig.app.world_mut().commands().insert_batch(
            all[1..].iter().map(|&entity| (entity, appear.clone())).collect::<Vec<_>>(),
        );
        let frames: Vec<_> = (0..16).map(|_| rig.time_frame()).collect();
        let slowest =
            |frames: &[Timing]| frames.iter().copied().max_by(|a, b| a.frame.total_cmp(&b.frame));
        starts.extend(slowest(&frames[..3]));
        steady.extend(&frames[4..10]);
        ends.extend(slowest(&frames[11..14]));
        assert!(!rig.app.world().entity(all[1]).contains::<Dissolve>(), "they did not finish");
    }
    for (name, samples) in [("steady", &steady), ("start", &starts), ("end", &ends)] {
        Timing::median(samples).print(name, Timing::median(&steady));
    }
}

fn many_materials(bench: &Bench, materials: usize) {
    let build = |app: &mut App| {
        crowd(app, bench.count(2000));
        let colors =
            (0..bench.count(materials)).map(|index| Color::hsl(360.0 * scatter(index), 0.6, 0.5));
        let handles: Vec<Handle<StandardMaterial>> =
            colors.map(|color| app.world_mut().add_asset(color)).collect();
        for (entity, handle) in subjects(app).into_iter().zip(handles.iter().cycle()) {
            app.world_mut().entity_mut(entity).insert(MeshMaterial3d(handle.clone()));
        }
    };
    against_plain(
        bench,
        &format!("2000 entities with {materials} materials"),
        &build,
        &[("dissolve", default())],
        false,
    );
}

fn many_styles(bench: &Bench, count: usize) {
    let in_styles = |styles: usize| {
        move |app: &mut App| {
            crowd(app, bench.count(count));
            dissolve_each(app, |index| {
                let mut style = DissolveStyle::default();
                style.edge.colors[1] = Color::hsl(360.0 * scatter(index % styles), 1.0, 0.5);
                style
            });
        }
    };
    bench.compare(
        &format!("{count} dissolves with a style each"),
        &[
            Variant { name: "one style", build: &in_styles(1) },
            Variant { name: "a style each", build: &in_styles(count) },
        ],
    );
}

fn deep_hierarchies(bench: &Bench, depth: usize) {
    let build = |app: &mut App| {
        let world = app.world_mut();
        let link = (
            Mesh3d(world.add_asset(Cuboid::new(0.5, 0.05, 0.2))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(BLUE)),
        );
        let twist = Transform::from_xyz(0.0, 1.0 / depth as f32, 0.0)
            .with_rotation(Quat::from_rotation_y(0.4));
        for place in grid(bench.count(100)) {
            let root = world.spawn((Subject, place, Visibility::default())).id();
            (0..depth)
                .fold(root, |parent, _| world.spawn((link.clone(), twist, ChildOf(parent))).id());
        }
        app.add_systems(Update, |mut roots: Query<&mut Transform, With<Subject>>| {
            roots.iter_mut().for_each(|mut root| root.rotate_y(0.01))
        });
    };
    against_plain(
        bench,
        &format!("100 turning hierarchies, {depth} deep"),
        &build,
        &[("sweep", swept())],
        false,
    );
}

fn cutters(bench: &Bench, walls: usize, cutters: usize) {
    let level =
        |app: &mut App| spawn_all(app, Cuboid::new(0.9, 1.0, 0.3).into(), grid(bench.count(walls)));
    let cut = |app: &mut App| {
        level(app);
        let walls = subjects(app);
        app.world_mut()
            .spawn((Cuttable::default(), Transform::default(), Visibility::default()))
            .add_children(&walls);
        let shapes = [Cutter::sphere(0.8), Cutter::cuboid(Vec3::ONE), Cutter::capsule(0.5, 1.0)];
        for (place, cutter) in grid(cutters).zip(shapes.iter().cycle()) {
            app.world_mut().spawn((
                cutter.clone(),
                Transform::from_translation(place.translation.with_y(0.2)),
            ));
        }
        app.add_systems(Update, |mut cutters: Query<&mut Transform, With<Cutter>>| {
            cutters.iter_mut().for_each(|mut cutter| {
                cutter.rotate_around(Vec3::ZERO, Quat::from_rotation_y(0.003))
            });
        });
    };
    bench.compare(
        &format!("{cutters} cutters over {walls} walls"),
        &[Variant { name: "plain", build: &level }, Variant { name: "cut", build: &cut }],
    );
}
