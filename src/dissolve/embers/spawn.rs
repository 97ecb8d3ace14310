//! Gives each part that sheds embers an emitter, with its share of the model's embers.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::{
    emitter::{Emitter, Emitters, Source},
    samples::{MAX_TRIANGLES, Sample, Surface},
    shedding::{Shedding, Supply},
};
use crate::{
    dissolve::{
        looks::Looks,
        meshes::{fitter::Fit, members::Part},
        playback::Dissolve,
    },
    frame::warnings::Warnings,
    mask::derive::EditedLooks,
    model::{cache::MeshCache, pose::Poses, sampler::SurfaceSampler},
    particles::{Anchor, CloudSupply},
    readiness::{MaterialFxReadiness, Obstacle},
};

#[derive(SystemParam)]
pub(crate) struct EmberAssets<'w, 's> {
    supply: CloudSupply<'w>,
    surfaces: ResMut<'w, MeshCache<Surface>>,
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
            .get_or(mesh, &self.supply.meshes, Surface::of)
            .and_then(|it| it.sampler.as_ref());
        *budget = budget.saturating_sub(sampler.map_or(0, SurfaceSampler::cost));
        true
    }

    /// In the world. `None` if the mesh's data is only on the GPU.
    fn area(&self, part: Entity, mesh: AssetId<Mesh>) -> Option<f32> {
        let scale = self.poses.rest_scale(part).unwrap_or_default();
        Some(self.surfaces.get(mesh)?.sampler.as_ref()?.area() * scale.dot(scale.yzx()) / 3.0)
    }

    fn samples(&mut self, id: AssetId<Mesh>, count: usize) -> Option<Arc<[Sample]>> {
        let meshes = &self.supply.meshes;
        self.surfaces.get_or(id, meshes, Surface::of)?.samples(meshes.get(id)?, count)
    }
}

pub(crate) fn spawn_emitters(
    mut emitters: ResMut<Emitters>,
    mut parts: Query<(NameOrEntity, &Part, &Fit, &mut Shedding, &Mesh3d)>,
    dissolves: Query<&Dissolve>,
    mut assets: EmberAssets,
    looks: Res<Looks>,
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
            if !assets.supply.meshes.contains(mesh) {
                continue;
            }
            warnings.once_for(format!("embers {}", mesh.id()), || {
                format!(
                    "{name} dissolves without embers: its mesh needs RenderAssetUsages::MAIN_WORLD"
                )
            });
            continue;
        };
        let share = |count: &u32| (*count as f32 * (area / total)).round() as usize;
        let counts: Vec<_> = shedding.counts.iter().map(share).collect();
        let count = counts.iter().sum();
        if count > 0
            && let Some(look) = looks.parts(shedding.look.style.id())
            && let Some(samples) = assets.samples(mesh.id(), count)
        {
            emitters.made = emitters.made.wrapping_add(1).max(1);
            shedding.emitter = Supply::Present(emitters.made);
            let (cloud, root) = ((name.entity, emitters.made), part.root);
            assets.supply.provide(cloud, root, &look.embers).anchor =
                dissolve.is_gathering().then(Anchor::default);
            let (look, features) = (shedding.look.clone(), shedding.features);
            let source = Source { cloud, root, look, features, mesh: mesh.id(), samples, counts };
            emitters.all.push(Emitter::new(source, dissolve, since));
        }
    }
}

/// Has an edit of a style show on the embers that are in flight.
pub(crate) fn follow_edits(
    emitters: Res<Emitters>,
    looks: Res<Looks>,
    edited: Res<EditedLooks>,
    mut supply: CloudSupply,
) {
    if edited.is_empty() {
        return;
    }
    for Emitter { source, .. } in &emitters.all {
        if let Some(look) = looks.parts(source.look.style.id()) {
            supply.provide(source.cloud, source.root, &look.embers);
        }
    }
}
