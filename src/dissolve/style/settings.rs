//! The look of a dissolve.

use bevy::prelude::*;

use super::embers::Embers;
use crate::{
    noise::NoiseSettings,
    preset::presets,
    settings::{LengthUnit, choice, settings},
    textures::NoiseMap,
};

settings! {
    /// The look of a dissolve, as a value or as an asset.
    ///
    /// Every point of the surface has a mask value from 0 to 1, and is gone once the progress
    /// passes it. The widths of bands are differences in that value, so they suit any size of model.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_material_fx::{Edge, prelude::*};
    /// let acid = DissolveStyle {
    ///     shape: DissolveShape::sweep(Vec3::NEG_Y),
    ///     edge: Edge { colors: vec![Color::linear_rgb(1.0, 9.0, 0.5)], ..default() },
    ///     ..default()
    /// };
    /// let melt = Dissolve::vanish(2.0).with_style(acid);
    /// ```
    #[derive(Asset)]
    pub struct DissolveStyle {
        /// What this style's lengths count.
        unit: LengthUnit = LengthUnit::ModelSize,
        /// The texture of the cut.
        cut: Cut = Cut::Smooth,
        /// The noise that breaks the surface up.
        noise: DissolveNoise = DissolveNoise::default(),
        /// The order in which the surface goes.
        shape: DissolveShape = DissolveShape::default(),
        /// The glowing band along the cut.
        edge: Edge = Edge::default(),
        /// The discoloured band ahead of the edge.
        scorch: Scorch = Scorch::default(),
        /// The inside, seen through the holes.
        interior: Interior = Interior::default(),
        /// The movement of vertices as the front nears them.
        displacement: Displacement = Displacement::default(),
        /// Particles shed by the edge.
        embers: Embers = Embers::default(),
    }
}

presets! {
    DissolveStyle, "dissolve.ron",
    /// Chars from the ground up, catches and sheds sparks.
    burn,
    /// Crumbles from one side into ash that blows away.
    disintegrate,
    /// A bright front that runs down the model and draws it upward.
    teleport,
    /// Frosts over and breaks up in cells.
    freeze,
    /// Switches off block by block.
    pixelate,
    /// An even, dithered fade with no edge.
    fade,
}

/// The model size of scenery, which can be a whole level. That says nothing about how large its holes
/// should be.
pub(crate) const SCENERY_SIZE: f32 = 2.0;

choice! {
    /// The texture of a dissolve's cut.
    pub enum Cut {
        /// Follows the noise.
        Smooth,
        /// Removes whole cubes, each the noise's `size` across.
        Blocky,
        /// Removes single pixels in an even pattern, which reads as transparency.
        Dithered,
    }
}

settings! {
    /// The 3D noise of a dissolve. It is fixed to the rest pose, so it stays on animated skin.
    pub struct DissolveNoise {
        /// The noise's recipe.
        bake: NoiseSettings = NoiseSettings { roughness: 0.36, ..default() },
        /// The size of its largest features.
        size: f32 = 0.167; 0.0001..=1000.0 "lengths",
        /// Its velocity, along the mesh's axes.
        scroll: Vec3 = Vec3::ZERO; -100.0..=100.0 "lengths a second",
        /// Gives each entity its own part of the noise. Off, they all dissolve alike.
        per_entity: bool = true,
    }
}

impl DissolveNoise {
    /// Where each entity gets an arbitrary part of the noise anyway, the seed only picks other
    /// parts. So a crowd with a seed each shares one bake.
    pub(crate) fn shared_bake(&self) -> NoiseSettings {
        NoiseSettings { seed: if self.per_entity { 0 } else { self.bake.seed }, ..self.bake }
    }

    /// What [`shared_bake`](Self::shared_bake) leaves of the seed, hashed.
    pub(crate) fn shift(&self) -> u32 {
        (self.bake.seed - self.shared_bake().seed).wrapping_mul(0x9e37_79b9)
    }
}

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
        /// From the dark parts of `map` to its light ones. A mesh without UVs uses noise.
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
        /// How much noise breaks the shape up. At 0 its front is clean.
        noise_amount: f32 = 0.35; 0.0..=1.0 "",
        /// The way that a sweep's front travels. Its length does not matter.
        direction: Vec3 = Vec3::Y; -1000.0..=1000.0 "",
        /// Takes `direction` along the world's axes and not the entity's.
        world_space: bool = false,
        /// A sphere's centre, in the entity's own space.
        point: Vec3 = Vec3::ZERO; -10000.0..=10000.0 "",
        /// The image for `Texture`.
        map: NoiseMap = NoiseMap::default(),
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
}

settings! {
    /// The glowing band along a dissolve's cut. It grows in from nothing.
    pub struct Edge {
        /// Its width, as the share of the surface that it covers. At 0 there is no edge.
        width: f32 = 0.1; 0.0..=1.0 "",
        /// Up to eight colours, from the cut outward. They ignore lighting, and values above 1
        /// bloom.
        colors: Vec<Color> = vec![Color::linear_rgb(10.0, 4.2, 0.7), Color::linear_rgb(2.2, 0.16, 0.01)],
        /// Above 1, squeezes the first colours against the cut for a hotter look.
        contrast: f32 = 1.3; 0.1..=10.0 "",
    }
}

settings! {
    /// The discoloured band ahead of a dissolve's edge: char, or frost.
    pub struct Scorch {
        /// Its width beyond the edge, as the share of the surface that it covers.
        width: f32 = 0.2; 0.0..=1.0 "",
        /// The lit colour that the surface turns.
        color: Color = Color::linear_rgb(0.012, 0.008, 0.006),
        /// How fully it turns.
        strength: f32 = 0.9; 0.0..=1.0 "",
    }
}

settings! {
    /// The back faces of a dissolving mesh.
    pub struct Interior {
        /// Draws the faces that the base material culls. They come in with the first holes.
        visible: bool = true,
        /// Their lit colour.
        color: Color = Color::linear_rgb(0.03, 0.02, 0.016),
        /// How far they turn from the base's colour to `color` and `glow`.
        tint: f32 = 0.85; 0.0..=1.0 "",
        /// Light that they give off.
        glow: Color = Color::BLACK,
    }
}

settings! {
    /// The movement of vertices as the front nears them. The mesh needs enough of them.
    pub struct Displacement {
        /// How far ahead of the cut they start to move, as a share of the surface.
        reach: f32 = 0.15; 0.0..=1.0 "",
        /// How far they have moved at the cut, along the world's axes.
        offset: Vec3 = Vec3::ZERO; -100.0..=100.0 "lengths",
        /// How far noise moves them besides.
        scatter: f32 = 0.0; 0.0..=100.0 "lengths",
    }
}

impl Displacement {
    pub(crate) fn moves_vertices(&self) -> bool {
        self.reach > 0.0 && (self.offset != Vec3::ZERO || self.scatter > 0.0)
    }

    /// The farthest that it moves a vertex, in lengths.
    pub(crate) fn greatest(&self) -> f32 {
        let greatest = self.offset.length() + self.scatter * 3.0_f32.sqrt();
        if self.moves_vertices() && !greatest.is_nan() { greatest } else { 0.0 }
    }
}
