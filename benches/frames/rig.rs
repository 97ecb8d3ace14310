//! One app under the stopwatch, and where things stand in it.

use std::time::Instant;

use bevy::prelude::*;

use crate::{gpu_timer, headless, pipelined, stages::Stages};

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// Milliseconds.
#[derive(Clone, Copy)]
pub struct Timing {
    /// From the start of the update until the GPU is idle.
    pub frame: f64,
    pub cpu: f64,
    pub gpu: f64,
}

impl Timing {
    pub fn median(samples: &[Self]) -> Self {
        let of = |part: fn(&Self) -> f64| median(samples.iter().map(part));
        Self { frame: of(|each| each.frame), cpu: of(|each| each.cpu), gpu: of(|each| each.gpu) }
    }

    pub fn mean(samples: &[Self]) -> Self {
        let of =
            |part: fn(&Self) -> f64| samples.iter().map(part).sum::<f64>() / samples.len() as f64;
        Self { frame: of(|each| each.frame), cpu: of(|each| each.cpu), gpu: of(|each| each.gpu) }
    }

    pub fn print(self, name: &str, baseline: Self) {
        let part = |own: f64, base: f64| format!("{own:8.2} ms {:6.2}x", own / base);
        println!(
            "  {name:<16} frame {}   CPU {}   GPU {}",
            part(self.frame, baseline.frame),
            part(self.cpu, baseline.cpu),
            part(self.gpu, baseline.gpu)
        );
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// An app with a floor, a shadowed sun, and a camera on a patch of floor 16 by 9 units.
pub struct Rig {
    pub app: App,
    pub target: Handle<Image>,
    pub is_pipelined: bool,
    pub stages: Option<Stages>,
    /// A software adapter draws on the CPU. This needs `stages`.
    pub leaves_out_drawing: bool,
}

impl Rig {
    /// When it is pipelined, the wait is for the frame before, and there is no time from the GPU.
    pub fn time_frame(&mut self) -> Timing {
        let start = Instant::now();
        let update = if self.is_pipelined { pipelined::update } else { App::update };
        let mut cpu = milliseconds(|| update(&mut self.app));
        let drawing = self.stages.as_mut().map(|stages| stages.record(start));
        cpu -= drawing.filter(|_| self.leaves_out_drawing).unwrap_or(0.0);
        assert!(self.app.should_exit().is_none(), "the renderer quit, so its frames mean nothing");
        let waited = milliseconds(|| headless::wait_for_gpu(&self.app));
        Timing { frame: cpu + waited, cpu, gpu: gpu_timer::read(&self.app).unwrap_or(waited) }
    }

    /// Waits until nothing of its last frame is left to run.
    pub fn finish_frame(&mut self) {
        pipelined::finish_frame(&mut self.app);
        headless::wait_for_gpu(&self.app);
    }

    fn is_loading(&mut self) -> bool {
        let world = self.app.world_mut();
        let mut unspawned = world.query_filtered::<&WorldAssetRoot, Without<Children>>();
        unspawned.iter(world).next().is_some_and(|model| {
            let state = world.resource::<AssetServer>().load_state(&model.0);
            assert!(!state.is_failed(), "{state:?}");
            true
        })
    }

    pub fn settle(&mut self) {
        let mut quiet_frames = 0;
        while quiet_frames < 4 {
            self.time_frame();
            self.finish_frame();
            let is_busy = self.is_loading() || headless::is_preparing(&mut self.app);
            quiet_frames = if is_busy { 0 } else { quiet_frames + 1 };
        }
    }

    pub fn picture(&self) -> image::RgbImage {
        headless::read_back(&self.app, &self.target)
            .try_into_dynamic()
            .expect("an 8-bit target")
            .to_rgb8()
    }
}

/// The places of `count` things spread over the patch, each scaled to its share of it.
pub fn grid(count: usize) -> impl Iterator<Item = Transform> + Clone {
    let columns = (count as f32 * 16.0 / 9.0).sqrt().ceil() as usize;
    let spacing = 16.0 / columns as f32;
    (0..count).map(move |index| {
        let cell = Vec3::new((index % columns) as f32 + 0.5, 0.5, (index / columns) as f32 + 0.5);
        Transform::from_translation(cell * spacing - Vec3::new(8.0, 0.0, 4.5))
            .with_scale(Vec3::splat(spacing))
    })
}

/// Three by three, overlapping, large enough together to fill the view.
pub fn nine(height: f32) -> impl Iterator<Item = Transform> {
    (0..9).map(move |index| {
        Transform::from_xyz((index % 3 - 1) as f32 * 5.2, height, (index / 3 - 1) as f32 * 3.4)
    })
}

/// Spreads the numbers from 0 up evenly over 0 to 1, in no order.
pub fn scatter(index: usize) -> f32 {
    (index as f64 * 0.618_033_988_75).fract() as f32
}
