//! Facts that are worked out once per mesh asset.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    asset::AssetEventSystems,
    ecs::system::SystemParam,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::frame::schedule::MaterialFxSystems;

#[derive(SystemParam)]
pub(crate) struct EditedMeshes<'w, 's>(MessageReader<'w, 's, AssetEvent<Mesh>>);

impl EditedMeshes<'_, '_> {
    /// Those since the system's last run.
    pub fn read(&mut self) -> HashSet<AssetId<Mesh>> {
        let edits = self.0.read().filter_map(|event| match event {
            AssetEvent::Modified { id } => Some(*id),
            _ => None,
        });
        edits.collect()
    }
}

#[derive(Resource)]
pub(crate) struct MeshCache<T> {
    known: HashMap<AssetId<Mesh>, T>,
    /// For the systems that may only read this resource.
    shared: Mutex<HashMap<AssetId<Mesh>, Arc<T>>>,
}

impl<T: Send + Sync + 'static> MeshCache<T> {
    pub fn plugin(app: &mut App) {
        // A server may have no meshes, or add them later.
        app.add_message::<AssetEvent<Mesh>>()
            .insert_resource(Self { known: default(), shared: default() })
            .add_systems(
                PostUpdate,
                Self::forget_changed
                    .after(AssetEventSystems)
                    .before(MaterialFxSystems::Upload)
                    .run_if(on_message::<AssetEvent<Mesh>>),
            );
    }

    /// `None` until the mesh has loaded.
    pub fn get_or(
        &mut self,
        id: AssetId<Mesh>,
        meshes: &Assets<Mesh>,
        measure: impl FnOnce(&Mesh) -> T,
    ) -> Option<&mut T> {
        let mesh = meshes.get(id)?;
        Some(self.known.entry(id).or_insert_with(|| measure(mesh)))
    }

    /// What [`get_or`](Self::get_or) has worked out.
    pub fn get(&self, id: AssetId<Mesh>) -> Option<&T> {
        self.known.get(&id)
    }

    /// As [`get_or`](Self::get_or), but with entries of its own.
    pub fn shared(&self, id: AssetId<Mesh>, measure: impl FnOnce() -> T) -> Arc<T> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        shared.entry(id).or_insert_with(|| Arc::new(measure())).clone()
    }

    fn forget_changed(mut cache: ResMut<Self>, mut events: MessageReader<AssetEvent<Mesh>>) {
        for event in events.read() {
            if let AssetEvent::Modified { id } | AssetEvent::Unused { id } = event {
                cache.known.remove(id);
                cache.shared.get_mut().unwrap_or_else(PoisonError::into_inner).remove(id);
            }
        }
    }
}
