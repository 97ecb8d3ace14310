//! The mask of a dissolve: where a surface has gone. Dissolves make it, and force fields obey it.

pub(crate) mod derive;
pub(crate) mod detail;
pub(crate) mod features;
pub(crate) mod follower;
pub(crate) mod rows;
pub(crate) mod sample;
pub(crate) mod textures;

use bevy::{prelude::*, shader::load_shader_library};

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/inputs.wesl");
    load_shader_library!(app, "shaders/map.wesl");
    load_shader_library!(app, "shaders/mask.wesl");
    load_shader_library!(app, "shaders/cutter.wesl");
    load_shader_library!(app, "shaders/cut.wesl");
    load_shader_library!(app, "shaders/detail.wesl");
    app.init_resource::<derive::EditedLooks>().add_plugins(rows::plugin);
}
