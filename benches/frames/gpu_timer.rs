//! Timestamps around everything that a frame submits. Bevy's own spans miss the shadow passes and
//! the screen copy.

use bevy::{
    prelude::*,
    render::{
        RenderApp,
        render_resource::{Buffer, BufferDescriptor, BufferUsages, MapMode},
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
    },
};

use crate::headless;

#[derive(Resource)]
struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: Buffer,
    readable: Buffer,
}

/// Call on a started app. It does nothing on an adapter without timestamps.
pub fn install(app: &mut App) {
    let device = app.world().resource::<RenderDevice>().clone();
    if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
        return;
    }
    let buffer = |usage| {
        device.create_buffer(&BufferDescriptor {
            label: None,
            size: 16,
            usage,
            mapped_at_creation: false,
        })
    };
    let timer = GpuTimer {
        queries: device.wgpu_device().create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        }),
        resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
        readable: buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ),
    };
    app.sub_app_mut(RenderApp).insert_resource(timer).add_systems(
        RenderGraph,
        (
            start.in_set(RenderGraphSystems::Begin),
            stop.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit),
        ),
    );
}

fn start(timer: Res<GpuTimer>, mut context: RenderContext) {
    context.command_encoder().write_timestamp(&timer.queries, 0);
}

fn stop(timer: Res<GpuTimer>, mut context: RenderContext) {
    let encoder = context.command_encoder();
    encoder.write_timestamp(&timer.queries, 1);
    encoder.resolve_query_set(&timer.queries, 0..2, &timer.resolved, 0);
    encoder.copy_buffer_to_buffer(&timer.resolved, 0, &timer.readable, 0, 16);
}

/// The GPU time of the last frame, in milliseconds.
pub fn read(app: &App) -> Option<f64> {
    let timer = app.get_sub_app(RenderApp)?.world().get_resource::<GpuTimer>()?;
    timer.readable.slice(..).map_async(MapMode::Read, drop);
    headless::wait_for_gpu(app);
    let [start, stop]: [u64; 2] =
        bytemuck::pod_read_unaligned(&timer.readable.slice(..).get_mapped_range().ok()?);
    timer.readable.unmap();
    let nanoseconds_per_tick = app.world().resource::<RenderQueue>().get_timestamp_period();
    Some(stop.wrapping_sub(start) as f64 * f64::from(nanoseconds_per_tick) / 1e6)
}
