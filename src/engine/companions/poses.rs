//! The bind group that takes the place of Bevy's transforms and joints.

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{binding_types::texture_2d, *},
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImageZero, GpuImage, TextureCache},
    },
};

use super::list::{Companions, POSES_PER_LINE, PackedPose};

pub(super) const POSE_GROUP: usize = 2;
/// As in `poses.wesl`.
const BINDINGS: [u32; 2] = [100, 101];

#[derive(Resource, Default)]
pub(crate) struct PoseGroups {
    /// One for each image of vertex data that is on the GPU, and one for the pieces that have none.
    pub(super) by_data: HashMap<Option<AssetId<Image>>, BindGroup>,
    pub(super) poses: Option<TextureView>,
}

/// The poses, and a second texture that is read in this stage.
pub(super) fn layout(data_stage: ShaderStages) -> BindGroupLayoutDescriptor {
    let texture = texture_2d(TextureSampleType::Float { filterable: false });
    let entries =
        [texture.build(BINDINGS[0], ShaderStages::VERTEX), texture.build(BINDINGS[1], data_stage)];
    BindGroupLayoutDescriptor::new("companion_poses", &entries)
}

pub(super) fn group(
    device: &RenderDevice,
    layout: &BindGroupLayout,
    [poses, data]: [&TextureView; 2],
) -> BindGroup {
    let entries = BindGroupEntries::with_indices(((BINDINGS[0], poses), (BINDINGS[1], data)));
    device.create_bind_group("companion_poses", layout, &entries)
}

pub(super) fn upload(
    companions: ResMut<Companions>,
    mut groups: ResMut<PoseGroups>,
    mut textures: ResMut<TextureCache>,
    (images, no_data): (Res<RenderAssets<GpuImage>>, Res<FallbackImageZero>),
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let Companions { poses, pieces, .. } = companions.into_inner();
    let lines = poses.len().div_ceil(POSES_PER_LINE);
    poses.resize(lines * POSES_PER_LINE, default());
    let size = |lines: usize| Extent3d {
        width: 3 * POSES_PER_LINE as u32,
        height: lines as u32,
        depth_or_array_layers: 1,
    };
    let descriptor = TextureDescriptor {
        label: Some("companion_poses"),
        size: size(lines.next_power_of_two()),
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let texture = textures.get(&device, descriptor);
    let bytes_per_row = Some(size_of::<[PackedPose; POSES_PER_LINE]>() as u32);
    queue.write_texture(
        texture.texture.as_image_copy(),
        bytemuck::cast_slice(poses),
        TexelCopyBufferLayout { bytes_per_row, ..default() },
        size(lines),
    );

    let layout = pipelines.get_bind_group_layout(&layout(ShaderStages::VERTEX));
    for id in pieces.iter().map(|piece| piece.vertex_data) {
        if let Some(data) = id.map_or(Some(&**no_data), |id| images.get(id)) {
            let textures = [&texture.default_view, &data.texture_view];
            groups.by_data.entry(id).or_insert_with(|| group(&device, &layout, textures));
        }
    }
    groups.poses = Some(texture.default_view);
}
