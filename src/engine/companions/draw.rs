//! A companion's pipeline layout, and its draw.

use core::ops::Range;

use bevy::{
    asset::UntypedAssetId,
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    mesh::VertexBufferLayout,
    pbr::*,
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets,
        material_bind_groups::MaterialBindGroupAllocators,
        mesh::{RenderMesh, RenderMeshBufferInfo, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_phase::*,
        render_resource::*,
    },
};

use super::{
    batch::{Batches, DrawKey, Instance},
    poses::{self, POSE_GROUP, PoseGroups},
};

/// Turns a mesh's pipeline into a companion's.
pub(crate) fn specialize(descriptor: &mut RenderPipelineDescriptor) {
    descriptor.layout[POSE_GROUP] = poses::layout(ShaderStages::VERTEX);
    let attributes = vec![
        VertexAttribute { format: VertexFormat::Uint32x4, offset: 0, shader_location: 8 },
        VertexAttribute { format: VertexFormat::Float32, offset: 16, shader_location: 9 },
        VertexAttribute { format: VertexFormat::Uint32, offset: 20, shader_location: 10 },
    ];
    descriptor.vertex.buffers.push(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes,
    });
}

/// What drawing a run reads.
pub(in crate::engine) type Drawing = (
    (SRes<Batches>, SRes<PoseGroups>, SRes<PipelineCache>),
    (SRes<RenderAssets<RenderMesh>>, SRes<MeshAllocator>),
    (SRes<ErasedRenderAssets<PreparedMaterial>>, SRes<MaterialBindGroupAllocators>),
);

/// Sets the pipeline, and all groups but the first two. `poses` replaces each piece's own group.
pub(super) fn draw_runs<'w>(
    runs: Range<usize>,
    poses: Option<&'w BindGroup>,
    param: SystemParamItem<'w, '_, Drawing>,
    pass: &mut TrackedRenderPass<'w>,
) {
    let ((batches, groups, pipelines), (meshes, slabs), (materials, allocators)) = param;
    let (batches, groups) = (batches.into_inner(), groups.into_inner());
    let (pipelines, slabs) = (pipelines.into_inner(), slabs.into_inner());
    let allocators = allocators.into_inner();
    let mut draw = |material: UntypedAssetId, key: &DrawKey, instances: Range<u32>| {
        let group = materials.get(material)?.binding.group;
        let slab = allocators.get(&material.type_id())?.get(group)?;
        let (mesh, vertices) = (meshes.get(key.mesh)?, slabs.mesh_vertex_slice(&key.mesh)?);
        pass.set_render_pipeline(pipelines.get_render_pipeline(key.pipeline)?);
        pass.set_bind_group(POSE_GROUP, poses.or(groups.by_data.get(&key.vertex_data))?, &[]);
        pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
        // From the mesh's first vertex, so that shaders count vertices as the mesh does.
        let start = u64::from(vertices.range.start) * mesh.layout.0.layout().array_stride;
        pass.set_vertex_buffer(0, vertices.buffer.slice(start..));
        pass.set_vertex_buffer(1, batches.instances.buffer()?.slice(..));
        if let RenderMeshBufferInfo::Indexed { count, index_format } = mesh.buffer_info {
            let indices = slabs.mesh_index_slice(&key.mesh)?;
            pass.set_index_buffer(indices.buffer.slice(..), index_format);
            pass.draw_indexed(indices.range.start..indices.range.start + count, 0, instances);
        } else {
            pass.draw(0..mesh.vertex_count, instances);
        }
        Some(())
    };
    for (material, draws) in batches.runs.get(runs).unwrap_or_default() {
        for (key, instances) in &batches.draws[draws.clone()] {
            draw(*material, key, instances.clone());
        }
    }
}

/// Draws the run that an item starts.
pub(in crate::engine) struct DrawCompanions;

impl<P: PhaseItem> RenderCommand<P> for DrawCompanions {
    type Param = Drawing;
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        param: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let run = item.batch_range().start as usize;
        draw_runs(run..run + 1, None, param, pass);
        RenderCommandResult::Success
    }
}
