//! The table's texture. A texture rather than a storage buffer, because WebGL2 has none of those.

use bevy::{
    prelude::*,
    render::{
        MainWorld,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::storage::{InstanceTable, Texel, WIDTH};

#[derive(Resource, Default)]
pub(crate) struct GpuTable(Option<(Texture, TextureView)>);

impl GpuTable {
    pub(crate) fn view(&self) -> Option<&TextureView> {
        self.0.as_ref().map(|(_, view)| view)
    }
}

pub(super) fn upload(
    mut main_world: ResMut<MainWorld>,
    mut gpu: ResMut<GpuTable>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let table = main_world.resource_mut::<InstanceTable>().into_inner();
    let height = table.capacity() as u32;
    gpu.0.take_if(|(texture, _)| texture.height() != height);
    let (texture, _) = gpu.0.get_or_insert_with(|| {
        table.dirty.fill(0..WIDTH);
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("material_fx_instance_table"),
            size: extent(WIDTH as u32, height),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba32Uint,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&default());
        (texture, view)
    });

    // One write for each run of changed lines, since a write costs more than a line does.
    let mut line = 0;
    for run in table.dirty.chunk_by(|a, b| a.is_empty() == b.is_empty()) {
        let start = run.iter().map(|columns| columns.start).min().unwrap_or(0);
        let end = run.iter().map(|columns| columns.end).max().unwrap_or(0);
        if start < end {
            let mut destination = texture.as_image_copy();
            (destination.origin.x, destination.origin.y) = (start as u32, line as u32);
            let texels = bytemuck::cast_slice(&table.texels[line * WIDTH + start..]);
            let bytes_per_row = Some(size_of::<[Texel; WIDTH]>() as u32);
            let layout = TexelCopyBufferLayout { bytes_per_row, ..default() };
            let size = extent((end - start) as u32, run.len() as u32);
            queue.write_texture(destination, texels, layout, size);
        }
        line += run.len();
    }
    table.dirty.fill(0..0);
}

fn extent(width: u32, height: u32) -> Extent3d {
    Extent3d { width, height, depth_or_array_layers: 1 }
}
