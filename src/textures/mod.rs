//! The textures behind both effects: baked noise, and the game's own images once they are checked.
//!
//! A material never waits for either. It draws with a draft of its noise until the bake is done,
//! and with that noise until the game's image is known to be usable. It is prepared again then.

pub(crate) mod bindings;
mod inspect;
mod library;
mod map;
mod needs;
pub(crate) mod read;

use bevy::{
    prelude::*,
    render::{RenderApp, extract_resource::extract_resource},
    shader::load_shader_library,
};

use crate::{
    engine::materials,
    frame::{
        activity::{self, Activity},
        schedule::{Extraction, MaterialFxSystems, Stage, Turn},
    },
};

pub(crate) use bindings::{BindingParam, Bindings, MapUniform, Slots, bind_at, layout_entries};
use library::ReadyTextures;
pub(crate) use library::{NoiseKey, TextureLibrary};
pub use map::{Channel, NoiseMap};
pub(crate) use needs::{EffectMaterial, ImageUse, TextureNeeds};

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "textures.wesl");
    load_shader_library!(app, "cells.wesl");
    app.init_resource::<TextureLibrary>()
        .init_resource::<ReadyTextures>()
        .add_systems(
            Stage::Claim,
            (library::bake_noise, library::check_images).chain().in_set(Turn::Last),
        )
        // Even with no entity, so that a material's noise is baked before it is needed.
        .add_systems(
            Last,
            (|mut activity: ResMut<Activity>| activity.keep_awake())
                .run_if(|library: Res<TextureLibrary>| library.has_materials())
                .after(activity::count_down),
        );
    app.sub_app_mut(RenderApp).init_resource::<ReadyTextures>().add_systems(
        ExtractSchedule,
        extract_resource::<ReadyTextures, RenderApp, ()>.in_set(Extraction),
    );
}

/// Keeps the bindings of every `M` current.
pub(crate) fn material_plugin<M: EffectMaterial + materials::PluginMaterial>(app: &mut App) {
    app.add_plugins(materials::plugin::<M>)
        .add_systems(Stage::Write, library::rebind::<M>.in_set(Turn::Last))
        .add_systems(
            PostUpdate,
            library::note_needs::<M>
                .after(MaterialFxSystems::Upload)
                .run_if(on_message::<AssetEvent<M>>),
        );
}
