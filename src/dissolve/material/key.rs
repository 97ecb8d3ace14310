//! What a dissolve's shaders are compiled with.

use bevy::render::render_resource::{
    BindGroupLayoutDescriptor, RenderPipelineDescriptor, ShaderStages,
};

use crate::{
    dissolve::style::{Cut, DissolveStyle, ShapeKind},
    engine::{
        binding_limits::Usage,
        pipelines::{define, is_defined},
    },
    textures::bindings::{FIRST_IMAGE, NOISE, SAMPLER, TABLE},
};

/// Each one costs varyings, which is what limits a crowd of small meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    cut: Cut,
    pub order: Order,
    pub interior: bool,
    displaces: bool,
    pub cutters: bool,
}

/// What decides, besides noise, the order in which the surface goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    NoiseAlone,
    Map,
    Sweep,
    Sphere,
}

impl Features {
    pub fn of(style: &DissolveStyle) -> Self {
        Self {
            cut: style.cut,
            order: match style.shape.kind {
                ShapeKind::Noise => Order::NoiseAlone,
                ShapeKind::Texture => Order::Map,
                ShapeKind::Sweep => Order::Sweep,
                ShapeKind::GrowingSphere | ShapeKind::ShrinkingSphere => Order::Sphere,
            },
            interior: style.interior.visible,
            displaces: style.displacement.moves_vertices(),
            cutters: false,
        }
    }

    /// A `Dissolve` with an origin makes any shape a sphere.
    pub fn with_origin(self, has_origin: bool) -> Self {
        Self { order: if has_origin { Order::Sphere } else { self.order }, ..self }
    }

    pub fn define(self, descriptor: &mut RenderPipelineDescriptor) {
        let names = [
            (self.cut == Cut::Blocky, "DISSOLVE_BLOCKY"),
            (self.cut == Cut::Dithered, "DISSOLVE_DITHERED"),
            (self.order == Order::Map && is_defined(descriptor, "VERTEX_UVS_A"), "DISSOLVE_MAP"),
            (self.displaces, "DISSOLVE_DISPLACES"),
            (matches!(self.order, Order::Sweep | Order::Sphere), "DISSOLVE_SHAPED"),
            (self.order == Order::Sweep, "DISSOLVE_SWEEP"),
            (self.cutters, "DISSOLVE_CUTTERS"),
        ];
        define(descriptor, names);
    }
}

/// Public only because `AsBindGroup` names it.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DissolveKey {
    pub(super) features: Features,
    pub(super) has_opaque_base: bool,
    pub(super) has_transmissive_base: bool,
    /// The look's numbers are in the material's uniform, and not in the table.
    pub(super) is_pinned: bool,
    /// `None` where there is room for them all.
    pub(super) reduced: Option<FragmentTextures>,
}

/// Those of our textures that the main pass's fragment stage has room for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FragmentTextures {
    pub table: bool,
    pub map: bool,
    pub noise: bool,
}

impl DissolveKey {
    /// With the most needed textures that fit in `room`, and the plainer cut that those allow.
    /// `None` if they all fit.
    pub(super) fn reduced_to(self, room: Usage, has_own_shader: bool) -> Option<Self> {
        let (mut textures, has_sampler) = (room.textures, room.samplers > 0);
        if has_sampler && textures >= 3 {
            return None;
        }
        let mut take = |is_wanted: bool| {
            let fits = is_wanted && textures > 0;
            textures -= u32::from(fits);
            fits
        };
        let mut features = self.features;
        // A game's own shader may read the table for `mesh_tag`.
        let table = take(features.cutters || has_own_shader || !self.is_pinned);
        let map = take(features.order == Order::Map && has_sampler);
        features.cutters &= table;
        if features.order == Order::Map && !map {
            features.order = Order::NoiseAlone;
        }
        let reduced = Some(FragmentTextures { table, map, noise: take(has_sampler) });
        Some(Self { features, reduced, ..self })
    }
}

impl FragmentTextures {
    /// A material's layout without the others. The vertex stage always needs the table.
    pub fn reduce(self, full: &BindGroupLayoutDescriptor) -> BindGroupLayoutDescriptor {
        let mut layout = full.clone();
        layout.entries.retain_mut(|entry| match entry.binding {
            TABLE => {
                entry.visibility.set(ShaderStages::FRAGMENT, self.table);
                true
            }
            FIRST_IMAGE => self.map,
            NOISE => self.noise,
            SAMPLER => self.map || self.noise,
            _ => true,
        });
        layout
    }
}
