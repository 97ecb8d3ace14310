//! Everything that leans on Bevy's internals. Each file opens with its reason, and the table in
//! `docs/architecture.md` names the test that fails when Bevy changes under it.

pub(crate) mod batching;
pub(crate) mod bind_groups;
pub(crate) mod binding_limits;
pub(crate) mod companions;
pub(crate) mod culling;
pub(crate) mod distortion;
pub(crate) mod field_draws;
pub(crate) mod glow;
pub(crate) mod lights;
pub(crate) mod materials;
pub(crate) mod mesh_layout;
pub(crate) mod overrides;
pub(crate) mod own_depth;
pub(crate) mod pipelines;
pub(crate) mod precompile;
pub(crate) mod scene_copy;
pub(crate) mod second_draws;
pub(crate) mod sorting;
mod stock_shaders;

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        overrides::plugin,
        culling::plugin,
        sorting::plugin,
        materials::order_edits,
        bind_groups::plugin,
        batching::plugin,
        binding_limits::plugin,
        glow::plugin,
        scene_copy::plugin,
        distortion::plugin,
        companions::plugin,
        precompile::plugin,
        mesh_layout::plugin,
        stock_shaders::plugin,
    ))
    .add_plugins((
        second_draws::plugin,
        own_depth::plugin,
        field_draws::plugin,
        lights::plugin,
    ));
}

/// For a material that adds bindings to a base.
pub(crate) fn added_bindings_plugin<M: batching::AddsBindings + binding_limits::Reducible>(
    app: &mut App,
) {
    app.add_plugins((
        bind_groups::material_plugin::<M>,
        batching::material_plugin::<M>,
        binding_limits::material_plugin::<M>,
    ));
}
