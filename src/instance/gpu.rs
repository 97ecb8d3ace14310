//! The table's texture. A texture rather than a storage buffer, because WebGL2 has none of those.

use bevy::{
    prelude::*,
    render::{
        MainWorld,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::{InstanceTable, table::WIDTH};

#[derive(Resource, Default)]
pub struct GpuTable(Option<(Texture, TextureView)>);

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

    for (line, dirty) in table.dirty.iter_mut().enumerate() {
        let columns = core::mem::take(dirty);
        if columns.is_empty() {
            continue;
        }
        let mut destination = texture.as_image_copy();
        (destination.origin.x, destination.origin.y) = (columns.start as u32, line as u32);
        let texels = &table.texels[line * WIDTH..][columns];
        let size = extent(texels.len() as u32, 1);
        queue.write_texture(destination, bytemuck::cast_slice(texels), default(), size);
    }
}

fn extent(width: u32, height: u32) -> Extent3d {
    Extent3d { width, height, depth_or_array_layers: 1 }
}
