//! The app that the tests draw with.

use std::{
    cell::{Cell, RefCell},
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy::{
    asset::{AssetMetaCheck, UnapprovedPathMode},
    camera::{Hdr, RenderTarget, ShadowLodOrigin},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::entity_disabling::Disabled,
    light::{DirectionalLightShadowMap, PointLightShadowMap},
    log::LogPlugin,
    pbr::{DefaultOpaqueRendererMethod, PreparedMaterial},
    prelude::*,
    render::{
        RenderApp,
        erased_render_asset::ErasedRenderAssets,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{CachedPipelineState, PipelineCache, TextureFormat},
        settings::{WgpuFeatures, WgpuLimits, WgpuSettings, WgpuSettingsPriority},
    },
    time::TimeUpdateStrategy,
};
use bevy_material_fx::prelude::*;

use crate::{
    back_ends, custom_material, embers, figure, game_components, game_materials, headless, log,
    picture::Picture, pipelined, pooling, props,
};

pub const SIDE: u32 = 128;
/// How long a test waits for anything.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Options {
    pub gpu: WgpuSettings,
    pub compile_at_once: bool,
    pub is_pipelined: bool,
    pub has_plugin: bool,
    pub max_wait: Duration,
    pub assets: AssetPlugin,
    pub plugins: fn(&mut App),
}

impl Default for Options {
    fn default() -> Self {
        let assets = AssetPlugin {
            unapproved_path_mode: UnapprovedPathMode::Allow,
            meta_check: AssetMetaCheck::Never,
            watch_for_changes_override: Some(false),
            ..default()
        };
        Self {
            gpu: if has_webgl2_limits() { webgl2_limits() } else { default() },
            compile_at_once: !AS_IN_A_GAME.get(),
            is_pipelined: AS_IN_A_GAME.get(),
            has_plugin: true,
            // A software driver compiles for longer than a game would wait.
            max_wait: Duration::MAX,
            assets,
            plugins: |_| {},
        }
    }
}

pub const WEBGL2_LIMITS: &str = "MATERIAL_FX_WEBGL2_LIMITS";

/// For the whole process, because Bevy remembers in a static whether there are storage buffers.
pub fn has_webgl2_limits() -> bool {
    // With compute shaders on OpenGL, Bevy quits on its own ambient occlusion.
    std::env::var_os(WEBGL2_LIMITS).is_some() || is_opengl()
}

/// `WGPU_BACKEND=gl` asks for it.
pub fn is_opengl() -> bool {
    WgpuSettings::default().backends == Some(wgpu::Backends::GL)
}

/// No storage buffers, compute shaders, binding arrays or depth-clip control.
fn webgl2_limits() -> WgpuSettings {
    let limits = WgpuLimits::downlevel_webgl2_defaults();
    // Bloom needs it, and Mesa's OpenGL lacks it.
    let features = if is_opengl() { default() } else { WgpuFeatures::RG11B10UFLOAT_RENDERABLE };
    // Bevy asks the adapter what a format can do, and counts on the device doing it.
    let features = features | WgpuFeatures::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    WgpuSettings { priority: WgpuSettingsPriority::WebGL2, limits, features, ..default() }
}

pub struct Studio {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
    is_pipelined: bool,
}

thread_local! {
    static SHARED: RefCell<Option<Studio>> = const { RefCell::new(None) };
    /// Whether the running test has pipelined rendering and compiles in the background.
    static AS_IN_A_GAME: Cell<bool> = const { Cell::new(false) };
    /// The running test, and how many pictures it has taken.
    static RUNNING: RefCell<(&'static str, u32)> = const { RefCell::new(("", 0)) };
}

pub fn adapter() -> Option<wgpu::AdapterInfo> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = WgpuSettings::default().backends.unwrap_or_default();
    let power_preference = WgpuSettings::default().power_preference;
    let options = wgpu::RequestAdapterOptions { power_preference, ..default() };
    let adapter = bevy::tasks::block_on(wgpu::Instance::new(descriptor).request_adapter(&options));
    adapter.ok().map(|adapter| adapter.get_info())
}

/// The software driver of Debian 12 crashes on Bevy's atmosphere, even in an empty scene.
pub fn can_draw_atmosphere() -> bool {
    adapter().is_some_and(|adapter| {
        adapter.device_type != wgpu::DeviceType::Cpu || !adapter.driver_info.starts_with("Mesa 22.")
    })
}

