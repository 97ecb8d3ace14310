//! The particles of both effects.
//!
//! None is simulated. An effect notes where and when each is born, once, in the table. The vertex
//! shader works out the rest of its flight from its age.

mod clearing;
mod cloud;
mod extract;
mod material;
mod rows;
mod settings;
mod supply;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    engine::sorting::GlowExtraction,
    frame::schedule::{Stage, Turn},
    textures,
};

pub use clearing::ClearParticles;
pub(crate) use cloud::{Anchor, Audience, CloudId, Clouds};
pub(crate) use rows::block::Particle;
pub(crate) use settings::Layers;
pub use settings::{EmberKind, Embers};
pub(crate) use supply::CloudSupply;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "rows/layer.wesl");
    load_shader_library!(app, "rows/block.wesl");
    load_shader_library!(app, "shaders/flight.wesl");
    load_shader_library!(app, "shaders/shapes.wesl");
    load_shader_library!(app, "shaders/particles.wesl");
    app.init_resource::<Clouds>()
        .init_resource::<supply::InUse>()
        .add_plugins((
            MaterialPlugin::<material::ParticleMaterial>::default(),
            textures::material_plugin::<material::ParticleMaterial>,
            clearing::plugin,
        ))
        .add_systems(Stage::Claim, supply::check_clouds.in_set(Turn::Particles))
        .add_systems(
            Stage::Write,
            (clearing::clear_while_paused, cloud::update_clouds).chain().in_set(Turn::Particles),
        )
        .sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, extract::extract_clouds.in_set(GlowExtraction));
}
