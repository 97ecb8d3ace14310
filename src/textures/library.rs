//! Tracks which textures materials need, and makes them ready.

use bevy::{
    asset::UntypedAssetId,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{extract_resource::ExtractResource, renderer::RenderDevice},
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use super::{
    inspect::{UsableImage, inspect},
    needs::{EffectMaterial, ImageUse, TextureNeeds},
};
use crate::{
    engine::materials::Stale,
    frame::warnings::Warnings,
    noise::{NoiseKind, NoiseSettings},
    table::InstanceTable,
};

/// Bakes are kept after their last use, so that each death of an enemy does not bake again.
const MAX_UNUSED_BAKES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NoiseKey(NoiseKind, [u32; 4]);

impl From<&NoiseSettings> for NoiseKey {
    fn from(noise: &NoiseSettings) -> Self {
        Self(noise.kind, [noise.seed, noise.cells, noise.octaves, noise.roughness.to_bits()])
    }
}

/// What the render world may bind.
#[derive(Resource, Clone, Default, ExtractResource)]
pub struct ReadyTextures {
    /// While a noise bakes, its entry is the noise that the material had before, if any.
    pub(super) noises: HashMap<NoiseKey, Handle<Image>>,
    pub(super) images: HashMap<ImageUse, UsableImage>,
}

#[derive(Resource, Default)]
pub(crate) struct TextureLibrary {
    needs: HashMap<UntypedAssetId, TextureNeeds>,
    needs_changed: bool,
    /// The bakes that have finished, oldest first.
    baked: Vec<NoiseKey>,
    baking: Option<(NoiseKey, Task<Image>)>,
    checked: HashSet<ImageUse>,
    loading: HashSet<ImageUse>,
    /// Materials that must be prepared again this frame.
    stale: Vec<UntypedAssetId>,
}

impl TextureLibrary {
    pub fn has_materials(&self) -> bool {
        !self.needs.is_empty()
    }

    /// Whether the material has the textures that it will keep.
    pub fn is_settled(&self, material: UntypedAssetId) -> bool {
        self.needs.get(&material).is_some_and(|needs| {
            self.baked.contains(&(&needs.noise).into())
                && needs.images.iter().all(|image| self.checked.contains(image))
        })
    }

    fn mark_stale(&mut self, affected: impl Fn(&TextureNeeds) -> bool) {
        let materials = self.needs.iter().filter(|(_, needs)| affected(needs));
        self.stale.extend(materials.map(|(material, _)| material));
    }
}

pub(super) fn note_needs<M: EffectMaterial>(
    mut events: MessageReader<AssetEvent<M>>,
    materials: Res<Assets<M>>,
    mut library: ResMut<TextureLibrary>,
    mut ready: ResMut<ReadyTextures>,
    warnings: Res<Warnings>,
) {
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id }) =
            *event
        else {
            continue;
        };
        library.needs_changed = true;
        let before = library.needs.remove(&id.untyped());
        let Some(needs) = materials.get(id).map(|material| material.texture_needs(&warnings))
        else {
            continue;
        };
        let noise = NoiseKey::from(&needs.noise);
        if !ready.noises.contains_key(&noise)
            && let Some(before) = before
            && let Some(stand_in) = ready.noises.get(&NoiseKey::from(&before.noise)).cloned()
        {
            ready.noises.insert(noise, stand_in);
        }
        library.needs.insert(id.untyped(), needs);
    }
}

/// Bakes one noise at a time, so that dragging a slider does not queue a bake for each frame.
pub(super) fn bake_noise(
    mut library: ResMut<TextureLibrary>,
    mut ready: ResMut<ReadyTextures>,
    mut images: ResMut<Assets<Image>>,
) {
    let library = &mut *library;
    library.stale.clear();
    if let Some((key, task)) = &mut library.baking {
        let (key, Some(image)) = (*key, check_ready(task)) else {
            return;
        };
        ready.noises.insert(key, images.add(image));
        library.baked.push(key);
        library.baking = None;
        library.mark_stale(|needs| key == (&needs.noise).into());
    } else if !library.needs_changed {
        return;
    }

    let needed: HashMap<NoiseKey, &NoiseSettings> =
        library.needs.values().map(|needs| ((&needs.noise).into(), &needs.noise)).collect();
    let mut unused = library.baked.iter().filter(|key| !needed.contains_key(*key)).count();
    library.baked.retain(|key| {
        let evict = unused > MAX_UNUSED_BAKES && !needed.contains_key(key);
        unused -= usize::from(evict);
        !evict
    });
    ready.noises.retain(|key, _| needed.contains_key(key) || library.baked.contains(key));

    if let Some((&key, &noise)) = needed.iter().find(|(key, _)| !library.baked.contains(key)) {
        let noise = noise.clone();
        let task = AsyncComputeTaskPool::get().spawn(async move { noise.bake_for_materials() });
        library.baking = Some((key, task));
    }
}

pub(super) fn check_images(
    mut events: MessageReader<AssetEvent<Image>>,
    mut library: ResMut<TextureLibrary>,
    mut ready: ResMut<ReadyTextures>,
    mut images: ResMut<Assets<Image>>,
    (server, device, warnings): (Res<AssetServer>, Res<RenderDevice>, Res<Warnings>),
) {
    let library = &mut *library;
    if core::mem::take(&mut library.needs_changed) {
        let needed: HashSet<ImageUse> =
            library.needs.values().flat_map(|needs| needs.images.iter().copied()).collect();
        library.checked.retain(|image| needed.contains(image));
        ready.images.retain(|image, _| needed.contains(image));
        library.loading = &needed - &library.checked;
    }
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = event {
            library.loading.extend(library.checked.extract_if(|used| used.image == *id));
        }
    }

    for used in core::mem::take(&mut library.loading) {
        let is_loading = server.get_load_state(used.image).is_some_and(|state| state.is_loading());
        if is_loading && !images.contains(used.image) {
            library.loading.insert(used);
            continue;
        }
        match inspect(used, &mut images, device.features()) {
            Ok(usable) => drop(ready.images.insert(used, usable)),
            Err(fault) => {
                ready.images.remove(&used);
                let path = server.get_path(used.image);
                let name = path.map_or_else(|| used.image.to_string(), |path| path.to_string());
                warnings.once(format!("the image {name} {fault}; using the built-in noise"));
            }
        }
        library.checked.insert(used);
        library.mark_stale(|needs| needs.images.contains(&used));
    }
}

/// Has Bevy prepare again the materials whose textures, or whose table, have been replaced.
pub(super) fn rebind<M: EffectMaterial>(
    library: Res<TextureLibrary>,
    table: Res<InstanceTable>,
    materials: Res<Assets<M>>,
    mut stale: ResMut<Stale<M>>,
    mut bound_capacity: Local<usize>,
) {
    if core::mem::replace(&mut *bound_capacity, table.capacity()) != table.capacity() {
        stale.extend(materials.ids());
    }
    stale.extend(library.stale.iter().filter_map(|id| id.try_typed::<M>().ok()));
}
