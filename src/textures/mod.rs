//! The textures behind both effects: baked noise, and the game's own images once they are checked.
//!
//! A material never waits for a game's image. It draws with the built-in noise until the image is
//! known to be usable, and is prepared again then.

pub(crate) mod bindings;
mod inspect;
mod library;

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
    noise_texture::NoiseSettings,
    schedule::{Extraction, MaterialFxSystems, Stage},
    settings::{choice, settings},
    warnings::Warnings,
};

pub(crate) use bindings::{
    BindingParam, Bindings, BoundResources, MapUniform, bind_at, layout_entries,
};
use library::ReadyTextures;
pub(crate) use library::TextureLibrary;

choice! {
    /// One channel of an image.
    pub enum Channel {
        /// Red, or the grey of a greyscale image.
        Red,
        /// Green.
        Green,
        /// Blue.
        Blue,
        /// Alpha.
        Alpha,
    }
}

settings! {
    /// A noise image of the game's, laid on the mesh's first UV set.
    pub struct NoiseMap {
        /// Any 2D image. Only the order of its grey levels matters, not their spread.
        image: Option<Handle<Image>> = None,
        /// The channel to read.
        channel: Channel = Channel::Red,
        /// How often the image repeats across the UVs.
        tiling: Vec2 = Vec2::ONE; -1000.0..=1000.0 "repeats",
        /// Shifts the image.
        offset: Vec2 = Vec2::ZERO; -1000.0..=1000.0 "repeats",
    }
}

/// The textures that one material draws with.
pub(crate) struct TextureNeeds {
    pub noise: NoiseSettings,
    pub images: Vec<ImageUse>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ImageUse {
    pub image: AssetId<Image>,
    pub channel: Channel,
}

impl ImageUse {
    pub fn of(image: &Option<Handle<Image>>, channel: Channel) -> Option<Self> {
        let image = image.as_ref()?.id();
        Some(Self { image, channel })
    }
}

/// A material that binds the table and these textures.
pub(crate) trait EffectMaterial: Material {
    /// Also warns of settings that are out of range.
    fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds;
}

/// Has no systems. It only stands between two of Bevy's, which have no order of their own.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ImagesPrepared;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "textures.wgsl");
    app.init_resource::<TextureLibrary>()
        .init_resource::<ReadyTextures>()
        .add_systems(Stage::Claim, (library::bake_noise, library::check_images).chain());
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
