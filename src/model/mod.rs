//! What an effect needs to know of a model: the meshes below an entity, their pose and their shape.

pub(crate) mod attributes;
pub(crate) mod cache;
pub(crate) mod hierarchy;
pub(crate) mod hull;
pub(crate) mod inflation;
pub(crate) mod pose;
pub(crate) mod posed_mesh;
pub(crate) mod probe;
pub(crate) mod sampler;
pub(crate) mod sheet;
pub(crate) mod surface;
pub(crate) mod triangle;
mod triangle_tree;
pub(crate) mod vertices;

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        cache::MeshCache::<hull::Hull>::plugin,
        cache::MeshCache::<surface::MeshSurface>::plugin,
    ));
}
