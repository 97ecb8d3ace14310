//! Force fields.
//!
//! A field is drawn twice. Its distortion replaces the background just after the opaque pass,
//! and its glow is added in the transparent phase. One draw cannot do both for overlapping fields:
//! it either erases the glow beneath or adds up the shifted backgrounds.

mod binding;
mod cells;
mod claim;
mod cut_material;
mod cuts;
mod extract;
mod glow_color;
mod hits;
mod impacts;
mod light;
mod maskable;
mod material;
mod ray_cast;
mod rows;
mod shape;
mod shell;
mod shield;
mod sparks;
mod upload;

use bevy::{
    camera::visibility::VisibilityPlugin, prelude::*, render::RenderApp,
    shader::load_shader_library,
};

use crate::{
    engine::{culling, field_draws, overrides, sorting::GlowExtraction},
    frame::{
        Drawing, activity,
        schedule::{MaterialFxSystems, Stage, Turn},
    },
    mask::derive,
    model::cache::MeshCache,
    preset, readiness, textures,
};
use material::FieldMaterial;
use shape::place;
use shell::members;

pub(crate) use cut_material::CutField;
pub use hits::{ForceFieldHit, ForceFieldTouch};
pub use material::{
    Border, Contact, Damage, Distortion, FieldLook, FieldNoise, ForceFieldMaterial, Front, Pattern,
    PatternKind, Rim, Ripple, Seam,
};
pub use ray_cast::{ForceFieldRayCast, ForceFieldRayHit};
pub use shape::group::ForceFieldGroup;
pub use shell::component::{ForceFieldShell, NoForceFieldShell, ShellKind};
pub use shield::{ForceField, ForceFieldDown, ForceFieldRaised};
#[cfg(feature = "inspector")]
pub(crate) use {shape::placement::Reach, shell::look::ShellLook};

/// Within a stage, the systems that need no renderer.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Gameplay;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<ForceField>()
        .register_type::<ForceFieldTouch>()
        .register_type::<ForceFieldShell>()
        .register_type::<NoForceFieldShell>()
        .register_type::<ForceFieldGroup>()
        .register_required_components::<FieldMaterial, ForceField>()
        .init_resource::<shape::index::ReachVersion>()
        .init_resource::<shell::inflations::Inflations>()
        .add_plugins((
            activity::wake_for::<ForceField>,
            readiness::track::<FieldMaterial>,
            readiness::track::<ForceFieldShell>,
            MeshCache::<shape::form::Form>::plugin,
            members::plugin,
        ))
        .add_observer(hits::take_hit)
        .add_observer(|removed: On<Remove<members::Shell>>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<(
                claim::FieldRows,
                shell::fit::Fit,
                shell::look::ShellLook,
            )>();
        });
    if app.is_plugin_added::<VisibilityPlugin>() {
        app.insert_resource(place::TracksVisibility);
    }

    let find_members = (
        members::update_roots,
        members::update_members,
        members::follow_meshes,
        members::warn_of_empty_shells,
        shell::inflations::inflate_skins,
        maskable::mark_maskables,
    );
    let play = (hits::land_hits, shield::raise_and_lower, hits::age_hits);
    let place = (
        place::warn_of_scales,
        place::measure_meshes,
        shell::fit::fit_shells,
        place::measure_pieces,
        place::place_shields,
        shape::index::note_changes,
        shape::group::merge_groups,
        hits::land_hits,
        hits::follow_limbs,
    );
    app.add_systems(Stage::Claim, find_members.chain().in_set(Gameplay).in_set(Turn::ForceFields))
        .add_systems(Stage::Play, play.chain().in_set(Turn::ForceFields))
        .add_systems(Stage::Write, place.chain().in_set(Gameplay).in_set(Turn::ForceFields));

    if !app.world().contains_resource::<AssetServer>() {
        return;
    }
    if app.world().contains_resource::<Drawing>() {
        drawing_plugin(app);
    } else {
        app.init_asset::<ForceFieldMaterial>().register_type::<FieldMaterial>();
    }
    app.register_asset_reflect::<ForceFieldMaterial>();
    preset::register::<ForceFieldMaterial>(app);
}

fn drawing_plugin(app: &mut App) {
    load_shader_library!(app, "rows/shield.wesl");
    load_shader_library!(app, "rows/impacts.wesl");
    load_shader_library!(app, "rows/group.wesl");
    load_shader_library!(app, "shaders/inputs.wesl");
    load_shader_library!(app, "shaders/contact.wesl");
    load_shader_library!(app, "shaders/refraction.wesl");
    load_shader_library!(app, "shaders/palette.wesl");
    load_shader_library!(app, "shaders/pattern.wesl");
    load_shader_library!(app, "shaders/ripple.wesl");
    load_shader_library!(app, "shaders/merging.wesl");
    load_shader_library!(app, "shaders/varyings.wesl");
    load_shader_library!(app, "shaders/shell.wesl");
    load_shader_library!(app, "shaders/cut.wesl");
    load_shader_library!(app, "shaders/disguise.wesl");
    load_shader_library!(app, "shaders/vertex.wesl");
    load_shader_library!(app, "shaders/fragment.wesl");
    let claim = (
        claim::claim_rows,
        shell::look::resolve_looks,
        shell::look::check_shells,
        readiness::check_meshes_with::<ForceFieldMaterial>,
        sparks::provide_clouds,
        preset::SharedLooks::<ForceFieldMaterial>::drop_unused,
    );
    let write = (
        upload::shield::follow_looks,
        upload::shield::write_shields,
        upload::group::write_groups,
        upload::impacts::write_impacts,
        sparks::throw_particles,
        light::cast_lights,
        cuts::describe_maskables,
        derive::follow_edits::<CutField>,
    );
    let withhold = (claim::withhold_unready, shell::look::note_seen);
    app.init_resource::<preset::SharedLooks<ForceFieldMaterial>>()
        .init_resource::<sparks::ParticleLooks>()
        .init_resource::<sparks::Standing>()
        .add_plugins((
            MaterialPlugin::<ForceFieldMaterial>::default(),
            textures::material_plugin::<ForceFieldMaterial>,
            culling::plugin_for::<claim::Lowered>,
            derive::plugin::<CutField>,
            overrides::material_plugin::<ForceFieldMaterial>,
            field_draws::material_plugin::<ForceFieldMaterial>,
            field_draws::material_plugin::<CutField>,
        ))
        .add_systems(
            Stage::Claim,
            (claim::release_rows.before(Gameplay), claim.chain().after(Gameplay))
                .in_set(Turn::ForceFields),
        )
        .add_systems(Stage::Claim, cuts::choose_cuts.in_set(Turn::CutFields))
        .add_systems(Stage::Write, claim::choose_materials.in_set(Turn::CutFields))
        .add_systems(Stage::Gather, hits::gather_touches.in_set(Turn::ForceFields))
        .add_systems(Stage::Write, write.chain().after(Gameplay).in_set(Turn::ForceFields))
        .add_systems(Stage::Withhold, withhold.chain().in_set(Turn::ForceFields));
    app.add_systems(
        PostUpdate,
        sparks::forget_edited
            .after(MaterialFxSystems::Upload)
            .run_if(on_message::<AssetEvent<ForceFieldMaterial>>),
    );
    app.sub_app_mut(RenderApp).add_systems(
        ExtractSchedule,
        (extract::extract_fields, extract::extract_disguises, shell::extract::extract_shells)
            .chain()
            .in_set(GlowExtraction),
    );
}
