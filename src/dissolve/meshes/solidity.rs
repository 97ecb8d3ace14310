//! What is known of a dissolving mesh's triangles. `sheet` finds it out.

use bevy::prelude::*;

use crate::model::sheet::Findings;

/// A mesh counts as a sheet until it is known to be a solid.
#[derive(Component, Default, PartialEq, Deref)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Solidity(pub(super) Findings);
