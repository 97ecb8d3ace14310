//! What particles keep in the table.

pub(super) mod block;
pub(super) mod layer;
