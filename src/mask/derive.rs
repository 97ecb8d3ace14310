//! Materials that make a cut in one of the game's, each kept in step with its source.

use std::sync::Arc;

use bevy::{
    asset::{UntypedAssetId, VisitAssetDependencies},
    ecs::system::SystemParam,
    pbr::MeshPipelineKey,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::renderer::RenderDevice,
};

use super::{detail::Detail, features::Features, rows::LookRow, textures::MaskTextures};
use crate::{
    engine::{
        materials::PluginMaterial,
        pipelines::{KeyVariants, PipelineKey, is_opaque},
    },
    frame::warnings::Warnings,
    readiness::{Checks, Compiled, MaterialToDraw},
    textures::{self, EffectMaterial, TextureNeeds},
};

/// A material that is made from a `Base` and a [`Recipe`].
pub(crate) trait Masked: PluginMaterial + EffectMaterial {
    type Base: PluginMaterial;

    /// Whether the base can be drawn on any mesh by itself.
    const HAS_PLAIN_BASE: bool = true;

    /// Whether its fragment stage may be unable to find a look in the table.
    fn pins_looks(device: &RenderDevice) -> bool;

    fn new(base: Self::Base, cutting: Cutting, device: &RenderDevice) -> Self;
}

/// How a base is to be cut.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub features: Features,
    pub textures: MaskTextures,
    /// The one style that it serves. With `None`, each mesh's row names its own.
    pub pinned_style: Option<UntypedAssetId>,
    /// For either side of a second look. All the meshes of a draw must have the same other side.
    pub pair: Option<Arc<Pair>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Pair {
    /// The mesh's own material, and the second one.
    pub sources: [UntypedAssetId; 2],
    pub detail: Detail,
}

/// A recipe, with the numbers of the style that it pins.
#[derive(Clone)]
pub(crate) struct Cutting {
    pub recipe: Recipe,
    pub pinned_look: Option<LookRow>,
}

impl Cutting {
    pub fn detail(&self) -> Detail {
        self.recipe.pair.as_ref().map_or_else(default, |pair| pair.detail.clone())
    }
}

/// The styles that were edited in this frame, with their new numbers.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct EditedLooks(HashMap<UntypedAssetId, LookRow>);

/// A [`Masked`] material of any type. The asset lasts as long as something holds this.
pub(crate) struct Derived {
    _handle: UntypedHandle,
    pub to_draw: MaterialToDraw,
    pub features: Features,
    /// Whether it hides what is behind it.
    pub is_opaque: bool,
    needs: TextureNeeds,
}

struct Entry {
    derived: Arc<Derived>,
    pinned_look: Option<LookRow>,
    /// Those of the source's textures that are still loading.
    loading: Vec<UntypedAssetId>,
}

#[derive(Resource)]
pub(crate) struct Derivations<D: Masked> {
    by_recipe: HashMap<(AssetId<D::Base>, Recipe), Entry>,
    /// Those whose source was edited, in the last frame, to need other pipelines. Each stays as it
    /// was, to be drawn until the new ones have compiled.
    pub superseded: HashSet<UntypedAssetId>,
}

impl<D: Masked> Default for Derivations<D> {
    fn default() -> Self {
        Self { by_recipe: default(), superseded: default() }
    }
}

#[derive(SystemParam)]
pub(crate) struct Deriver<'w, 's, D: Masked> {
    pub known: ResMut<'w, Derivations<D>>,
    pub sources: Res<'w, Assets<<D as Masked>::Base>>,
    materials: ResMut<'w, Assets<D>>,
    server: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
    warnings: Res<'w, Warnings>,
    pins_looks: Local<'s, Option<bool>>,
}

/// The caller adds [`follow_edits`] to its own turn.
pub(crate) fn plugin<D: Masked>(app: &mut App) {
    app.init_resource::<Derivations<D>>()
        .add_plugins((MaterialPlugin::<D>::default(), textures::material_plugin::<D>));
}

fn key_of<D: Masked>(material: &D, base: &D::Base) -> PipelineKey {
    PipelineKey::of(material).and((PipelineKey::of(base), material.key_variants()))
}

impl<D: Masked> Deriver<'_, '_, D> {
    pub fn pins_looks(&mut self) -> bool {
        *self.pins_looks.get_or_insert_with(|| D::pins_looks(&self.device))
    }

