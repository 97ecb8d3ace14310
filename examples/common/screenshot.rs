//! `--screenshot`: plays an example to a set moment at a fixed time step, and saves its picture.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use bevy::{
    camera::{RenderTarget, ShadowLodOrigin},
    prelude::*,
    render::render_resource::TextureFormat,
    time::TimeUpdateStrategy,
};

use super::{Arguments, Loading, headless};

const STEP: f32 = 1.0 / 15.0;
const PATIENCE: Duration = Duration::from_secs(300);

pub fn run(mut app: App) -> AppExit {
    match record(&mut app) {
        Ok(()) => app.should_exit().unwrap_or_default(),
        Err(error) => {
            error!("no screenshot: {error}");
            AppExit::error()
        }
    }
}

fn record(app: &mut App) -> Result<(), Box<dyn Error>> {
    let arguments = app.world().resource::<Arguments>().clone();
    let path = arguments.screenshot.unwrap_or_default();
    let size = UVec2::new(arguments.width, arguments.height);
    let image = |size| headless::target(size, TextureFormat::Rgba8UnormSrgb);
    // Small until the moment comes, because a software renderer pays for every pixel.
    let target = app.world_mut().add_asset(image((size / 8).max(UVec2::splat(8))));
    let handle = target.clone();
    app.add_observer(
        move |camera: On<Add<Camera>>, targets: Query<&RenderTarget>, mut commands: Commands| {
            if matches!(targets.get(camera.entity), Ok(RenderTarget::Window(_))) {
                commands
                    .entity(camera.entity)
                    .insert((RenderTarget::from(handle.clone()), ShadowLodOrigin));
            }
        },
    );
    headless::start(app);
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);

    settle(app)?;
    let steps = (arguments.at / STEP).ceil();
    for _ in 0..steps as u32 {
        play(app, arguments.at / steps);
    }
    settle(app)?;
    app.world_mut().resource_mut::<Assets<Image>>().insert(&target, image(size))?;
    settle(app)?;

    for frame in 0..arguments.frames {
        play(app, if frame == 0 { 0.0 } else { 1.0 / arguments.rate as f32 });
        let stem = path.file_stem().unwrap_or_default().display();
        let numbered = path.with_file_name(format!("{stem}-{frame:03}.png"));
        let path = if arguments.frames == 1 { &path } else { &numbered };
        let picture = headless::read_back(app, &target).try_into_dynamic()?.to_rgb8();
        picture.save(path).map_err(|error| format!("{}: {error}", path.display()))?;
        info!("saved {}", path.display());
    }
    Ok(())
}

fn play(app: &mut App, seconds: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
    app.update();
    headless::wait_for_gpu(app);
}

/// With time stopped, waits for shaders, noise and models.
fn settle(app: &mut App) -> Result<(), Box<dyn Error>> {
    let (mut quiet_frames, start) = (0, Instant::now());
    while quiet_frames < 5 {
        play(app, 0.0);
        if app.should_exit().is_some() {
            return Err("the example stopped".into());
        }

        if start.elapsed() > PATIENCE {
            return Err("a shader or an asset never became ready".into());
        }
        let world = app.world_mut();
        let is_loading = world.query::<&Loading>().iter(world).next().is_some();
        quiet_frames = if is_loading || headless::is_preparing(app) { 0 } else { quiet_frames + 1 };
        std::thread::sleep(Duration::from_millis(30));
    }
    Ok(())
}
