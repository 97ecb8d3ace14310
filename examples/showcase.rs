//! Both effects in one scene. Drag to orbit, scroll to zoom, and press F1 for the inspector.

mod common;

use bevy::{
    core_pipeline::{core_3d::DEPTH_PREPASS_TEXTURE_SUPPORTED, prepass::DepthPrepass},
    prelude::*,
};
use bevy_material_fx::{
    bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui},
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
};
use common::{
    Arguments,
    figure::{self, Figure},
    stage::{self, Stage},
    turret,
};

const DOME_RADIUS: f32 = 2.1;

/// What the preset buttons change.
#[derive(Resource)]
struct Exhibits {
    dome: Entity,
    field: Handle<ForceFieldMaterial>,
    statue: Entity,
    style: Handle<DissolveStyle>,
}

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((
        common::default_plugins,
        MaterialFxPlugin::default(),
        figure::plugin,
        turret::plugin,
    ))
    .add_systems(
        Startup,
        (stage::seen_from(Vec3::new(0.4, 2.5, 8.0), Vec3::new(0.0, 1.3, 0.0)), exhibits, backdrop),
    )
    .add_systems(PostStartup, choose_the_depth_source);
    if app.world().resource::<Arguments>().screenshot.is_none() {
        app.add_plugins(MaterialFxInspectorPlugin::default())
            .add_systems(EguiPrimaryContextPass, preset_bar)
            .add_systems(PostStartup, make_room_for_the_panel);
    }
    app.run()
}

fn choose_the_depth_source(mut commands: Commands, camera: Single<Entity, With<Camera3d>>) {
    if DEPTH_PREPASS_TEXTURE_SUPPORTED {
        // Neither effect needs it. Where a game has one, both make use of it.
        commands.entity(*camera).insert(DepthPrepass);
    } else {
        // WebGL2 cannot read multisampled depth, which contact glow would need.
        commands.entity(*camera).insert(Msaa::Off);
    }
}

fn exhibits(
    mut stage: Stage,
    figure: Res<Figure>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
    mut styles: ResMut<Assets<DissolveStyle>>,
) {
    let center = Vec3::new(-1.7, 0.45, -0.4);
    let field = fields.add(ForceFieldMaterial::hex());
    let sphere = Mesh3d(stage.meshes.add(Sphere::new(DOME_RADIUS).mesh().uv(96, 48)));
    let dome = (
        Name::new("Dome"),
        sphere,
        MeshMaterial3d(field.clone()),
        Transform::from_translation(center),
    );
    let dome = stage.commands.spawn(dome).id();
    stage.commands.spawn((
        PointLight {
            color: Color::srgb(0.2, 0.7, 1.0),
            intensity: 120_000.0,
            range: 7.0,
            ..default()
        },
        Transform::from_translation(center + Vec3::new(0.3, 1.5, 0.9)),
    ));
    figure.spawn(
        &mut stage.commands,
        Transform::from_translation(center.with_y(0.0)).with_rotation(Quat::from_rotation_y(0.6)),
    );
    stage.block(Vec3::new(1.0, 0.8, 1.0), Vec3::new(-3.3, 0.0, 0.9), 0.5);
    stage.block(Vec3::splat(0.5), Vec3::new(-2.45, 0.0, 1.55), 0.2);
    let aim = turret::Aim { point: center + Vec3::Y * 0.6, spread: 0.4 };
    turret::spawn(&mut stage, Vec3::new(0.75, 0.0, 3.0), dome, aim, 1.0);

    let plinth = Vec3::new(2.7, 0.0, 1.0);
    stage.solid(
        Cylinder::new(0.95, 0.24).mesh().resolution(64),
        stage::stone(),
        Transform::from_translation(plinth + Vec3::Y * 0.12),
    );
    stage.commands.spawn((
        PointLight {
            color: Color::srgb(1.0, 0.45, 0.15),
            intensity: 40_000.0,
            range: 5.0,
            ..default()
        },
        Transform::from_translation(plinth + Vec3::new(-0.4, 1.0, 0.9)),
    ));
    let pose = Transform::from_translation(plinth + Vec3::Y * 0.24)
        .with_rotation(Quat::from_rotation_y(-0.55));
    let statue = figure.spawn(&mut stage.commands, pose.with_scale(Vec3::splat(1.55)));
    let style = styles.add(DissolveStyle::burn());
    let burn = Dissolve::vanish(4.0).with_style(style.clone()).ping_pong();
    stage.commands.entity(statue).insert((Name::new("Statue"), burn));

    stage.commands.insert_resource(Exhibits { dome, field, statue, style });
}

