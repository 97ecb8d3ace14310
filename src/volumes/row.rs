//! A volume's row of the table.

use bevy::prelude::*;

/// How many planes can bound a sight line.
const SIGHT_PLANES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A sphere, a box or a capsule.
    RoundedBox,
    HalfSpace,
    Cone,
    SightLine,
}
crate::shader_checks::same_in_shader!(
    "row.wesl": HALF_SPACE = Kind::HalfSpace as u32, CONE = Kind::Cone as u32,
    SIGHT_LINE = Kind::SightLine as u32,
);

crate::table::row_layout! {
    pub(super) struct VolumeRow in "row.wesl" {
        center: Vec3,
        softness: f32,
        /// A quaternion.
        to_local: Vec4,
        /// For a cone: the sine and cosine of its half angle, and its length. For a sight line, each
        /// is the inverse of the distance to the eye, or 0 if the view is orthographic.
        half_size: Vec3,
        /// For a sight line, its radius.
        rounding: f32,
        /// A [`Kind`].
        kind: u32,
        is_inverted: u32,
        acts_on_shadows: u32,
        interior_reach: f32,
        /// The rest is for a sight line. It acts in the view that has this position and Z axis.
        eye: Vec3,
        _unused: u32,
        view_back: Vec3,
        /// Whether the next volume is the same entity's, in another view.
        has_next: u32,
        /// The address of the look of its cut.
        look: u32,
        /// A `Cut`.
        cut: u32,
        /// Of its noise, in tiles.
        shift: f32,
        plane_count: u32,
        /// It lies on the positive side of each. They are measured from `center`.
        planes: [Vec4; SIGHT_PLANES],
    }
}
