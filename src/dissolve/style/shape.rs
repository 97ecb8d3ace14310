//! The order in which a surface dissolves.

use bevy::prelude::*;

use crate::{
    settings::{choice, settings},
    textures::NoiseMap,
};

choice! {
    /// The order in which a surface dissolves.
    pub enum ShapeKind {
        /// Everywhere at once, by noise alone.
        Noise,
        /// Along `direction`, from one end of the model to the other.
        Sweep,
        /// Outward from `point`.
        GrowingSphere,
        /// Inward to `point`.
        ShrinkingSphere,
        /// From the dark parts of `map` to its light ones. A mesh without UVs uses noise, unless
        /// the map is projected.
        Texture,
    }
}

impl ShapeKind {
    pub(crate) fn is_sphere(self) -> bool {
        matches!(self, Self::GrowingSphere | Self::ShrinkingSphere)
    }
}

settings! {
    /// The order in which a surface dissolves. Sweeps and spheres fit themselves to the model.
    pub struct DissolveShape {
        /// Which shape.
        kind: ShapeKind = ShapeKind::Noise,
        /// How much it is broken up. At 0 its front is clean.
        noise_amount: f32 = 0.35; 0.0..=1.0 "",
        /// The way that a sweep's front travels. Its length does not matter.
        direction: Vec3 = Vec3::Y; -1000.0..=1000.0 "",
        /// Takes `direction` along the world's axes and not the entity's.
        world_space: bool = false,
        /// A sphere's centre, in the entity's own space.
        point: Vec3 = Vec3::ZERO; -10000.0..=10000.0 "",
        /// What breaks a sweep or a sphere up.
        breakup: Breakup = Breakup::Noise,
        /// The image for `Texture`, and for a `breakup` of `Map`.
        map: NoiseMap = NoiseMap::default(),
        /// How that image is laid on.
        mapping: Mapping = Mapping::default(),
    }
}

impl DissolveShape {
    /// A front that travels along `direction`, in the entity's axes.
    pub fn sweep(direction: Vec3) -> Self {
        Self { kind: ShapeKind::Sweep, direction, ..default() }
    }

    /// A hole that grows from `point`, in the entity's own space.
    pub fn growing_sphere(point: Vec3) -> Self {
        Self { kind: ShapeKind::GrowingSphere, point, ..default() }
    }

    /// What remains shrinks to `point`, in the entity's own space.
    pub fn shrinking_sphere(point: Vec3) -> Self {
        Self { kind: ShapeKind::ShrinkingSphere, point, ..default() }
    }

    /// Follows an image on the mesh's UVs, with no noise added.
    pub fn texture(image: Handle<Image>) -> Self {
        let map = NoiseMap { image: Some(image), ..default() };
        Self { kind: ShapeKind::Texture, noise_amount: 0.0, map, ..default() }
    }

    /// Has an image break this sweep or sphere up, in place of the noise.
    pub fn broken_by(self, image: Handle<Image>) -> Self {
        Self { breakup: Breakup::Map, map: NoiseMap { image: Some(image), ..self.map }, ..self }
    }

    pub(crate) fn uses_map(&self) -> bool {
        self.kind == ShapeKind::Texture || self.breakup == Breakup::Map
    }
}

choice! {
    /// What roughens a dissolve's shape.
    pub enum Breakup {
        /// The style's noise.
        Noise,
        /// The shape's `map`.
        Map,
    }
}

choice! {
    /// How a dissolve's map is laid on a mesh.
    pub enum MapProjection {
        /// By its first set of UVs.
        Uv,
        /// Along the three axes of its rest pose, once to a length. It needs no UVs.
        Triplanar,
    }
}

settings! {
    /// How a dissolve's map is laid on and read.
    pub struct Mapping {
        /// `Triplanar` suits a mesh whose UVs are in islands, or that has none.
        projection: MapProjection = MapProjection::Uv,
        /// Has the light parts go first.
        inverted: bool = false,
        /// How fast the image moves, to its right and downward.
        scroll: Vec2 = Vec2::ZERO; -100.0..=100.0 "repeats a second",
    }
}
