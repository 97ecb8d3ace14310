//! What a dissolve keeps in the table. Each file has a twin that reads it in WGSL.

mod look;
mod mesh;

use bevy::{prelude::*, shader::load_shader_library};

pub(crate) use look::{BLOCKS_PER_TILE, IS_CAPPED, LookRow, MAP_IS_INVERTED};
pub(crate) use mesh::{MeshRow, SHAPE_SWEEP, mesh_tag, pack_tint, unpack_tint};

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "look.wesl");
    load_shader_library!(app, "mesh.wesl");
}