/// A gate with a barrier, between rows of pillars that give the distortion something to bend.
fn backdrop(mut stage: Stage, figure: Res<Figure>, mut fields: ResMut<Assets<ForceFieldMaterial>>) {
    let gate = Vec3::new(1.2, 0.0, -5.0);
    for side in [-1.0, 1.0] {
        stage.block(Vec3::new(0.6, 3.4, 0.8), gate + Vec3::X * side * 1.4, 0.0);
        for step in 0..4 {
            let foot = gate
                + Vec3::new(side * (3.6 + 2.1 * step as f32), 0.0, 0.35 * (step * step) as f32);
            stage.block(Vec3::new(0.7, 4.6, 0.7), foot, 0.0);
            stage.lamp(
                LinearRgba::rgb(3.0, 1.7, 0.8),
                Vec3::new(0.05, 1.7, 0.02),
                foot + Vec3::new(0.0, 1.6, 0.36),
            );
        }
    }
    stage.block(Vec3::new(3.8, 0.5, 1.0), gate + Vec3::Y * 3.4, 0.0);
    stage.commands.spawn((
        Name::new("Gate"),
        Mesh3d(stage.meshes.add(Rectangle::new(2.2, 3.4))),
        MeshMaterial3d(fields.add(ForceFieldMaterial::plasma())),
        Transform::from_translation(gate + Vec3::Y * 1.7),
    ));

    let visitor = figure
        .spawn(&mut stage.commands, Transform::from_translation(gate + Vec3::new(0.0, 0.0, 2.0)));
    let teleport = Dissolve::appear(2.0).with_style(DissolveStyle::teleport()).ping_pong();
    stage.commands.entity(visitor).insert((Name::new("Visitor"), teleport));
}

fn make_room_for_the_panel(camera: Single<(&mut Transform, &mut common::orbit::Orbit)>) {
    let (mut transform, mut orbit) = camera.into_inner();
    transform.translation += Vec3::new(-1.9, 0.2, 1.2);
    orbit.0.x -= 1.9;
    transform.look_at(orbit.0, Vec3::Y);
}

fn preset_bar(
    mut contexts: EguiContexts,
    exhibits: Res<Exhibits>,
    mut inspector: ResMut<MaterialFxInspector>,
    mut fields: ResMut<Assets<ForceFieldMaterial>>,
    mut styles: ResMut<Assets<DissolveStyle>>,
) -> Result {
    let bar = egui::Window::new("Presets")
        .title_bar(false)
        .resizable(false)
        .anchor(egui::Align2::RIGHT_BOTTOM, [-8.0, -8.0]);
    bar.show(contexts.ctx_mut()?, |ui| {
        egui::Grid::new("presets").show(ui, |ui| {
            if preset_row(ui, "Dome", &mut fields, &exhibits.field) {
                inspector.selected = Some(Inspected::Entity(exhibits.dome));
            }
            if preset_row(ui, "Statue", &mut styles, &exhibits.style) {
                inspector.selected = Some(Inspected::Entity(exhibits.statue));
            }
        });
    });
    Ok(())
}

fn preset_row<P: Preset>(
    ui: &mut egui::Ui,
    label: &str,
    assets: &mut Assets<P>,
    shown: &Handle<P>,
) -> bool {
    ui.strong(label);
    let clicked: Vec<_> = P::BUILT_IN
        .iter()
        .filter(|(name, _)| ui.button(name.replace('_', " ")).clicked())
        .collect();
    ui.end_row();
    let preset = clicked.first().and_then(|(name, _)| P::built_in(name));
    preset.is_some_and(|preset| assets.insert(shown, preset).is_ok())
}
