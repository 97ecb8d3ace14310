//! One `Dissolving<M>` for each pair of source material and style, kept in step with both.

use core::{
    any::TypeId,
    hash::{BuildHasher, Hash},
    mem::discriminant,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    ecs::system::SystemParam,
    platform::{
        collections::{HashMap, HashSet},
        hash::FixedHasher,
    },
    prelude::*,
    render::render_resource::AsBindGroup,
};

use super::{
    Dissolve, DissolveStyle, Dissolving, ShapeKind, claim::Unclaimed, hierarchy::Part,
    material::NEVER_CUT, style::Styles,
};
use crate::{frame::schedule::Stage, textures};

/// What a mesh needs of its material beyond its style.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Extras {
    /// Its `Dissolve` has an origin, which makes any shape a sphere.
    origin: bool,
    cutters: bool,
}

impl Extras {
    pub fn new(dissolve: Option<&Dissolve>, cutters: bool) -> Self {
        Self { origin: dissolve.is_some_and(Dissolve::has_origin), cutters }
    }
}

type Key<M> = (AssetId<M>, AssetId<DissolveStyle>, Extras);

pub(super) struct Derived {
    pub handle: UntypedHandle,
    pub source: UntypedAssetId,
    pub style: Handle<DissolveStyle>,
    /// Equal for materials that draw a mesh with the same pipelines.
    pub pipeline_hash: u64,
    superseded: AtomicBool,
}

impl Derived {
    /// An edit needs other pipelines. This stays as it was, to be drawn until they have compiled.
    pub fn is_superseded(&self) -> bool {
        self.superseded.load(Relaxed)
    }
}

fn pipeline_hash<M: Material<Data: Hash>>(material: &Dissolving<M>) -> u64 {
    FixedHasher.hash_one((
        material.bind_group_data(),
        discriminant(&material.alpha_mode()),
        TypeId::of::<M>(),
    ))
}

#[derive(Resource)]
pub(super) struct DerivedCache<M: Material>(HashMap<Key<M>, Arc<Derived>>);

pub(super) fn plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    app.insert_resource(DerivedCache::<M>(default()))
        .add_plugins((
            MaterialPlugin::<Dissolving<M>>::default(),
            textures::material_plugin::<Dissolving<M>>,
        ))
        .add_systems(Stage::Restyle, follow_edits::<M>);
}

#[derive(SystemParam)]
pub(super) struct Deriver<'w, 's, M: Material> {
    cache: ResMut<'w, DerivedCache<M>>,
    sources: Res<'w, Assets<M>>,
    pub styles: Styles<'w, 's>,
    materials: ResMut<'w, Assets<Dissolving<M>>>,
}

impl<M: Material<Data: Hash>> Deriver<'_, '_, M> {
    /// `None` until the source has loaded.
    pub fn derive(
        &mut self,
        source: AssetId<M>,
        style: &Handle<DissolveStyle>,
        extras: Extras,
    ) -> Option<Arc<Derived>> {
        let key = (source, style.id(), extras);
        if !self.cache.0.contains_key(&key) {
            let material = self.build(key)?;
            let pipeline_hash = pipeline_hash(&material);
            let handle = self.materials.add(material).untyped();
            let derived = Derived {
                handle,
                source: source.untyped(),
                style: style.clone(),
                pipeline_hash,
                superseded: default(),
            };
            self.cache.0.insert(key, Arc::new(derived));
        }
        self.cache.0.get(&key).cloned()
    }

    fn build(&self, (source, style, extras): Key<M>) -> Option<Dissolving<M>> {
        let mut style = self.styles.get(style).clone();
        if extras.origin {
            style.shape.kind = ShapeKind::GrowingSphere;
        }
        let progress = if extras.cutters { 0.0 } else { NEVER_CUT };
        Some(Dissolving { base: self.sources.get(source)?.clone(), style, progress })
    }
}

/// The assets that have arrived or changed.
pub(super) fn edited<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> HashSet<AssetId<A>> {
    let edits = events.read().filter_map(|event| match event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    edits.collect()
}

/// Bevy has sent this frame's asset events already, so ours are sent by hand, to show at once.
fn follow_edits<M: Material<Data: Hash>>(
    mut deriver: Deriver<M>,
    (parts, mut unclaimed): (Query<(Entity, &Part)>, ResMut<Unclaimed>),
    mut source_events: MessageReader<AssetEvent<M>>,
    mut style_events: MessageReader<AssetEvent<DissolveStyle>>,
    mut events: MessageWriter<AssetEvent<Dissolving<M>>>,
) {
    deriver.cache.0.retain(|_, derived| Arc::strong_count(derived) > 1);
    let (sources, styles) = (edited(&mut source_events), edited(&mut style_events));
    if sources.is_empty() && styles.is_empty() {
        return;
    }
    let rebuilt: Vec<_> = (deriver.cache.0.iter())
        .filter(|((source, style, _), _)| sources.contains(source) || styles.contains(style))
        .filter_map(|(key, derived)| Some((derived.clone(), deriver.build(*key)?)))
        .collect();
    let count = deriver.cache.0.len();
    for (derived, material) in rebuilt {
        let id = derived.handle.id().typed();
        if pipeline_hash(&material) != derived.pipeline_hash {
            derived.superseded.store(true, Relaxed);
        } else if let Some(stored) = deriver.materials.get_mut_untracked(id) {
            *stored = material;
            events.write(AssetEvent::Modified { id });
        }
    }
    deriver.cache.0.retain(|_, derived| !derived.is_superseded());
    if deriver.cache.0.len() < count {
        for (entity, part) in &parts {
            if part.ticket.as_ref().is_some_and(|ticket| ticket.derived.is_superseded()) {
                unclaimed.0.push(entity);
            }
        }
    }
}
