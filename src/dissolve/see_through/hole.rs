//! One entity's hole in one view: how far it is open, and where it stops.

use bevy::{camera::visibility::RenderLayers, prelude::*};

use super::{
    body::Body,
    component::SeeThrough,
    scenery::{Corridor, Obstacles, Scenery},
};
use crate::volumes::{Viewpoint, Volume, reach_of_funnel};

/// Where the entity is looked at: across it and up it, in half sizes, and how much each place counts.
const SIGHTS: [(Vec2, u32); 5] = [
    (Vec2::ZERO, 2),
    (Vec2::new(0.0, 0.75), 2),
    (Vec2::new(-0.6, 0.3), 1),
    (Vec2::new(0.6, 0.3), 1),
    (Vec2::new(0.0, -0.55), 1),
];
/// The hole opens when this much is hidden, and closes once no more than that has been for a while.
/// So it does not flicker at a corner.
const OPENS_AT: u32 = 3;
const CLOSES_AT: u32 = 1;
const PATIENCE_SECONDS: f32 = 0.25;
/// Walls within this many radii of the entity can bound the hole.
const WALL_REACH: f32 = 2.0;
/// How far the hole keeps from those, and from the floor, in radii.
const WALL_MARGIN: f32 = 0.02;
const FLOOR_MARGIN: f32 = 0.08;
/// How fast the hole gives way to a wall, and takes its room back, as rates of exponential decay.
const RETREAT: f32 = 25.0;
const ADVANCE: f32 = 5.0;

#[derive(Default)]
pub(super) struct Hole {
    is_opening: bool,
    /// For how long the entity has been in plain sight.
    seconds_seen: f32,
    /// From 0 to 1.
    progress: f32,
    /// On each side of the entity, the wall that the camera sees from the same side as it does.
    walls: [Wall; 4],
    floor_normal: Vec3,
    corridor: Corridor,
}

#[derive(Clone, Copy, Default)]
struct Wall {
    point: Vec3,
    normal: Vec3,
}

/// What a hole is worked out from in this frame.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub settings: &'a SeeThrough,
    pub body: &'a Body,
    pub view: &'a Viewpoint,
    pub camera_layers: &'a RenderLayers,
    pub cutters: &'a [Volume],
    /// Whether the camera would show the entity, were nothing in the way.
    pub is_wanted: bool,
    pub seconds: f32,
}

impl Hole {
    /// The share of its radius that it has.
    pub fn opening(&self) -> f32 {
        SmoothStepCurve.sample_clamped(self.progress)
    }

    /// Among these are all the parts that it can reach.
    pub fn parts(&self) -> &[Entity] {
        &self.corridor.parts
    }

    /// Returns the planes that bound it, if it is open at all.
    pub fn update(&mut self, now: Situation, scenery: &Scenery) -> Option<Vec<Vec4>> {
        let Situation { settings, body, view, seconds, .. } = now;
        let Some((sight, distance)) =
            view.ray_from(body.center()).filter(|_| now.is_wanted || self.progress > 0.0)
        else {
            *self = default();
            return None;
        };
        let mut corridor = core::mem::take(&mut self.corridor);
        let funnel =
            reach_of_funnel(settings.radius, settings.softness * settings.radius, distance);
        let reach = funnel.max(WALL_REACH * settings.radius).max(body.half_size.length());
        scenery.update(&mut corridor, [sight.origin, sight.get_point(distance)], reach);
        let obstacles = Obstacles {
            corridor: &corridor,
            cut_layers: settings.layers,
            camera_layers: now.camera_layers,
            exempt: &body.members,
            cutters: now.cutters,
        };

        let hidden = if now.is_wanted { hidden_share(now, scenery, obstacles) } else { 0 };
        self.seconds_seen = if hidden <= CLOSES_AT { self.seconds_seen + seconds } else { 0.0 };
        self.is_opening =
            hidden >= OPENS_AT || (self.is_opening && self.seconds_seen < PATIENCE_SECONDS);
        let was_open = self.progress > 0.0;
        let change = if settings.duration > 0.0 { seconds / settings.duration } else { 1.0 };
        self.progress =
            (self.progress + if self.is_opening { change } else { -change }).clamp(0.0, 1.0);

        // A hole that has only just opened has no bounds to ease from.
        let now = Situation { seconds: if was_open { seconds } else { f32::INFINITY }, ..now };
        let planes = (self.progress > 0.0).then(|| self.bounds(now, sight, scenery, obstacles));
        self.corridor = corridor;
        planes
    }

