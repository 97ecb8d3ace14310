//! Shapes that dissolve marked scenery where they overlap it.

mod volume;

use bevy::{
    camera::primitives::Aabb,
    math::bounding::{Aabb3d, IntersectsVolume},
    prelude::*,
    shader::load_shader_library,
};

use super::{StyleSource, fit::CUTTERS, hierarchy::Part};
use crate::{
    frame::{schedule::Stage, warnings::Warnings},
    settings::{choice, settings},
    table::{InstanceRow, InstanceTable, RowKind},
};
use volume::{EVERYWHERE, Volume};

/// A row names its cutters by one byte each, and 0 means none.
const MAX_CUTTERS: usize = 255;
const MAX_PER_MESH: usize = 8;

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
    }
}

settings! {
    /// Dissolves [`Cuttable`] scenery where it overlaps it. It follows its entity's transform.
    ///
    /// Up to 255 can exist, and the nearest 8 act on each mesh.
    #[derive(Component)]
    #[reflect(Component)]
    #[require(Transform)]
    pub struct Cutter {
        /// Which shape.
        shape: CutterShape = CutterShape::Sphere,
        /// For a sphere or a capsule.
        radius: f32 = 1.0; 0.0..=100000.0 "world units",
        /// For a capsule.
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

    /// Everything on the entity's +Y side.
    pub fn plane() -> Self {
        Self { shape: CutterShape::Plane, ..default() }
    }
}

/// Lets [`Cutter`]s cut this entity's mesh and every mesh below it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct Cuttable {
    /// Gives the cut its noise, edge, scorch and interior.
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

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "cutter.wgsl");
    app.init_resource::<Volumes>().add_systems(Stage::Gather, gather_cutters);
}

/// This frame's cutters. Each one's number is its place here, counted from 1.
#[derive(Resource, Default)]
pub(super) struct Volumes(Vec<Volume>);

fn gather_cutters(
    cutters: Query<(&Cutter, &GlobalTransform)>,
    mut volumes: ResMut<Volumes>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    let volumes = &mut volumes.0;
    *volumes = (cutters.iter())
        .filter_map(|(cutter, transform)| Volume::new(&warnings.repaired(cutter), transform))
        .collect();
    if volumes.len() > MAX_CUTTERS {
        warnings.once(format!("there are more than {MAX_CUTTERS} Cutters; the rest cut nothing"));
        volumes.truncate(MAX_CUTTERS);
    }
    for (volume, number) in volumes.iter().zip(1..) {
        for (line, texel) in volume.texels().into_iter().enumerate() {
            table.set(number, line, texel);
        }
    }
}

/// Writes to each mesh's row the cutters that come near it.
pub(super) fn assign_cutters(
    volumes: Res<Volumes>,
    mut parts: Query<(&mut Part, &InstanceRow, &GlobalTransform, Option<&Aabb>)>,
    mut table: ResMut<InstanceTable>,
    mut had_cutters: Local<bool>,
) {
    let volumes = &volumes.0;
    if !core::mem::replace(&mut *had_cutters, !volumes.is_empty()) && volumes.is_empty() {
        return;
    }
    let mut near = Vec::new();
    for (mut part, row, transform, bounds) in &mut parts {
        if row.kind != RowKind::Dissolve || (part.cut_layers == 0 && !part.is_cut) {
            continue;
        }
        let bounds = bounds.map(|bounds| Aabb {
            center: transform.affine().transform_point3a(bounds.center),
            half_extents: transform.affine().matrix3.abs() * bounds.half_extents,
        });
        let region =
            bounds.map_or(EVERYWHERE, |bounds| Aabb3d { min: bounds.min(), max: bounds.max() });
        near.clear();
        for (index, volume) in volumes.iter().enumerate() {
            // Nearly every pair in a level fails the first test.
            if volume.region.intersects(&region) && volume.layers & part.cut_layers != 0 {
                near.extend(volume.gap_if_in_reach(bounds).map(|gap| (gap, index as u8 + 1)));
            }
        }
        if near.is_empty() && !part.is_cut {
            continue;
        }
        part.is_cut = !near.is_empty();
        if near.len() > MAX_PER_MESH {
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let numbers: [u8; MAX_PER_MESH] =
            core::array::from_fn(|slot| near.get(slot).map_or(0, |near| near.1));
        let packed = u64::from_le_bytes(numbers);
        table.set_word(row.address, CUTTERS[0], packed as u32);
        table.set_word(row.address, CUTTERS[1], (packed >> 32) as u32);
    }
}