/// A test that panics takes the shared app with it, and the next one gets a new app.
pub fn run(name: &'static str, test: fn(&mut Studio), as_in_a_game: bool) {
    RUNNING.set((name, 0));
    AS_IN_A_GAME.set(as_in_a_game);
    let shared = SHARED.take().filter(|studio| studio.is_pipelined == as_in_a_game);
    _ = (log::take_errors(), log::take_warnings());
    let mut studio = shared.unwrap_or_else(|| {
        let mut studio = Studio::new(default());
        // A material keeps the renderer method of its first frame, and the figure's outlive the test.
        studio.step(0.0);
        studio
    });
    studio.reset();
    test(&mut studio);
    studio.step(0.0);
    assert_eq!(log::take_warnings(), [""; 0], "unexpected warnings");
    SHARED.set(Some(studio));
}

pub fn close() {
    SHARED.take();
}

impl Drop for Studio {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            back_ends::collect(self);
        }
    }
}

impl Studio {
    pub fn new(options: Options) -> Self {
        let Options { is_pipelined, .. } = options;
        // Bevy loads the shaders of a material as soon as its plugin is added.
        let has_our_assets = options.assets.file_path == AssetPlugin::default().file_path;
        let mut bevy = headless::plugins(options.gpu.into(), options.compile_at_once)
            .set(options.assets)
            .disable::<LogPlugin>();
        if is_pipelined {
            bevy = bevy.enable::<PipelinedRenderingPlugin>();
        }
        let mut app = App::new();
        app.add_plugins((bevy, crate::mannequin::plugin));
        if has_our_assets {
            app.add_plugins(game_materials::plugin);
        }
        if options.has_plugin {
            app.add_plugins(MaterialFxPlugin { max_wait: options.max_wait });
            if has_our_assets {
                app.add_plugins(custom_material::plugin);
            }
            app.add_plugins((game_components::plugin, pooling::plugin, embers::plugin));
        }
        app.add_plugins(options.plugins)
            .insert_resource(DirectionalLightShadowMap { size: 512 })
            .insert_resource(PointLightShadowMap { size: 512 })
            // Or a jump of days would be caught up with in small steps.
            .insert_resource(Time::<Fixed>::from_seconds(1e9));
        headless::start(&mut app);
        if is_pipelined {
            pipelined::install(&mut app);
        }
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        let mut studio = Self { app, camera: Entity::PLACEHOLDER, target: default(), is_pipelined };
        studio.reset();
        studio
    }

    /// Empties the scene. The new camera is orthographic and HDR, looks down -Z at a black square 4
    /// units across, and applies no tonemapping or MSAA.
    pub fn reset(&mut self) {
        let world = self.world();
        let roots: Vec<_> = world
            .query_filtered::<Entity, (With<Transform>, Without<ChildOf>, Allow<Disabled>)>()
            .iter(world)
            .collect();
        for root in roots {
            world.despawn(root);
        }
        world.trigger(ClearParticles);
        world.insert_resource(ClearColor(Color::BLACK));
        world.insert_resource(GlobalAmbientLight::NONE);
        world.insert_resource(DefaultOpaqueRendererMethod::forward());
        world.resource_mut::<Time<Virtual>>().unpause();
        self.target = self.add(headless::target(UVec2::splat(SIDE), TextureFormat::Rgba16Float));
        self.camera = self.spawn_camera();
    }

    pub fn spawn_camera(&mut self) -> Entity {
        self.spawn((
            (Camera3d::default(), RenderTarget::from(self.target.clone()), ShadowLodOrigin),
            (Hdr, Msaa::Off, Tonemapping::None, DebandDither::Disabled),
            (props::orthographic(4.0), Transform::from_xyz(0.0, 0.0, 10.0)),
        ))
    }

    pub fn set_camera(&mut self, bundle: impl Bundle) {
        self.insert(self.camera, bundle);
    }

    pub fn unset_camera<B: Bundle>(&mut self) {
        self.entity(self.camera).remove::<B>();
    }

    /// OpenGL cannot read a multisampled depth buffer.
    pub fn sample_counts_with_depth(&self) -> Vec<Msaa> {
        [Msaa::Off, Msaa::Sample4][..if is_opengl() { 1 } else { 2 }].to_vec()
    }

    pub fn without_hdr(&mut self) {
        self.entity(self.camera).remove::<Hdr>();
        self.retarget(UVec2::splat(SIDE), TextureFormat::Rgba8UnormSrgb);
    }

