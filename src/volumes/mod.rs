//! Shapes in the world that shaders measure signed distances to. Cutters are made of them.

mod row;
mod volume;

use core::num::NonZeroU8;

use bevy::{
    camera::primitives::Aabb,
    prelude::*,
    shader::load_shader_library,
    shape::{Aabb3d, IntersectsVolume},
};

use crate::table::InstanceTable;
use volume::EVERYWHERE;
pub(crate) use volume::{Action, Solid, Volume};

/// A mesh's row names each by one byte, and 0 means none.
pub(crate) const MAX_VOLUMES: usize = u8::MAX as usize;
const MAX_PER_MESH: usize = 8;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "row.wesl");
    load_shader_library!(app, "distance.wesl");
    app.init_resource::<Volumes>();
}

/// This frame's volumes, with their numbers.
#[derive(Resource, Default)]
pub(crate) struct Volumes(Vec<(Volume, NonZeroU8)>);

impl Volumes {
    /// Takes the first [`MAX_VOLUMES`].
    pub fn replace(
        &mut self,
        volumes: impl IntoIterator<Item = Volume>,
        table: &mut InstanceTable,
    ) {
        self.0 = volumes.into_iter().zip((1..=u8::MAX).filter_map(NonZeroU8::new)).collect();
        for (volume, number) in &self.0 {
            table.write(InstanceTable::numbered(*number), &volume.row());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The numbers of the eight nearest that can reach a mesh, a byte each. Zero if none can.
    pub fn near(&self, bounds: Option<&Aabb>, transform: &GlobalTransform, layers: u32) -> UVec2 {
        let bounds = bounds.map(|bounds| Aabb {
            center: transform.affine().transform_point3a(bounds.center),
            half_extents: transform.affine().matrix3.abs() * bounds.half_extents,
        });
        let region =
            bounds.map_or(EVERYWHERE, |bounds| Aabb3d { min: bounds.min(), max: bounds.max() });
        let mut near = Vec::new();
        for (volume, number) in &self.0 {
            // Nearly every pair in a level fails the first test.
            if volume.region.intersects(&region) && volume.action.layers & layers != 0 {
                near.extend(volume.gap_if_in_reach(bounds).map(|gap| (gap, number.get())));
            }
        }
        if near.len() > MAX_PER_MESH {
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let numbers: [u8; MAX_PER_MESH] =
            core::array::from_fn(|slot| near.get(slot).map_or(0, |near| near.1));
        let packed = u64::from_le_bytes(numbers);
        UVec2::new(packed as u32, (packed >> 32) as u32)
    }
}
