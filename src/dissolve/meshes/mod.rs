//! Takes each mesh under a dissolve from "belongs to it" to "is drawn with it".
//!
//! `members` finds the meshes. `target` chooses what each should be drawn with, and `pair` and `cap`
//! add its second look and its caps. `fit`, `cut` and `sheet` measure it, `swap` decides what is drawn
//! in this frame, and `draw` has that done. `followers` does the like for force fields.

pub(super) mod appearance;
mod cap;
pub(super) mod cut;
pub(super) mod dormant;
pub(super) mod draw;
pub(super) mod fit;
pub(super) mod fitter;
pub(super) mod followers;
pub(super) mod members;
pub(super) mod own_material;
pub(super) mod pair;
pub(super) mod release;
mod shape;
pub(super) mod sheet;
pub(super) mod solidity;
pub(super) mod swap;
pub(super) mod target;
