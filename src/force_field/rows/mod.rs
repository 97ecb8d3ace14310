//! A shield's rows of the table.
//!
//! Points are in *look space*: from the middle of the shield, along the entity's axes, in the
//! look's lengths. So the shaders need not know how large a shield is.

pub(super) mod group;
pub(super) mod impacts;
pub(super) mod shield;
