//! Gives each part that sheds embers an emitter, with its share of the model's embers.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    pbr::MeshPipelineKey,
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    emitter::{Emitter, Emitters, Source},
    material::EmberMaterial,
    samples::{MAX_TRIANGLES, Surface, ember_mesh},
    shedding::{Shedding, Supply},
};
use crate::{
    dissolve::{
        meshes::{fitter::Fit, members::Part},
        playback::Dissolve,
    },
    engine::pipelines::PipelineKey,
    frame::warnings::Warnings,
    model::{cache::MeshCache, pose::Poses, sampler::SurfaceSampler},
    readiness::{Checks, Compiled, MaterialFxReadiness, MaterialToDraw, Obstacle},
    table::InstanceTable,
    textures::EffectMaterial,
};

#[derive(SystemParam)]
pub(crate) struct EmberAssets<'w, 's> {
    meshes: ResMut<'w, Assets<Mesh>>,
    surfaces: ResMut<'w, MeshCache<Surface>>,
    materials: ResMut<'w, Assets<EmberMaterial>>,
    materials_in_use: Local<'s, HashMap<EmberMaterial, AssetId<EmberMaterial>>>,
    poses: Poses<'w, 's>,
}

impl EmberAssets<'_, '_> {
    /// Measures the mesh if there is `budget` left, in triangles. False if that must wait.
    fn measure(&mut self, mesh: AssetId<Mesh>, budget: &mut usize) -> bool {
        if self.surfaces.get(mesh).is_some() {
            return true;
        }
        if *budget == 0 {
            return false;
        }
        let sampler = self
            .surfaces
            .get_or(mesh, &self.meshes, Surface::of)
            .and_then(|it| it.sampler.as_ref());
        *budget = budget.saturating_sub(sampler.map_or(0, SurfaceSampler::cost));
        true
    }

    /// In the world. `None` if the mesh's data is only on the GPU.
    fn area(&self, part: Entity, mesh: AssetId<Mesh>) -> Option<f32> {
        let scale = self.poses.rest_scale(part).unwrap_or_default();
        Some(self.surfaces.get(mesh)?.sampler.as_ref()?.area() * scale.dot(scale.yzx()) / 3.0)
    }

    /// A mesh of at least `count` samples. Sizes are rounded up so that near counts share one.
    fn samples(&mut self, source: AssetId<Mesh>, count: u32) -> Option<Handle<Mesh>> {
        let count = count.next_multiple_of((count.next_power_of_two() / 8).max(8));
        let Surface { sampler, built } = self.surfaces.get_or(source, &self.meshes, Surface::of)?;
        built.retain(|(_, id)| self.meshes.contains(*id));
        if let Some((_, id)) = built.iter().find(|(samples, _)| *samples == count) {
            return self.meshes.get_strong_handle(*id);
        }
        let mesh = ember_mesh(self.meshes.get(source)?, sampler.as_ref()?, count)?;
        let handle = self.meshes.add(mesh);
        built.push((count, handle.id()));
        Some(handle)
    }

    fn material(&mut self, wanted: &EmberMaterial) -> Handle<EmberMaterial> {
        let in_use = self.materials_in_use.get(wanted);
        in_use.and_then(|&id| self.materials.get_strong_handle(id)).unwrap_or_else(|| {
            self.materials_in_use.retain(|_, id| self.materials.contains(*id));
            let handle = self.materials.add(wanted.clone());
            self.materials_in_use.insert(wanted.clone(), handle.id());
            handle
        })
    }
}

pub(crate) fn spawn_emitters(
    mut emitters: ResMut<Emitters>,
    mut parts: Query<(NameOrEntity, &Part, &Fit, &mut Shedding, &Mesh3d)>,
    dissolves: Query<&Dissolve>,
    mut assets: EmberAssets,
    mut table: ResMut<InstanceTable>,
    mut readiness: ResMut<MaterialFxReadiness>,
    warnings: Res<Warnings>,
) {
    let is_running = |root| dissolves.get(root).is_ok_and(|dissolve| !dissolve.is_finished());
    // A part that has not been placed may not have its true scale yet.
    let is_due = |part: &Part, fit: &Fit, shedding: &Shedding| {
        matches!(shedding.emitter, Supply::Wanted { .. })
            && fit.is_placed()
            && is_running(part.root)
    };
    let mut model_areas: EntityHashMap<f32> = (parts.iter())
        .filter(|(_, part, fit, shedding, _)| is_due(part, fit, shedding))
        .map(|(_, part, ..)| (part.root, 0.0))
        .collect();
    if model_areas.is_empty() {
        return;
    }
    let mut budget = MAX_TRIANGLES;
    for (name, part, .., mesh) in &parts {
        let Some(total) = model_areas.get_mut(&part.root) else {
            continue;
        };
        if assets.measure(mesh.id(), &mut budget) {
            *total += assets.area(name.entity, mesh.id()).unwrap_or(0.0);
        } else {
            model_areas.remove(&part.root);
            readiness.report(part.root, Obstacle::Refining, &warnings);
        }
    }

    for (name, part, fit, mut shedding, mesh) in &mut parts {
        let (true, Some(total), Ok(dissolve)) =
            (is_due(part, fit, &shedding), model_areas.get(&part.root), dissolves.get(part.root))
        else {
            continue;
        };
        let Supply::Wanted { since } =
            core::mem::replace(&mut shedding.emitter, Supply::Impossible)
        else {
            continue;
        };
        let Some(area) = assets.area(name.entity, mesh.id()) else {
            if !assets.meshes.contains(mesh) {
                continue;
            }
            warnings.once_for(format!("embers {}", mesh.id()), || {
                format!(
                    "{name} dissolves without embers: its mesh needs RenderAssetUsages::MAIN_WORLD"
                )
            });
            continue;
        };
        let count = (shedding.count as f32 * area / total).round() as u32;
        if count > 0
            && let Some(samples) = assets.samples(mesh.id(), count)
            && let Some(row) = table.allocate(&warnings)
        {
            shedding.emitter = Supply::Present(row.address());
            let source = Source { part: name.entity, root: part.root, look: shedding.look.clone() };
            let material = assets.material(&shedding.material);
            let mut emitter = Emitter::new(source, dissolve, row, material, samples, count);
            emitter.catch_up_from(since);
            emitters.0.push(emitter);
        }
    }
}

/// So that the first dissolve of a game does not start without its embers.
pub(crate) fn check_emitters(
    mut emitters: ResMut<Emitters>,
    materials: Res<Assets<EmberMaterial>>,
    mut checks: Checks,
) {
    let are_outdated = checks.are_outdated();
    for emitter in emitters.0.iter_mut().filter(|each| are_outdated || !each.is_compiled) {
        let Some(material) = materials.get(&emitter.material) else {
            continue;
        };
        let (root, id) = (emitter.source.root, emitter.material.id().untyped());
        checks.waits_for_textures(root, id, |warnings| material.texture_needs(warnings));
        let to_draw = MaterialToDraw {
            id,
            source: None,
            key: PipelineKey::of(material),
            variants: default(),
            name: "embers",
        };
        let compiled = checks.pipelines(root, to_draw, emitter.samples.id(), MeshPipelineKey::NONE);
        // Once drawn, it stays so while a new view compiles.
        emitter.is_compiled |= compiled == Compiled::Yes;
    }
}
