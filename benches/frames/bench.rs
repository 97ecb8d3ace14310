//! Builds the apps, times them side by side, and prints the results.

use std::{
    fs::File,
    rc::Rc,
    time::{Duration, Instant},
};

use bevy::{
    asset::uuid_handle,
    camera::{Hdr, RenderTarget},
    core_pipeline::prepass::DepthPrepass,
    light::CascadeShadowConfigBuilder,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderApp,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue},
        settings::{RenderCreation, RenderResources},
    },
    time::TimeUpdateStrategy,
};
use bevy_material_fx::prelude::*;

use crate::{
    gpu_timer, headless,
    options::{CameraKind, Options},
    pipelined,
    rig::{FRAME_SECONDS, Rig, Timing},
    stages::Stages,
};

/// It is the same in every variant.
pub const FLOOR: Handle<StandardMaterial> = uuid_handle!("7b0e3a52-6c1d-4f8e-9a47-2d5c81f0b6e3");
const FULL_SIZE: UVec2 = UVec2::new(1920, 1080);

pub struct Variant<'a> {
    pub name: &'static str,
    pub build: &'a dyn Fn(&mut App),
}

#[derive(Clone)]
pub struct Bench {
    assets: String,
    options: Options,
    camera: CameraKind,
    /// Shared while scenes are being prepared, and held alone while one is timed.
    lock: Option<Rc<File>>,
    is_software: bool,
    is_for_a_panel: bool,
    /// Shared by all the apps, as drivers allow only so many devices.
    gpu: RenderResources,
}

impl Bench {
    pub fn new(options: Options) -> Self {
        let lock = options.lock.as_ref().map(|path| File::create(path).expect("a writable file"));
        lock.iter().for_each(|lock| lock.lock_shared().expect("the file can be locked"));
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
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        let bench = Self {
            assets: AssetPlugin::default().file_path,
            options,
            camera: CameraKind::Prepass,
            lock: lock.map(Rc::new),
            gpu,
            is_software,
            is_for_a_panel: false,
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

    pub fn on_camera(&self, camera: CameraKind) -> Self {
        Self { camera, ..self.clone() }
    }

    pub fn with_assets(&self, folder: &std::path::Path) -> Self {
        Self { assets: folder.display().to_string(), ..self.clone() }
    }

    /// A panel costs more in some frames than in others, so a sample is the mean of a whole turn. Only
    /// the CPU's time matters, so a software adapter gets the whole scene, and its drawing is left out.
    #[cfg(feature = "inspector")]
    pub fn for_a_panel(self) -> Self {
        Self { is_for_a_panel: true, ..self }
    }

    /// Whether the scene is cut down to what a software adapter can draw.
    fn is_reduced(&self) -> bool {
        self.is_software && !self.is_for_a_panel
    }

    fn size(&self) -> UVec2 {
        if self.is_reduced() { FULL_SIZE / 10 } else { FULL_SIZE }
    }

    /// The number of things to use where a real GPU gets `count`.
    pub fn count(&self, count: usize) -> usize {
        let share = if self.is_reduced() { 0.02 } else { 1.0 };
        ((count as f32 * self.options.scale * share).round() as usize).max(2)
    }

    /// Prints the scene's name, if it is to run.
    pub fn wants(&self, scene: &str) -> bool {
        let filters = &self.options.filters;
        let wanted = filters.is_empty() || filters.iter().any(|filter| scene.contains(filter));
        if wanted {
            println!("\n{scene} ({:?} camera)", self.camera);
        }
        wanted
    }

    /// With the plugin.
    pub fn rig(&self, build: &dyn Fn(&mut App)) -> Rig {
        self.bare_rig(&|app| build(app.add_plugins(MaterialFxPlugin::default())))
    }

    pub fn bare_rig(&self, build: &dyn Fn(&mut App)) -> Rig {
        let file_path = self.assets.clone();
        // A user may have only so many watchers.
        let assets =
            AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
        let is_pipelined = self.options.pipelined;
        let mut bevy = headless::plugins(RenderCreation::Manual(Box::new(self.gpu.clone())), true)
            .set(assets)
            .disable::<LogPlugin>();
        if is_pipelined {
            bevy = bevy.enable::<PipelinedRenderingPlugin>();
        }
        let mut app = App::new();
        app.add_plugins(bevy).insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs_f32(FRAME_SECONDS),
        ));
        build(&mut app);
        let leaves_out_drawing = self.is_software && self.is_for_a_panel && !is_pipelined;
        let stages = (self.options.stages || leaves_out_drawing).then(|| Stages::install(&mut app));
        headless::start(&mut app);
        if is_pipelined {
            pipelined::install(&mut app)
        } else {
            gpu_timer::install(&mut app)
        }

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
        if self.camera == CameraKind::Prepass {
            camera.insert(DepthPrepass);
        }
        world.spawn((
            DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder::default().build(),
            Transform::from_xyz(-1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        _ = world
            .resource_mut::<Assets<StandardMaterial>>()
            .insert(&FLOOR, Color::srgb(0.3, 0.3, 0.3).into());
        let floor = (
            Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(30.0)))),
            MeshMaterial3d(FLOOR),
        );
        world.spawn(floor);
        Rig { app, target, is_pipelined, stages, leaves_out_drawing }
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
            if let Some(folder) = &self.options.pictures {
                let name = format!("{scene} {:?} {name}", self.camera)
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
        let frames = if self.is_reduced() { 2 } else { 18 };
        let mut samples = vec![Vec::new(); rigs.len()];
        rigs.iter_mut().for_each(|(_, rig)| rig.settle());
        self.relock(File::lock);
        rigs.iter_mut().flat_map(|(_, rig)| &mut rig.stages).for_each(Stages::clear);
        for _ in 0..self.options.rounds {
            for ((_, rig), samples) in rigs.iter_mut().zip(&mut samples) {
                rig.time_frame();
                let start = Instant::now();
                let turn = (0..frames)
                    .take_while(|_| self.is_for_a_panel || start.elapsed().as_millis() < 500);
                let turn: Vec<_> = turn.map(|_| rig.time_frame()).collect();
                samples.extend(if self.is_for_a_panel { vec![Timing::mean(&turn)] } else { turn });
                rig.finish_frame();
            }
        }
        // Not shared again, or what it does next would hold up those who are waiting.
        self.relock(|_| Ok(()));
        let timings: Vec<_> = samples.iter().map(|samples| Timing::median(samples)).collect();
        rigs.iter().zip(&timings).for_each(|((name, _), timing)| timing.print(name, timings[0]));
        for (name, rig) in rigs {
            rig.stages.iter().for_each(|stages| stages.print(name, &rig.app));
        }
        timings
    }

    fn relock(&self, lock: fn(&File) -> std::io::Result<()>) {
        if let Some(file) = &self.lock {
            file.unlock().and_then(|()| lock(file)).expect("the file can be locked");
        }
    }
}
