//! Splits a frame's CPU time by Bevy's schedules and render sets, and its GPU time by pass.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use bevy::{
    app::MainScheduleOrder,
    diagnostic::DiagnosticsStore,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
    render::{Render, RenderApp, RenderSystems, diagnostic::RenderDiagnosticsPlugin},
};

use crate::rig::median;

const NAMES: [&str; 8] =
    ["PreUpdate", "Update", "PostUpdate", "Extract", "Queue", "Prepare", "Render", "Cleanup"];

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterStage(usize);

/// When each stage ended in this frame, and the milliseconds of each in the frames before.
#[derive(Default)]
pub struct Stages {
    ends: Arc<Mutex<[Option<Instant>; NAMES.len()]>>,
    samples: Vec<[f64; NAMES.len()]>,
}

impl Stages {
    /// Its marks keep the render sets from overlapping, which slows the frame a little.
    pub fn install(app: &mut App) -> Self {
        app.add_plugins(RenderDiagnosticsPlugin);
        let stages = Self::default();
        let mark = |stage: usize| {
            let ends = stages.ends.clone();
            move |_: &mut World| ends.lock().expect("no mark panics")[stage] = Some(Instant::now())
        };
        for (stage, last) in
            [PreUpdate.intern(), Update.intern(), Last.intern()].into_iter().enumerate()
        {
            app.edit_schedule(AfterStage(stage), |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new()).add_systems(mark(stage));
            });
            let labels = &mut app.world_mut().resource_mut::<MainScheduleOrder>().labels;
            let place = labels.iter().position(|label| *label == last).expect("a main schedule");
            labels.insert(place + 1, AfterStage(stage).intern());
        }
        use RenderSystems::{Cleanup, ExtractCommands, PhaseSort, Prepare};
        app.sub_app_mut(RenderApp).add_systems(
            Render,
            (
                mark(3).before(ExtractCommands),
                mark(4).after(PhaseSort).before(Prepare),
                mark(5).after(Prepare).before(RenderSystems::Render),
                mark(6).after(RenderSystems::Render).before(Cleanup),
            ),
        );
        stages
    }

    /// Call as soon as a frame has been updated. Returns the milliseconds in which it was drawn.
    pub fn record(&mut self, mut start: Instant) -> f64 {
        let ends = *self.ends.lock().expect("no mark panics");
        let times @ [.., drawing, _] = ends.map(|end| {
            let end = end.unwrap_or_else(Instant::now);
            (end - std::mem::replace(&mut start, end)).as_secs_f64() * 1e3
        });
        self.samples.push(times);
        drawing
    }

    pub fn clear(&mut self) {
        self.samples.clear();
    }

    pub fn print(&self, name: &str, app: &App) {
        let times = NAMES.iter().enumerate().map(|(stage, name)| {
            format!("{name} {:.2}", median(self.samples.iter().map(|frame| frame[stage])))
        });
        println!("  {name:<16} {}", times.collect::<Vec<_>>().join(", "));
        let passes = app.world().resource::<DiagnosticsStore>().iter().filter_map(|span| {
            let pass =
                span.path().as_str().strip_prefix("render/")?.strip_suffix("/elapsed_gpu")?;
            let time = (span.history_len() > 0).then(|| median(span.values().copied()))?;
            (time >= 0.1).then(|| format!("{pass} {time:.2}"))
        });
        let mut passes: Vec<_> = passes.collect();
        passes.sort();
        println!("  {:<16} {}", "", passes.join(", "));
    }
}
