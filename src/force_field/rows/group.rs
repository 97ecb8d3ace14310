//! The row of a shield that is one shape with others. It holds them in its own look space.

use bevy::prelude::*;

use crate::force_field::shape::group::MAX_MEMBERS;

const MAX_OTHERS: usize = MAX_MEMBERS - 1;
/// A field that is no plain sphere has, in place of a radius, minus one and these flags.
pub(crate) const IS_BOX: u32 = 2;
pub(crate) const IS_SENIOR: u32 = 4;
crate::shader_checks::same_in_shader!("../shaders/merging.wesl": IS_BOX, IS_SENIOR);

crate::table::row_layout! {
    pub(crate) struct GroupRow in "group.wesl" {
        /// The centre and radius of a sphere round the whole shape.
        reach: Vec4,
        /// A centre and a radius. A sphere that is fully up needs no more, and most are.
        spheres: [Vec4; MAX_OTHERS],
        /// Quaternions that turn into each one's axes.
        rotations: [Vec4; MAX_OTHERS],
        /// With the side of its front.
        half_sizes: [Vec4; MAX_OTHERS],
        /// A centre and a radius.
        fronts: [Vec4; MAX_OTHERS],
    }
}
