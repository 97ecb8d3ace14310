//! Force fields.
//!
//! A field is drawn twice. Its distortion replaces the background just after the opaque pass,
//! and its glow is added in the transparent phase. One draw cannot do both for overlapping fields:
//! it either erases the glow beneath or adds up the shifted backgrounds.

mod binding;
mod extract;
mod form;
mod hits;
mod impacts;
mod material;
mod row;
mod shield;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    engine::{culling, field_draws, sorting::GlowExtraction},
    frame::{Drawing, activity, schedule::Stage},
    model::cache::MeshCache,
    preset, textures,
};

pub use hits::{ForceFieldHit, ForceFieldTouch};
pub use material::*;
pub use shield::{ForceField, ForceFieldDown, ForceFieldRaised};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<ForceField>()
        .register_type::<ForceFieldTouch>()
        .register_required_components::<MeshMaterial3d<ForceFieldMaterial>, ForceField>()
        .add_plugins(activity::wake_for::<ForceField>)
        .add_observer(hits::take_hit)
        .add_systems(Stage::Play, (shield::raise_and_lower, hits::age_hits));
    if !app.world().contains_resource::<AssetServer>() {
        return;
    }
    if app.world().contains_resource::<Drawing>() {
        drawing_plugin(app);
    } else {
        app.init_asset::<ForceFieldMaterial>()
            .register_type::<MeshMaterial3d<ForceFieldMaterial>>();
    }
    app.register_asset_reflect::<ForceFieldMaterial>();
    preset::register::<ForceFieldMaterial>(app);
}

fn drawing_plugin(app: &mut App) {
    load_shader_library!(app, "shaders/inputs.wgsl");
    load_shader_library!(app, "shaders/contact.wgsl");
    load_shader_library!(app, "shaders/refraction.wgsl");
    load_shader_library!(app, "shaders/pattern.wgsl");
    load_shader_library!(app, "shaders/ripple.wgsl");
    load_shader_library!(app, "shaders/vertex.wgsl");
    load_shader_library!(app, "shaders/fragment.wgsl");
    app.add_plugins((
        MaterialPlugin::<ForceFieldMaterial>::default(),
        textures::material_plugin::<ForceFieldMaterial>,
        MeshCache::<form::Form>::plugin,
        culling::plugin_for::<row::Lowered>,
        field_draws::plugin::<ForceFieldMaterial>,
    ))
    .add_systems(Stage::Release, row::release_rows)
    .add_systems(Stage::Claim, row::claim_rows)
    .add_systems(Stage::Show, row::conceal_lowered)
    .add_systems(Stage::Gather, hits::gather_touches)
    .add_systems(Stage::Write, (row::write_rows, row::set_margins))
    .add_systems(Stage::Withhold, row::withhold_latecomers);
    app.sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, extract::extract_fields.in_set(GlowExtraction));
}
