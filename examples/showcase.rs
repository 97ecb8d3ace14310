//! Both effects in a loop of twelve seconds. Drag to orbit, scroll to zoom, and press F1 for the
//! inspector or N for day and night.

mod common;

use std::f32::consts::TAU;

use bevy::{
    core_pipeline::{core_3d::DEPTH_PREPASS_TEXTURE_SUPPORTED, prepass::DepthPrepass},
    prelude::*,
};
use bevy_material_fx::{
    CastLight,
    bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui},
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
};
use common::{
    Arguments,
    figure::{Figure, Gait},
    orbit::Orbit,
    sky::Hour,
    stage::{self, Stage},
    turret,
};

const LOOP_SECONDS: f32 = 12.0;
/// The second at which the runner sets off, from where, and how fast.
const FLIGHT: f32 = 4.7;
const START: Vec3 = vec3(-0.45, 0.0, 4.2);
const VELOCITY: Vec3 = vec3(0.6, 0.0, 0.0);
/// Where the domes meet.
const CAMP: Vec3 = vec3(-4.5, 0.0, -5.0);

#[derive(Resource)]
struct Cast {
    runner: Entity,
    tower: Entity,
    domes: [Entity; 2],
    style: Handle<DissolveStyle>,
}

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((
        common::default_plugins,
        MaterialFxPlugin::default(),
        common::trooper::plugin,
        common::mirror::plugin,
        turret::plugin,
    ))
    .add_systems(Startup, (stage::seen_from(vec3(0.0, 1.45, 8.6), Vec3::Y * 1.0), set_the_scene))
    .add_systems(PostStartup, set_up_the_camera)
    .add_systems(Update, (give_cues, move_the_cast))
    .add_observer(|hit: On<ForceFieldHit>, mut shields: Query<&mut ForceField>| {
        if let Ok(mut shield) = shields.get_mut(hit.entity) {
            shield.health -= 0.21;
        }
    });
    let arguments = app.world().resource::<Arguments>();
    if arguments.screenshot.is_none() || arguments.look.is_some() {
        app.add_plugins(MaterialFxInspectorPlugin::default())
            .add_systems(EguiPrimaryContextPass, preset_bar)
            .add_systems(PostStartup, (make_room_for_the_panel, open_the_look));
    }
    app.run()
}

fn set_up_the_camera(mut commands: Commands, camera: Single<Entity, With<Orbit>>) {
    let mut camera = commands.entity(*camera);
    camera.insert(Projection::from(PerspectiveProjection { fov: 0.66, ..default() }));
    if DEPTH_PREPASS_TEXTURE_SUPPORTED {
        // Neither effect needs it. Where a game has one, both make use of it.
        camera.insert(DepthPrepass);
    } else {
        // WebGL2 cannot read multisampled depth, which contact glow would need.
        camera.insert(Msaa::Off);
    }
}

fn make_room_for_the_panel(camera: Single<(&mut Transform, &mut Orbit)>) {
    let (mut transform, mut orbit) = camera.into_inner();
    transform.translation += vec3(-1.5, 0.2, 2.4);
    orbit.0.x -= 1.5;
    transform.look_at(orbit.0, Vec3::Y);
}

fn open_the_look(
    arguments: Res<Arguments>,
    cast: Res<Cast>,
    mut inspector: ResMut<MaterialFxInspector>,
) {
    if let Some(look) = &arguments.look {
        let is_field = ForceFieldMaterial::is_kind_of(look);
        inspector.selected =
            Some(Inspected::Entity(if is_field { cast.domes[0] } else { cast.runner }));
        inspector.open_look(std::path::absolute(look).unwrap_or(look.clone()));
    }
}

fn set_the_scene(
    mut stage: Stage,
    figure: Res<Figure>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
    mut styles: ResMut<Assets<DissolveStyle>>,
) {
    let standing = |at: Vec3, turn: f32| {
        Transform::from_translation(at).with_rotation(Quat::from_rotation_y(turn))
    };
    stage.rampart(standing(vec3(1.0, 0.0, -9.0), -0.12));
    stage.cargo(standing(CAMP + vec3(-1.5, 0.0, 0.0), 0.5));
    stage.cargo(standing(CAMP + vec3(1.5, 0.0, -0.2), -0.3));
    stage.cargo(standing(vec3(0.9, 0.0, -5.5), 0.9));

    let light = CastLight { intensity: 0.3, ..default() };
    let runner = figure.spawn(&mut stage.commands, default());
    let skin = ForceFieldMaterial {
        light: CastLight { intensity: 2.5, range: 9.0, color: None },
        ..ForceFieldMaterial::hex()
    };
    let parts =
        (ForceFieldShell::skin(skin), ForceField::lowered(), Gait { stride: 0.0, phase: 0.0 });
    stage.commands.entity(runner).insert((Name::new("Runner"), parts));
    let aim = turret::Aim { point: START + Vec3::Y * 1.2, spread: 0.16 };
    turret::spawn(&mut stage, vec3(-2.45, 0.0, 3.9), runner, aim, 0.5);

    let tower = stage.tower(standing(vec3(4.6, 0.0, -4.8), -0.45));
    let hologram = DissolveInto(fields.add(ForceFieldMaterial::hologram()));
    stage.commands.entity(tower).insert((Name::new("Tower"), hologram));

    let field = fields.add(ForceFieldMaterial::plasma());
    let domes = [("Large dome", 1.75), ("Small dome", 1.3)].map(|(name, radius)| {
        let sphere = Mesh3d(stage.meshes.add(Sphere::new(radius).mesh().uv(96, 48)));
        let dome = (Name::new(name), sphere, MeshMaterial3d(field.clone()), ForceFieldGroup(1));
        stage.commands.spawn(dome).id()
    });
    let style = styles.add(DissolveStyle { light, ..DissolveStyle::burn() });
    // A hidden double has the shaders compiled before their cue.
    let double = figure.spawn(&mut stage.commands, default());
    let warming = Dissolve::at(0.5).with_style(style.clone());
    stage.commands.entity(double).insert((Name::new("Double"), Visibility::Hidden, warming));
    stage.commands.insert_resource(Cast { runner, tower, domes, style });
}