    pub fn retarget(&mut self, size: UVec2, format: TextureFormat) {
        self.target = self.add(headless::target(size, format));
        self.set_camera(RenderTarget::from(self.target.clone()));
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn render_world(&mut self) -> &mut World {
        pipelined::finish_frame(&mut self.app);
        self.app.sub_app_mut(RenderApp).world_mut()
    }

    pub fn add<A: Asset>(&mut self, asset: A) -> Handle<A> {
        self.world().add_asset(asset)
    }

    pub fn edit<A: Asset>(&mut self, handle: &Handle<A>, edit: impl FnOnce(&mut A)) {
        edit(&mut self.world().resource_mut::<Assets<A>>().get_mut(handle).unwrap());
    }

    pub fn count<A: Asset>(&self) -> usize {
        self.app.world().resource::<Assets<A>>().len()
    }

    /// The game's, and those that the plugin has made.
    pub fn prepared_materials(&mut self) -> usize {
        self.render_world().resource::<ErasedRenderAssets<PreparedMaterial>>().iter().count()
    }

    pub fn pipelines(&mut self) -> usize {
        self.render_world().resource::<PipelineCache>().pipelines().count()
    }

    pub fn count_of<C: Component>(&mut self) -> usize {
        self.world().query::<&C>().iter(self.app.world()).count()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.entity(entity).insert(bundle);
    }

    pub fn get<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world().get_mut(entity).unwrap()
    }

    pub fn mesh<M: Material>(
        &mut self,
        mesh: impl Into<Mesh>,
        material: M,
        at: Transform,
    ) -> Entity {
        let bundle = (Mesh3d(self.add(mesh.into())), MeshMaterial3d(self.add(material)), at);
        self.spawn(bundle)
    }

    pub fn figure(&mut self, at: Transform) -> Entity {
        let figure = self.world().resource::<figure::Figure>().clone();
        let root = figure.spawn(&mut self.world().commands(), at);
        self.world().flush();
        root
    }

    fn update(&mut self) {
        if self.is_pipelined {
            pipelined::update(&mut self.app);
        } else {
            self.app.update();
            headless::wait_for_gpu(&self.app);
        }
    }

    /// Draws one frame, this much later.
    #[track_caller]
    pub fn step(&mut self, seconds: f32) {
        let errors = self.step_through_errors(seconds);
        assert!(errors.is_empty(), "logged errors:\n{}", errors.join("\n"));
    }

    #[track_caller]
    pub fn play(&mut self, seconds: f32, frames: u32) {
        for _ in 0..frames {
            self.step(seconds / frames as f32);
        }
    }

    /// With time stopped, draws frames until `done`.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            if start.elapsed() > PATIENCE {
                let pipelines = self.render_world().resource::<PipelineCache>().pipelines();
                let unready = pipelines
                    .filter(|pipeline| !matches!(pipeline.state, CachedPipelineState::Ok(_)));
                panic!(
                    "gave up waiting; unready: {:?}",
                    unready.map(|pipeline| &pipeline.descriptor).collect::<Vec<_>>()
                );
            }
            self.step(0.0);
        }
    }

    /// Draws one frame, and returns what it logged as errors.
    pub fn step_through_errors(&mut self, seconds: f32) -> Vec<String> {
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
        self.update();
        log::take_errors()
    }

    /// Waits for a file that does not exist, and for Bevy's one report of that.
    pub fn until_missing(&mut self, image: &Handle<Image>) {
        let start = Instant::now();
        while !self.world().resource::<AssetServer>().load_state(image).is_failed() {
            assert!(start.elapsed() < PATIENCE, "the load never failed");
            self.update();
        }
        assert_eq!(log::take_errors().len(), 1);
    }

    /// With time stopped, waits until everything can be drawn.
    #[track_caller]
    pub fn settle(&mut self) {
        let mut quiet_frames = 0;
        self.until(|studio| {
            pipelined::finish_frame(&mut studio.app);
            quiet_frames =
                if headless::is_preparing(&mut studio.app) { 0 } else { quiet_frames + 1 };
            quiet_frames > 3
        });
    }

    #[track_caller]
    pub fn shoot(&mut self) -> Picture {
        self.settle();
        self.picture()
    }

    /// The very next frame, this much later.
    #[track_caller]
    pub fn shoot_after(&mut self, seconds: f32) -> Picture {
        self.step(seconds);
        self.picture()
    }

    pub fn picture(&mut self) -> Picture {
        pipelined::finish_frame(&mut self.app);
        let picture = Picture::from(headless::read_back(&self.app, &self.target));
        if let Some(folder) = std::env::var_os("MATERIAL_FX_PICTURES").map(PathBuf::from) {
            RUNNING.with_borrow_mut(|(name, taken)| {
                picture.save(&folder.join(format!("{}-{taken:03}.png", name.replace("::", "-"))));
                *taken += 1;
            });
        }
        picture
    }
}
