//! What the inspector shows.

use std::path::PathBuf;

use bevy::prelude::*;

use crate::{dissolve::DissolveStyle, force_field::ForceFieldMaterial, preset::Preset};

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
    pub(super) request: Option<Source>,
}

impl MaterialFxInspector {
    /// Opens the panel, and applies a preset file to the selection, as dropping it on the window does.
    pub fn open_look(&mut self, file: impl Into<PathBuf>) {
        (self.open, self.request) = (true, Some(Source::File(file.into())));
    }

    /// The same for a built-in preset. Unlike a change to the asset, it asks before it replaces
    /// unsaved edits.
    pub fn open_built_in<P: Preset>(&mut self, name: &'static str) {
        (self.open, self.request) = (true, Some(Source::BuiltIn(P::EXTENSION, name)));
    }
}

/// Where a look came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// The game made it.
    Code,
    /// With the extension of its kind. No preset of that name means the default look.
    BuiltIn(&'static str, &'static str),
    File(PathBuf),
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
