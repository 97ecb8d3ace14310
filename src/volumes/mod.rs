//! Shapes in the world that shaders measure signed distances to: cutters and sight lines.

mod row;
mod sight_line;
mod volume;

use core::num::NonZeroU8;

use bevy::{camera::primitives::Aabb, prelude::*, shader::load_shader_library};

use crate::table::InstanceTable;
pub(crate) use sight_line::{SightLine, SightLook, Sighting, Viewpoint, reach_of_funnel};
pub(crate) use volume::{Action, Solid, Volume};

/// A mesh's row names each by one byte, and 0 means none.
pub(crate) const MAX_VOLUMES: usize = u8::MAX as usize;
const MAX_PER_MESH: usize = 8;

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "row.wesl");
    load_shader_library!(app, "distance.wesl");
    load_shader_library!(app, "sight_line.wesl");
    app.init_resource::<Volumes>();
}

/// This frame's volumes. They are numbered from 1, sight lines first.
#[derive(Resource, Default)]
pub(crate) struct Volumes {
    /// Those of one entity are together, and a mesh names only the first of them.
    pub sight_lines: Vec<SightLine>,
    /// Among these are all the meshes that those can reach.
    pub near_sight_lines: Vec<Entity>,
    pub solids: Vec<Volume>,
}

/// The volumes that can reach a mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Near {
    /// The numbers of the eight nearest, a byte each.
    pub list: UVec2,
    pub has_sight_line: bool,
}

impl Near {
    pub fn is_empty(self) -> bool {
        self.list == UVec2::ZERO
    }
}

impl Volumes {
    /// Drops all but the first [`MAX_VOLUMES`], and returns whether there were more.
    pub fn upload(&mut self, table: &mut InstanceTable) -> bool {
        let count = self.sight_lines.len() + self.solids.len();
        self.sight_lines.truncate(MAX_VOLUMES);
        self.solids.truncate(MAX_VOLUMES - self.sight_lines.len());
        let sight_lines = self
            .of_each_target()
            .flat_map(|lines| (1..).zip(lines).map(|(count, line)| line.row(count < lines.len())));
        let rows = sight_lines.chain(self.solids.iter().map(Volume::row));
        for (row, number) in rows.zip((1..=u8::MAX).filter_map(NonZeroU8::new)) {
            table.write(InstanceTable::numbered(number), &row);
        }
        count > MAX_VOLUMES
    }

    fn of_each_target(&self) -> impl Iterator<Item = &[SightLine]> {
        self.sight_lines.chunk_by(|a, b| a.target == b.target)
    }

    /// `bands` is the width of the mesh's edge and scorch, if it is closed. Its inside then shows only
    /// through its own holes, so a solid need not reach it to show that.
    pub fn near(
        &self,
        mesh: Entity,
        bounds: Option<&Aabb>,
        transform: &GlobalTransform,
        layers: u32,
        bands: Option<f32>,
    ) -> Near {
        let bounds = bounds.map(|bounds| world_bounds(bounds, transform));
        let (mut near, mut number) = (Vec::new(), 1);
        for lines in self.of_each_target() {
            let gaps = lines.iter().filter_map(|line| line.gap_if_in_reach(bounds));
            let acts = |_: &f32| lines[0].layers & layers != 0 && !lines[0].exempt.contains(&mesh);
            near.extend(gaps.reduce(f32::min).filter(acts).map(|gap| (gap, number)));
            number += lines.len();
        }
        let has_sight_line = !near.is_empty();
        for (volume, number) in self.solids.iter().zip(number..) {
            if volume.action.layers & layers != 0
                && let Some(gap) = volume.gap_if_in_reach(bounds, bands)
            {
                near.push((gap, number));
            }
        }
        if near.len() > MAX_PER_MESH {
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let numbers: [u8; MAX_PER_MESH] =
            core::array::from_fn(|slot| near.get(slot).map_or(0, |near| near.1 as u8));
        let packed = u64::from_le_bytes(numbers);
        Near { list: UVec2::new(packed as u32, (packed >> 32) as u32), has_sight_line }
    }

    /// Those of a [`Near::list`] that are solids.
    pub fn solids_in(&self, list: UVec2) -> impl Iterator<Item = &Volume> {
        indices(list)
            .filter_map(|index| self.solids.get(index.checked_sub(self.sight_lines.len())?))
    }

    /// Those of a [`Near::list`] that are this camera's sight lines.
    pub fn sight_lines_in(&self, list: UVec2, camera: Entity) -> impl Iterator<Item = &SightLine> {
        indices(list).filter_map(move |index| {
            let target = self.sight_lines.get(index)?.target;
            (self.sight_lines[index..].iter())
                .find(|line| line.target == target && line.view.camera == camera)
        })
    }
}

fn indices(list: UVec2) -> impl Iterator<Item = usize> {
    let numbers = list.to_array().into_iter().flat_map(u32::to_le_bytes);
    numbers.filter_map(|number| usize::from(number).checked_sub(1))
}

pub(crate) fn world_bounds(bounds: &Aabb, transform: &GlobalTransform) -> Aabb {
    Aabb {
        center: transform.affine().transform_point3a(bounds.center),
        half_extents: transform.affine().matrix3.abs() * bounds.half_extents,
    }
}
