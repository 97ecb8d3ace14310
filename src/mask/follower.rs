//! How a force field takes part in a dissolve above it. Neither effect knows the other.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    math::Affine3A,
    prelude::*,
};

use super::{derive::Recipe, rows::MeshRow};
use crate::table::{InstanceTable, Row};

/// On a field that is a mesh, on a bubble, and on each mesh under a skin. Fields write it.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
#[require(IsDissolved)]
pub(crate) struct Maskable {
    /// Whether the entity's own mesh is the field.
    pub is_field: bool,
    /// `None` until it has loaded.
    pub mesh: Option<AssetId<Mesh>>,
    /// For a mesh that is not the entity's own: what takes it to the entity's space.
    pub own_from_mesh: Option<Affine3A>,
    /// Whether it shows beyond its model's meshes, so that a sweep should cross it too.
    pub stands_out: bool,
}

/// Whether it has wholly dissolved. Dissolves write it, with or without a renderer.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct IsDissolved(pub bool);

/// How a [`Maskable`] under a dissolve or in cuttable scenery is to be cut. Dissolves write it.
#[derive(Component)]
#[component(clone_behavior = Ignore, on_discard = free_row)]
pub(crate) struct Masking {
    /// The entity that waits for its shaders.
    pub root: Entity,
    pub row: Row<MeshRow>,
    /// `None` while its style loads.
    pub recipe: Option<Recipe>,
    pub progress: f32,
    pub is_near_cutter: bool,
}

fn free_row(mut world: DeferredWorld, context: HookContext) {
    if let Some(&Masking { row, .. }) = world.get(context.entity) {
        world.resource_mut::<InstanceTable>().free(row);
    }
}
