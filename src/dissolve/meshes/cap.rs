//! Chooses what fills the cuts through a part.

use bevy::{ecs::system::SystemParam, pbr::MeshPipelineKey, prelude::*};

use super::{appearance::Caps, members::Part};
use crate::{
    dissolve::{cutter::CapMaterial, material::CapSurface, see_through::component::SeeThrough},
    mask::{
        derive::{Deriver, Recipe},
        features::{Cap, Features},
    },
    readiness::{Checks, Compiled},
};

#[derive(SystemParam)]
pub(crate) struct Capper<'w, 's> {
    pub deriver: Deriver<'w, 's, CapSurface>,
    materials: Query<'w, 's, &'static CapMaterial>,
    watched: Query<'w, 's, (), With<SeeThrough>>,
    /// From the first `SeeThrough` on, all scenery is ready to be capped.
    has_sight_lines: Local<'s, bool>,
}

impl Capper<'_, '_> {
    /// Whether every part must be looked at again.
    pub fn is_outdated(&mut self) -> bool {
        let is_new = !*self.has_sight_lines && !self.watched.is_empty();
        *self.has_sight_lines |= is_new;
        is_new
    }

    /// Sets the `cap` of the part's own recipe, and returns its caps.
    pub fn choose(
        &mut self,
        part: &Part,
        recipe: &mut Recipe,
        mesh: AssetId<Mesh>,
        checks: &mut Checks,
    ) -> (Option<Caps>, Compiled) {
        let own = recipe.features;
        let material = self.materials.get(part.root).ok().map(|material| material.0.id());
        let is_for_sight_lines = own.cap == Cap::None && material.is_none();
        // An image says nothing of the inside, and a displaced surface has none.
        let has_inside = part.is_scenery || !(own.reads_map() || own.displaces);
        recipe.features.cap =
            if has_inside && !is_for_sight_lines { Cap::Color } else { Cap::None };
        if !has_inside || (is_for_sight_lines && !(own.cutters && *self.has_sight_lines)) {
            return (None, Compiled::Yes);
        }

        let mut derive = |source, cap| {
            let features = Features {
                cap,
                dissolves: !part.is_scenery,
                interior: false,
                displaces: false,
                tints: true,
                ..own.without_map()
            };
            self.deriver.derive(
                source,
                Recipe { features, pinned_style: None, ..recipe.clone() },
                None,
            )
        };
        let of_material = material.and_then(|source| derive(source, Cap::Material));
        if let (Some(absent), None) = (material, &of_material) {
            checks.note_absent(part.root, absent.untyped());
        }
        let Some((material, loading)) = of_material.or_else(|| derive(default(), Cap::Color))
        else {
            return (None, Compiled::Yes);
        };
        match checks.derived(part.root, (&material, loading), None, (mesh, MeshPipelineKey::NONE)) {
            Compiled::No => (None, Compiled::Yes),
            compiled => (Some(Caps { material, is_for_sight_lines }), compiled),
        }
    }
}
