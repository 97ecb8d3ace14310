//! The stand-ins for a game's materials, each kept in step with its source.

use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    ecs::system::SystemParam,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::renderer::RenderDevice,
};

use crate::{
    dissolve::{
        looks::{LookParts, Looks},
        material::{StandIn, bindings::MaskTextures, key::Features},
        style::DissolveStyle,
    },
    engine::{materials::PluginMaterial, pipelines::PipelineKey},
    readiness::MaterialToDraw,
};

/// A `StandIn` of any type. The asset lasts as long as something holds this.
pub(crate) struct Derived {
    _handle: UntypedHandle,
    pub to_draw: MaterialToDraw,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe<S> {
    source: S,
    features: Features,
    textures: MaskTextures,
    pinned_look: Option<AssetId<DissolveStyle>>,
}

struct Entry {
    derived: Arc<Derived>,
    /// Those of the source's textures that are still loading.
    loading: Vec<UntypedAssetId>,
}

#[derive(Resource)]
pub(crate) struct StandIns<M: Material> {
    by_recipe: HashMap<Recipe<AssetId<M>>, Entry>,
    /// Those whose source has been edited to need other pipelines. Each stays as it was, to be drawn
    /// until the new ones have compiled.
    pub superseded: HashSet<UntypedAssetId>,
}

impl<M: Material> Default for StandIns<M> {
    fn default() -> Self {
        Self { by_recipe: default(), superseded: default() }
    }
}

#[derive(SystemParam)]
pub(crate) struct Deriver<'w, 's, M: Material> {
    pub stand_ins: ResMut<'w, StandIns<M>>,
    sources: Res<'w, Assets<M>>,
    materials: ResMut<'w, Assets<StandIn<M>>>,
    server: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
    pins_looks: Local<'s, Option<bool>>,
}

fn key_of<M: PluginMaterial>(stand_in: &StandIn<M>) -> PipelineKey {
    PipelineKey::of(stand_in).and(PipelineKey::of(&stand_in.base))
}

impl<M: PluginMaterial> Deriver<'_, '_, M> {
    /// Also gives one of the source's textures that is still loading. `None` until the source has
    /// loaded.
    pub fn derive(
        &mut self,
        source: AssetId<M>,
        style: AssetId<DissolveStyle>,
        look: &LookParts,
        features: Features,
    ) -> Option<(Arc<Derived>, Option<UntypedAssetId>)> {
        let pins =
            *self.pins_looks.get_or_insert_with(|| StandIn::<M>::must_pin_looks(&self.device));
        let textures = look.textures.clone();
        let recipe = Recipe { source, features, textures, pinned_look: pins.then_some(style) };
        let base = self.sources.get(source)?;
        let entry = self.stand_ins.by_recipe.entry(recipe).or_insert_with(|| {
            let mut loading = Vec::new();
            base.visit_dependencies(&mut |texture| loading.push(texture));
            let (textures, pinned_look) = (look.textures.clone(), pins.then_some(look.numbers));
            let stand_in = StandIn { base: base.clone(), features, textures, pinned_look };
            let key = key_of(&stand_in);
            let handle = self.materials.add(stand_in).untyped();
            let (id, source, name) = (handle.id(), Some(source.untyped()), M::short_type_path());
            let to_draw = MaterialToDraw { id, source, key, variants: default(), name };
            Entry { derived: Arc::new(Derived { _handle: handle, to_draw }), loading }
        });
        entry
            .loading
            .retain(|&id| self.server.get_load_state(id).is_some_and(|state| state.is_loading()));
        Some((entry.derived.clone(), entry.loading.first().copied()))
    }
}

/// Bevy has sent this frame's asset events already, so ours are sent by hand, to show at once.
pub(crate) fn follow_edits<M: PluginMaterial>(
    deriver: Deriver<M>,
    looks: Res<Looks>,
    mut source_events: MessageReader<AssetEvent<M>>,
    mut events: MessageWriter<AssetEvent<StandIn<M>>>,
) {
    let Deriver { stand_ins, sources, mut materials, .. } = deriver;
    let StandIns { by_recipe, superseded } = stand_ins.into_inner();
    let edited: HashSet<_> = (source_events.read())
        .filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    by_recipe.retain(|recipe, Entry { derived, .. }| {
        if Arc::strong_count(derived) == 1 {
            return false;
        }
        let edited_look = recipe.pinned_look.filter(|style| looks.edited.contains(style));
        let id = derived.to_draw.id.typed::<StandIn<M>>();
        if (edited.contains(&recipe.source) || edited_look.is_some())
            && let Some(base) = sources.get(recipe.source)
            && let Some(stored) = materials.get_mut_untracked(id)
        {
            let numbers = edited_look.and_then(|style| looks.parts(style)).map(|look| look.numbers);
            let (pinned_look, textures) = (numbers.or(stored.pinned_look), stored.textures.clone());
            let updated =
                StandIn { base: base.clone(), features: stored.features, textures, pinned_look };
            if key_of(&updated) != derived.to_draw.key {
                superseded.insert(id.untyped());
                return false;
            }
            *stored = updated;
            events.write(AssetEvent::Modified { id });
        }
        true
    });
}

#[cfg(test)]
impl Derived {
    pub fn for_tests() -> Arc<Self> {
        let handle = Handle::<StandardMaterial>::default().untyped();
        let to_draw = MaterialToDraw {
            id: handle.id(),
            source: None,
            key: default(),
            variants: default(),
            name: "",
        };
        Arc::new(Self { _handle: handle, to_draw })
    }
}
