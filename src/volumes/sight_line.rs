//! The volume that is cleared between an entity and one camera.
//!
//! It is a funnel as the camera sees it: each ray leaves it once and for all, and the side of a cut
//! wall faces the camera a little. Planes keep it from the floor and from what is behind the entity.

use std::sync::Arc;

use bevy::{camera::primitives::Aabb, ecs::entity::EntityHashSet, prelude::*};

use super::row::{Kind, VolumeRow};

/// The funnel's width at the entity and how fast it widens toward the camera, in radii.
const THROAT: f32 = 0.9;
const FLARE: f32 = 0.2;
/// The bands can be twice as wide as the soft zone, from its outer side.
pub(super) const BAND_REACH: f32 = 2.5;
crate::shader_checks::same_in_shader!("sight_line.wesl": THROAT, FLARE, BAND_REACH);

/// Where a camera is.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub camera: Entity,
    pub transform: GlobalTransform,
    /// For an orthographic one, how far before it the picture starts.
    pub orthographic_near: Option<f32>,
}

impl Viewpoint {
    /// The ray from `point` to where it is seen from, and its length.
    pub fn ray_from(&self, point: Vec3) -> Option<(Ray3d, f32)> {
        let (offset, back) = (self.transform.translation() - point, self.transform.back());
        let (direction, length) = match self.orthographic_near {
            Some(near) => (back, offset.dot(*back) - near),
            None => Dir3::new_and_length(offset).ok()?,
        };
        (length > 0.0 && direction.is_finite()).then_some((Ray3d::new(point, direction), length))
    }
}

pub(crate) struct SightLine {
    pub target: Entity,
    pub view: Viewpoint,
    pub center: Vec3,
    /// Turns the way to the eye into +Z.
    pub to_local: Quat,
    /// The inverse of the distance to the eye, or 0 if the view is orthographic.
    pub convergence: f32,
    /// More than 0.
    pub radius: f32,
    pub softness: f32,
    /// It lies on the positive side of each. They are measured from `center`, and are at most six.
    pub planes: Vec<Vec4>,
    pub layers: u32,
    /// The entity's own meshes.
    pub exempt: Arc<EntityHashSet>,
    pub look: SightLook,
}

/// A sight line's cut has a look of its own.
#[derive(Clone, Copy)]
pub(crate) struct SightLook {
    pub address: u32,
    /// A `Cut`.
    pub cut: u32,
    /// Of its noise, in tiles.
    pub shift: f32,
}

pub(crate) struct Sighting {
    /// Where the point is seen, on the plane through the entity.
    pub seen_at: Vec2,
    /// In world units on that plane, and negative inside.
    pub outside_funnel: f32,
    /// In world units, and negative inside them all.
    pub outside_planes: f32,
}

fn funnel_radius(radius: f32, height: f32) -> f32 {
    radius * (THROAT + FLARE * (height.max(0.0) / radius).ln_1p())
}

/// How far from its middle a sight line can change a surface, at this height toward the eye.
pub(crate) fn reach_of_funnel(radius: f32, softness: f32, height: f32) -> f32 {
    funnel_radius(radius, height) + BAND_REACH * softness
}

impl SightLine {
    /// How large a length is at this height toward the eye, if it is seen as 1 at the entity.
    fn shrinkage_at(&self, height: f32) -> f32 {
        (1.0 - height * self.convergence).max(1e-3)
    }

    pub fn sighting_of(&self, point: Vec3) -> Sighting {
        let offset = point - self.center;
        let local = self.to_local * offset;
        let seen_at = local.xy() / self.shrinkage_at(local.z);
        let beyond = self.planes.iter().map(|plane| -plane.dot(offset.extend(1.0)));
        Sighting {
            seen_at,
            outside_funnel: seen_at.length() - funnel_radius(self.radius, local.z),
            outside_planes: beyond.fold(f32::MIN, f32::max),
        }
    }

    /// A low estimate of the distance to these world bounds, unless they are out of reach.
    pub(super) fn gap_if_in_reach(&self, bounds: Option<Aabb>) -> Option<f32> {
        let Some(Aabb { center, half_extents }) = bounds else {
            return Some(f32::MIN);
        };
        let (offset, size) = (center - Vec3A::from(self.center), half_extents.length());
        let is_behind = |plane: &Vec4| {
            let normal = Vec3A::from_vec4(*plane);
            normal.dot(offset) + plane.w + normal.abs().dot(half_extents) < 0.0
        };
        if self.planes.iter().any(is_behind) {
            return None;
        }
        let local = self.to_local * offset;
        let widest = reach_of_funnel(self.radius, self.softness, local.z + size);
        let gap = local.xy().length() - size;
        (gap < widest * self.shrinkage_at(local.z - size)).then_some(gap - self.radius)
    }

    pub(super) fn row(&self, has_next: bool) -> VolumeRow {
        let SightLook { address, cut, shift } = self.look;
        VolumeRow {
            center: self.center,
            softness: self.softness,
            to_local: self.to_local.into(),
            rounding: self.radius,
            kind: Kind::SightLine as u32,
            eye: self.view.transform.translation(),
            half_size: Vec3::splat(self.convergence),
            view_back: self.view.transform.affine().matrix3.z_axis.into(),
            has_next: has_next.into(),
            look: address,
            cut,
            shift,
            plane_count: self.planes.len() as u32,
            planes: core::array::from_fn(|index| {
                self.planes.get(index).copied().unwrap_or_default()
            }),
            ..default()
        }
    }
}
