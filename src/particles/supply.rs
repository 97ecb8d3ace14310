//! Makes clouds, with the mesh and the materials that they share, and has those compiled.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages, ecs::system::SystemParam, mesh::PrimitiveTopology,
    pbr::MeshPipelineKey, platform::collections::HashMap, prelude::*,
};

use super::{
    cloud::{Cloud, CloudId, Clouds, Layer},
    material::{ParticleKey, ParticleMaterial},
    rows::block::BLOCK_SIZE,
    settings::Layers,
};
use crate::{
    engine::pipelines::PipelineKey,
    readiness::{Checks, Compiled, MaterialToDraw},
    textures::EffectMaterial,
};

/// Not a quad, because most particles are a few pixels wide and their cost is in the vertices.
const AROUND_UNIT_CIRCLE: [[f32; 2]; 3] = [[-1.0, -1.732_051], [2.0, 0.0], [-1.0, 1.732_051]];

/// Only clouds hold these assets, so the plugin sleeps once the last has gone.
#[derive(Resource, Default)]
pub(super) struct InUse {
    mesh: Option<AssetId<Mesh>>,
    materials: HashMap<(ParticleKey, Option<AssetId<Image>>), AssetId<ParticleMaterial>>,
}

/// For systems in `Stage::Claim`, where a new asset still reaches the GPU in its first frame.
#[derive(SystemParam)]
pub(crate) struct CloudSupply<'w> {
    clouds: ResMut<'w, Clouds>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<ParticleMaterial>>,
    in_use: ResMut<'w, InUse>,
}

/// A triangle for each slot of a block. A position is a corner, and then the slot.
fn block_mesh() -> Mesh {
    let corners =
        (0..BLOCK_SIZE).flat_map(|slot| AROUND_UNIT_CIRCLE.map(|[x, y]| [x, y, slot as f32]));
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.collect::<Vec<_>>())
}

impl CloudSupply<'_> {
    /// Makes the cloud if need be, and holds it for this frame. The particles in flight take on new
    /// `settings`, unless those have another number of layers.
    pub fn provide(&mut self, id: CloudId, root: Entity, settings: &Layers) -> &mut Cloud {
        let Self { clouds, meshes, materials, in_use } = self;
        let cloud = clouds.all.entry(id).or_insert_with(|| {
            let mesh = in_use.mesh.and_then(|mesh| meshes.get_strong_handle(mesh));
            let mesh = mesh.unwrap_or_else(|| meshes.add(block_mesh()));
            in_use.mesh = Some(mesh.id());
            Cloud::new(root, mesh)
        });
        cloud.is_held = true;
        let fits = cloud.layers.is_empty() || cloud.layers.len() == settings.len();
        if fits && !Arc::ptr_eq(&cloud.settings, settings) {
            cloud.settings = settings.clone();
            for (number, wanted) in ParticleMaterial::for_each_of(settings).enumerate() {
                let material = in_use.material(wanted, materials);
                if let Some(layer) = cloud.layers.get_mut(number) {
                    cloud.is_compiled &= layer.material == material;
                    (layer.material, layer.is_outdated) = (material, true);
                } else {
                    cloud.layers.push(Layer {
                        material,
                        row: None,
                        is_outdated: true,
                        blocks: default(),
                    });
                }
            }
        }
        cloud
    }
}

impl InUse {
    fn material(
        &mut self,
        wanted: ParticleMaterial,
        materials: &mut Assets<ParticleMaterial>,
    ) -> Handle<ParticleMaterial> {
        let key = (wanted.key, wanted.image.as_ref().map(Handle::id));
        let known = self.materials.get(&key).and_then(|&id| materials.get_strong_handle(id));
        known.unwrap_or_else(|| {
            self.materials.retain(|_, id| materials.contains(*id));
            let handle = materials.add(wanted);
            self.materials.insert(key, handle.id());
            handle
        })
    }
}

/// So that the first effect of a game does not start without its particles.
pub(super) fn check_clouds(
    mut clouds: ResMut<Clouds>,
    materials: Res<Assets<ParticleMaterial>>,
    mut checks: Checks,
) {
    let are_outdated = checks.are_outdated();
    for cloud in clouds.all.values_mut().filter(|cloud| are_outdated || !cloud.is_compiled) {
        let mut is_ready = true;
        for layer in &cloud.layers {
            let Some(material) = materials.get(&layer.material) else {
                continue;
            };
            let (root, id) = (cloud.root, layer.material.id().untyped());
            is_ready &=
                !checks.waits_for_textures(root, id, |warnings| material.texture_needs(warnings));
            let key = PipelineKey::of(material);
            let to_draw =
                MaterialToDraw { id, source: None, key, variants: default(), name: "embers" };
            is_ready &= checks.pipelines(root, to_draw, cloud.mesh.id(), MeshPipelineKey::NONE)
                == Compiled::Yes;
        }
        // Once drawn, it stays so while a new view compiles.
        cloud.is_compiled |= is_ready;
    }
}
