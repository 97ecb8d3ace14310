//! Every preset side by side. Pass `fields` or `dissolves`; the order is that of the manual.

mod common;

use bevy::prelude::*;
use bevy_material_fx::prelude::*;
use common::{
    Arguments,
    figure::Figure,
    orbit::Orbit,
    stage::{self, Stage},
};

const LOOP_SECONDS: f32 = 7.0;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((
        common::default_plugins,
        MaterialFxPlugin::default(),
        common::inspector,
        common::trooper::plugin,
        common::mirror::plugin,
    ));
    let subject = app.world().resource::<Arguments>().subject.clone().unwrap_or("dissolves".into());
    let focus = Vec3::Y * 0.9;
    match subject.to_str() {
        Some("fields") => app
            .add_systems(Startup, (stage::seen_from(Vec3::new(0.0, 3.4, 8.9), focus), fields))
            .add_systems(Update, wear_down),
        Some("dissolves") => {
            app.add_systems(Startup, (stage::seen_from(Vec3::new(0.0, 2.1, 6.3), focus), dissolves))
        }
        _ => {
            error!("the gallery shows `dissolves` or `fields`, not `{}`", subject.display());
            return AppExit::error();
        }
    };
    app.add_systems(Startup, |mut stage: Stage| stage.rampart(Transform::from_xyz(0.0, 0.0, -5.5)))
        .add_systems(PostStartup, fit_the_width)
        .run()
}

/// A long lens, so that the ends of the row are not stretched.
fn fit_the_width(
    camera: Single<(&mut Transform, &mut Projection, &mut DistanceFog), With<Orbit>>,
    arguments: Res<Arguments>,
) {
    let (mut transform, mut projection, mut fog) = camera.into_inner();
    let distance = transform.translation.length();
    let half_width = distance * 0.98;
    transform.translation = transform.translation + transform.back() * distance;
    fog.falloff = FogFalloff::Linear { start: distance * 2.2, end: distance * 4.0 };
    let half_height = half_width * arguments.height as f32 / arguments.width as f32;
    *projection =
        PerspectiveProjection { fov: 2.0 * (half_height / (2.0 * distance)).atan(), ..default() }
            .into();
}

fn from_middle(index: usize, count: usize) -> f32 {
    index as f32 - (count - 1) as f32 / 2.0
}

fn fields(mut stage: Stage, figure: Res<Figure>, server: Res<AssetServer>) {
    for (index, (name, _)) in ForceFieldMaterial::BUILT_IN.iter().enumerate() {
        let at = Vec3::X * from_middle(index, ForceFieldMaterial::BUILT_IN.len()) * 2.6;
        figure.spawn(
            &mut stage.commands,
            Transform::from_translation(at).with_scale(Vec3::splat(0.8)),
        );
        let mesh = match *name {
            "barrier" => {
                Mesh::from(Rectangle::new(2.0, 2.2)).translated_by(Vec3::new(0.0, 0.1, 0.6))
            }
            _ => Sphere::new(1.2).mesh().uv(64, 32),
        };
        stage.commands.spawn((
            Name::new(*name),
            Mesh3d(stage.meshes.add(mesh)),
            MeshMaterial3d::<ForceFieldMaterial>(
                server.load(format!("presets/{name}.force_field.ron")),
            ),
            Transform::from_translation(at + Vec3::Y * 0.7),
        ));
    }
}

/// Each field rests, takes three hits, collapses and rises again.
fn wear_down(
    mut commands: Commands,
    mut fields: Query<(Entity, &mut ForceField, &Transform)>,
    time: Res<Time>,
    mut last_beat: Local<u32>,
) {
    let beat = (time.elapsed_secs() % LOOP_SECONDS) as u32;
    if core::mem::replace(&mut *last_beat, beat) == beat {
        return;
    }
    for (entity, mut field, place) in &mut fields {
        field.health = [1.0, 1.0, 1.0, 1.0, 0.35, 0.0, 0.0][beat as usize];
        if (3..=5).contains(&beat) {
            let aim = Vec2::from_angle(beat as f32 * 2.4 - 0.6).extend(2.0) * 0.5;
            commands.trigger(ForceFieldHit::new(entity, place.translation + aim + Vec3::Y * 0.3));
        }
    }
}

fn dissolves(
    mut commands: Commands,
    mut materials: ResMut<Assets<StandardMaterial>>,
    figure: Res<Figure>,
    server: Res<AssetServer>,
) {
    // That one is for walls, and has an example of its own.
    let presets: Vec<_> =
        DissolveStyle::BUILT_IN.iter().filter(|(name, _)| *name != "see_through").collect();
    for (index, (name, _)) in presets.iter().enumerate() {
        let at = Transform::from_xyz(from_middle(index, presets.len()) * 1.4, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_y(0.3));
        let entity = figure.spawn(&mut commands, at);
        let style: Handle<DissolveStyle> = server.load(format!("presets/{name}.dissolve.ron"));
        commands.entity(entity).insert((
            Name::new(*name),
            Dissolve::vanish(LOOP_SECONDS / 2.0).with_style(style).ping_pong(),
        ));
        let field = |name| {
            DissolveInto::<ForceFieldMaterial>(
                server.load(format!("presets/{name}.force_field.ron")),
            )
        };
        match *name {
            "construct" => _ = commands.entity(entity).insert(field("hologram")),
            "petrify" => {
                _ = commands.entity(entity).insert(DissolveInto(materials.add(stage::stone())))
            }
            "cloak" => _ = commands.entity(entity).insert(field("cloak")),
            _ => {}
        }
    }
}
