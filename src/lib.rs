//! Temporary

mod camera;
mod conceal;
mod dissolve;
mod force_field;
#[cfg(feature = "inspector")]
pub mod inspector;
mod instance;
mod mesh_cache;
mod noise_texture;
mod pipelines;
mod plugin;
mod preset;
pub mod settings;
mod textures;
mod warnings;

#[cfg(feature = "inspector")]
pub use bevy_egui;
pub use camera::NoAutoDepthPrepass;
pub use dissolve::{
    Cut, Cuttable, Cutter, CutterShape, Displacement, Dissolve, DissolveFinished, DissolveMaterial,
    DissolveNoise, DissolvePlugin, DissolveShape, DissolveStyle, Dissolving, Edge, EmberKind,
    Embers, Interior, LengthUnit, NoDissolve, Scorch, ShapeKind, StyleSource,
};
pub use force_field::{
    Border, Contact, Damage, Distortion, FieldNoise, ForceField, ForceFieldDown, ForceFieldHit,
    ForceFieldMaterial, ForceFieldRaised, ForceFieldTouch, Front, Pattern, PatternKind, Rim,
    Ripple,
};
pub use noise_texture::{NoiseError, NoiseKind, NoiseSettings};
pub use plugin::{MaterialFxPlugin, MaterialFxSystems};
pub use preset::{IfExists, MAX_PRESET_BYTES, Preset, PresetError};
pub use textures::{Channel, NoiseMap};

/// The plugins, materials, components and events. The structs that group settings are in the crate
/// root, as their short names could clash with a game's.
pub mod prelude {
    #[cfg(feature = "inspector")]
    pub use crate::inspector::MaterialFxInspectorPlugin;
    pub use crate::{
        Cuttable, Cutter, Dissolve, DissolveFinished, DissolveMaterial, DissolvePlugin,
        DissolveShape, DissolveStyle, ForceField, ForceFieldDown, ForceFieldHit,
        ForceFieldMaterial, ForceFieldRaised, ForceFieldTouch, MaterialFxPlugin, MaterialFxSystems,
        NoAutoDepthPrepass, NoDissolve, Preset,
    };
}
