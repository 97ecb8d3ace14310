//! The components that a game uses.

use bevy::prelude::*;

use crate::force_field::{material::FieldLook, shield::ForceField};

/// One shield round every mesh at or below this entity, those that load later too.
///
/// The entity's [`ForceField`] is the shield's one state, and is removed with the shell. A mesh
/// belongs to the nearest shell above it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn protect(mut commands: Commands, hero: Entity, ship: Entity) {
///     commands.entity(hero).insert(ForceFieldShell::skin(ForceFieldMaterial::hex()));
///     let bubble = ForceFieldShell::bubble(ForceFieldMaterial::plasma()).with_thickness(0.5);
///     commands.entity(ship).insert((bubble, ForceField::rising()));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(ForceField)]
#[type_path = "bevy_material_fx"]
#[non_exhaustive]
pub struct ForceFieldShell {
    /// Its shape.
    pub kind: ShellKind,
    /// Its look.
    pub look: FieldLook,
    /// How far a skin stands off the model, or how much room a bubble adds, in world units. By
    /// default 1.2% of the model's longest side.
    pub thickness: Option<f32>,
}

/// The shape of a [`ForceFieldShell`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[type_path = "bevy_material_fx"]
#[non_exhaustive]
pub enum ShellKind {
    /// A little outside every mesh, following skins and morphs.
    #[default]
    Skin,
    /// An ellipsoid round the model, along the entity's axes. It keeps its size as the model
    /// animates, follows one that jumps, and grows only if that would still poke out.
    Bubble,
}

impl ForceFieldShell {
    /// A shield that hugs the model. `look` is a material, or a handle to one.
    pub fn skin(look: impl Into<FieldLook>) -> Self {
        Self { kind: ShellKind::Skin, look: look.into(), thickness: None }
    }

    /// An ellipsoid that fits the model. `look` is a material, or a handle to one.
    pub fn bubble(look: impl Into<FieldLook>) -> Self {
        Self { kind: ShellKind::Bubble, ..Self::skin(look) }
    }

    /// Sets [`thickness`](Self::thickness).
    pub fn with_thickness(self, world_units: f32) -> Self {
        Self { thickness: Some(world_units), ..self }
    }
}

/// Leaves this entity, and all below it, out of any [`ForceFieldShell`] above it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct NoForceFieldShell;
