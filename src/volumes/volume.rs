//! One volume in the world. Sphere, box and capsule are all a box with rounded corners.

use bevy::{camera::primitives::Aabb, prelude::*};

use super::row::{Kind, VolumeRow};
use super::sight_line::BAND_REACH;
use crate::axes::axis_lengths;

/// In its entity's own space.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Solid {
    Sphere {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
    /// Along the Y axis.
    Capsule {
        radius: f32,
        length: f32,
    },
    /// From a tip at the origin along -Z, to a flat end of this radius.
    Cone {
        radius: f32,
        length: f32,
    },
    /// Everything on the +Y side.
    HalfSpace,
}

/// What a volume does to the surfaces that it meets.
#[derive(Clone, Copy)]
pub(crate) struct Action {
    /// The depth of its fuzzy border, in world units.
    pub softness: f32,
    /// It is everything but its solid.
    pub is_inverted: bool,
    pub acts_on_shadows: bool,
    /// It acts on the meshes whose own layers share a bit with these.
    pub layers: u32,
}

pub(crate) struct Volume {
    pub action: Action,
    center: Vec3,
    to_local: Quat,
    half_size: Vec3,
    rounding: f32,
    kind: Kind,
    /// For a cone: the sine and cosine of its half angle, and its length.
    cone: Vec3,
    /// Of a sphere round its centre that holds it. Infinite if none does.
    radius: f32,
}

impl Volume {
    /// `None` if the transform is not finite.
    pub fn new(solid: Solid, action: Action, transform: &GlobalTransform) -> Option<Self> {
        let (axes, center) = (transform.affine().matrix3, transform.translation());
        let scale = axis_lengths(&axes);
        // An inverted volume that is scaled to nothing still covers everything.
        let rotation =
            if axes.determinant().is_normal() { transform.rotation() } else { Quat::IDENTITY };
        let (mut kind, mut cone) = (Kind::RoundedBox, Vec3::ZERO);
        let (half_size, rounding) = match solid {
            Solid::Sphere { radius } => (Vec3::ZERO, radius * scale.max_element()),
            Solid::Box { size } => (size * scale / 2.0, 0.0),
            Solid::Capsule { radius, length } => {
                (Vec3::Y * length * scale.y / 2.0, radius * scale.x.max(scale.z))
            }
            // Meshes are chosen by a box that holds it.
            Solid::Cone { radius, length } => {
                let size = Vec2::new(radius * scale.x.max(scale.y), length * scale.z);
                (kind, cone) = (Kind::Cone, size.normalize_or(Vec2::Y).extend(size.y));
                (size.xxy(), 0.0)
            }
            Solid::HalfSpace => {
                kind = Kind::HalfSpace;
                (Vec3::ZERO, 0.0)
            }
        };
        let is_plane = kind == Kind::HalfSpace;
        // A volume that grows from nothing must not start with a ragged hole.
        let thickness =
            if is_plane { f32::MAX } else { 2.0 * (half_size.min_element() + rounding) };
        let softness = action.softness.min(thickness);
        (center.is_finite() && scale.is_finite() && rotation.is_finite()).then(|| Self {
            action: Action { softness, ..action },
            center,
            to_local: rotation.normalize().inverse(),
            half_size,
            rounding,
            radius: if is_plane || action.is_inverted {
                f32::INFINITY
            } else {
                half_size.length() + rounding
            },
            kind,
            cone,
        })
    }

    fn is_bounded(&self) -> bool {
        self.radius < f32::INFINITY
    }

    /// How far from the cut the insides of meshes are drawn. It is limited so that the backs of
    /// single-sided walls do not show all over the level.
    fn interior_reach(&self) -> f32 {
        if self.is_bounded() {
            2.0 * (self.half_size.min_element() + self.rounding)
        } else {
            f32::MAX
        }
    }

    pub(super) fn row(&self) -> VolumeRow {
        VolumeRow {
            center: self.center,
            softness: self.action.softness,
            to_local: self.to_local.into(),
            half_size: if self.kind == Kind::Cone { self.cone } else { self.half_size },
            rounding: self.rounding,
            kind: self.kind as u32,
            is_inverted: self.action.is_inverted.into(),
            acts_on_shadows: self.action.acts_on_shadows.into(),
            interior_reach: self.interior_reach(),
            ..default()
        }
    }

    /// In world units, and negative inside. `distance.wesl` has its twin.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let point = self.to_local * (point - self.center);
        let outside = match self.kind {
            Kind::HalfSpace => -point.y,
            Kind::Cone => {
                let to_side = point.xy().length() * self.cone.y + point.z * self.cone.x;
                to_side.max(point.z).max(-point.z - self.cone.z)
            }
            _ => {
                let beyond = point.abs() - self.half_size;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - self.rounding
            }
        };
        if self.action.is_inverted { -outside } else { outside }
    }

    /// A low estimate of the distance to these world bounds, unless they are out of reach. `bands` is
    /// as for [`Volumes::near`](super::Volumes::near).
    #[inline]
    pub(super) fn gap_if_in_reach(&self, bounds: Option<Aabb>, bands: Option<f32>) -> Option<f32> {
        let Some(bounds) = bounds.filter(|_| self.is_bounded()) else {
            return Some(f32::MIN);
        };
        let softness = self.action.softness;
        // The bands start at the outer side of the fuzzy border.
        let reach = bands.map_or_else(
            || self.interior_reach().max(BAND_REACH * softness),
            |bands| (0.5 + bands) * softness,
        );
        let offset = bounds.center - Vec3A::from(self.center);
        let beyond = |offset: Vec3A, half_size: Vec3A| (offset.abs() - half_size).max(Vec3A::ZERO);
        let beyond_mesh = beyond(offset, bounds.half_extents);
        // Nearly every pair in a level ends here.
        if beyond_mesh.cmpgt(Vec3A::splat(self.radius + reach)).any() {
            return None;
        }

        // Each in turn as a sphere: one of the two is tight for a long wall, the other for a long volume.
        let beyond_volume = beyond(self.to_local * offset, self.half_size.into());
        let gap = (beyond_mesh.length() - self.radius)
            .max(beyond_volume.length() - bounds.half_extents.length() - self.rounding);
        (gap < reach).then_some(gap)
    }
}
