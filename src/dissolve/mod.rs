//! Dissolves.
//!
//! Each frame: `hierarchy` finds the meshes, `claim` gives them rows and derived materials,
//! `warm_up` holds back those that would blink, `clock` plays, `stand_in` shows, and `fit` measures.

mod claim;
mod cutter;
mod derived;
mod embers;
mod fit;
mod hierarchy;
mod material;
mod playback;
mod registration;
mod shape;
mod sheet;
mod stand_in;
mod style;
mod uniform;
mod warm_up;

use core::{hash::Hash, marker::PhantomData};

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};

use crate::{
    engine::{culling, overrides},
    frame::{Drawing, activity, schedule::Stage},
    model::cache::MeshCache,
    preset,
};

pub use cutter::{Cuttable, Cutter, CutterShape};
pub use embers::ClearParticles;
#[cfg(feature = "inspector")]
pub(crate) use hierarchy::Model;
pub use material::{DissolveMaterial, Dissolving};
pub use playback::{Dissolve, DissolveFinished, NoDissolve};
use registration::{Check, Refusals};
pub use style::*;

/// Lets [`Dissolve`] and [`Cuttable`] act on meshes whose material is an `M`. Add it after
/// [`MaterialFxPlugin`](crate::MaterialFxPlugin), which adds the one for `StandardMaterial`.
///
/// While a mesh dissolves, `M`'s shaders are compiled with `DISSOLVE` defined, and its fragment
/// shader must call `dissolve_cut`. `docs/custom-materials.md` shows how. Until it does, its meshes
/// stay whole, and one warning says what is missing.
pub struct DissolvePlugin<M>(PhantomData<M>);

impl<M> Default for DissolvePlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Eq + Hash + Clone>> Plugin for DissolvePlugin<M> {
    fn build(&self, app: &mut App) {
        if app.world().get_resource::<Refusals>().is_some_and(Refusals::contains::<M>) {
            return;
        }
        if app.world().contains_resource::<Drawing>() {
            app.init_resource::<Check<M>>()
                .add_plugins((
                    derived::plugin::<M>,
                    crate::engine::added_bindings_plugin::<Dissolving<M>>,
                    overrides::material_plugin::<M>,
                    activity::wake_for::<MeshMaterial3d<Dissolving<M>>>,
                ))
                .add_systems(Stage::Release, (claim::unclaim::<M>, registration::check::<M>))
                .add_systems(Stage::Claim, (claim::claim_parts::<M>, claim::claim_own::<M>))
                .add_systems(Stage::Withhold, claim::withhold_unclaimed::<M>);
        } else if app.get_sub_app(RenderApp).is_some() {
            error!("add DissolvePlugin after MaterialFxPlugin, not before; it has no effect now");
        } else if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<Dissolving<M>>();
        }
    }
}

/// Makes `DissolvePlugin<M>` do nothing, and gives the reason to warn with.
pub(crate) fn refuse<M: Material>(app: &mut App, reason: &str) {
    app.world_mut().get_resource_or_init::<Refusals>().insert::<M>(reason.into());
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Dissolve>()
        .register_type::<NoDissolve>()
        .register_type::<Cutter>()
        .register_type::<Cuttable>()
        .add_plugins((
            playback::clock::plugin,
            activity::wake_for::<Dissolve>,
            activity::wake_for::<Cuttable>,
        ));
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

fn drawing_plugin(app: &mut App) {
    load_shader_library!(app, "shaders/inputs.wgsl");
    load_shader_library!(app, "shaders/mask.wgsl");
    load_shader_library!(app, "shaders/dissolve.wgsl");
    load_shader_library!(app, "shaders/varyings.wgsl");
    load_shader_library!(app, "shaders/vertex.wgsl");
    load_shader_library!(app, "shaders/surface.wgsl");
    load_shader_library!(app, "shaders/depth.wgsl");
    app.init_resource::<style::SharedStyles>()
        .init_resource::<claim::Unclaimed>()
        .init_resource::<fit::Unfitted>()
        .init_resource::<Refusals>()
        .add_plugins((
            hierarchy::plugin,
            warm_up::plugin,
            cutter::plugin,
            embers::plugin,
            MeshCache::<crate::model::hull::Hull>::plugin,
            MeshCache::<crate::model::sheet::SheetTest>::plugin,
            culling::plugin_for::<stand_in::Vanished>,
        ))
        .add_systems(
            Stage::Gate,
            (claim::warn_of_unsupported, claim::release_rows, style::drop_unused_styles),
        )
        .add_systems(Stage::Restyle, (cutter::assign_cutters, stand_in::show_parts).chain())
        .add_systems(
            Stage::Write,
            (
                fit::fit_own_looks,
                fit::fit_models,
                sheet::tag_sheets,
                stand_in::copy_mesh_tags,
                embers::follow_parts,
            )
                .chain_ignore_deferred(),
        );
}
