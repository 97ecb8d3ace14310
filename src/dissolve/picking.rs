//! Lets Bevy's mesh picking pass through holes.

use bevy::{camera::visibility::RenderLayers, ecs::system::SystemParam, prelude::*};
use bevy_picking::{
    Pickable, PickingSystems,
    backend::{
        HitData, PointerHits,
        ray::{RayId, RayMap},
    },
    mesh_picking::{
        MeshPickingSettings,
        ray_cast::{MeshRayCast, MeshRayCastSettings},
    },
};

use super::{
    holes::Holes,
    meshes::{solidity::Solidity, swap::Swap},
};
use crate::{
    frame::activity::Activity,
    model::{probe::MeshProbe, sheet::Enclosure},
};

/// Enough to find a cap to a thousandth of the way through its mesh.
const BISECTIONS: usize = 10;

pub(super) fn plugin(app: &mut App) {
    let is_in_use = |activity: Res<Activity>,
                     settings: Option<Res<MeshPickingSettings>>,
                     rays: Option<Res<RayMap>>| {
        activity.is_awake() && settings.is_some() && rays.is_some()
    };
    app.add_systems(
        PreUpdate,
        pass_through_holes
            .after(PickingSystems::Backend)
            .before(PickingSystems::Hover)
            .run_if(is_in_use),
    );
}

#[derive(SystemParam)]
struct Remains<'w, 's> {
    holes: Holes<'w, 's>,
    probe: MeshProbe<'w, 's>,
    meshes: Query<'w, 's, (&'static Swap, &'static Solidity)>,
}

impl Remains<'_, '_> {
    fn is_gone(&self, entity: Entity, hit: &HitData) -> bool {
        self.meshes.contains(entity)
            && hit.position.is_some_and(|point| self.holes.is_gone_for(hit.camera, entity, point))
    }

    /// Bevy gives only the first hit on each mesh. If that is gone, this finds what shows behind it.
    fn of(&self, (entity, hit): (Entity, HitData), ray: Ray3d) -> Option<(Entity, HitData)> {
        if !self.is_gone(entity, &hit) {
            return Some((entity, hit));
        }
        let is_gone = |depth| self.holes.is_gone_for(hit.camera, entity, ray.get_point(depth));
        let (probed, (swap, solidity)) = (self.probe.get(entity)?, self.meshes.get(entity).ok()?);
        let caps = swap
            .appearance()
            .and_then(|shown| shown.cap.as_ref())
            .filter(|_| solidity.enclosure.is_closed());
        let has_interior = solidity.enclosure != Enclosure::Sheet
            && swap.appearance().is_none_or(|shown| shown.material.features.interior);
        let surface = probed.posed().filter(|_| probed.surface.prepare(probed.mesh))?;
        let mut gone = hit.depth;
        loop {
            let (mut depth, outward) = surface.along_ray(ray, f32::MAX, |depth| depth > gone)?;
            let is_inside = outward.dot(*ray.direction) > 0.0;
            let is_by_sight_line = !self.holes.is_gone(entity, ray.get_point(gone));
            let is_capped = caps.is_some_and(|caps| is_by_sight_line || !caps.is_for_sight_lines);
            let is_drawn = !is_inside || is_capped || (has_interior && !is_by_sight_line);
            if is_gone(depth) || !is_drawn {
                gone = depth;
                continue;
            }
            for _ in 0..if is_inside && is_capped { BISECTIONS } else { 0 } {
                let middle = gone.midpoint(depth);
                *if is_gone(middle) { &mut gone } else { &mut depth } = middle;
            }
            let normal = if is_inside { -*ray.direction } else { outward.normalize_or_zero() };
            return Some((
                entity,
                HitData::new(hit.camera, depth, Some(ray.get_point(depth)), Some(normal)),
            ));
        }
    }
}

fn pass_through_holes(
    mut messages: MessageMutator<PointerHits>,
    (rays, settings): (Res<RayMap>, Res<MeshPickingSettings>),
    entities: Query<(Option<&Pickable>, Option<&RenderLayers>)>,
    remains: Remains,
    mut ray_cast: MeshRayCast,
) {
    for PointerHits { pointer, picks, .. } in messages.read() {
        let Some(camera) = picks
            .iter()
            .find(|(entity, hit)| remains.is_gone(*entity, hit))
            .map(|(_, hit)| hit.camera)
        else {
            continue;
        };
        let Some(&ray) = rays.map.get(&RayId::new(camera, *pointer)) else {
            continue;
        };
        let blocks = |entity| {
            matches!(entities.get(entity), Ok((Some(Pickable { should_block_lower: true, .. }), _)))
        };
        // Bevy did not look behind such an entity.
        if let Some(&(_, HitData { depth, .. })) = picks.iter().find(|(entity, _)| blocks(*entity))
        {
            let layers_of = |entity| {
                entities.get(entity).ok().and_then(|(_, layers)| layers).unwrap_or_default()
            };
            let filter = |entity| {
                let pickable = entities.get(entity).ok().and_then(|(pickable, _)| pickable);
                pickable.map_or(!settings.require_markers, |pickable| pickable.is_hoverable)
                    && layers_of(entity).intersects(layers_of(camera))
            };
            let all = MeshRayCastSettings::default().with_visibility(settings.ray_cast_visibility);
            let hits = ray_cast.cast_ray(ray, &all.with_filter(&filter).never_early_exit());
            picks.extend(hits.iter().filter(|(_, hit)| hit.distance > depth).map(
                |(entity, hit)| {
                    (*entity, HitData::new(camera, hit.distance, Some(hit.point), Some(hit.normal)))
                },
            ));
        }
        *picks = picks.drain(..).filter_map(|pick| remains.of(pick, ray)).collect();
        picks.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
    }
}
