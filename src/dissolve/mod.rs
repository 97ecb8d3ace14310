//! Dissolves. This file holds the order of all their systems.

mod caps;
mod cutter;
mod embers;
mod holes;
mod lights;
mod looks;
mod material;
mod meshes;
#[cfg(feature = "picking")]
mod picking;
mod playback;
mod second_look;
mod see_through;
mod style;

use core::{hash::Hash, marker::PhantomData};

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    engine::{self, culling, materials::PluginMaterial, overrides},
    frame::{
        Drawing, activity,
        schedule::{Stage, Turn},
    },
    mask::derive::{self, Masked},
    model::{cache::MeshCache, sheet::SheetTest},
    preset, readiness, textures,
};

pub use cutter::{CapMaterial, Cuttable, Cutter, CutterShape};
#[cfg(feature = "inspector")]
pub(crate) use embers::follow::Previewed;
pub use holes::Holes;
use material::{
    CapSurface, Paired, StandIn,
    registration::{self, Refusals, Registration},
};
pub use material::{DissolveMaterial, Dissolving};
use meshes::{
    cut, draw, fit, followers, members, own_material, pair, release, sheet, swap, target,
};
pub use playback::{Dissolve, DissolveFinished, DissolveProgress, NoDissolve};
pub use second_look::DissolveInto;
use second_look::SecondTypes;
pub use see_through::component::SeeThrough;
use see_through::watch;
pub use style::{
    Breakup, Displacement, DissolveNoise, DissolveShape, DissolveStyle, Edge, Interior,
    MapProjection, Mapping, Scorch, ShapeKind, StyleSource,
};
#[cfg(feature = "inspector")]
pub(crate) use {
    looks::ShownTerm,
    meshes::members::Model,
    playback::{Origin, Repeat},
};

/// Lets [`Dissolve`] and [`Cuttable`] act on meshes whose material is an `M`. Add it after
/// [`MaterialFxPlugin`](crate::MaterialFxPlugin), which adds the one for `StandardMaterial`.
///
/// While a mesh dissolves, `M`'s shaders are compiled with `DISSOLVE` defined, and its fragment
/// shader must call `dissolve_cut`. [The manual](crate::manual::custom_materials) shows how. Until it does, its meshes
/// stay whole, and one warning says what is missing.
///
/// ```no_run
/// # use bevy::{pbr::{ExtendedMaterial, MaterialExtension}, prelude::*, render::render_resource::AsBindGroup};
/// # use bevy_material_fx::prelude::*;
/// # #[derive(Asset, AsBindGroup, Clone, TypePath)]
/// # struct Snow {}
/// # impl MaterialExtension for Snow {}
/// type Snowy = ExtendedMaterial<StandardMaterial, Snow>;
///
/// App::new()
///     .add_plugins((DefaultPlugins, MaterialFxPlugin::default()))
///     .add_plugins((MaterialPlugin::<Snowy>::default(), DissolvePlugin::<Snowy>::default()));
/// ```
pub struct DissolvePlugin<M>(PhantomData<M>);

impl<M> Default for DissolvePlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Eq + Hash + Clone>> Plugin for DissolvePlugin<M> {
    fn build(&self, app: &mut App) {
        // A force field makes the cut without being registered.
        if app.world().get_resource::<SecondTypes>().is_some_and(SecondTypes::contains::<M>) {
            return;
        }
        app.register_type::<DissolveInto<M>>();
        if app.world().contains_resource::<Drawing>() {
            material_plugin::<M>(app);
        } else if app.get_sub_app(RenderApp).is_some() {
            error!("add DissolvePlugin after MaterialFxPlugin, not before; it has no effect now");
        } else if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<Dissolving<M>>();
        }
    }
}

/// Lets a model dissolve into a `D::Base`.
pub(crate) fn second_look_plugin<D: Masked>(app: &mut App) {
    app.register_type::<DissolveInto<D::Base>>();
    app.world_mut().get_resource_or_init::<SecondTypes>().insert::<D::Base>();
    if app.world().contains_resource::<Drawing>() {
        let judge = (second_look::judge_materials::<D>, pair::note_superseded::<D>);
        app.add_systems(
            Stage::Claim,
            (
                judge.chain().in_set(ForEachMaterial::Judge),
                pair::choose_second_sides::<D>.in_set(ForEachMaterial::Pair),
            ),
        );
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Dissolve>()
        .register_type::<DissolveProgress>()
        .register_type::<NoDissolve>()
        .register_type::<Cutter>()
        .register_type::<Cuttable>()
        .register_type::<CapMaterial>()
        .register_type::<SeeThrough>()
        .add_plugins((
            playback::clock::plugin,
            readiness::track::<Dissolve>,
            readiness::track::<Cuttable>,
            activity::wake_for::<Dissolve>,
            activity::wake_for::<Cuttable>,
        ))
        .add_systems(
            Stage::Play,
            (playback::clock::follow_progress, playback::clock::advance)
                .chain()
                .in_set(Turn::Dissolves),
        )
        .add_systems(
            Stage::Write,
            (playback::clock::follow_progress, followers::note_dissolved)
                .chain()
                .in_set(Turn::First),
        );
    if !app.world().contains_resource::<AssetServer>() {
        return;
    }
    app.init_asset::<DissolveStyle>().register_asset_reflect::<DissolveStyle>();
    preset::register::<DissolveStyle>(app);
    if app.world().contains_resource::<Drawing>() {
        drawing_plugin(app);
    }
    app.add_plugins(DissolvePlugin::<StandardMaterial>::default())
        .register_asset_reflect::<DissolveMaterial>()
        .register_type::<MeshMaterial3d<DissolveMaterial>>();
}

/// Where each type of material has its systems. The types take their turns in any order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum ForEachMaterial {
    Judge,
    Release,
    Claim,
    Pair,
    FollowEdits,
    Withhold,
}

