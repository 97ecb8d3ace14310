//! Where each shield's surface is. None of this needs a renderer.
//!
//! *Own space* is the entity's. *Field space* has the entity's origin and axes, in world units.

pub(super) mod form;
pub(super) mod front;
pub(super) mod group;
pub(super) mod index;
pub(super) mod pieces;
pub(super) mod place;
pub(super) mod placement;
mod solid;
pub(super) mod surfaces;
