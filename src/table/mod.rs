//! The table of per-entity values that both effects share.
//!
//! Materials are never edited to animate an entity. Each entity has a row in one texture instead,
//! and its shaders get the row's address in place of its `MeshTag`.

mod gpu;
mod layout;
mod owner;
mod storage;

use bevy::{
    prelude::*,
    render::{GpuResourceAppExt, RenderApp},
    shader::load_shader_library,
};

use crate::frame::schedule::{Extraction, Stage, Turn};

pub(crate) use gpu::GpuTable;
pub(crate) use layout::{Cell, Row, RowLayout, row_layout};
pub(crate) use owner::{InstanceRow, release_row};
pub(crate) use storage::{InstanceTable, clock_ticks, scroll_velocity};

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "table.wesl");
    app.init_resource::<InstanceTable>()
        .add_systems(Stage::Write, storage::write_clock.in_set(Turn::First));
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<GpuTable>()
        .add_systems(ExtractSchedule, gpu::upload.in_set(Extraction));
}
