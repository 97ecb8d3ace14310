//! Casts rays among the scenery that is near the way from an entity to a camera.

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
    render::render_resource::Face,
    shape::{Aabb3d, RayCast3d},
};

use crate::{
    dissolve::meshes::{appearance::Target, members::Part, own_material::OwnMaterial, swap::Swap},
    model::probe::MeshProbe,
    volumes::{Volume, world_bounds},
};

/// Scenery that moves or is spawned is found within this many frames.
const FRAMES_BETWEEN_SEARCHES: u32 = 8;

/// The parts that are near a segment. A level is too large to search in every frame, so this reaches
/// farther than it must, and lasts until the segment has moved by the difference.
#[derive(Default)]
pub(super) struct Corridor {
    ends: [Vec3; 2],
    reach: f32,
    frames_left: u32,
    pub parts: Vec<Entity>,
}

/// What a ray can meet.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    pub corridor: &'a Corridor,
    pub cut_layers: u32,
    pub camera_layers: &'a RenderLayers,
    pub exempt: &'a EntityHashSet,
    /// What these have cut away is not there.
    pub cutters: &'a [Volume],
}

/// Where a ray met a surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub distance: f32,
    /// Of unit length, on the side that the ray came from.
    pub normal: Vec3,
}

#[derive(SystemParam)]
pub(crate) struct Scenery<'w, 's> {
    bounds: Query<'w, 's, (Entity, &'static Part, &'static GlobalTransform, Option<&'static Aabb>)>,
    looks: Query<
        'w,
        's,
        (
            &'static InheritedVisibility,
            (&'static Swap, &'static Target, Has<OwnMaterial>),
            Option<&'static RenderLayers>,
            Option<&'static MeshMaterial3d<StandardMaterial>>,
        ),
    >,
    materials: Res<'w, Assets<StandardMaterial>>,
    probe: MeshProbe<'w, 's>,
}

impl Scenery<'_, '_> {
    pub(super) fn update(&self, corridor: &mut Corridor, ends: [Vec3; 2], reach: f32) {
        let moved = ends[0].distance(corridor.ends[0]).max(ends[1].distance(corridor.ends[1]));
        corridor.frames_left = corridor.frames_left.saturating_sub(1);
        if corridor.frames_left > 0 && reach + moved <= corridor.reach {
            return;
        }
        let (start, along) = (Vec3A::from(ends[0]), Vec3A::from(ends[1] - ends[0]));
        let (reach, per_length) = (1.25 * reach, along / along.length_squared().max(1e-30));
        let near = self.bounds.iter().filter(|(_, part, transform, bounds)| {
            part.cut_layers != 0
                && bounds.is_none_or(|bounds| {
                    let Aabb { center, half_extents } = world_bounds(bounds, transform);
                    let nearest = start + along * per_length.dot(center - start).clamp(0.0, 1.0);
                    nearest.distance(center) < reach + half_extents.length()
                })
        });
        let parts = near.map(|(entity, ..)| entity).collect();
        *corridor = Corridor { ends, reach, frames_left: FRAMES_BETWEEN_SEARCHES, parts };
    }

    /// For each ray and its length, the nearest surface on it. With `only_opaque` that is one that hides
    /// the ray's origin from its end, and not always the nearest.
    pub(super) fn cast<const COUNT: usize>(
        &self,
        obstacles: Obstacles,
        rays: [Option<(Ray3d, f32)>; COUNT],
        only_opaque: bool,
    ) -> [Option<Hit>; COUNT] {
        let mut hits: [Option<Hit>; COUNT] = [None; COUNT];
        let casts = rays.map(|ray| ray.map(|(ray, length)| RayCast3d::from_ray(ray, length)));
        for (entity, part, transform, bounds) in
            self.bounds.iter_many(&obstacles.corridor.parts).matched()
        {
            let bounds = bounds.map(|bounds| world_bounds(bounds, transform));
            let may_meet: [bool; COUNT] = core::array::from_fn(|index| {
                !(only_opaque && hits[index].is_some())
                    && casts[index].as_ref().is_some_and(|cast| {
                        let region =
                            bounds.map(|bounds| Aabb3d { min: bounds.min(), max: bounds.max() });
                        region.is_none_or(|region| cast.aabb_intersection_at(&region).is_some())
                    })
            });
            if !may_meet.contains(&true) || part.cut_layers & obstacles.cut_layers == 0 {
                continue;
            }
            let Some(culled) = self.culled_faces(entity, obstacles, only_opaque) else {
                continue;
            };
            let probed =
                self.probe.get(entity).filter(|probed| probed.surface.prepare(probed.mesh));
            let Some(surface) = probed.as_ref().and_then(|probed| probed.posed()) else {
                continue;
            };
            let rays = rays.iter().zip(&mut hits).zip(may_meet).filter(|(_, may_meet)| *may_meet);
            for ((ray, length), hit) in rays.filter_map(|((ray, hit), _)| Some(((*ray)?, hit))) {
                let mut from = 0.0;
                let limit = hit.map_or(length, |hit| hit.distance);
                while let Some((distance, outward)) =
                    surface.along_ray(ray, limit, |distance| distance > from)
                {
                    // The ray runs toward whoever looks.
                    let shows_front = outward.dot(*ray.direction) > 0.0;
                    let is_cut_away = obstacles.cutters.iter().any(|cutter| {
                        cutter.action.layers & part.cut_layers != 0
                            && cutter.distance_to(ray.get_point(distance)) < 0.0
                    });
                    if !(is_cut_away || (only_opaque && culled && !shows_front)) {
                        let normal = if shows_front { -outward } else { outward };
                        *hit = Some(Hit { distance, normal: normal.normalize_or(-*ray.direction) });
                        break;
                    }
                    from = distance;
                }
            }
        }
        hits
    }

    /// Whether the part is invisible from behind. `None` if it is no obstacle at all.
    fn culled_faces(&self, part: Entity, obstacles: Obstacles, only_opaque: bool) -> Option<bool> {
        let (visible, (swap, target, own), layers, material) = self.looks.get(part).ok()?;
        let material = material.and_then(|material| self.materials.get(material));
        let is_clear = !target.appearance().map_or(own, |cut| cut.material.is_opaque);
        let is_obstacle = visible.get()
            && *swap != Swap::Gone
            && obstacles.camera_layers.intersects(layers.unwrap_or_default())
            && !obstacles.exempt.contains(&part)
            && !(only_opaque && is_clear);
        is_obstacle.then(|| material.is_some_and(|material| material.cull_mode == Some(Face::Back)))
    }
}
