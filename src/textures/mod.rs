//! The textures behind both effects: baked noise, and the game's own images once they are checked.
//!
//! A material never waits for a game's image. It draws with the built-in noise until the image is
//! known to be usable, and is prepared again then.

pub(crate) mod bindings;
mod inspect;
mod library;
mod map;
mod needs;

use bevy::{
    prelude::*,
    render::{
        Render, RenderApp, erased_render_asset::prepare_erased_assets,
        extract_resource::extract_resource, render_asset::prepare_assets, texture::GpuImage,
    },
    shader::load_shader_library,
};

use crate::{
    engine::materials,
    frame::{
        activity::{self, Activity},
        schedule::{Extraction, MaterialFxSystems, Stage},
    },
};

pub(crate) use bindings::{
    BindingParam, Bindings, BoundResources, MapUniform, bind_at, layout_entries,
};
use library::ReadyTextures;
pub(crate) use library::TextureLibrary;
pub use map::{Channel, NoiseMap};
pub(crate) use needs::{EffectMaterial, ImageUse, TextureNeeds};

/// Has no systems. It only stands between two of Bevy's, which have no order of their own.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ImagesPrepared;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "textures.wgsl");
    app.init_resource::<TextureLibrary>()
        .init_resource::<ReadyTextures>()
        .add_systems(Stage::Claim, (library::bake_noise, library::check_images).chain())
        // Even with no entity, so that a material's noise is baked before it is needed.
        .add_systems(
            Last,
            (|mut activity: ResMut<Activity>| activity.keep_awake())
                .run_if(|library: Res<TextureLibrary>| library.has_materials())
                .after(activity::count_down),
        );
    app.sub_app_mut(RenderApp)
        .init_resource::<ReadyTextures>()
        .add_systems(ExtractSchedule, extract_resource::<ReadyTextures, ()>.in_set(Extraction))
        .configure_sets(Render, ImagesPrepared.after(prepare_assets::<GpuImage>));
}

/// Keeps the bindings of every `M` current.
pub(crate) fn material_plugin<M: EffectMaterial<Data: Eq + core::hash::Hash + Clone>>(
    app: &mut App,
) {
    app.add_plugins(materials::plugin::<M>)
        .add_systems(Stage::Show, library::rebind::<M>)
        .add_systems(
            PostUpdate,
            library::note_needs::<M>
                .after(MaterialFxSystems::Upload)
                .run_if(on_message::<AssetEvent<M>>),
        );
    // A material that was prepared before a new image would wait a frame, and its meshes would blink.
    app.sub_app_mut(RenderApp)
        .configure_sets(Render, ImagesPrepared.before(prepare_erased_assets::<MeshMaterial3d<M>>));
}
