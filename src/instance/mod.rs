//! The table of per-entity values that both effects share.
//!
//! Materials are never edited to animate an entity. Each entity has a row in one texture instead,
//! and its `MeshTag` holds the row's address.

mod gpu;
mod table;
mod tag;

use bevy::{
    prelude::*,
    render::{GpuResourceAppExt, RenderApp},
    shader::load_shader_library,
};

use crate::schedule::{Extraction, Stage};

pub(crate) use gpu::GpuTable;
pub(crate) use table::{InstanceTable, RowKind, Texel, scroll_velocity, texel};
pub(crate) use tag::{DisplacedTag, InstanceRow, release_row};

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "table.wgsl");
    app.init_resource::<InstanceTable>()
        .add_systems(Stage::Show, (tag::assign_tags, tag::restore_tags))
        .add_systems(Stage::Write, table::write_clock);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<GpuTable>()
        .add_systems(ExtractSchedule, gpu::upload.in_set(Extraction));
}
