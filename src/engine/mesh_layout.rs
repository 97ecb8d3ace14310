//! What a mesh adds to a pipeline's key. Bevy works that out only in the render world, a frame too
//! late to know whether an effect can start.

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages},
    ecs::system::SystemParam,
    mesh::{BaseMeshPipelineKey, Indices},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::IndexFormat,
};

use super::pipelines::PipelineKey;

/// For the meshes that give up their data when they are extracted.
#[derive(Resource, Default)]
struct GpuOnly(HashMap<AssetId<Mesh>, PipelineKey>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<GpuOnly>().add_systems(
        PostUpdate,
        remember.after(AssetEventSystems).run_if(on_message::<AssetEvent<Mesh>>),
    );
}

fn remember(
    mut events: MessageReader<AssetEvent<Mesh>>,
    meshes: Res<Assets<Mesh>>,
    mut gpu_only: ResMut<GpuOnly>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let mesh = meshes.get(id);
                let mesh = mesh.filter(|mesh| mesh.asset_usage == RenderAssetUsages::RENDER_WORLD);
                gpu_only.0.extend(mesh.and_then(layout_of).map(|layout| (id, layout)));
            }
            AssetEvent::Unused { id } => _ = gpu_only.0.remove(&id),
            _ => {}
        }
    }
}

fn layout_of(mesh: &Mesh) -> Option<PipelineKey> {
    let index_format = mesh.try_indices_option().ok()?.map(|indices| match indices {
        Indices::U16(_) => IndexFormat::Uint16,
        Indices::U32(_) => IndexFormat::Uint32,
    });
    let topology = BaseMeshPipelineKey::from_primitive_topology_and_strip_index(
        mesh.primitive_topology(),
        index_format,
    );
    let key = PipelineKey::default().and((topology.bits(), mesh.try_has_morph_targets().ok()?));
    let attributes = mesh.try_attributes().ok()?;
    Some(attributes.fold(key, |key, (attribute, _)| key.and((attribute.id, attribute.format))))
}

#[derive(SystemParam)]
pub(crate) struct MeshLayouts<'w> {
    meshes: Res<'w, Assets<Mesh>>,
    gpu_only: Res<'w, GpuOnly>,
}

impl MeshLayouts<'_> {
    /// `None` until the mesh has loaded.
    pub fn get(&self, mesh: AssetId<Mesh>) -> Option<PipelineKey> {
        self.meshes.get(mesh).and_then(layout_of).or_else(|| self.gpu_only.0.get(&mesh).copied())
    }
}
