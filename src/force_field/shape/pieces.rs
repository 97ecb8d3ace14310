//! The meshes that a shield is made of, each in its pose.

use std::sync::Arc;

use bevy::{math::Affine3A, prelude::*, shape::BoundingSphere};

use crate::model::{inflation::Inflation, pose::Pose};

/// The meshes of a shell, or the one of a field that has no ideal shape.
#[derive(Component, Default, Deref, DerefMut)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Pieces(Vec<Piece>);

pub(crate) struct Piece {
    pub entity: Entity,
    /// `None` until it has loaded.
    pub mesh: Option<AssetId<Mesh>>,
    pub is_shown: bool,
    pub pose: Pose,
    /// In the world. `None` while it is not posed.
    pub bounds: Option<BoundingSphere>,
    pub inflated: Option<Arc<Inflated>>,
    /// Where its rest pose lay in the shield's own space when it joined, with axes of unit length.
    /// Patterns are laid out there, so they run on from piece to piece and stay on the skin.
    pub pattern_frame: Option<Affine3A>,
}

pub(crate) struct Inflated {
    pub inflation: Inflation,
    /// The same for the GPU.
    pub image: Option<Handle<Image>>,
    /// How many morph targets that holds.
    pub morph_targets: usize,
}

impl Piece {
    pub fn new(entity: Entity, mesh: Option<AssetId<Mesh>>) -> Self {
        Self {
            entity,
            mesh,
            is_shown: false,
            pose: default(),
            bounds: None,
            inflated: None,
            pattern_frame: None,
        }
    }
}
