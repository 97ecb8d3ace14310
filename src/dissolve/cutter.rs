//! Shapes that dissolve marked scenery where they overlap it.

use bevy::prelude::*;

use super::style::StyleSource;
use crate::settings::{choice, settings};

choice! {
    /// The shape of a [`Cutter`].
    pub enum CutterShape {
        /// A ball of `radius`.
        Sphere,
        /// A box of `size`.
        Box,
        /// A rod of `radius` along the Y axis, with `length` between the centres of its ends.
        Capsule,
        /// Everything on the +Y side of the entity.
        Plane,
        /// From a tip at the entity along its -Z, as a spot light shines, to an end of `radius` at `length`.
        Cone,
    }
}

settings! {
    /// Dissolves [`Cuttable`] scenery where it overlaps it. It follows its entity's transform.
    ///
    /// Up to 255 can exist, and the nearest 8 act on each mesh. [`Cuttable`] has an example.
    #[derive(Component)]
    #[reflect(Component)]
    #[require(Transform)]
    pub struct Cutter {
        /// Which shape.
        shape: CutterShape = CutterShape::Sphere,
        /// For a sphere, a capsule or a cone.
        radius: f32 = 1.0; 0.0..=100000.0 "world units",
        /// For a capsule or a cone.
        length: f32 = 1.0; 0.0..=100000.0 "world units",
        /// For a box.
        size: Vec3 = Vec3::ONE; 0.0..=100000.0 "world units",
        /// The depth of the zone in which the style's noise and edge play. At 0 the cut is clean
        /// and has no edge.
        softness: f32 = 0.5; 0.0..=1000.0 "world units",
        /// Keeps what is inside, and dissolves everything else.
        inverted: bool = false,
        /// Lets light through the cut too. Turn it off to open a roof and keep the room in shade.
        cuts_shadows: bool = true,
        /// A bit mask. It cuts the scenery whose own `layers` share a bit with it.
        layers: u32 = 1; 0..=4294967295u32 "",
    }
}

impl Cutter {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self { radius, ..default() }
    }

    /// A box with these side lengths.
    pub fn cuboid(size: Vec3) -> Self {
        Self { shape: CutterShape::Box, size, ..default() }
    }

    /// A rod along the entity's Y axis.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self { shape: CutterShape::Capsule, radius, length, ..default() }
    }

    /// A beam along the entity's -Z, which has this radius at its far end.
    pub fn cone(radius: f32, length: f32) -> Self {
        Self { shape: CutterShape::Cone, radius, length, ..default() }
    }

    /// Everything on the entity's +Y side.
    pub fn plane() -> Self {
        Self { shape: CutterShape::Plane, ..default() }
    }
}

/// Lets [`Cutter`]s and [`SeeThrough`](crate::SeeThrough) cut this entity's mesh and every mesh below it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn open_a_hole(mut commands: Commands, wall: Entity) {
///     commands.entity(wall).insert(Cuttable::new(DissolveStyle::burn()));
///     commands.spawn((Cutter::sphere(0.8), Transform::from_xyz(0.0, 1.0, 0.0)));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct Cuttable {
    /// Gives a cutter's cut its noise, edge, scorch and interior.
    pub style: StyleSource,
    /// A bit mask. Cutters whose own `layers` share a bit with it act here. Default: 1.
    pub layers: u32,
}

impl Default for Cuttable {
    fn default() -> Self {
        Self { style: default(), layers: 1 }
    }
}

impl Cuttable {
    /// With this look, from a [`DissolveStyle`](crate::DissolveStyle) or a handle to one.
    pub fn new(style: impl Into<StyleSource>) -> Self {
        Self { style: style.into(), ..default() }
    }
}

/// Caps the cuts through this model's closed meshes with a material, in place of the interior's colour.
/// It goes beside a [`Cuttable`] or a [`Dissolve`](crate::Dissolve).
///
/// A cap takes the material's colour, glow, metalness, roughness and reflectance, and whether it is
/// lit. Its colour texture is laid on along the world's axes, once to a unit.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn show_the_masonry(mut commands: Commands, house: Entity, brick: Handle<StandardMaterial>) {
///     commands.entity(house).insert((Cuttable::default(), CapMaterial(brick)));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct CapMaterial(pub Handle<StandardMaterial>);
