//! Finds what a click in the scene is on.

use bevy::{
    camera::{RenderTarget, primitives::Aabb, visibility::RenderLayers},
    prelude::*,
    shape::{Aabb3d, RayCast3d},
};

use super::host::Host;
use crate::{
    dissolve::{Holes, Model},
    force_field::{ForceField, ForceFieldMaterial, ForceFieldRayCast},
    model::probe::MeshProbe,
    volumes::world_bounds,
};

pub(super) struct Clicked {
    /// The nearest entity at or above what was hit that has an effect, or else its model.
    pub entity: Entity,
    pub point: Vec3,
    pub is_on_shield: bool,
}

/// `pixel` is counted from the corner of the panel's view.
pub(super) fn ray_through(
    In(pixel): In<Vec2>,
    host: Single<(&Camera, &RenderTarget), With<Host>>,
    cameras: Query<(Entity, &Camera, &RenderTarget, &GlobalTransform), With<Camera3d>>,
) -> Option<(Entity, Ray3d)> {
    let (host, surface) = *host;
    let pixel = pixel + host.physical_viewport_rect()?.min.as_vec2();
    let under_pointer = cameras.iter().filter(|(_, camera, target, _)| {
        camera.is_active
            && target.as_image() == surface.as_image()
            && camera.physical_viewport_rect().is_some_and(|view| view.contains(pixel.as_uvec2()))
    });
    let (entity, camera, _, eye) = under_pointer.max_by_key(|(_, camera, ..)| camera.order)?;
    Some((entity, camera.viewport_to_world(eye, pixel / camera.target_scaling_factor()?).ok()?))
}

pub(super) fn first_along(
    In((camera, ray)): In<(Entity, Ray3d)>,
    meshes: Query<
        (Entity, &Aabb, &GlobalTransform, &ViewVisibility),
        Without<MeshMaterial3d<ForceFieldMaterial>>,
    >,
    layers: Query<&RenderLayers>,
    (probe, holes, mut fields): (MeshProbe, Holes, ForceFieldRayCast),
    parents: Query<&ChildOf>,
    (effects, scenes): (
        Query<(), Or<(With<Model>, With<ForceField>)>>,
        Query<(), With<WorldAssetRoot>>,
    ),
) -> Option<Clicked> {
    let layers_of = |entity| layers.get(entity).unwrap_or_default();
    let is_seen = |entity| layers_of(entity).intersects(layers_of(camera));
    let hits = meshes
        .iter()
        .filter(|(entity, .., seen)| seen.get() && is_seen(*entity))
        .filter_map(|(entity, bounds, transform, _)| {
            let bounds = world_bounds(bounds, transform);
            let to_box = RayCast3d::from_ray(ray, f32::MAX)
                .aabb_intersection_at(&Aabb3d::new(bounds.center, bounds.half_extents))?;
            let probed = probe.get(entity)?;
            // A large mesh is met as its box until its triangles have been sorted.
            let Some(surface) = probed.posed().filter(|_| probed.surface.prepare(probed.mesh))
            else {
                return (to_box > 0.0).then_some((entity, to_box));
            };
            let is_there = |distance| !holes.is_gone_for(camera, entity, ray.get_point(distance));
            Some((entity, surface.along_ray(ray, f32::MAX, is_there)?.0))
        });
    let solid = hits.min_by(|a, b| a.1.total_cmp(&b.1));
    if let Some(hit) = fields.cast_within(ray, solid.map_or(f32::MAX, |hit| hit.1), is_seen) {
        return Some(Clicked { entity: hit.entity, point: hit.point, is_on_shield: true });
    }
    let (mesh, distance) = solid?;
    let upward = || [mesh].into_iter().chain(parents.iter_ancestors(mesh));
    let entity = (upward().find(|&it| effects.contains(it)))
        .or_else(|| upward().find(|&it| scenes.contains(it)))
        .unwrap_or(mesh);
    Some(Clicked { entity, point: ray.get_point(distance), is_on_shield: false })
}
