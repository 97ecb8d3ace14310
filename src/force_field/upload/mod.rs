//! Writes each shield's rows of the table.

pub(super) mod common;
pub(super) mod group;
pub(super) mod impacts;
pub(super) mod shield;
