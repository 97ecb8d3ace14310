//! The table's layout, and its copy in main memory.
//!
//! A row is a column of texels in a page of `WIDTH` rows. So one field of neighbouring rows is
//! contiguous, and a crowd's progress uploads without the fields that stand still.

use core::{num::NonZeroU8, ops::Range};

use bevy::{platform::collections::HashMap, prelude::*};
use bytemuck::Pod;

use super::layout::{Cell, Row, RowLayout};
use crate::frame::warnings::Warnings;

pub(super) const WIDTH: usize = 1024;
/// The tallest texture that WebGL2 guarantees.
const MAX_LINES: usize = 2048;
/// The first page is addressed directly: column 0 is the clock, and the rest are volumes.
const HEADER_LINES: usize = 13;
const TICKS_PER_SECOND: f64 = 4096.0;
crate::shader_checks::same_in_shader!("table.wesl": TICKS_PER_SECOND);

pub(super) type Texel = [u32; 4];

/// A velocity in the fixed point of the shader's `scrolled`. Its product with the clock wraps at a
/// whole tile, so scrolling neither jumps nor loses precision, however long the game runs.
pub(crate) fn scroll_velocity(tiles_per_second: Vec3) -> IVec3 {
    (tiles_per_second.as_dvec3() * (2.0_f64.powi(32) / TICKS_PER_SECOND)).as_ivec3()
}

/// A moment of virtual time, as the shaders' clock has it.
pub(crate) fn clock_ticks(seconds: f64) -> u32 {
    (seconds * TICKS_PER_SECOND) as i64 as u32
}

#[derive(Resource)]
pub(crate) struct InstanceTable {
    pub(super) texels: Vec<Texel>,
    /// For each line, the columns that the GPU has yet to see.
    pub(super) dirty: Vec<Range<usize>>,
    /// By their number of lines.
    free: HashMap<usize, Vec<u32>>,
}

impl Default for InstanceTable {
    fn default() -> Self {
        Self {
            texels: vec![[0; 4]; WIDTH * HEADER_LINES],
            dirty: vec![0..0; HEADER_LINES],
            free: default(),
        }
    }
}

impl InstanceTable {
    /// The height of the texture. Materials must bind it again when this changes.
    pub fn capacity(&self) -> usize {
        self.dirty.len().next_power_of_two().max(128)
    }

    /// A zeroed row, unless the table is full.
    pub fn allocate<L: RowLayout>(&mut self, warnings: &Warnings) -> Option<Row<L>> {
        let free = self.free.entry(L::LINES).or_default();
        if free.is_empty() {
            let (first, lines) = (self.texels.len(), self.dirty.len() + L::LINES);
            if lines > MAX_LINES {
                warnings.once(
                    "too many live effects: there is room for about 290,000 dissolving meshes or \
                     force fields, fewer if they show hits or merge, or 115,000 styles. \
                     The rest are not drawn with their effect"
                        .into(),
                );
                return None;
            }
            self.texels.resize(lines * WIDTH, [0; 4]);
            self.dirty.resize(lines, 0..0);
            free.extend((first as u32..(first + WIDTH) as u32).rev());
        }
        let row = Row::at(free.pop()?);
        self.write(row, &L::zeroed());
        Some(row)
    }

    /// Allocates or frees, so that `slot` holds a row just while one `is_needed`.
    pub fn keep_while<L: RowLayout>(
        &mut self,
        slot: &mut Option<Row<L>>,
        is_needed: bool,
        warnings: &Warnings,
    ) -> Option<Row<L>> {
        if is_needed {
            *slot = slot.or_else(|| self.allocate(warnings));
        } else if let Some(row) = slot.take() {
            self.free(row);
        }
        *slot
    }

    pub fn free<L: RowLayout>(&mut self, row: Row<L>) {
        self.free_lines(row.address(), L::LINES);
    }

