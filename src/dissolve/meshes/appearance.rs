//! What a part can be drawn with.

use std::sync::Arc;

use bevy::{asset::UntypedAssetId, prelude::*};

use crate::{dissolve::looks::Look, mask::derive::Derived};

/// A stand-in material, and the look that it is drawn in.
#[derive(Clone)]
pub(crate) struct Appearance {
    pub material: Arc<Derived>,
    pub look: Arc<Look>,
    pub second: Option<Arc<SecondSide>>,
    /// What fills its cuts, if its mesh is closed.
    pub cap: Option<Caps>,
}

#[derive(Clone)]
pub(crate) struct Caps {
    pub material: Arc<Derived>,
    /// Whether only the cuts of sight lines have them.
    pub is_for_sight_lines: bool,
}

/// What is drawn where a part has dissolved.
pub(crate) struct SecondSide {
    pub material: Arc<Derived>,
    /// Whether Bevy queues this side, and the first is the second draw.
    pub is_queued: bool,
    pub shares_depth: bool,
    pub is_field: bool,
    /// What is drawn at the end. With `None`, that is the game's material itself.
    pub whole: Option<Arc<Derived>>,
    pub source: UntypedAssetId,
}

impl PartialEq for Appearance {
    fn eq(&self, other: &Self) -> bool {
        // The rest of a second side follows from its material.
        let second = |it: &Self| it.second.as_ref().map(|second| Arc::as_ptr(&second.material));
        let cap = |it: &Self| {
            it.cap.as_ref().map(|cap| (Arc::as_ptr(&cap.material), cap.is_for_sight_lines))
        };
        Arc::ptr_eq(&self.material, &other.material)
            && Arc::ptr_eq(&self.look, &other.look)
            && second(self) == second(other)
            && cap(self) == cap(other)
    }
}

/// What a part should be drawn with while it dissolves.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) enum Target {
    /// Its own material, which either dissolves already or cannot.
    #[default]
    OwnMaterial,
    /// Something is still loading or compiling.
    Pending {
        appearance: Option<Appearance>,
        /// Whether the last frame drew it, so that leaving it out would be a blink.
        was_on_screen: bool,
    },
    Ready(Appearance),
}

impl Target {
    pub fn appearance(&self) -> Option<&Appearance> {
        match self {
            Self::OwnMaterial => None,
            Self::Pending { appearance, .. } => appearance.as_ref(),
            Self::Ready(appearance) => Some(appearance),
        }
    }
}
