//! Force fields.
//!
//! A field is drawn twice. Its distortion replaces the background just after the opaque pass,
//! and its glow is added in the transparent phase. One draw cannot do both for overlapping fields:
//! it either erases the glow beneath or adds up the shifted backgrounds.

mod binding;
mod claim;
mod extract;
mod form;
mod hits;
mod impacts;
mod material;
mod row;
mod shield;
mod upload;

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    engine::{culling, field_draws, sorting::GlowExtraction},
    frame::{
        Drawing, activity,
        schedule::{Stage, Turn},
    },
    model::cache::MeshCache,
    preset, readiness, textures,
};

pub use hits::{ForceFieldHit, ForceFieldTouch};
pub use material::*;
pub use shield::{ForceField, ForceFieldDown, ForceFieldRaised};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<ForceField>()
        .register_type::<ForceFieldTouch>()
        .register_required_components::<MeshMaterial3d<ForceFieldMaterial>, ForceField>()
        .add_plugins((
            activity::wake_for::<ForceField>,
            readiness::track::<MeshMaterial3d<ForceFieldMaterial>>,
        ))
        .add_observer(hits::take_hit)
        .add_systems(
            Stage::Play,
            (shield::raise_and_lower, hits::age_hits).chain().in_set(Turn::ForceFields),
        );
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
    load_shader_library!(app, "shaders/row.wgsl");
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
        culling::plugin_for::<claim::Lowered>,
        field_draws::plugin::<ForceFieldMaterial>,
    ))
    .add_systems(
        Stage::Claim,
        (
            claim::release_rows,
            claim::claim_rows,
            readiness::check_meshes_with::<ForceFieldMaterial>,
        )
            .chain()
            .in_set(Turn::ForceFields),
    )
    .add_systems(Stage::Gather, hits::gather_touches.in_set(Turn::ForceFields))
    .add_systems(
        Stage::Write,
        (upload::write_rows, upload::set_margins, claim::conceal_lowered)
            .chain()
            .in_set(Turn::ForceFields),
    )
    .add_systems(Stage::Withhold, claim::withhold_unready.in_set(Turn::ForceFields));
    app.sub_app_mut(RenderApp)
        .add_systems(ExtractSchedule, extract::extract_fields.in_set(GlowExtraction));
}
