//! Bind groups of ours that are set when a material is drawn, beside Bevy's or in their place.

use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    ecs::system::{SystemParam, SystemParamItem, lifetimeless::SRes},
    pbr::RenderMaterialInstances,
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, RenderApp, material_bind_groups::FallbackBuffer,
        render_asset::RenderAssets, render_phase::*, render_resource::*, renderer::RenderDevice,
        storage::GpuShaderBuffer,
    },
};

use super::materials::{Extracted, MaterialsExtracted, PluginMaterial, outdated};
use crate::frame::schedule::Extraction;

/// A material has at most one: a bindless one for `batching`, any other for `binding_limits`.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct MaterialGroups(HashMap<UntypedAssetId, Arc<BindGroup>>);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_gpu_resource::<MaterialGroups>();
}

pub(super) fn material_plugin<M: PluginMaterial>(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(
        ExtractSchedule,
        forget_outdated::<M>.in_set(Extraction).after(MaterialsExtracted),
    );
}

fn forget_outdated<M: PluginMaterial>(
    extracted: Res<Extracted<M>>,
    mut groups: ResMut<MaterialGroups>,
) {
    for id in outdated(&extracted) {
        groups.remove(&id.untyped());
    }
}

pub(crate) fn add_bindings(group: &mut BindGroupBuilder, resources: BindingResources) {
    use {OwnedBindingResource as Owned, UnpreparedBindingResource::*};
    for (binding, resource) in resources.0 {
        let resource = match resource {
            Owned::Buffer(buffer) => Buffer(buffer),
            Owned::ShaderBuffer(handle) => ShaderBuffer(handle),
            Owned::TextureView(dimension, view) => TextureView(dimension, view),
            Owned::Sampler(kind, sampler) => Sampler(kind, sampler),
            Owned::Data(bytes) => {
                let start = group.data_buffer.len() as u32;
                group.data_buffer.extend(bytes.0);
                Data(start..group.data_buffer.len() as u32)
            }
        };
        group.push((binding, resource));
    }
}

#[derive(SystemParam)]
pub(super) struct GroupMaker<'w> {
    pub device: Res<'w, RenderDevice>,
    pub pipelines: Res<'w, PipelineCache>,
    no_buffer: Res<'w, FallbackBuffer>,
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
}

impl GroupMaker<'_> {
    /// From those of the resources that `layout` has a place for.
    pub fn create(&self, layout: &BindGroupLayoutDescriptor, group: BindGroupBuilder) -> BindGroup {
        let BindGroupBuilder { binding_resources: mut resources, data_buffer } = group;
        resources
            .retain(|(binding, _)| layout.entries.iter().any(|entry| entry.binding == *binding));
        for (_, resource) in resources.iter_mut() {
            if let UnpreparedBindingResource::Data(range) = resource {
                let contents = &data_buffer[range.start as usize..range.end as usize];
                let uniform =
                    BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM };
                *resource = UnpreparedBindingResource::Buffer(
                    self.device.create_buffer_with_data(&uniform),
                );
            }
        }
        let entries: Vec<_> = (resources.iter())
            .map(|&(binding, ref resource)| BindGroupEntry {
                binding,
                resource: resource.get_binding(&self.no_buffer, &self.buffers),
            })
            .collect();
        self.device.create_bind_group(
            &*layout.label,
            &self.pipelines.get_bind_group_layout(layout),
            &entries,
        )
    }
}

/// Sets the group that [`MaterialGroups`] has for the item's material.
pub(super) struct SetMaterialGroup<const INDEX: usize>;

impl<P: PhaseItem, const INDEX: usize> RenderCommand<P> for SetMaterialGroup<INDEX> {
    type Param = (SRes<MaterialGroups>, SRes<RenderMaterialInstances>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        (groups, materials): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let material = materials.instances.get(&item.main_entity());
        let Some(group) = material.and_then(|used| groups.into_inner().get(&used.asset_id)) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(INDEX, group, &[]);
        RenderCommandResult::Success
    }
}
