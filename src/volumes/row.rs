//! A volume's row of the table.

use bevy::prelude::*;

crate::table::row_layout! {
    pub(super) struct VolumeRow in "row.wesl" {
        center: Vec3,
        softness: f32,
        /// A quaternion.
        to_local: Vec4,
        half_size: Vec3,
        rounding: f32,
        is_plane: u32,
        is_inverted: u32,
        acts_on_shadows: u32,
        interior_reach: f32,
    }
}
