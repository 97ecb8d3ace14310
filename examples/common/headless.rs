//! Runs Bevy without a window and reads its pictures back. The tests and benchmarks use it too.

use bevy::{
    app::{PluginGroupBuilder, PluginsState, TerminalCtrlCHandlerPlugin},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        settings::RenderCreation,
        texture::GpuImage,
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_material_fx::prelude::*;

/// `DefaultPlugins` with no window, where one `update` draws one whole frame.
pub fn plugins(renderer: RenderCreation, compile_at_once: bool) -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            render_creation: renderer,
            synchronous_pipeline_compilation: compile_at_once,
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// What `App::run` does before the first frame.
pub fn start(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}

/// An image for a camera to draw to, and for [`read_back`].
pub fn target(size: UVec2, format: TextureFormat) -> Image {
    let mut image = Image::new_target_texture(size.x, size.y, format, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    image
}

/// Whether something cannot be drawn yet, for want of its shaders or its noise.
pub fn is_preparing(app: &mut App) -> bool {
    fn is_compiling(pipeline: &CachedPipeline) -> bool {
        // Without compute shaders, Bevy queues an empty pipeline that never builds.
        let is_empty = matches!(&pipeline.descriptor, PipelineDescriptor::ComputePipelineDescriptor(compute) if compute.layout.is_empty());
        !is_empty && !matches!(pipeline.state, CachedPipelineState::Ok(_))
    }
    app.world().get_resource::<MaterialFxReadiness>().is_some_and(|effects| !effects.all_ready())
        || app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines().any(is_compiling)
}

/// With no window to pace them, frames would otherwise queue up without limit.
pub fn wait_for_gpu(app: &App) {
    app.world()
        .resource::<RenderDevice>()
        .poll(PollType::wait_indefinitely())
        .expect("the GPU is alive");
}

/// The picture that the last `update` drew.
pub fn read_back(app: &App, target: &Handle<Image>) -> Image {
    let world = app.sub_app(RenderApp).world();
    let texture = &world
        .resource::<RenderAssets<GpuImage>>()
        .get(target)
        .expect("a frame has been drawn")
        .texture;
    let row = (texture.width() * texture.format().block_copy_size(None).expect("a colour format"))
        as usize;
    let padded_row = RenderDevice::align_copy_bytes_per_row(row);

    let device = world.resource::<RenderDevice>();
    let buffer = device.create_buffer(&BufferDescriptor {
        label: None,
        size: padded_row as u64 * u64::from(texture.height()),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(padded_row as u32), ..default() };
    let mut encoder = device.create_command_encoder(&default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    world.resource::<RenderQueue>().submit([encoder.finish()]);
    buffer.slice(..).map_async(MapMode::Read, drop);
    wait_for_gpu(app);

    let padded = buffer.slice(..).get_mapped_range().expect("the GPU has finished");
    let bytes = padded.chunks(padded_row).flat_map(|line| &line[..row]).copied().collect();
    Image::new(texture.size(), TextureDimension::D2, bytes, texture.format(), default())
}
