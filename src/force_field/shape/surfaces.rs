//! Finds points on shields: along a ray, or nearest to another point.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    pieces::{Piece, Pieces},
    placement::{Merged, Placed, Placement},
};
use crate::model::{
    cache::MeshCache,
    surface::{MeshPoint, MeshSurface, PosedSurface},
};

/// Moving from wall to wall this often comes close to their seam.
const MAX_STEPS_TO_SEAM: usize = 8;

/// A place on a piece, which stays on its limb.
pub(crate) type Anchor = (Entity, MeshPoint);

#[derive(SystemParam)]
pub(crate) struct Surfaces<'w, 's> {
    shields: Query<'w, 's, (&'static Placement, &'static Pieces, &'static Merged)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    surfaces: Res<'w, MeshCache<MeshSurface>>,
}

impl Surfaces<'_, '_> {
    fn get(&self, shield: Entity) -> Option<(&Placed, &Pieces, &Merged)> {
        let (placement, pieces, merged) = self.shields.get(shield).ok()?;
        Some((placement.0.as_ref()?, pieces, merged))
    }

    pub fn placed(&self, shield: Entity) -> Option<&Placed> {
        Some(self.get(shield)?.0)
    }

    fn posed<'a>(&'a self, piece: &'a Piece, placed: &Placed) -> Option<PosedSurface<'a>> {
        let id = piece.mesh.filter(|_| piece.bounds.is_some())?;
        let inflation = piece.inflated.as_ref().map(|each| (&each.inflation, placed.thickness));
        self.surfaces.get(id)?.posed(self.meshes.as_ref()?.get(id)?, &piece.pose, inflation)
    }

    /// The neighbour in whose inside this point of the shield's wall has vanished.
    fn hiding(&self, shield: Entity, point: Vec3) -> Option<Entity> {
        let (placed, _, merged) = self.get(shield).filter(|(.., merged)| merged.touching > 0)?;
        merged.others[..merged.touching].iter().copied().find(|&neighbour| {
            self.placed(neighbour)
                .is_some_and(|other| placed.is_hidden_by(other, neighbour < shield, point))
        })
    }

    /// The distance to the first wall that is there, and its outward normal. It may be a hair
    /// beyond `limit`.
    pub fn along_ray(&self, shield: Entity, ray: Ray3d, limit: f32) -> Option<(f32, Vec3)> {
        let (placed, pieces, _) = self.get(shield)?;
        let start = placed.field_from_world.transform_point3(ray.origin);
        let step = placed.field_from_world.transform_vector3(*ray.direction);
        // A ray that goes on from where another ended must not meet the same wall.
        let least = 1e-5 * placed.form.radius() + 1e-6 * ray.origin.abs().max_element();
        // Nor may a bullet that moves by `limit` step over it.
        let limit = limit + 2.0 * least;
        let counts = |distance: f32| {
            distance > least
                && distance <= limit
                && placed.front.has_reached(start + step * distance)
                && self.hiding(shield, ray.get_point(distance)).is_none()
        };
        if placed.form.is_exact {
            let distance =
                placed.form.crossings(start, step)?.into_iter().find(|&at| counts(at))?;
            let normal = placed.form.normal_at(start + step * distance);
            return Some((distance, placed.field_from_world.matrix3.transpose() * normal));
        }
        pieces.iter().fold(None, |best, piece| {
            let limit = best.map_or(limit.next_up(), |(distance, _)| distance);
            self.posed(piece, placed).and_then(|piece| piece.along_ray(ray, limit, counts)).or(best)
        })
    }

    /// As if the shield stood alone.
    fn nearest_on_own(&self, shield: Entity, point: Vec3) -> Option<(Vec3, Option<Anchor>)> {
        let (placed, pieces, _) = self.get(shield)?;
        if placed.form.is_exact {
            let nearest =
                placed.form.nearest_point(placed.field_from_world.transform_point3(point));
            return Some((placed.world_from_field.transform_point3(nearest), None));
        }
        pieces.iter().fold(None, |best: Option<(Vec3, _)>, piece| {
            let limit = best.map_or(f32::MAX, |(nearest, _)| nearest.distance(point));
            let found = self.posed(piece, placed).and_then(|piece| piece.nearest(point, limit));
            let anchor = |place| placed.build.deforms().then_some((piece.entity, place));
            found.map(|(nearest, place)| (nearest, anchor(place))).or(best)
        })
    }

    /// On the shield, or on the shape that it is merged into.
    pub fn nearest(&self, shield: Entity, point: Vec3) -> Option<(Vec3, Option<Anchor>)> {
        let (placed, _, merged) = self.get(shield)?;
        let own = self.nearest_on_own(shield, point)?;
        let is_on_wall = || {
            own.0.distance(point) < 0.01 * placed.form.radius()
                && self.hiding(shield, own.0).is_none()
        };
        if merged.others.is_empty() || is_on_wall() {
            return Some(own);
        }
        let at_least = |member: Entity| {
            let Placed { form, field_from_world, .. } = self.placed(member)?;
            let (distance, _) = form.distances_from(field_from_world.transform_point3(point));
            // A form is only within a few percent of its mesh.
            Some((member, distance - 0.05 * form.radius()))
        };
        let mut members: Vec<_> = merged.others.iter().copied().filter_map(at_least).collect();
        members.push((shield, f32::MIN));
        members.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut nearest, mut least) = (own.0, f32::MAX);
        for (mut member, at_least) in members {
            if at_least >= least {
                break;
            }
            let start =
                if member == shield { Some(own) } else { self.nearest_on_own(member, point) };
            let Some((mut at, _)) = start else {
                continue;
            };
            for _ in 0..MAX_STEPS_TO_SEAM {
                // Each step only leads farther from the point.
                match (at.distance(point) < least).then(|| self.hiding(member, at)).flatten() {
                    Some(other) => (member, at) = (other, self.nearest_on_own(other, at)?.0),
                    None => break,
                }
            }
            if at.distance(point) < least {
                (nearest, least) = (at, at.distance(point));
            }
        }
        Some((nearest, None))
    }

    pub fn locate(&self, shield: Entity, (piece, place): Anchor) -> Option<Vec3> {
        let (placed, pieces, _) = self.get(shield)?;
        self.posed(pieces.iter().find(|each| each.entity == piece)?, placed)?.locate(place)
    }
}
