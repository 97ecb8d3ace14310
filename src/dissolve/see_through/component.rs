//! The component that a game adds.

use bevy::prelude::*;

use crate::dissolve::style::StyleSource;

/// Opens [`Cuttable`](crate::Cuttable) scenery where it hides this entity from a camera.
///
/// Each view has its own hole, which eases open only while the entity is hidden there. What is behind
/// the entity and the floor under it stay whole, and so do shadows. Up to 16 entities can have one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn keep_in_sight(mut commands: Commands, house: Entity, player: Entity) {
///     commands.entity(house).insert(Cuttable::default());
///     commands.entity(player).insert(SeeThrough::new(1.5));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(Transform)]
#[type_path = "bevy_material_fx"]
pub struct SeeThrough {
    /// Of the hole as it is seen round the middle of the entity's meshes, in world units. At 0 there
    /// is none. Default: 1.5.
    pub radius: f32,
    /// The depth of the zone in which the style's noise and bands play, as a share of the radius.
    /// Default: 0.18.
    pub softness: f32,
    /// How long the hole takes to open or close, in seconds of real time. Default: 0.3.
    pub duration: f32,
    /// The look of the cut. Default: [`DissolveStyle::see_through`](crate::DissolveStyle::see_through).
    pub style: StyleSource,
    /// A bit mask. It opens the scenery whose own `layers` share a bit with it. Default: 1.
    pub layers: u32,
    /// The only camera that it opens scenery for. Default: `None`, which is all of them.
    #[entities]
    pub camera: Option<Entity>,
    /// The way from the floor to the entity. Default: +Y.
    pub up: Dir3,
}

impl Default for SeeThrough {
    fn default() -> Self {
        Self::new(1.5)
    }
}

impl SeeThrough {
    /// With a hole of this radius.
    pub fn new(radius: f32) -> Self {
        Self {
            radius,
            softness: 0.18,
            duration: 0.3,
            style: default(),
            layers: 1,
            camera: None,
            up: Dir3::Y,
        }
    }

    /// With this look, from a [`DissolveStyle`](crate::DissolveStyle) or a handle to one.
    pub fn with_style(self, style: impl Into<StyleSource>) -> Self {
        Self { style: style.into(), ..self }
    }

    /// For this camera alone, so that in split screen the other player does not see through the wall.
    pub fn only_for(self, camera: Entity) -> Self {
        Self { camera: Some(camera), ..self }
    }
}