fn give_cues(mut commands: Commands, cast: Res<Cast>, time: Res<Time>, mut given: Local<usize>) {
    let construct = |dissolve: Dissolve| dissolve.with_style(DissolveStyle::construct());
    let cues: [(f32, Entity, &dyn Fn(&mut EntityCommands) -> Entity); _] = [
        (0.0, cast.runner, &|it| {
            it.insert(Dissolve::appear(1.2).with_style(DissolveStyle::teleport())).id()
        }),
        (0.0, cast.tower, &|it| it.insert(construct(Dissolve::appear(6.0).with_delay(3.5))).id()),
        (1.2, cast.runner, &|it| it.insert(ForceField::rising()).id()),
        (FLIGHT + 0.4, cast.runner, &|it| {
            it.insert(Dissolve::vanish(3.6).with_style(cast.style.clone())).id()
        }),
        (10.9, cast.tower, &|it| it.insert(construct(Dissolve::vanish(1.0))).id()),
    ];
    loop {
        let (second, entity, cue) = cues[*given % cues.len()];
        if time.elapsed_secs() < second + (*given / cues.len()) as f32 * LOOP_SECONDS {
            return;
        }
        cue(&mut commands.entity(entity));
        *given += 1;
    }
}

fn move_the_cast(
    cast: Res<Cast>,
    mut places: Query<(&mut Transform, Option<&mut Gait>)>,
    time: Res<Time>,
) {
    let second = time.elapsed_secs() % LOOP_SECONDS;
    if let Ok((mut runner, Some(mut gait))) = places.get_mut(cast.runner) {
        let running = (second - FLIGHT).max(0.0);
        let effort = EaseFunction::SmoothStep.sample_clamped(running / 0.5);
        *gait = Gait { stride: 0.35.lerp(1.9, effort), phase: 1.2 + running * 5.5 };
        let bob = 0.04 * (2.0 * gait.phase).cos() - 0.04;
        runner.translation = START + (VELOCITY * running + Vec3::Y * bob) * effort;
        runner.rotation =
            Quat::from_rotation_y((-0.9).lerp(1.25, effort)) * Quat::from_rotation_x(0.2 * effort);
    }
    let apart = 1.3 - 0.55 * (TAU * (second - 9.5) / LOOP_SECONDS).cos();
    for (dome, side) in cast.domes.into_iter().zip([-1.0, 1.0]) {
        if let Ok((mut dome, _)) = places.get_mut(dome) {
            dome.translation = CAMP + vec3(side * apart, 0.3, 0.0);
        }
    }
}

/// It goes through the inspector, so that a change can be undone there.
fn preset_bar(
    mut contexts: EguiContexts,
    cast: Res<Cast>,
    mut hour: ResMut<Hour>,
    mut inspector: ResMut<MaterialFxInspector>,
) -> Result {
    let bar = egui::Window::new("Presets")
        .title_bar(false)
        .resizable(false)
        .anchor(egui::Align2::RIGHT_BOTTOM, [-8.0, -8.0]);
    bar.show(contexts.ctx_mut()?, |ui| {
        egui::Grid::new("presets").show(ui, |ui| {
            let (domes, runner) =
                (Inspected::Entity(cast.domes[0]), Inspected::DissolveStyle(cast.style.id()));
            preset_row::<ForceFieldMaterial>(ui, "Domes", &mut inspector, domes);
            preset_row::<DissolveStyle>(ui, "Runner", &mut inspector, runner);
            let mut chosen = *hour;
            ui.strong("Sky");
            ui.selectable_value(&mut chosen, Hour::Day, "day");
            ui.selectable_value(&mut chosen, Hour::Night, "night");
            hour.set_if_neq(chosen);
        });
    });
    Ok(())
}

fn preset_row<P: Preset>(
    ui: &mut egui::Ui,
    label: &str,
    inspector: &mut ResMut<MaterialFxInspector>,
    subject: Inspected,
) {
    ui.strong(label);
    for (name, _) in P::BUILT_IN {
        if ui.button(name.replace('_', " ")).clicked() {
            inspector.selected = Some(subject);
            inspector.open_built_in::<P>(name);
        }
    }
    ui.end_row();
}
