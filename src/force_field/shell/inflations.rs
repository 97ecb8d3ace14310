//! Works out how each mesh of a skin is inflated, and shares that among the shells that use it.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    ecs::{entity::EntityHashSet, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::{Extent3d, TextureDimension, TextureFormat},
        renderer::RenderDevice,
    },
    tasks::{AsyncComputeTaskPool, Task, TaskPool, futures::check_ready},
};

use super::members::Shell;
use crate::{
    engine::companions::list::VERTEX_DATA_WIDTH,
    force_field::shape::{
        pieces::{Inflated, Pieces},
        placement::{Build, OwnShape},
    },
    frame::warnings::Warnings,
    model::{
        cache::EditedMeshes,
        inflation::{Inflation, Vertices, inflate},
    },
    readiness::{MaterialFxReadiness, Obstacle},
};

/// How many are inflated at once in one frame. The rest go to another thread.
const VERTICES_PER_FRAME: usize = 1 << 14;

/// The meshes that lie in one space, in order. They are inflated together.
type Siblings = Vec<AssetId<Mesh>>;
/// A mesh's inflation, and an image of it with the number of morph targets that it holds.
type Baked = (AssetId<Mesh>, Inflation, Option<(Image, usize)>);

#[derive(Default)]
struct Entry {
    done: HashMap<AssetId<Mesh>, Arc<Inflated>>,
    baking: Option<Task<Vec<Baked>>>,
    /// Whether the last bake was started from the meshes as they are.
    is_current: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Inflations(HashMap<Siblings, Entry>);

#[derive(SystemParam)]
pub(crate) struct Inflater<'w> {
    known: ResMut<'w, Inflations>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    images: Option<ResMut<'w, Assets<Image>>>,
    device: Option<Res<'w, RenderDevice>>,
}

impl Inflater<'_> {
    fn advance(&mut self, siblings: Siblings, budget: &mut usize) -> &Entry {
        let entry = self.known.0.entry(siblings.clone()).or_default();
        let mut baked = entry.baking.as_mut().and_then(check_ready);
        entry.baking.take_if(|_| baked.is_some());
        // A mesh that is edited in every frame must not keep starting over.
        if entry.baking.is_none() && !core::mem::replace(&mut entry.is_current, true) {
            let read =
                |id: AssetId<Mesh>| Some((id, Vertices::of(self.meshes.as_ref()?.get(id)?)?));
            let (ids, vertices): (Vec<_>, Vec<_>) = siblings.into_iter().filter_map(read).unzip();
            let count: usize = vertices.iter().map(Vertices::count).sum();
            let max_side =
                self.device.as_ref().map(|device| device.limits().max_texture_dimension_2d);
            let bake = move || -> Vec<Baked> {
                (ids.into_iter().zip(&vertices).zip(inflate(&vertices)))
                    .map(|((id, vertices), inflation)| {
                        let image = max_side.and_then(|side| image_of(&inflation, vertices, side));
                        (id, inflation, image)
                    })
                    .collect()
            };
            if let Some(left) = budget.checked_sub(count) {
                (*budget, baked) = (left, Some(bake()));
            } else {
                let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
                entry.baking = Some(pool.spawn(async move { bake() }));
            }
        }
        for (id, inflation, image) in baked.into_iter().flatten() {
            let (image, morph_targets) = image.unzip();
            let image = image.zip(self.images.as_mut()).map(|(image, images)| images.add(image));
            let morph_targets = morph_targets.unwrap_or(0);
            entry.done.insert(id, Arc::new(Inflated { inflation, image, morph_targets }));
        }
        entry
    }
}

/// A texel with the number of morph targets, and then for each vertex its offset and, for each
/// target, the change of its position and of its offset. Targets for which a texture has no room
/// are left out.
fn image_of(inflation: &Inflation, vertices: &Vertices, max_side: u32) -> Option<(Image, usize)> {
    let count = inflation.offsets.len();
    let room = ((VERTEX_DATA_WIDTH * max_side as usize - 1) / count).checked_sub(1)? / 2;
    let targets = room.min(inflation.morph_offsets.len() / count);
    let mut texels = vec![Vec4::splat(targets as f32)];
    for (vertex, offset) in inflation.offsets.iter().enumerate() {
        texels.push(offset.extend(0.0));
        for index in (0..targets).map(|target| target * count + vertex) {
            let changes = [vertices.morphs[index].position, inflation.morph_offsets[index]];
            texels.extend(changes.map(|change| change.extend(0.0)));
        }
    }
    let width = VERTEX_DATA_WIDTH;
    let height = texels.len().div_ceil(width);
    texels.resize(width * height, Vec4::ZERO);
    let image = Image::new(
        Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
        TextureDimension::D2,
        bytemuck::cast_slice(&texels).to_vec(),
        TextureFormat::Rgba32Float,
        RenderAssetUsages::RENDER_WORLD,
    );
    Some((image, targets))
}

/// Until its inflation is done, a piece is drawn along its normals.
pub(crate) fn inflate_skins(
    mut shells: Query<(Entity, Ref<Shell>, &OwnShape, &mut Pieces)>,
    places: Query<(Option<&ChildOf>, &Transform)>,
    mut inflater: Inflater,
    mut edited: EditedMeshes,
    (mut readiness, warnings): (ResMut<MaterialFxReadiness>, Res<Warnings>),
    mut unfinished: Local<EntityHashSet>,
) {
    let edited = edited.read();
    let mut budget = VERTICES_PER_FRAME;
    if !edited.is_empty() {
        for (siblings, entry) in &mut inflater.known.0 {
            entry.is_current &= !siblings.iter().any(|mesh| edited.contains(mesh));
        }
    }
    let due = core::mem::take(&mut *unfinished);
    for (root, shell, own, mut pieces) in &mut shells {
        if !(shell.is_changed() || due.contains(&root)) {
            continue;
        }
        let mut spaces: HashMap<_, Vec<_>> = HashMap::new();
        for piece in pieces.iter_mut() {
            if own.build != Build::Skin {
                piece.inflated = None;
            } else if let (Some(mesh), Ok((parent, at))) = (piece.mesh, places.get(piece.entity)) {
                let space = (
                    parent.map(ChildOf::parent),
                    at.compute_affine().to_cols_array().map(f32::to_bits),
                );
                spaces.entry(space).or_default().push((mesh, &mut piece.inflated));
            }
        }
        for pieces in spaces.into_values() {
            let mut siblings: Siblings = pieces.iter().map(|(mesh, _)| *mesh).collect();
            siblings.sort_unstable();
            siblings.dedup();
            let entry = inflater.advance(siblings, &mut budget);
            for (mesh, inflated) in pieces {
                *inflated = entry.done.get(&mesh).cloned().or(inflated.take());
            }
            if entry.baking.is_some() {
                unfinished.insert(root);
                readiness.report(root, Obstacle::Refining, &warnings);
            }
        }
    }
    inflater.known.0.retain(|_, entry| {
        let is_awaited = entry.baking.is_some() && !unfinished.is_empty();
        is_awaited || entry.done.values().any(|inflated| Arc::strong_count(inflated) > 1)
    });
}
