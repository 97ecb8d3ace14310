//! The materials that dissolve: the one that a game can use itself, and those that stand in for a
//! mesh's own.

use bevy::{prelude::*, render::renderer::RenderDevice};

use super::pipeline::is_custom;
use crate::{
    dissolve::style::DissolveStyle,
    frame::warnings::Warnings,
    mask::{
        derive::{Cutting, Recipe},
        features::{Cap, Features},
        rows::LookRow,
        textures::MaskTextures,
    },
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
    pub cutting: Cutting,
}

/// One side of a mesh that has a second look. A mesh has one bindless slot, so the two cannot both
/// use it, and neither does.
#[derive(Asset, Clone, TypePath)]
pub(crate) struct Paired<M: Material> {
    pub base: M,
    pub cutting: Cutting,
}

/// With this many, the fragment stage always has room for the table.
const AMPLE_TEXTURES: u32 = 64;

/// A game's own vertex shader need not pass on the instance's index.
pub(crate) fn may_lose_instance<M: Material>() -> bool {
    is_custom(&M::vertex_shader()) || is_custom(&M::prepass_vertex_shader())
}

pub(super) fn must_pin_looks<M: Material>(device: &RenderDevice) -> bool {
    device.limits().max_sampled_textures_per_shader_stage < AMPLE_TEXTURES
        || may_lose_instance::<M>()
}

/// What the kinds differ in.
pub(crate) trait CutsABase {
    const IS_GAMES_OWN: bool = false;
    const IS_PAIRED: bool = false;

    /// With whether its look is pinned.
    fn features(&self) -> (Features, bool) {
        let Cutting { recipe, pinned_look } = self.cutting();
        (recipe.features, pinned_look.is_some())
    }

    fn cutting(&self) -> Cutting;

    fn warn_of_bad_settings(&self, _warnings: &Warnings) {}
}

impl<M: Material> CutsABase for Dissolving<M> {
    const IS_GAMES_OWN: bool = true;

    fn features(&self) -> (Features, bool) {
        let tints = !may_lose_instance::<M>();
        // It cannot know whether its meshes are `Cuttable`.
        (Features { cutters: true, cap: Cap::None, tints, ..Features::of(&self.style) }, true)
    }

    fn cutting(&self) -> Cutting {
        let (style, (features, _)) = (repaired(&self.style, &mut drop), self.features());
        let recipe =
            Recipe { features, textures: MaskTextures::of(&style), pinned_style: None, pair: None };
        Cutting { recipe, pinned_look: Some(LookRow::new(&style)) }
    }

    fn warn_of_bad_settings(&self, warnings: &Warnings) {
        warnings.share("DissolveMaterial::progress", self.progress, 0.0);
        warnings.repaired(&self.style);
    }
}

impl<M: Material> CutsABase for StandIn<M> {
    fn cutting(&self) -> Cutting {
        self.cutting.clone()
    }
}

impl<M: Material> CutsABase for Paired<M> {
    const IS_PAIRED: bool = true;

    fn cutting(&self) -> Cutting {
        self.cutting.clone()
    }
}
