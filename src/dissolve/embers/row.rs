//! An emitter's row of the table.

use bevy::prelude::*;

use crate::mask::rows::MeshRow;

crate::table::row_layout! {
    pub(crate) struct EmitterRow in "row.wesl" {
        /// A copy of its part's, which it outlives. It comes first, so that the mask's shaders can
        /// read this row as a mesh's.
        mesh: MeshRow,
        /// The knots of its `Timeline`, in 16 bits each.
        timeline: [UVec4; 2],
        count: u32,
        /// The steps from knot 0 to knot 1.
        first_step: f32,
        opacity: f32,
        gathers: u32,
    }
}
