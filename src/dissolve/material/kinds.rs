//! The two materials that dissolve: the one that a game can use itself, and the one that stands in
//! for a mesh's own.

use bevy::{prelude::*, render::renderer::RenderDevice};

use super::{bindings::MaskTextures, key::Features, pipeline::is_custom};
use crate::{
    dissolve::{rows::LookRow, style::DissolveStyle},
    frame::warnings::Warnings,
    settings::repaired,
};

/// A `StandardMaterial` that is partly dissolved.
///
/// To animate an entity, use [`Dissolve`](crate::Dissolve) and leave its material alone: editing a
/// material asset every frame is slow.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// let ruin = DissolveMaterial { base: Color::WHITE.into(), progress: 0.4, ..default() };
/// ```
pub type DissolveMaterial = Dissolving<StandardMaterial>;

/// The material `M`, partly dissolved. [`DissolvePlugin`](crate::DissolvePlugin) registers it.
#[derive(Asset, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_material_fx"]
pub struct Dissolving<M: Material> {
    /// The surface before it dissolves.
    pub base: M,
    /// The look of the dissolve.
    pub style: DissolveStyle,
    /// The share of the surface that is gone, from 0 to 1. A `Dissolve` on the entity overrides it.
    pub progress: f32,
}

/// Drawn in place of `base` while a `Dissolve` or a cutter acts on a mesh.
#[derive(Asset, Clone, TypePath)]
pub(crate) struct StandIn<M: Material> {
    pub base: M,
    pub features: Features,
    pub textures: MaskTextures,
    /// The numbers of the one look that it serves. With `None`, each mesh's row names its own.
    pub pinned_look: Option<LookRow>,
}

/// With this many, the fragment stage always has room for the table.
const AMPLE_TEXTURES: u32 = 64;

impl<M: Material> StandIn<M> {
    /// Whether its fragment stage may be unable to find a look in the table. A game's own vertex
    /// shader need not pass on the instance's index.
    pub fn must_pin_looks(device: &RenderDevice) -> bool {
        device.limits().max_sampled_textures_per_shader_stage < AMPLE_TEXTURES
            || is_custom(&M::vertex_shader())
            || is_custom(&M::prepass_vertex_shader())
    }
}

/// What the two differ in.
pub(super) trait CutsABase {
    const IS_GAMES_OWN: bool;

    fn features(&self) -> Features;

    fn is_pinned(&self) -> bool;

    fn bound(&self) -> (MaskTextures, Option<LookRow>);

    fn warn_of_bad_settings(&self, _warnings: &Warnings) {}
}

impl<M: Material> CutsABase for Dissolving<M> {
    const IS_GAMES_OWN: bool = true;

    fn features(&self) -> Features {
        let mut features = Features::of(&self.style);
        // It cannot know whether its meshes are `Cuttable`.
        features.cutters = true;
        features
    }

    fn is_pinned(&self) -> bool {
        true
    }

    fn bound(&self) -> (MaskTextures, Option<LookRow>) {
        let style = repaired(&self.style, &mut drop);
        (MaskTextures::of(&style), Some(LookRow::new(&style)))
    }

    fn warn_of_bad_settings(&self, warnings: &Warnings) {
        warnings.share("DissolveMaterial::progress", self.progress, 0.0);
        warnings.repaired(&self.style);
    }
}

impl<M: Material> CutsABase for StandIn<M> {
    const IS_GAMES_OWN: bool = false;

    fn features(&self) -> Features {
        self.features
    }

    fn is_pinned(&self) -> bool {
        self.pinned_look.is_some()
    }

    fn bound(&self) -> (MaskTextures, Option<LookRow>) {
        (self.textures.clone(), self.pinned_look)
    }
}