fn drawing_plugin(app: &mut App) {
    load_shader_library!(app, "shaders/finish.wesl");
    load_shader_library!(app, "shaders/dissolve.wesl");
    load_shader_library!(app, "shaders/skipping.wesl");
    load_shader_library!(app, "shaders/varyings.wesl");
    load_shader_library!(app, "shaders/vertex.wesl");
    load_shader_library!(app, "shaders/surface.wesl");
    load_shader_library!(app, "shaders/depth.wesl");
    app.init_resource::<Refusals>()
        .init_resource::<SecondTypes>()
        .init_resource::<pair::Unpaired>()
        .init_resource::<looks::Looks>()
        .init_resource::<looks::ShownTerm>()
        .init_resource::<swap::AnyWithheld>()
        .init_resource::<watch::Watched>()
        .add_plugins((
            members::plugin,
            release::plugin,
            embers::plugin,
            caps::plugin,
            derive::plugin::<CapSurface>,
            #[cfg(feature = "picking")]
            picking::plugin,
            MeshCache::<SheetTest>::plugin,
            culling::plugin_for::<swap::Vanished>,
            activity::wake_for::<members::Model>,
        ));

    use ForEachMaterial::*;
    let in_any_order = |set: ForEachMaterial| set.ambiguous_with(set).in_set(Turn::Dissolves);
    let find_members = (
        second_look::judge_the_rest,
        members::note_edited_roots,
        members::update_models,
        members::update_parts,
    );
    let after_materials = (
        target::wait_for_scenes,
        followers::find_followers,
        embers::spawn::spawn_emitters,
        embers::spawn::follow_edits,
        embers::shedding::request_emitters,
        looks::drop_unused,
        preset::SharedLooks::<DissolveStyle>::drop_unused,
    );
    app.configure_sets(
        Stage::Claim,
        (in_any_order(Judge), in_any_order(Release), in_any_order(Claim), in_any_order(Pair)),
    )
    .add_systems(
        Stage::Claim,
        (
            find_members.chain().after(Judge).before(Release),
            release::release_former_members.after(Release).before(Claim),
            target::keep_own_materials.after(Claim).before(Pair),
            after_materials.chain().after(Pair),
        )
            .in_set(Turn::Dissolves),
    );

    app.add_systems(
        Stage::Gather,
        (cut::gather_cutters, watch::list_targets, watch::open_holes, cut::upload_volumes)
            .chain()
            .in_set(Turn::Dissolves),
    );

    let write_rows = (
        derive::follow_edits::<CapSurface>,
        target::note_edited_looks,
        cut::assign_cutters,
        followers::write_followers,
        fit::fit_own_materials,
        fit::fit_models,
        swap::update_swaps,
        sheet::find_solids,
        draw::write_overrides,
        draw::write_model_frames,
        draw::copy_game_tags,
        embers::follow::follow_parts,
        lights::cast_lights,
    );
    app.configure_sets(Stage::Write, in_any_order(FollowEdits)).add_systems(
        Stage::Write,
        (looks::follow_edits.before(FollowEdits), write_rows.chain().after(FollowEdits))
            .in_set(Turn::Dissolves),
    );

    app.configure_sets(Stage::Withhold, in_any_order(Withhold)).add_systems(
        Stage::Withhold,
        (draw::withhold_waiting, draw::withhold_latecomers, lights::fade_lights)
            .chain()
            .before(Withhold)
            .in_set(Turn::Dissolves),
    );
}

fn material_plugin<M: PluginMaterial>(app: &mut App) {
    use ForEachMaterial::*;

    app.init_resource::<Registration<M>>()
        .add_plugins((
            (
                MaterialPlugin::<Dissolving<M>>::default(),
                textures::material_plugin::<Dissolving<M>>,
            ),
            (derive::plugin::<StandIn<M>>, derive::plugin::<Paired<M>>),
            (
                engine::added_bindings_plugin::<Dissolving<M>>,
                engine::added_bindings_plugin::<StandIn<M>>,
                engine::added_bindings_plugin::<Paired<M>>,
            ),
            second_look_plugin::<Paired<M>>,
            overrides::material_plugin::<M>,
            activity::wake_for::<MeshMaterial3d<Dissolving<M>>>,
            readiness::track::<MeshMaterial3d<Dissolving<M>>>,
        ))
        .add_systems(
            Stage::Claim,
            (
                registration::check::<M>
                    .in_set(Judge)
                    .before(second_look::judge_materials::<Paired<M>>),
                (target::note_lost_materials::<M>, own_material::release::<M>)
                    .chain()
                    .in_set(Release),
                (
                    own_material::claim::<M>,
                    readiness::check_meshes_with::<Dissolving<M>>,
                    target::choose_targets::<M>,
                )
                    .chain()
                    .in_set(Claim),
            ),
        )
        .add_systems(
            Stage::Write,
            (
                derive::follow_edits::<StandIn<M>>,
                derive::follow_edits::<Paired<M>>,
                own_material::follow_edits::<M>,
            )
                .chain()
                .in_set(FollowEdits),
        )
        .add_systems(Stage::Withhold, own_material::withhold_unclaimed::<M>.in_set(Withhold));
}
