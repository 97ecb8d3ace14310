//! What the inspector shows.

use bevy::prelude::*;

use crate::{dissolve::DissolveStyle, force_field::ForceFieldMaterial};

/// The inspector's state, for a game to read or set.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct MaterialFxInspector {
    /// Whether the panel shows.
    pub open: bool,
    /// Shows and hides the panel.
    pub toggle_key: KeyCode,
    /// What the panel edits.
    pub selected: Option<Inspected>,
}

/// Something that the inspector can edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Inspected {
    /// A force field, a dissolve, cuttable scenery or a cutter, with its look.
    Entity(Entity),
    /// A force field's look by itself.
    ForceFieldMaterial(AssetId<ForceFieldMaterial>),
    /// A dissolve's look by itself.
    DissolveStyle(AssetId<DissolveStyle>),
}