    fn bounds(
        &mut self,
        now: Situation,
        sight: Ray3d,
        scenery: &Scenery,
        obstacles: Obstacles,
    ) -> Vec<Vec4> {
        let Situation { settings: &SeeThrough { radius, up, .. }, body, view, seconds, .. } = now;
        let (center, half_height) = (body.center(), body.reach(*up));
        let rise = sight.direction.dot(*up);
        let level = sight.direction.reject_from_normalized(*up);
        let toward_eye = Dir3::new(level)
            .or_else(|_| Dir3::new(view.transform.down().reject_from_normalized(*up)))
            .map_or(up.any_orthonormal_vector(), Vec3::from);
        // Upright for a low camera. For a high one it leans back, to let the roof open.
        let front = match rise > level.length() {
            true => level * (2.0 * rise) + up * (rise * rise - level.length_squared()),
            false => toward_eye,
        };

        let reach = WALL_REACH * radius;
        let sides = [toward_eye, -toward_eye, up.cross(toward_eye), -up.cross(toward_eye)];
        // At two heights, since a window or a doorway may let either through.
        let starts = [center, center + up * 1.4 * half_height];
        let rays: [_; 9] = core::array::from_fn(|index| match sides.get(index / 2) {
            Some(&side) => Some((Ray3d::new(starts[index % 2], Dir3::new(side).ok()?), reach)),
            None => Some((Ray3d::new(center, -up), 1.5 * half_height + FLOOR_MARGIN * radius)),
        });
        let hits = scenery.cast(obstacles, rays, false);

        let eye = |point| view.ray_from(point).map_or(sight.direction, |(ray, _)| ray.direction);
        for (index, (wall, side)) in self.walls.iter_mut().zip(sides).enumerate() {
            let found = starts.iter().zip(&hits[2 * index..]).filter_map(|(&start, hit)| {
                let (normal, point) = hit.map(|hit| (hit.normal, start + side * hit.distance))?;
                // The plane of a door's jamb may run through the entity.
                let clears_body = normal.dot(center - point) > 0.5 * body.reach(normal);
                let is_backdrop = clears_body && normal.dot(*eye(point)) > 0.0;
                is_backdrop.then_some(Wall { point, normal })
            });
            let nearest = found.min_by(|a, b| a.gap_to(center).total_cmp(&b.gap_to(center)));
            let normal = wall.normal.normalize_or(*sight.direction);
            let absent = Wall { point: center - normal * 2.0 * reach, normal };
            wall.ease_to(nearest.unwrap_or(absent), sight, seconds);
        }

        // On a slope, the floor rises above the feet on one side.
        let floor = hits[8].filter(|hit| hit.normal.dot(*up) > 0.6);
        let slope = floor.map_or(*up, |hit| hit.normal);
        self.floor_normal =
            slope.lerp(self.floor_normal, (-RETREAT * seconds).exp()).normalize_or(*up);
        let feet = floor.map_or(half_height, |hit| hit.distance.min(half_height));
        let floor =
            self.floor_normal.extend(feet * self.floor_normal.dot(*up) - FLOOR_MARGIN * radius);

        let walls = self.walls.iter().filter(|wall| wall.gap_to(center) < 1.9 * reach);
        let walls =
            walls.map(|wall| wall.normal.extend(wall.gap_to(center) - WALL_MARGIN * radius));
        [front.extend(0.0), floor].into_iter().chain(walls).collect()
    }
}

impl Wall {
    fn gap_to(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }

    /// It never comes to lie across the line of sight, as it would after a teleport or a turn.
    fn ease_to(&mut self, goal: Self, sight: Ray3d, seconds: f32) {
        let (before, after) = (self.gap_to(sight.origin), goal.gap_to(sight.origin));
        let rate = if after < before { RETREAT } else { ADVANCE };
        let lag = if before > 0.0 { (-rate * seconds).exp() } else { 0.0 };
        let normal = goal.normal.lerp(self.normal, lag);
        let away = normal.dot(*sight.direction).min(0.0);
        self.normal = (normal - sight.direction * away).normalize_or(*sight.direction);
        // Its distance is eased, and not its point, which slides along it as the entity walks.
        self.point = sight.origin - self.normal * after.lerp(before, lag);
    }
}

/// The sum of the weights of the [`SIGHTS`] that are hidden.
fn hidden_share(
    Situation { settings, body, view, .. }: Situation,
    scenery: &Scenery,
    obstacles: Obstacles,
) -> u32 {
    let (across, up) = (*view.transform.right(), *settings.up);
    let rays = SIGHTS.map(|(at, _)| {
        view.ray_from(
            body.center() + across * body.reach(across) * at.x + up * body.reach(up) * at.y,
        )
    });
    let hits = scenery.cast(obstacles, rays, true);
    SIGHTS.iter().zip(hits).filter(|(_, hit)| hit.is_some()).map(|((_, weight), _)| weight).sum()
}
