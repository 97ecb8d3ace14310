//! Whether an effect can be drawn yet, and how long its clock may wait for that.
//!
//! In each frame the effects put their meshes through [`Checks`], which reports what stands in the
//! way. Playback then asks [`MaterialFxReadiness`] how much of the frame a starting effect may play.

mod checks;
mod gate;
mod known_pipelines;
mod obstacle;
mod own_material;

use core::time::Duration;

use bevy::prelude::*;

use crate::frame::{
    Drawing,
    schedule::{Stage, Turn},
};

pub(crate) use checks::{
    Checks, Compiled, MaterialToDraw, MeshChanged, MeshToDraw, MeshToDrawItem,
};
pub use gate::MaterialFxReadiness;
pub(crate) use gate::Start;
pub(crate) use known_pipelines::ShaderEdits;
pub(crate) use obstacle::Obstacle;
pub(crate) use own_material::check_meshes_with;

pub(crate) fn plugin(app: &mut App, max_wait: Duration) {
    app.insert_resource(MaterialFxReadiness::new(max_wait))
        .add_systems(Stage::Claim, gate::begin_frame.in_set(Turn::First));
    if app.world().contains_resource::<Drawing>() {
        app.init_resource::<ShaderEdits>().add_systems(
            Last,
            known_pipelines::note_shader_edits.run_if(on_message::<AssetEvent<Shader>>),
        );
        app.init_resource::<known_pipelines::KnownPipelines>().add_systems(
            Stage::Claim,
            (
                known_pipelines::receive.in_set(Turn::First),
                known_pipelines::send.in_set(Turn::Last),
            ),
        );
    }
}

/// An entity that is given a `C` is unready until its first check.
pub(crate) fn track<C: Component>(app: &mut App) {
    app.add_observer(|added: On<Insert<C>>, mut readiness: ResMut<MaterialFxReadiness>| {
        readiness.note_unchecked(added.entity);
    });
}
