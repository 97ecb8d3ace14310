//! Searches the surface of any mesh entity, in its current pose.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    cache::MeshCache,
    pose::{Pose, Poses},
    surface::{MeshSurface, PosedSurface},
};

/// It only reads, so it can be part of a parameter that games use.
#[derive(SystemParam)]
pub(crate) struct MeshProbe<'w, 's> {
    pub poses: Poses<'w, 's>,
    handles: Query<'w, 's, &'static Mesh3d>,
    /// A server may have none.
    meshes: Option<Res<'w, Assets<Mesh>>>,
    surfaces: Res<'w, MeshCache<MeshSurface>>,
}

pub(crate) struct Probed<'a> {
    pub mesh: &'a Mesh,
    pub surface: Arc<MeshSurface>,
    pub pose: Pose,
}

impl MeshProbe<'_, '_> {
    pub fn has_mesh(&self, entity: Entity) -> bool {
        self.handles.contains(entity)
    }

    /// `None` if it has no mesh, or none yet.
    pub fn get(&self, entity: Entity) -> Option<Probed<'_>> {
        let id = self.handles.get(entity).ok()?.id();
        let (mesh, mut pose) = (self.meshes.as_ref()?.get(id)?, Pose::default());
        self.poses.capture(entity, &mut pose, None);
        Some(Probed { mesh, surface: self.surfaces.shared(id, || MeshSurface::of(mesh)), pose })
    }
}

impl Probed<'_> {
    pub fn posed(&self) -> Option<PosedSurface<'_>> {
        self.surface.posed(self.mesh, &self.pose, None)
    }
}