    pub(super) fn free_lines(&mut self, address: u32, lines: usize) {
        self.free.entry(lines).or_default().push(address);
    }

    /// A row of the first page, which a shader finds by its number alone. Number 0 is the clock's.
    pub fn numbered<L: RowLayout>(number: NonZeroU8) -> Row<L> {
        const { assert!(L::LINES <= HEADER_LINES) };
        Row::at(number.get().into())
    }

    pub fn get<L, T: Pod>(&self, row: Row<L>, cell: Cell<L, T>) -> T {
        let (address, mut value) = (row.address() as usize, [T::zeroed()]);
        for (to, word) in bytemuck::cast_slice_mut(&mut value).iter_mut().zip(cell.word..) {
            *to = self.texels[address + word / 4 * WIDTH][word % 4];
        }
        value[0]
    }

    pub fn set<L, T: Pod>(&mut self, row: Row<L>, cell: Cell<L, T>, value: T) {
        self.set_words(row.address(), cell.word, bytemuck::cast_slice(&[value]));
    }

    pub fn read<L: RowLayout>(&self, row: Row<L>) -> L {
        self.get(row, Cell::at_byte(0))
    }

    pub fn write<L: RowLayout>(&mut self, row: Row<L>, content: &L) {
        self.set(row, Cell::at_byte(0), *content);
    }

    /// How far a tiling texture has scrolled, as the shader's `scrolled` has it.
    pub fn scrolled(&self, velocity: IVec3) -> Vec3 {
        let phase = velocity.as_uvec3().wrapping_mul(UVec3::splat(self.texels[0][0]));
        (phase >> 8_u32).as_vec3() / 16_777_216.0
    }

    #[inline]
    fn set_words(&mut self, address: u32, first: usize, values: &[u32]) {
        for (&value, word) in values.iter().zip(first..) {
            let index = address as usize + word / 4 * WIDTH;
            if core::mem::replace(&mut self.texels[index][word % 4], value) != value {
                let (column, dirty) = (index % WIDTH, &mut self.dirty[index / WIDTH]);
                let start = if dirty.end == 0 { column } else { dirty.start.min(column) };
                *dirty = start..dirty.end.max(column + 1);
            }
        }
    }
}

pub(super) fn write_clock(time: Res<Time<Virtual>>, mut table: ResMut<InstanceTable>) {
    table.set_words(0, 0, &[clock_ticks(time.elapsed_secs_f64())]);
}

#[cfg(test)]
mod tests {
    use super::*;

    impl<const LINES: usize> RowLayout for [UVec4; LINES] {}

    #[test]
    fn only_changed_columns_are_dirty() {
        let mut table = InstanceTable::default();
        let rows: Vec<Row<[UVec4; 4]>> =
            (0..9).map(|_| table.allocate(&default()).unwrap()).collect();
        table.set(rows[7], Cell::at_byte(16), 1_u32);
        table.set(rows[3], Cell::at_byte(20), Vec3::ONE);
        table.set(rows[8], Cell::at_byte(32), UVec4::ZERO);
        assert_eq!(table.dirty[HEADER_LINES..], [0..0, 3..8, 0..0, 0..0]);
        assert_eq!(table.read(rows[3])[1], UVec4::new(0, 1, 1, 1) * 1.0_f32.to_bits());
    }

    #[test]
    fn a_full_table_refuses_and_then_reuses_clean_rows() {
        let mut table = InstanceTable::default();
        let rows: Vec<Row<[UVec4; 26]>> =
            core::iter::from_fn(|| table.allocate(&default())).collect();
        assert_eq!(rows.len(), 79_872);
        table.write(rows[5], &[UVec4::ONE; 26]);
        table.free(rows[5]);
        let again: Row<[UVec4; 26]> = table.allocate(&default()).unwrap();
        assert_eq!((again.address(), table.read(again)), (rows[5].address(), [UVec4::ZERO; 26]));
    }
}