    /// Also gives one of the source's textures that is still loading. `None` until the source has
    /// loaded. `numbers` are needed if the recipe pins a style.
    pub fn derive(
        &mut self,
        source: AssetId<D::Base>,
        recipe: Recipe,
        numbers: Option<&LookRow>,
    ) -> Option<(Arc<Derived>, Option<UntypedAssetId>)> {
        let base = self.sources.get(source)?;
        let entry =
            self.known.by_recipe.entry((source, recipe)).or_insert_with_key(|(_, recipe)| {
                let mut loading = Vec::new();
                base.visit_dependencies(&mut |texture| loading.push(texture));
                let pinned_look = recipe.pinned_style.and(numbers).copied();
                let cutting = Cutting { recipe: recipe.clone(), pinned_look };
                let material = D::new(base.clone(), cutting, &self.device);
                let (key, variants) = (key_of(&material, base), material.key_variants());
                let needs = material.texture_needs(&self.warnings);
                let is_opaque = is_opaque(&material);
                let handle = self.materials.add(material).untyped();
                let stands_in = D::HAS_PLAIN_BASE && !recipe.features.is_second();
                let to_draw = MaterialToDraw {
                    id: handle.id(),
                    source: stands_in.then_some(source.untyped()),
                    key,
                    variants,
                    name: D::Base::short_type_path(),
                };
                Entry {
                    derived: Arc::new(Derived {
                        _handle: handle,
                        to_draw,
                        features: recipe.features,
                        is_opaque,
                        needs,
                    }),
                    pinned_look,
                    loading,
                }
            });
        entry
            .loading
            .retain(|&id| self.server.get_load_state(id).is_some_and(|state| state.is_loading()));
        Some((entry.derived.clone(), entry.loading.first().copied()))
    }
}

impl Checks<'_, '_> {
    /// Whether what [`Deriver::derive`] gave can be drawn on a mesh, which is given with its
    /// entity's bits. `variants` replace the material's own.
    pub fn derived(
        &mut self,
        root: Entity,
        (material, loading): (&Derived, Option<UntypedAssetId>),
        variants: Option<KeyVariants>,
        (mesh, entity_bits): (AssetId<Mesh>, MeshPipelineKey),
    ) -> Compiled {
        let waits_for_map =
            self.waits_for_textures(root, material.to_draw.id, |_| material.needs.clone());
        if let Some(texture) = loading {
            self.wait_for_model(root, texture);
            return Compiled::NotYet;
        }
        let own = material.to_draw;
        let to_draw = variants.map_or(own, |variants| MaterialToDraw {
            key: own.key.and(variants),
            variants,
            ..own
        });
        match self.pipelines(root, to_draw, mesh, entity_bits) {
            Compiled::Yes if waits_for_map => Compiled::NotYet,
            compiled => compiled,
        }
    }
}

/// Bevy has sent this frame's asset events already, so ours are sent by hand, to show at once.
pub(crate) fn follow_edits<D: Masked>(
    deriver: Deriver<D>,
    looks: Res<EditedLooks>,
    mut source_events: MessageReader<AssetEvent<D::Base>>,
    mut events: MessageWriter<AssetEvent<D>>,
) {
    let Deriver { known, sources, mut materials, device, .. } = deriver;
    let Derivations { by_recipe, superseded } = known.into_inner();
    superseded.clear();
    let edited: HashSet<_> = (source_events.read())
        .filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    by_recipe.retain(|(source, recipe), Entry { derived, pinned_look, .. }| {
        if Arc::strong_count(derived) == 1 {
            return false;
        }
        let edited_look = recipe.pinned_style.and_then(|style| looks.get(&style));
        let id = derived.to_draw.id.typed::<D>();
        if (edited.contains(source) || edited_look.is_some())
            && let Some(base) = sources.get(*source)
            && let Some(stored) = materials.get_mut_untracked(id)
        {
            *pinned_look = edited_look.copied().or(*pinned_look);
            let cutting = Cutting { recipe: recipe.clone(), pinned_look: *pinned_look };
            let updated = D::new(base.clone(), cutting, &device);
            if key_of(&updated, base) != derived.to_draw.key {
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
    pub fn for_tests(features: Features) -> Arc<Self> {
        let handle = Handle::<StandardMaterial>::default().untyped();
        let to_draw = MaterialToDraw {
            id: handle.id(),
            source: None,
            key: default(),
            variants: default(),
            name: "",
        };
        Arc::new(Self { _handle: handle, to_draw, features, is_opaque: true, needs: default() })
    }
}
