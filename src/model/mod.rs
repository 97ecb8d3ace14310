//! What an effect needs to know of a model: the meshes below an entity, their pose and their shape.

pub(crate) mod cache;
pub(crate) mod hierarchy;
pub(crate) mod hull;
pub(crate) mod pose;
pub(crate) mod sampler;
pub(crate) mod sheet;
pub(crate) mod vertices;
