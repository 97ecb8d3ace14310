//! A shield's row of the table. Points are from the middle of the mesh, along the entity's axes, in
//! world units.

use bevy::prelude::*;

use super::impacts::{MAX_HITS, MAX_TOUCHES};

crate::table::row_layout! {
    pub(super) struct FieldRow in "shaders/row.wgsl" {
        scale: Vec3,
        /// A `FormKind`.
        form: u32,
        /// At full brightness.
        tint: Vec3,
        health: f32,
        front_center: Vec3,
        /// 1 if the shield is inside its front, -1 if outside, and 0 if it is fully up.
        front_side: f32,
        /// A byte each: touches, hits, and the hits that can still show on the rest pose.
        counts: u32,
        has_tint: u32,
        front_radius: f32,
        front_travel: f32,
        center: Vec3,
        /// Whether ripples push the surface out from the centre, and not along its normals.
        has_creases: u32,
        half_size: Vec3,
        _padding: u32,
        /// Touches, then hits. Each is a point, and then its age and strength in 16 bits each.
        impacts: [UVec4; MAX_TOUCHES + MAX_HITS],
    }
}
