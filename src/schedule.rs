//! When the plugin's systems run.
//!
//! They are many, short, and need each other's commands. So they run one after another in schedules
//! of their own, which costs less than handing each to a thread and adds no sync point to the game's.

use bevy::{
    asset::AssetEventSystems,
    camera::visibility::VisibilitySystems,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    mesh::mark_3d_meshes_as_changed_if_their_assets_changed,
    prelude::*,
    render::{Extract, RenderApp},
};

use crate::activity::Activity;

/// The plugin's systems. They run in `PostUpdate`, in this order, while any effect is in use.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialFxSystems {
    /// Finds the meshes that effects apply to. To take effect in the same frame, a system in
    /// `PostUpdate` that starts an effect runs before this.
    Prepare,
    /// Advances dissolves and shields, and triggers their events.
    Playback,
    /// Writes each entity's state for the GPU, after transforms have propagated.
    Upload,
}

/// The steps of [`MaterialFxSystems`], in order.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Decides which effect each mesh belongs to.
    Release,
    /// Gives meshes their rows and materials. The table grows only here.
    Claim,
    /// Finds the dissolves that must wait for their pipelines.
    Gate,
    /// Moves time on. It needs no renderer.
    Play,
    /// Sets tags, and has stale materials prepared again.
    Show,
    /// Once asset events are sent and transforms are known: chooses what each mesh is drawn with.
    Restyle,
    /// Writes rows, and hides what is gone.
    Write,
}

/// The plugin's systems in `ExtractSchedule`, which sleep with the rest.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extraction;

pub(crate) fn plugin(app: &mut App) {
    use MaterialFxSystems::*;

    run_in(app, Prepare, &[Stage::Release, Stage::Claim, Stage::Gate]);
    run_in(app, Playback, &[Stage::Play, Stage::Show]);
    run_in(app, Upload, &[Stage::Restyle, Stage::Write]);
    app.configure_sets(
        PostUpdate,
        (
            (Prepare, Playback)
                .chain()
                .before(AssetEventSystems)
                .before(TransformSystems::Propagate),
            Upload
                .after(AssetEventSystems)
                .after(TransformSystems::Propagate)
                .after(VisibilitySystems::VisibilityPropagate)
                .before(mark_3d_meshes_as_changed_if_their_assets_changed)
                .before(VisibilitySystems::CheckVisibility),
        ),
    );
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.configure_sets(
            ExtractSchedule,
            Extraction.run_if(|activity: Extract<Res<Activity>>| activity.is_awake()),
        );
    }
}

fn run_in(app: &mut App, set: MaterialFxSystems, stages: &'static [Stage]) {
    for &stage in stages {
        app.edit_schedule(stage, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    }
    let run = move |world: &mut World| stages.iter().for_each(|&stage| world.run_schedule(stage));
    app.add_systems(PostUpdate, run.in_set(set))
        .configure_sets(PostUpdate, set.run_if(|activity: Res<Activity>| activity.is_awake()));
}
