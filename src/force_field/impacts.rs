//! The hits and touches that one shield shows.

use bevy::prelude::*;

use super::{
    material::{ForceFieldMaterial, PatternKind, Ripple},
    shape::{placement::Merged, surfaces::Anchor},
};

pub(super) const MAX_HITS: usize = 32;
pub(super) const MAX_TOUCHES: usize = 4;
pub(super) const MAX_STRENGTH: f32 = 16.0;
/// A hit's flash fades this many times as fast as its ring.
const FLASH_PACE: f32 = 3.0;
crate::shader_checks::same_in_shader!("shaders/ripple.wesl": FLASH_PACE);

#[derive(Clone, Copy)]
pub(super) struct Impact {
    /// In the world until it has landed, and then in the shield's own space.
    pub point: Vec3,
    pub has_landed: bool,
    /// How many frames it has been through, up to 2.
    pub frames: u8,
    /// On a shield that deforms, what the point follows.
    pub anchor: Option<Anchor>,
    pub strength: f32,
    pub age: f32,
}

impl Impact {
    pub fn new(world_point: Vec3, strength: f32) -> Self {
        Self { point: world_point, has_landed: false, frames: 0, anchor: None, strength, age: 0.0 }
    }

    /// Whether this is the first frame that has aged it.
    pub fn is_new(&self) -> bool {
        self.frames == 1
    }

    /// Its strength, faded by its age, where a ripple lasts this long.
    pub fn glow(&self, duration: f32) -> f32 {
        self.strength * (1.0 - self.age / duration).max(0.0).powi(2)
    }

    /// Whether it shows on a surface that is between these distances from it, in the look's
    /// lengths. On a small shield a ring has left for most of its life.
    pub fn shows(&self, look: &ForceFieldMaterial, nearest: f32, farthest: f32) -> bool {
        let Ripple { speed, duration, width, flash_radius, .. } = look.ripple;
        // A hexagon answers to the ring at its middle, which may be off the mesh.
        let cell = if look.pattern.kind == PatternKind::Hexagons { look.pattern.size } else { 0.0 };
        // A form is only within a few percent of its mesh.
        let (nearest, farthest) = (nearest - 0.05 * farthest, 1.1 * farthest);
        let (radius, margin) = (self.age * speed, width / 2.0 + cell);
        let flash_is_away = self.age * FLASH_PACE > duration || nearest > flash_radius;
        let ring_is_away = radius - margin > farthest || radius + margin < nearest;
        look.only_near_hits || !(flash_is_away && ring_is_away)
    }
}

#[derive(Component, Clone)]
pub(crate) struct Impacts {
    /// Newest first.
    pub(super) hits: Vec<Impact>,
    /// Gathered afresh each frame, in the world.
    pub(super) touches: Vec<Impact>,
    /// The newest that has landed.
    pub(super) last_hit: Option<Impact>,
    /// How many hits have thrown sparks, so that no two throw them alike.
    pub(super) sparked: u32,
    /// The look's ripple duration.
    pub duration: f32,
    /// The look's length of 1 on this shield, in world units.
    pub unit: f32,
}

impl Default for Impacts {
    fn default() -> Self {
        let duration = Ripple::default().duration;
        Self {
            hits: Vec::new(),
            touches: Vec::new(),
            last_hit: None,
            sparked: 0,
            duration,
            unit: 1.0,
        }
    }
}

impl Impacts {
    /// The most that its rings can add up to.
    pub(super) fn ripple_height(&self, merged: &Merged) -> f32 {
        let own = self.hits.iter().map(|hit| hit.glow(self.duration)).sum();
        if merged.others.is_empty() { own } else { f32::INFINITY }
    }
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
