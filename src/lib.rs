//! Force fields and dissolves for Bevy.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_material_fx::prelude::*;
//!
//! App::new().add_plugins((DefaultPlugins, MaterialFxPlugin::default())).run();
//! ```
//!
//! - A **force field** is a mesh with a [`ForceFieldMaterial`]. [`ForceField`] holds one shield's
//!   health and whether it is raised, and [`ForceFieldHit`] makes it ripple.
//!   [`ForceFieldShell`] wraps any model in one, [`ForceFieldGroup`] merges several, and
//!   [`ForceFieldRayCast`] finds where a shot meets them.
//! - A **dissolve** is a [`Dissolve`] component on any entity, with a [`DissolveStyle`] for its look.
//!   [`DissolveInto`] leaves another material where it has passed.
//!   [`DissolveMaterial`] is the same effect standing still, and [`Cutter`]s dissolve whatever
//!   [`Cuttable`] scenery they overlap. [`SeeThrough`] opens that scenery where it hides an entity,
//!   and [`Holes`] lets rays pass where something is gone.
//! - Looks are kept in files as [`Preset`]s, and tuned in the `inspector`.
//!
//! Lengths are world units and times are seconds of virtual time, unless a setting says otherwise.
//! What differs between entities lives in one table on the GPU, so any number of them share one
//! material and no asset is edited as they animate. The game's cameras, tags, bounds and visibility
//! are left as it set them.
//!
//! The [`manual`] has the rest.

mod axes;
mod cast_light;
mod dissolve;
mod engine;
mod force_field;
mod frame;
#[cfg(feature = "inspector")]
pub mod inspector;
#[cfg(any(doc, doctest))]
pub mod manual;
mod mask;
mod model;
mod noise;
mod particles;
mod plugin;
mod preset;
mod readiness;
mod scene_migration;
pub mod settings;
mod shader_checks;
mod table;
mod textures;
mod volumes;

#[cfg(feature = "inspector")]
pub use bevy_egui;
pub use cast_light::{CastLight, CastLightBudget};
pub use dissolve::{
    Breakup, CapMaterial, Cuttable, Cutter, CutterShape, Displacement, Dissolve, DissolveFinished,
    DissolveInto, DissolveMaterial, DissolveNoise, DissolvePlugin, DissolveProgress, DissolveShape,
    DissolveStyle, Dissolving, Edge, Holes, Interior, MapProjection, Mapping, NoDissolve, Scorch,
    SeeThrough, ShapeKind, StyleSource,
};
pub use force_field::{
    Border, Contact, Damage, Distortion, FieldLook, FieldNoise, ForceField, ForceFieldDown,
    ForceFieldGroup, ForceFieldHit, ForceFieldMaterial, ForceFieldRaised, ForceFieldRayCast,
    ForceFieldRayHit, ForceFieldShell, ForceFieldTouch, Front, NoForceFieldShell, Pattern,
    PatternKind, Rim, Ripple, Seam, ShellKind,
};
pub use frame::schedule::MaterialFxSystems;
pub use mask::features::Cut;
pub use noise::{NoiseError, NoiseKind, NoiseSettings};
pub use particles::{ClearParticles, EmberKind, Embers};
pub use plugin::MaterialFxPlugin;
pub use preset::{IfExists, MAX_PRESET_BYTES, Preset, PresetError};
pub use readiness::MaterialFxReadiness;
pub use settings::LengthUnit;
pub use textures::{Channel, NoiseMap};

/// The plugins, materials, components and events. The structs that group settings are in the crate
/// root, as their short names could clash with a game's.
pub mod prelude {
    #[cfg(feature = "inspector")]
    pub use crate::inspector::MaterialFxInspectorPlugin;
    pub use crate::{
        CapMaterial, ClearParticles, Cuttable, Cutter, Dissolve, DissolveFinished, DissolveInto,
        DissolveMaterial, DissolvePlugin, DissolveProgress, DissolveShape, DissolveStyle,
        ForceField, ForceFieldDown, ForceFieldGroup, ForceFieldHit, ForceFieldMaterial,
        ForceFieldRaised, ForceFieldRayCast, ForceFieldRayHit, ForceFieldShell, ForceFieldTouch,
        Holes, MaterialFxPlugin, MaterialFxReadiness, MaterialFxSystems, NoDissolve,
        NoForceFieldShell, Preset, SeeThrough,
    };
}
