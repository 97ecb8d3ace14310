//! A new game with no assets folder and no features of its own. `./dev package` builds it outside
//! the checkout, and it exits with success once it has seen both effects.

use bevy::{
    app::ScheduleRunnerPlugin,
    camera::RenderTarget,
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::{
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
};
use bevy_material_fx::prelude::*;

#[derive(Resource)]
struct Target(Handle<Image>);

fn main() -> AppExit {
    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let plugins = DefaultPlugins.set(no_window).add(ScheduleRunnerPlugin::default());
    App::new()
        .add_plugins((plugins, MaterialFxPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, look)
        .run()
}

fn setup(world: &mut World) {
    let target =
        world.add_asset(Image::new_target_texture(96, 48, TextureFormat::Rgba8UnormSrgb, None));
    world.spawn((
        Camera3d::default(),
        Tonemapping::None,
        RenderTarget::from(target.clone()),
        Transform::from_xyz(0.0, 0.0, 3.0),
    ));
    world.insert_resource(Target(target));

    let ball = Mesh3d(world.add_asset(Sphere::new(1.0)));
    let field: Handle<ForceFieldMaterial> =
        world.load_asset("embedded://bevy_material_fx/presets/hex.force_field.ron");
    world.spawn((ball.clone(), MeshMaterial3d(field), Transform::from_xyz(-1.1, 0.0, 0.0)));
    let green = MeshMaterial3d::<StandardMaterial>(
        world.add_asset(StandardMaterial { unlit: true, ..Color::srgb(0.0, 1.0, 0.0).into() }),
    );
    world.spawn((
        ball,
        green,
        Transform::from_xyz(1.1, 0.0, 0.0),
        Dissolve::at(0.3).with_style(DissolveStyle::burn()),
    ));
}

fn look(
    mut commands: Commands,
    target: Res<Target>,
    pending: Query<(), With<Screenshot>>,
    time: Res<Time<Real>>,
) {
    if time.elapsed_secs() > 240.0 {
        error!("an effect never showed");
        commands.write_message(AppExit::error());
    }
    if pending.is_empty() {
        commands.spawn(Screenshot::image(target.0.clone())).observe(judge);
    }
}

fn judge(shot: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>) {
    let pixels = || shot.image.data.iter().flat_map(|bytes| bytes.chunks(4));
    let count = |bright: usize, dark: usize| {
        pixels().filter(|pixel| pixel[bright] > 200 && pixel[dark] < 100).count()
    };
    let [shield, fire, surface] = [count(2, 0), count(0, 2), count(1, 0)];
    if shield > 30 && fire > 10 && surface > 100 {
        info!("both effects draw: {shield} pixels of shield, {fire} of fire, {surface} of surface");
        exit.write(AppExit::Success);
    }
}
