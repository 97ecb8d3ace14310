//! The sphere whose surface is the edge of a shield on its way up or down.

use bevy::prelude::*;

use super::form::Form;

/// In field space.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct FrontSphere {
    pub center: Vec3,
    pub radius: f32,
    /// 1 if the shield is inside the sphere, -1 if outside, and 0 if it is fully up.
    pub side: f32,
    pub travelled: f32,
}

impl FrontSphere {
    /// By default it spreads from the top, or from the middle of a flat shield.
    pub fn spreading(form: &Form, origin: Option<Vec3>, level: f32) -> Self {
        let top = if form.is_flat() { 0.0 } else { form.half_size.y };
        Self::new(form, origin.unwrap_or(form.center + Vec3::Y * top), 1.0, level)
    }

    pub fn collapsing(form: &Form, hit: Vec3, level: f32) -> Self {
        Self::new(form, hit, -1.0, 1.0 - level)
    }

    fn new(form: &Form, center: Vec3, side: f32, travelled: f32) -> Self {
        let (nearest, farthest) = form.distances_from(center);
        Self { center, radius: nearest.lerp(farthest, travelled), side, travelled }
    }

    /// Whether the shield is there.
    pub fn has_reached(&self, point: Vec3) -> bool {
        (self.radius - point.distance(self.center)) * self.side >= 0.0
    }
}
