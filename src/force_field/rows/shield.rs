//! The row that every shield has.

use bevy::prelude::*;

crate::table::row_layout! {
    pub(crate) struct FieldRow in "shield.wesl" {
        /// Takes a mesh's rest pose to look space, but for the centre.
        scale: Vec3,
        /// A `FormKind`.
        form: u32,
        /// At full brightness. Negative if it has none.
        tint: Vec3,
        health: f32,
        front_center: Vec3,
        /// 1 if the shield is inside its front, -1 if outside, and 0 if it is fully up.
        front_side: f32,
        /// A byte each: touches, hits, the fields of its group that it touches, and all that it is
        /// one shape with.
        counts: u32,
        /// A skin's, in world units.
        thickness: f32,
        front_radius: f32,
        front_travel: f32,
        center: Vec3,
        /// The look's length of 1, in world units.
        unit: f32,
        half_size: Vec3,
        /// Whether ripples push the surface out from the centre, and not along its normals.
        has_creases: u32,
        /// The addresses of its other rows, while it has them.
        impacts_row: u32,
        group_row: u32,
        /// The address of the row by which a dissolve cuts it. The pieces of a shell have their own.
        mask_row: u32,
        /// 0 if it is not known.
        longest_edge: f32,
    }
}
