//! A cutter in the world. Sphere, box and capsule are all a box with rounded corners.

use bevy::{camera::primitives::Aabb, math::bounding::Aabb3d, prelude::*};

use super::{Cutter, CutterShape};
use crate::{
    axes::axis_lengths,
    table::{Texel, texel},
};

const IS_PLANE: u32 = 1;
const IS_INVERTED: u32 = 2;
const CUTS_SHADOWS: u32 = 4;
crate::shader_numbers::same_in_shader!("cutter.wgsl": IS_PLANE, IS_INVERTED, CUTS_SHADOWS);

pub(super) const EVERYWHERE: Aabb3d = Aabb3d { min: Vec3A::NEG_INFINITY, max: Vec3A::INFINITY };

pub(super) struct Volume {
    /// Holds all that it can change.
    pub region: Aabb3d,
    pub layers: u32,
    center: Vec3,
    to_local: Quat,
    half_size: Vec3,
    rounding: f32,
    softness: f32,
    flags: u32,
    /// How far from `half_size` it can change a surface.
    reach: f32,
}

impl Volume {
    /// `None` if the transform is not finite.
    pub fn new(cutter: &Cutter, transform: &GlobalTransform) -> Option<Self> {
        let (axes, center) = (transform.affine().matrix3, transform.translation());
        let scale = axis_lengths(&axes);
        // An inverted cutter that is scaled to nothing still cuts everything.
        let rotation =
            if axes.determinant().is_normal() { transform.rotation() } else { Quat::IDENTITY };
        let (half_size, rounding) = match cutter.shape {
            CutterShape::Sphere => (Vec3::ZERO, cutter.radius * scale.max_element()),
            CutterShape::Box => (cutter.size * scale / 2.0, 0.0),
            CutterShape::Capsule => {
                (Vec3::Y * cutter.length * scale.y / 2.0, cutter.radius * scale.x.max(scale.z))
            }
            CutterShape::Plane => (Vec3::ZERO, 0.0),
        };
        let flag = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
        let is_plane = cutter.shape == CutterShape::Plane;
        // A cutter that grows from nothing must not start with a ragged hole.
        let thickness =
            if is_plane { f32::MAX } else { 2.0 * (half_size.min_element() + rounding) };
        let softness = cutter.softness.min(thickness);
        // The bands can be twice as wide as the zone, from its outer side.
        let reach = thickness.max(2.5 * softness) + rounding;
        (center.is_finite() && scale.is_finite() && rotation.is_finite()).then(|| Self {
            layers: cutter.layers,
            center,
            to_local: rotation.normalize().inverse(),
            half_size,
            rounding,
            softness,
            reach,
            region: if is_plane || cutter.inverted {
                EVERYWHERE
            } else {
                Aabb3d::new(center, Vec3::splat(half_size.length() + reach))
            },
            flags: flag(is_plane, IS_PLANE)
                | flag(cutter.inverted, IS_INVERTED)
                | flag(cutter.cuts_shadows, CUTS_SHADOWS),
        })
    }

    /// How far from the cut the insides of meshes are drawn. It is limited so that the backs of
    /// single-sided walls do not show all over the level.
    fn interior_reach(&self) -> f32 {
        if self.flags & (IS_PLANE | IS_INVERTED) == 0 {
            2.0 * (self.half_size.min_element() + self.rounding)
        } else {
            f32::MAX
        }
    }

    pub fn texels(&self) -> [Texel; 4] {
        [
            texel(self.center, self.softness),
            self.to_local.to_array().map(f32::to_bits),
            texel(self.half_size, self.rounding),
            [self.flags, self.interior_reach().to_bits(), 0, 0],
        ]
    }

    /// A low estimate of the distance to these world bounds, unless they are out of reach.
    pub fn gap_if_in_reach(&self, bounds: Option<Aabb>) -> Option<f32> {
        let (Some(bounds), 0) = (bounds, self.flags & (IS_PLANE | IS_INVERTED)) else {
            return Some(f32::MIN);
        };
        let offset = bounds.center - Vec3A::from(self.center);
        let beyond = |offset: Vec3A, half_size: Vec3A| (offset.abs() - half_size).max(Vec3A::ZERO);
        let beyond_mesh = beyond(offset, bounds.half_extents);

        // Each in turn as a sphere: one of the two is tight for a long wall, the other for a long cutter.
        let beyond_cutter = beyond(self.to_local * offset, self.half_size.into());
        let gap = (beyond_mesh.length() - self.half_size.length())
            .max(beyond_cutter.length() - bounds.half_extents.length());
        (gap < self.reach).then_some(gap - self.rounding)
    }
}
