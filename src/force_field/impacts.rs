//! The hits and touches that one shield shows.

use bevy::prelude::*;

use super::material::{ForceFieldMaterial, PatternKind, Ripple};

pub(super) const MAX_HITS: usize = 16;
pub(super) const MAX_TOUCHES: usize = 4;
pub(super) const MAX_STRENGTH: f32 = 16.0;
/// A hit's flash fades this many times as fast as its ring.
const FLASH_PACE: f32 = 3.0;
crate::shader_checks::same_in_shader!("shaders/ripple.wgsl": MAX_STRENGTH, FLASH_PACE);

#[derive(Clone, Copy)]
pub(super) struct Impact {
    /// In the shield's own space, once the shield is `placed`.
    pub point: Vec3,
    pub strength: f32,
    pub age: f32,
}

impl Impact {
    /// Whether its flash is over, and its ring has left a surface that reaches this far from it.
    /// On a small shield that is most of a hit's life.
    pub fn is_spent(&self, look: &ForceFieldMaterial, farthest: f32) -> bool {
        let Ripple { speed, duration, width, .. } = look.ripple;
        // A hexagon answers to the ring at its middle, which may be off the mesh.
        let cell = if look.pattern.kind == PatternKind::Hexagons { look.pattern.size } else { 0.0 };
        !look.only_near_hits
            && self.age * FLASH_PACE > duration
            // A form is only within a few percent of its mesh.
            && self.age * speed - width / 2.0 > 1.1 * farthest + cell
    }
}

#[derive(Component, Clone)]
pub(super) struct Impacts {
    /// Newest first.
    pub hits: Vec<Impact>,
    /// Gathered afresh each frame.
    pub touches: Vec<Impact>,
    pub last_hit: Option<Vec3>,
    /// The material's ripple duration.
    pub duration: f32,
    /// A new entity's `GlobalTransform` is not yet true, so its first hits wait in world space.
    pub placed: bool,
}

impl Default for Impacts {
    fn default() -> Self {
        Self {
            hits: Vec::new(),
            touches: Vec::new(),
            last_hit: None,
            duration: Ripple::default().duration,
            placed: false,
        }
    }
}

impl Impacts {
    /// Call once transforms have propagated.
    pub fn place(&mut self, transform: &GlobalTransform) {
        if !core::mem::replace(&mut self.placed, true) {
            let points = self.hits.iter_mut().map(|hit| &mut hit.point);
            for point in points.chain(&mut self.last_hit) {
                *point = to_local(transform, *point);
            }
        }
    }
}

/// A flat barrier may well be scaled to zero along its normal, so that axis is dropped.
pub(super) fn to_local(transform: &GlobalTransform, world_point: Vec3) -> Vec3 {
    let offset = world_point - transform.translation();
    let axes = Mat3::from(transform.affine().matrix3);
    let local = Vec3::from(
        [axes.x_axis, axes.y_axis, axes.z_axis]
            .map(|axis| axis.dot(offset) / axis.length_squared()),
    );
    Vec3::select(local.is_finite_mask(), local, Vec3::ZERO)
}

/// Puts `new` first, and drops the faintest if there is no room.
pub(super) fn push_bounded(
    list: &mut Vec<Impact>,
    limit: usize,
    new: Impact,
    glow: impl Fn(&Impact) -> f32,
) {
    if list.len() >= limit
        && let Some(faintest) =
            (0..limit).rev().min_by(|&a, &b| glow(&list[a]).total_cmp(&glow(&list[b])))
    {
        list.remove(faintest);
    }
    list.insert(0, new);
}
