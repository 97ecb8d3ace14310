//! Sparks, ash and flakes shed by a dissolve's edge.
//!
//! No particle is simulated. An emitter draws a fixed set of surface samples, and its row holds the
//! recent history of the progress. The vertex shader looks up when that passed each sample's mask
//! value, which is the ember's age.

pub(super) mod clearing;
pub(super) mod emitter;
pub(super) mod follow;
mod material;
mod row;
mod samples;
pub(super) mod shedding;
pub(super) mod spawn;
mod timeline;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{engine::sorting::GlowExtraction, model::cache::MeshCache, textures};

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "row.wesl");
    load_shader_library!(app, "embers.wesl");
    app.init_resource::<emitter::Emitters>()
        .init_resource::<follow::JustVanished>()
        .add_observer(follow::note_vanished)
        .add_plugins((
            MaterialPlugin::<material::EmberMaterial>::default(),
            textures::material_plugin::<material::EmberMaterial>,
            MeshCache::<samples::Surface>::plugin,
            clearing::plugin,
        ))
        .sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, emitter::extract.in_set(GlowExtraction));
}
