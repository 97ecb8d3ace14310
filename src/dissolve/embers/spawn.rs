//! Gives each part that sheds embers an emitter, with its share of the model's embers.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    pbr::MeshPipelineKey,
    prelude::*,
};

use super::{
    EmberBase,
    emitter::{Emitter, Emitters, Source},
    samples::{Surface, ember_mesh},
};
use crate::{
    dissolve::{
        Dissolve,
        derived::{Deriver, Extras},
        hierarchy::{Model, Part},
        warm_up::Tickets,
    },
    frame::warnings::Warnings,
    model::{cache::MeshCache, pose::Poses},
    settings::repaired,
    table::{InstanceRow, InstanceTable, RowKind},
};

/// On a part whose style has had embers.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(in crate::dissolve) enum Shedding {
    Wanted,
    /// By the emitter that has this row.
    By(u32),
    /// Its share is none, or its mesh cannot be sampled. It is not tried again every frame.
    Nothing,
}

impl Shedding {
    /// Has `part` get an emitter, unless it has one.
    pub fn request(commands: &mut Commands, part: Entity, current: Option<Mut<Self>>) {
        match current {
            None => _ = commands.entity(part).try_insert(Self::Wanted),
            Some(mut current) if *current == Self::Nothing => *current = Self::Wanted,
            Some(_) => {}
        }
    }
}

#[derive(SystemParam)]
pub(super) struct EmberMeshes<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    surfaces: ResMut<'w, MeshCache<Surface>>,
}

impl EmberMeshes<'_> {
    fn area(&mut self, mesh: AssetId<Mesh>) -> Option<f32> {
        self.surfaces.get_or(mesh, &self.meshes, Surface::of)?.sampler.as_ref().map(|it| it.area())
    }

    /// A mesh of at least `count` samples. Sizes are rounded up so that near counts share one.
    fn get(&mut self, source: AssetId<Mesh>, count: u32) -> Option<Handle<Mesh>> {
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
}

pub(super) fn spawn_emitters(
    mut emitters: ResMut<Emitters>,
    mut parts: Query<(NameOrEntity, &Part, &mut Shedding, &Mesh3d)>,
    models: Query<(&Model, &Dissolve)>,
    (poses, mut meshes): (Poses, EmberMeshes),
    (mut deriver, mut tickets): (Deriver<EmberBase>, ResMut<Tickets>),
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    let is_running = |root| models.get(root).is_ok_and(|(_, dissolve)| !dissolve.is_finished());
    let mut model_areas: EntityHashMap<f32> = (parts.iter())
        .filter(|(_, part, shedding, _)| **shedding == Shedding::Wanted && is_running(part.root))
        .map(|(_, part, ..)| (part.root, 0.0))
        .collect();
    if model_areas.is_empty() {
        return;
    }
    let world_area = |meshes: &mut EmberMeshes, entity, mesh: &Mesh3d| {
        let scale = poses.rest_scale(entity).unwrap_or_default();
        Some(meshes.area(mesh.id())? * scale.dot(scale.yzx()) / 3.0)
    };
    for (name, part, _, mesh) in &parts {
        if let Some(total) = model_areas.get_mut(&part.root) {
            *total += world_area(&mut meshes, name.entity, mesh).unwrap_or(0.0);
        }
    }

    for (name, part, mut shedding, mesh) in &mut parts {
        let (Shedding::Wanted, Some(total), Ok((model, dissolve))) =
            (*shedding, model_areas.get(&part.root), models.get(part.root))
        else {
            continue;
        };
        *shedding = Shedding::Nothing;
        let embers = &deriver.styles.get(&model.style).embers;
        let (asked, allowed) = (embers.count, repaired(embers, &mut drop).count);
        let base = EmberBase::id_for(embers.kind);
        if asked == 0 {
            continue;
        }
        let Some(area) = world_area(&mut meshes, name.entity, mesh) else {
            warnings.once_for(format!("embers {}", mesh.id()), || {
                format!(
                    "{name} dissolves without embers: its mesh needs RenderAssetUsages::MAIN_WORLD"
                )
            });
            continue;
        };

        let count = (allowed as f32 * area / total).round() as u32;
        let extras = Extras::new(Some(dissolve), false);
        if count > 0
            && let Some(samples) = meshes.get(mesh.id(), count)
            && let Some(derived) = deriver.derive(base, &model.style, extras)
            && let Some(row) = InstanceRow::allocate(RowKind::Embers, &mut table, &warnings)
        {
            let source = Source { part: name.entity, root: part.root };
            let ticket = tickets.request(derived, samples.id(), MeshPipelineKey::empty());
            *shedding = Shedding::By(row.address);
            emitters.0.push(Emitter::new(source, dissolve, row, ticket, samples, (asked, count)));
        }
    }
}
