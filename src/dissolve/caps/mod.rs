//! Solid cross-sections where a closed mesh is cut.
//!
//! Each face that has been cut away follows the view's ray on to where the cut ends. That point is in
//! the solid if more faces led into it than out.

mod extract;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::engine::sorting::GlowExtraction;

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "march.wesl");
    load_shader_library!(app, "cap.wesl");
    app.sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, extract::extract_caps.in_set(GlowExtraction));
}
