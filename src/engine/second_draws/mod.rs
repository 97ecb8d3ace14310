//! Draws a mesh a second time, in another material.
//!
//! Bevy keeps one material for each entity, and a twin entity would show in a game's queries and be
//! culled and posed twice. So in a binned phase, the draw that Bevy has batched is simply issued
//! again with another pipeline and material. In a sorted phase, the mesh gets a second item.

pub(super) mod draw;
pub(crate) mod list;
mod queue;

use bevy::{
    pbr::set_mesh_motion_vector_flags,
    prelude::*,
    render::{GpuResourceAppExt, Render, RenderApp, RenderSystems},
};

use super::{materials::MaterialEdits, precompile::report_passes};
use crate::frame::schedule::Extraction;
use list::SecondDraws;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(draw::plugin)
        .sub_app_mut(RenderApp)
        .init_gpu_resource::<SecondDraws>()
        .add_systems(ExtractSchedule, list::extract.in_set(Extraction))
        .add_systems(
            Render,
            (
                draw::replace_draw_functions
                    .in_set(RenderSystems::PrepareMeshes)
                    .after(MaterialEdits)
                    .before(set_mesh_motion_vector_flags),
                (queue::find_pipelines, queue::add_sorted_items)
                    .chain()
                    .in_set(RenderSystems::QueueMeshes)
                    .after(report_passes),
                queue::forget_sorted_items.in_set(RenderSystems::Cleanup),
            )
                .run_if(|draws: Res<SecondDraws>| !draws.meshes.is_empty()),
        );
}
