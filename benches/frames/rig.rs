//! Builds the apps, times them side by side, and prints the results.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy::{
    camera::{Hdr, RenderTarget},
    core_pipeline::prepass::DepthPrepass,
    light::CascadeShadowConfigBuilder,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderApp,
        render_resource::TextureFormat,
        renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue},
        settings::{RenderCreation, RenderResources},
    },
    time::TimeUpdateStrategy,
};
use bevy_material_fx::prelude::*;

use crate::{gpu_timer, headless};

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
    target: Handle<Image>,
}

impl Rig {
    pub fn time_frame(&mut self) -> Timing {
        let cpu = milliseconds(|| self.app.update());
        assert!(self.app.should_exit().is_none(), "the renderer quit, so its frames mean nothing");
        let waited = milliseconds(|| headless::wait_for_gpu(&self.app));
        Timing { frame: cpu + waited, cpu, gpu: gpu_timer::read(&self.app).unwrap_or(waited) }
    }

    pub fn settle(&mut self) {
        let mut quiet_frames = 0;
        while quiet_frames < 4 {
            self.time_frame();
            quiet_frames = if headless::is_preparing(&mut self.app) { 0 } else { quiet_frames + 1 };
        }
    }

    fn picture(&self) -> image::RgbImage {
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

pub struct Variant<'a> {
    pub name: &'static str,
    pub build: &'a dyn Fn(&mut App),
}

#[derive(Clone)]
pub struct Bench {
    assets: String,
    filters: Vec<String>,
    pictures: Option<PathBuf>,
    has_prepass: bool,
    is_software: bool,
    /// Shared by all the apps, as drivers allow only so many devices.
    gpu: RenderResources,
}

impl Bench {
    pub fn new(filters: Vec<String>, pictures: Option<PathBuf>, has_prepass: bool) -> Self {
        let mut app = App::new();
        app.add_plugins(
            headless::plugins(default(), true)
                .set(LogPlugin { level: bevy::log::Level::ERROR, ..default() }),
        );
        headless::start(&mut app);
        let adapter = app.world().resource::<RenderAdapterInfo>();
        let render = app.sub_app(RenderApp).world();
        let gpu = RenderResources(
            render.resource::<RenderDevice>().clone(),
            render.resource::<RenderQueue>().clone(),
            adapter.clone(),
            render.resource::<RenderAdapter>().clone(),
            render.resource::<RenderInstance>().clone(),
        );
        let bench = Self {
            assets: AssetPlugin::default().file_path,
            filters,
            pictures,
            has_prepass,
            gpu,
            is_software: adapter.device_type == wgpu::DeviceType::Cpu,
        };
        println!(
            "{} ({:?}, {}), {} pixels",
            adapter.name,
            adapter.backend,
            adapter.driver_info,
            bench.size()
        );
        if bench.is_software {
            println!(
                "This is a software adapter: the scenes are 50 times smaller, and the ratios say little."
            );
        }
        bench
    }

    #[cfg(feature = "inspector")]
    pub fn with_assets(&self, folder: &std::path::Path) -> Self {
        Self { assets: folder.display().to_string(), ..self.clone() }
    }

    fn size(&self) -> UVec2 {
        if self.is_software { UVec2::new(192, 108) } else { UVec2::new(1920, 1080) }
    }

    /// The number of things to use where a real GPU gets `count`.
    pub fn count(&self, count: usize) -> usize {
        if self.is_software { (count / 50).max(2) } else { count }
    }

    /// Prints the scene's name, if it is to run.
    pub fn wants(&self, scene: &str) -> bool {
        let wanted =
            self.filters.is_empty() || self.filters.iter().any(|filter| scene.contains(filter));
        if wanted {
            println!("\n{scene}");
        }
        wanted
    }

    /// With the plugin.
    pub fn rig(&self, build: &dyn Fn(&mut App)) -> Rig {
        self.bare_rig(&|app| build(app.add_plugins(MaterialFxPlugin::default())))
    }

    pub fn bare_rig(&self, build: &dyn Fn(&mut App)) -> Rig {
        let mut app = App::new();
        app.add_plugins(
            headless::plugins(RenderCreation::Manual(Box::new(self.gpu.clone())), true)
                .set(AssetPlugin { file_path: self.assets.clone(), ..default() })
                .disable::<LogPlugin>(),
        )
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            FRAME_SECONDS,
        )));
        build(&mut app);
        headless::start(&mut app);
        gpu_timer::install(&mut app);

        let world = app.world_mut();
        let target = world.add_asset(headless::target(self.size(), TextureFormat::Rgba8UnormSrgb));
        let eye = Transform::from_xyz(0.0, 11.0, 7.5).looking_at(Vec3::ZERO, Vec3::Y);
        let mut camera = world.spawn((
            Camera3d::default(),
            RenderTarget::from(target.clone()),
            Hdr,
            Msaa::Sample4,
            eye,
        ));
        if self.has_prepass {
            camera.insert(DepthPrepass);
        }
        world.spawn((
            DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder::default().build(),
            Transform::from_xyz(-1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        let floor = (
            Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(30.0)))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.3, 0.3, 0.3))),
        );
        world.spawn(floor);
        Rig { app, target }
    }

    /// The first variant is the baseline, and each of the others must draw something that it does not.
    pub fn compare(&self, scene: &str, variants: &[Variant]) -> Option<Vec<Timing>> {
        if !self.wants(scene) {
            return None;
        }
        let mut rigs: Vec<_> =
            variants.iter().map(|variant| (variant.name, self.rig(variant.build))).collect();
        let timings = self.time(&mut rigs);
        let baseline = rigs[0].1.picture();
        for (index, (name, rig)) in rigs.iter().enumerate() {
            let picture = rig.picture();
            if let Some(folder) = &self.pictures {
                let name = format!("{scene} {name}")
                    .replace(|letter: char| !letter.is_alphanumeric(), "_");
                picture.save(folder.join(name).with_extension("png")).expect("the folder exists");
            }
            let changed =
                picture.iter().zip(baseline.iter()).filter(|(a, b)| a.abs_diff(**b) > 12).count();
            assert!(index == 0 || changed > picture.len() / 2000, "`{name}` drew no effect");
        }
        Some(timings)
    }

    /// The apps take turns, so that a change in the machine's speed falls on all of them.
    pub fn time(&self, rigs: &mut [(&str, Rig)]) -> Vec<Timing> {
        let (rounds, frames) = if self.is_software { (1, 3) } else { (6, 15) };
        let mut samples = vec![Vec::new(); rigs.len()];
        rigs.iter_mut().for_each(|(_, rig)| rig.settle());
        for _ in 0..rounds {
            for ((_, rig), samples) in rigs.iter_mut().zip(&mut samples) {
                rig.time_frame();
                let start = Instant::now();
                samples.extend(
                    (0..frames)
                        .take_while(|_| start.elapsed().as_millis() < 500)
                        .map(|_| rig.time_frame()),
                );
            }
        }
        let timings: Vec<_> = samples.iter().map(|samples| Timing::median(samples)).collect();
        rigs.iter().zip(&timings).for_each(|((name, _), timing)| timing.print(name, timings[0]));
        timings
    }
}
