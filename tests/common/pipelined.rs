//! Pipelined rendering, as real games have it, with a way to look at the render world.
//!
//! Bevy's render thread and channels are used as they are. Only the hand-over is ours, because a
//! test or a benchmark may have taken the render app back early.

use bevy::{
    app::SubApp,
    ecs::schedule::MainThreadExecutor,
    prelude::*,
    render::{
        RenderApp,
        pipelined_rendering::{RenderAppChannels, RenderExtractApp},
    },
    tasks::ComputeTaskPool,
};

struct TakenBack(SubApp);

/// Call once the app has started.
pub fn install(app: &mut App) {
    app.sub_app_mut(RenderExtractApp).set_extract(|world, _| {
        let taken_back = world.remove_non_send::<TakenBack>();
        let mut render_app = taken_back.map_or_else(|| receive(world), |app| app.0);
        render_app.extract(world);
        world.resource_mut::<RenderAppChannels>().send_blocking(render_app);
    });
}

fn receive(world: &mut World) -> SubApp {
    let executor = world.resource::<MainThreadExecutor>().0.clone();
    let mut channels = world.resource_mut::<RenderAppChannels>();
    let received = ComputeTaskPool::get()
        .scope_with_executor(true, Some(&executor), |scope| scope.spawn(channels.recv()));
    received.into_iter().flatten().next().expect("the render thread has panicked")
}

/// Waits for the frame in flight, and leaves the render app where an unpipelined app has it.
pub fn finish_frame(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        let render_app = receive(app.world_mut());
        app.insert_sub_app(RenderApp, render_app);
    }
}

/// Returns while the frame is still being drawn.
pub fn update(app: &mut App) {
    if let Some(render_app) = app.remove_sub_app(RenderApp) {
        app.insert_non_send(TakenBack(render_app));
    }
    app.update();
}
