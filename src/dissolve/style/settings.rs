//! The look of a dissolve.

use bevy::prelude::*;

use super::shape::DissolveShape;
use crate::{
    cast_light::CastLight,
    mask::features::Cut,
    noise::NoiseSettings,
    particles::Embers,
    preset::presets,
    settings::{LengthUnit, settings},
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
        /// Recolours the edge, the interior's glow and the embers, and keeps their brightness.
        tint: Option<Color> = None,
        /// Under a [`DissolveInto`](crate::DissolveInto), each mesh keeps its own normal map, cut-out
        /// and back faces.
        keeps_detail: bool = false,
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
        /// More particles, each layer with the settings of `embers`. They are drawn in order, and
        /// `embers` over them all.
        ember_layers: Vec<Embers> = Vec::new(); 0..=7 "layers",
        /// Light that the edge throws on the model's surroundings.
        light: CastLight = CastLight::default(),
    }
}

impl DissolveStyle {
    /// Those that shed anything, in the order that they are drawn.
    pub(crate) fn layers_in_use(&self) -> impl Iterator<Item = &Embers> {
        self.ember_layers.iter().chain([&self.embers]).filter(|layer| layer.count > 0)
    }
}

presets! {
    DissolveStyle, "dissolve.ron",
    /// Chars and cracks from the ground up, and goes in sparks, smoke and ash.
    burn,
    /// Crumbles from one side into flakes and dust that blow away.
    disintegrate,
    /// A streaked, scan-lined front that runs down the model and draws it upward.
    teleport,
    /// Frosts over, cracks, and falls in shards.
    freeze,
    /// Comes apart in cubes that drift off and shrink.
    pixelate,
    /// An even, dithered fade with no edge.
    fade,
    /// Builds a model up out of a hologram, course by course. It is for `appear`.
    construct,
    /// Creeps up a model and turns it to the stone of its [`DissolveInto`](crate::DissolveInto).
    petrify,
    /// Ripples outward and leaves a shimmer, if it dissolves into a force field.
    cloak,
    /// A quiet, brushed edge with solid caps. It is the look of a [`SeeThrough`](crate::SeeThrough).
    see_through,
}

/// The model size of scenery, which can be a whole level. That says nothing about how large its holes
/// should be.
pub(crate) const SCENERY_SIZE: f32 = 2.0;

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
        /// How far it varies along its length, from dead stretches to wide, hot ones.
        variation: f32 = 0.0; 0.0..=1.0 "",
        /// How far it is drawn out in streaks along the world's Y axis, in multiples of its width.
        streaks: f32 = 0.0; 0.0..=10.0 "",
        /// The spacing of level lines in it and in the scorch. At 0 there are none.
        scan_lines: f32 = 0.0; 0.0..=100.0 "lengths",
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
        /// From glossy to matt. A material with a shader of its own keeps its own.
        roughness: f32 = 0.9; 0.0..=1.0 "",
        /// The brightness of specks that catch the light.
        glint: f32 = 0.0; 0.0..=100.0 "",
        /// The brightness of cracks that open as the edge nears, in the edge's colours.
        cracks: f32 = 0.0; 0.0..=100.0 "",
        /// The size of the pieces between them. A shattered cut has its own.
        crack_size: f32 = 0.03; 0.0001..=1000.0 "lengths",
    }
}

settings! {
    /// The inside of a dissolving mesh.
    pub struct Interior {
        /// Draws the faces that the base material culls. They come in with the first holes.
        visible: bool = true,
        /// Their lit colour.
        color: Color = Color::linear_rgb(0.03, 0.02, 0.016),
        /// How far they turn from the base's colour to `color` and `glow`.
        tint: f32 = 0.85; 0.0..=1.0 "",
        /// Light that they give off.
        glow: Color = Color::BLACK,
        /// Fills the cut through a closed mesh with a solid cross-section in `color` and `glow`.
        capped: bool = false,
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
