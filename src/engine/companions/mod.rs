//! Draws that go with a game's meshes and have no entity: embers, caps, and the shells of force fields.
//!
//! So a game's queries, picking and saved scenes never meet them. Bevy poses and batches only
//! entities, so companions bring their own poses and are batched here.

mod batch;
pub(crate) mod caps;
pub(crate) mod draw;
pub(crate) mod list;
mod particles;
mod poses;
pub(crate) mod queue;

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    prelude::*,
    render::{GpuResourceAppExt, Render, RenderApp, RenderSystems, render_phase::AddRenderCommand},
    shader::load_shader_library,
};

use super::{distortion::Distortion3d, sorting::GlowExtraction};
use crate::frame::schedule::Extraction;
use list::Companions;

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "poses.wesl");
    app.add_plugins(caps::plugin);
    app.sub_app_mut(RenderApp)
        .init_resource::<Companions>()
        .init_gpu_resource::<batch::Batches>()
        .init_gpu_resource::<poses::PoseGroups>()
        .add_render_command::<Transparent3d, particles::DrawParticles>()
        .add_systems(ExtractSchedule, list::clear.in_set(Extraction).before(GlowExtraction))
        .add_systems(
            Render,
            (
                particles::queue.in_set(RenderSystems::QueueMeshes),
                (batch::batch::<Transparent3d>, batch::batch::<Distortion3d>, batch::upload)
                    .chain()
                    .in_set(RenderSystems::PrepareResources),
                poses::upload.in_set(RenderSystems::PrepareResources).run_if(batch::any_queued),
                batch::forget.in_set(RenderSystems::Cleanup),
            )
                .run_if(|companions: Res<Companions>| !companions.list.is_empty()),
        );
}
