//! What the shaders that make a cut are compiled with.

use bevy::{
    prelude::*,
    render::render_resource::{Face, RenderPipelineDescriptor},
};

use crate::{
    engine::pipelines::{define, is_defined},
    settings::choice,
};

choice! {
    /// The texture of a dissolve's cut.
    pub enum Cut {
        /// Follows the noise.
        Smooth,
        /// Removes whole cubes, each the noise's `size` across.
        Blocky,
        /// Removes single pixels in an even pattern, which reads as transparency.
        Dithered,
        /// Removes whole angular pieces, each about the noise's `size` across.
        Shattered,
    }
}

impl Cut {
    /// Whether the surface goes piece by piece.
    pub(crate) fn has_blocks(self) -> bool {
        matches!(self, Self::Blocky | Self::Shattered)
    }
}

/// Most cost varyings, which is what limits a crowd of small meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    pub cut: Cut,
    pub order: Order,
    pub map: MapFeatures,
    pub interior: bool,
    pub cap: Cap,
    pub displaces: bool,
    /// Whether its bands are uneven, cracked or glossy.
    pub has_finish: bool,
    pub cutters: bool,
    /// Without it, the progress is known to stay at 0.
    pub dissolves: bool,
    /// Whether the fragment stage may look for its mesh's tint.
    pub tints: bool,
    /// Drawn in grey in place of the dissolve.
    pub shown: Option<Term>,
    pub side: Side,
    pub pairing: Pairing,
    pub kept: KeptFeatures,
}

/// A step on the way to the cut, which the inspector can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Mask,
    Noise,
}

/// What fills the cut through a closed mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cap {
    None,
    /// The interior's colour.
    Color,
    /// A material of the game's.
    Material,
}

/// What decides, besides noise, the order in which the surface goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    NoiseAlone,
    Map,
    Sweep,
    Sphere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MapFeatures {
    /// It takes the place of the noise.
    pub breaks_up: bool,
    pub is_projected: bool,
    /// Reading it needs the clock.
    pub moves: bool,
}

/// Which part of a surface a material draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// What remains, with nothing in the holes.
    Alone,
    /// What remains, with a second look in the holes.
    First,
    /// That second look.
    Second,
    /// The second look, once it covers everything.
    Whole,
}

/// How the first and the second side meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pairing {
    /// One is see-through, so they must not overlap.
    Abutting,
    /// Both are solid, so they overlap by a hair, and no rounding can leave a gap.
    Overlapping,
    /// The same, and they hide exactly the same things. Depth alone is then drawn once, uncut.
    Alike,
}

/// What a second look keeps of the mesh's own material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct KeptFeatures {
    pub normal_map: bool,
    pub cut_out: bool,
    pub back_faces: bool,
    /// The mesh is mirrored, so the faces that are culled swap.
    pub winding: bool,
}

impl KeptFeatures {
    /// What a second material that culls `culled` culls on this mesh.
    pub fn wound(self, culled: Option<Face>) -> Option<Face> {
        culled.map(
            |face| if (face == Face::Front) == self.winding { Face::Back } else { Face::Front },
        )
    }
}

impl Features {
    /// A `Dissolve` with an origin makes any shape a sphere.
    pub fn with_origin(self, has_origin: bool) -> Self {
        Self { order: if has_origin { Order::Sphere } else { self.order }, ..self }
    }

    pub fn reads_map(self) -> bool {
        self.order == Order::Map || self.map.breaks_up
    }

    pub fn without_map(self) -> Self {
        let order = if self.order == Order::Map { Order::NoiseAlone } else { self.order };
        Self { order, map: default(), ..self }
    }

    pub fn is_second(self) -> bool {
        matches!(self.side, Side::Second | Side::Whole)
    }

    /// With nothing that only the cut needs, so that all styles share its pipelines.
    pub fn whole(self) -> Self {
        Self {
            cut: Cut::Smooth,
            order: Order::NoiseAlone,
            map: default(),
            has_finish: false,
            shown: None,
            cutters: false,
            cap: Cap::None,
            side: Side::Whole,
            pairing: Pairing::Abutting,
            ..self
        }
    }

    /// Whether this pass draws the whole surface.
    pub fn is_uncut_in(self, descriptor: &RenderPipelineDescriptor) -> bool {
        let is_depth_alone =
            is_defined(descriptor, "PREPASS_PIPELINE") && !is_defined(descriptor, "NORMAL_PREPASS");
        self.side == Side::Whole || (self.pairing == Pairing::Alike && is_depth_alone)
    }

    pub fn define(self, descriptor: &mut RenderPipelineDescriptor) {
        let has_uvs = is_defined(descriptor, "VERTEX_UVS_A");
        let has_tangents = is_defined(descriptor, "VERTEX_TANGENTS");
        let reads_map = self.reads_map() && (has_uvs || self.map.is_projected);
        let is_shaped = matches!(self.order, Order::Sweep | Order::Sphere);
        // A block goes by its middle, which may be far from the triangle.
        let skips_triangles =
            is_shaped && !(self.cut.has_blocks() || self.is_second() || self.shown.is_some());
        let names = [
            (self.cut.has_blocks(), "DISSOLVE_BLOCKY"),
            (self.cut == Cut::Shattered, "DISSOLVE_SHATTERED"),
            (
                self.has_finish && !self.is_second() && !is_defined(descriptor, "PREPASS_PIPELINE"),
                "DISSOLVE_FINISH",
            ),
            (self.cut == Cut::Dithered, "DISSOLVE_DITHERED"),
            (reads_map, "DISSOLVE_MAP"),
            (reads_map && self.order != Order::Map, "DISSOLVE_MAP_BREAKS_UP"),
            (reads_map && self.map.is_projected, "DISSOLVE_MAP_PROJECTED"),
            (reads_map && self.map.moves, "DISSOLVE_MAP_MOVES"),
            (self.displaces, "DISSOLVE_DISPLACES"),
            (is_shaped, "DISSOLVE_SHAPED"),
            (skips_triangles, "DISSOLVE_SKIPS_TRIANGLES"),
            (self.order == Order::Sweep, "DISSOLVE_SWEEP"),
            (self.cutters, "DISSOLVE_CUTTERS"),
            (self.tints, "DISSOLVE_TINTS"),
            (self.shown == Some(Term::Mask), "DISSOLVE_SHOWS_MASK"),
            (self.shown == Some(Term::Noise), "DISSOLVE_SHOWS_NOISE"),
            (self.is_second(), "DISSOLVE_SECOND_SIDE"),
            (self.is_second() && self.pairing != Pairing::Abutting, "DISSOLVE_CUTS_NARROWER"),
            (self.is_uncut_in(descriptor), "DISSOLVE_UNCUT"),
            (self.kept.normal_map && has_uvs && has_tangents, "DISSOLVE_KEEPS_NORMAL_MAP"),
            (self.kept.cut_out && has_uvs, "DISSOLVE_KEEPS_CUT_OUT"),
        ];
        define(descriptor, names);
    }
}
