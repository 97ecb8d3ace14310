//! When the plugin's systems run.
//!
//! They are many, short, and need each other's commands. So they run one after another in schedules
//! of their own, which costs less than handing each to a thread and adds no sync point to the game's.

use bevy::{
    asset::AssetEventSystems,
    camera::visibility::VisibilitySystems,
    ecs::{
        entity_disabling::DefaultQueryFilters,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    prelude::*,
    render::{Extract, RenderApp},
};

use super::activity::Activity;

/// The plugin's systems. They run in `PostUpdate`, in this order, while any effect is in use.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MaterialFxSystems {
    /// Finds the meshes that effects apply to. To take effect in the same frame, a system in
    /// `PostUpdate` that starts an effect runs before this.
    Prepare,
    /// Advances dissolves and shields, and triggers their events.
    Playback,
    /// Writes each entity's state for the GPU, after transforms have propagated.
    ///
    /// From here until Bevy's `VisibilitySystems::MarkNewlyHiddenEntitiesInvisible`, a vanished
    /// mesh's `InheritedVisibility` and a displaced one's `Aabb` hold the values used for culling.
    Upload,
}

/// The steps of [`MaterialFxSystems`], in order.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Finds each effect's meshes, gives them rows and materials, and notes what they wait for.
    Claim,
    /// Moves time on. It needs no renderer.
    Play,
    /// Collects the cutters and touches, once transforms are known.
    Gather,
    /// Once asset events are sent: writes rows, and decides how each mesh is drawn and culled.
    Write,
    /// In `Last`, after Bevy's visibility check: takes out of the frame what cannot be drawn yet.
    Withhold,
}

/// The order within every stage. Each effect's `mod.rs` orders its own turn.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Turn {
    /// Shared systems whose results the effects read.
    First,
    ForceFields,
    Dissolves,
    /// Force fields again, where a dissolve acts on them.
    CutFields,
    /// The particles of both.
    Particles,
    /// Shared systems that act on what the effects asked for.
    Last,
}

impl Stage {
    /// A disabled entity does not play, cut or touch. Its meshes are kept up to date all the same,
    /// so that nothing is missed, and so that those which are still enabled keep their look.
    fn includes_disabled(self) -> bool {
        !matches!(self, Self::Play | Self::Gather)
    }
}

/// The plugin's systems in `ExtractSchedule`, which sleep with the rest.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extraction;

pub(crate) fn plugin(app: &mut App) {
    use MaterialFxSystems::*;

    let is_awake = |activity: Res<Activity>| activity.is_awake();
    for (set, stages) in [
        (Prepare, &[Stage::Claim][..]),
        (Playback, &[Stage::Play]),
        (Upload, &[Stage::Gather, Stage::Write]),
    ] {
        let run = runner(app, stages);
        app.add_systems(PostUpdate, run.in_set(set))
            .configure_sets(PostUpdate, set.run_if(is_awake));
    }
    let withhold = runner(app, &[Stage::Withhold]);
    app.add_systems(Last, withhold.run_if(is_awake));
    app.configure_sets(
        PostUpdate,
        (
            (Prepare, Playback)
                .chain()
                .before(AssetEventSystems)
                .before(TransformSystems::Propagate)
                // Until then, `ViewVisibility` says what the last frame showed.
                .before(VisibilitySystems::VisibilityPropagate),
            Upload
                .after(AssetEventSystems)
                .after(TransformSystems::Propagate)
                .after(VisibilitySystems::VisibilityPropagate)
                .after(VisibilitySystems::CalculateBounds)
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

/// A system that runs these stages.
fn runner(app: &mut App, stages: &'static [Stage]) -> impl FnMut(&mut World) + use<> {
    for &stage in stages {
        app.edit_schedule(stage, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new()).configure_sets(
                (
                    Turn::First,
                    Turn::ForceFields,
                    Turn::Dissolves,
                    Turn::CutFields,
                    Turn::Particles,
                    Turn::Last,
                )
                    .chain(),
            );
        });
    }
    let mut is_first_run = true;
    move |world| {
        if core::mem::take(&mut is_first_run) {
            for &stage in stages.iter().filter(|stage| stage.includes_disabled()) {
                initialize_unfiltered(world, stage);
            }
        }
        stages.iter().for_each(|&stage| world.run_schedule(stage));
    }
}

/// A query takes the default filters when it is made. This has the effect of `Allow<Disabled>` on
/// every query of the stage, and covers a game's own disabling components too.
fn initialize_unfiltered(world: &mut World, stage: Stage) {
    world.try_resource_scope(|world, _: Mut<DefaultQueryFilters>| {
        // Running the stage reports an error.
        world.schedule_scope(stage, |world, schedule| drop(schedule.initialize(world)));
    });
}
