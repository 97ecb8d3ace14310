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
pub(crate) struct NoiseKey {
    /// Equal for noises with the same largest features.
    coarse: (NoiseKind, u32, u32),
    detail: (u32, u32),
}

impl From<&NoiseSettings> for NoiseKey {
    fn from(noise: &NoiseSettings) -> Self {
        Self {
            coarse: (noise.kind, noise.seed, noise.cells),
            detail: (noise.octaves, noise.roughness.to_bits()),
        }
    }
}

/// What the render world may bind.
#[derive(Resource, Clone, Default, ExtractResource)]
#[extract_app(bevy::render::RenderApp)]
pub(crate) struct ReadyTextures {
    /// While a noise bakes, its entry is a draft of it, or for a few frames any other noise.
    pub(super) noises: HashMap<NoiseKey, Handle<Image>>,
    pub(super) images: HashMap<ImageUse, UsableImage>,
}

impl ReadyTextures {
    /// A material that was edited in this frame gets its own noise only in the next.
    pub(super) fn nearest_noise(&self, key: NoiseKey) -> Option<&Handle<Image>> {
        self.noises.get(&key).or_else(|| {
            Some(self.noises.iter().max_by_key(|(other, _)| other.coarse == key.coarse)?.1)
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct TextureLibrary {
    needs: HashMap<UntypedAssetId, TextureNeeds>,
    needs_changed: bool,
    /// The bakes that have finished, oldest first.
    baked: Vec<NoiseKey>,
    /// The noises that have yet to get their draft.
    borrowing: HashSet<NoiseKey>,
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

    /// Makes a material known without waiting for its asset event. Returns whether its noise is
    /// baked, and those of its images that have yet to be checked.
    pub fn require(
        &mut self,
        material: UntypedAssetId,
        needs: impl FnOnce() -> TextureNeeds,
    ) -> (bool, Vec<AssetId<Image>>) {
        let needs = self.needs.entry(material).or_insert_with(|| {
            self.needs_changed = true;
            needs()
        });
        let unchecked = needs.images.iter().filter(|used| !self.checked.contains(*used));
        let is_baked = needs.noises.iter().all(|noise| self.baked.contains(&noise.into()));
        (is_baked, unchecked.map(|used| used.image).collect())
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
    warnings: Res<Warnings>,
) {
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id } =
            *event
        {
            library.needs_changed = true;
            match materials.get(id) {
                Some(material) => {
                    library.needs.insert(id.untyped(), material.texture_needs(&warnings))
                }
                None => library.needs.remove(&id.untyped()),
            };
        }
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
    let finished = library.baking.as_mut().and_then(|(key, task)| Some((*key, check_ready(task)?)));
    if let Some((key, image)) = finished {
        library.baked.push(key);
        library.baking = None;
        library.replace_noise(key, images.add(image), &mut ready);
    } else if !library.needs_changed && library.borrowing.is_empty() {
        return;
    }

    let needed: HashMap<NoiseKey, NoiseSettings> = (library.needs.values())
        .flat_map(|needs| needs.noises.iter().map(|noise| (noise.into(), noise.clone())))
        .collect();
    library.make_drafts(&needed, &mut ready, &mut images);
    library.evict(&needed, &mut ready);
    if library.baking.is_none()
        && let Some((key, noise)) = needed.into_iter().find(|(key, _)| !library.baked.contains(key))
    {
        let task = AsyncComputeTaskPool::get().spawn(async move { noise.bake_for_materials() });
        library.baking = Some((key, task));
    }
}

impl TextureLibrary {
    fn replace_noise(&mut self, key: NoiseKey, image: Handle<Image>, ready: &mut ReadyTextures) {
        ready.noises.insert(key, image);
        self.borrowing.remove(&key);
        self.mark_stale(|needs| needs.noises.iter().any(|noise| key == noise.into()));
    }

    /// Gives every needed noise something to be drawn with. At most one draft is baked in a frame.
    fn make_drafts(
        &mut self,
        needed: &HashMap<NoiseKey, NoiseSettings>,
        ready: &mut ResMut<ReadyTextures>,
        images: &mut Assets<Image>,
    ) {
        self.borrowing.retain(|key| needed.contains_key(key));
        let mut this_frames_draft = None;
        for (&key, noise) in needed {
            let is_new = !ready.noises.contains_key(&key);
            if !is_new && !self.borrowing.contains(&key) {
                continue;
            }
            let relative = self.baked.iter().rfind(|other| other.coarse == key.coarse);
            if let Some(image) = relative.and_then(|other| ready.noises.get(other)).cloned() {
                self.replace_noise(key, image, ready);
            } else if this_frames_draft.is_none() {
                let draft = this_frames_draft.insert(images.add(noise.draft_for_materials()));
                self.replace_noise(key, draft.clone(), ready);
            } else if is_new {
                ready.noises.extend(this_frames_draft.clone().map(|image| (key, image)));
                self.borrowing.insert(key);
            }
        }
    }

    fn evict(
        &mut self,
        needed: &HashMap<NoiseKey, NoiseSettings>,
        ready: &mut ResMut<ReadyTextures>,
    ) {
        let mut unused = self.baked.iter().filter(|key| !needed.contains_key(*key)).count();
        self.baked.retain(|key| {
            let evict = unused > MAX_UNUSED_BAKES && !needed.contains_key(key);
            unused -= usize::from(evict);
            !evict
        });
        ready.noises.retain(|key, _| needed.contains_key(key) || self.baked.contains(key));
    }
}

pub(super) fn check_images(
    mut events: MessageReader<AssetEvent<Image>>,
    mut library: ResMut<TextureLibrary>,
    mut ready: ResMut<ReadyTextures>,
    mut images: ResMut<Assets<Image>>,
    server: Res<AssetServer>,
    device: Res<RenderDevice>,
    warnings: Res<Warnings>,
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
