//! The table's layout, and its copy in main memory.
//!
//! A row is a column of texels in a page of `WIDTH` rows. So one field of neighbouring rows is
//! contiguous, and a crowd's progress uploads without the fields that stand still.

use core::ops::Range;

use bevy::prelude::*;

pub(super) const WIDTH: usize = 1024;
/// The tallest texture that WebGL2 guarantees.
const MAX_LINES: usize = 2048;
/// The first page is addressed directly: column 0 is the clock, and the rest are cutters.
const HEADER_LINES: usize = 4;
const TICKS_PER_SECOND: f64 = 4096.0;
crate::shader_numbers::same_in_shader!("table.wgsl": TICKS_PER_SECOND);

pub(crate) type Texel = [u32; 4];

pub(crate) fn texel(xyz: Vec3, w: f32) -> Texel {
    xyz.extend(w).to_array().map(f32::to_bits)
}

/// A velocity in the fixed point of the shader's `scrolled`. Its product with the clock wraps at a
/// whole tile, so scrolling neither jumps nor loses precision, however long the game runs.
pub(crate) fn scroll_velocity(tiles_per_second: Vec3) -> IVec3 {
    (tiles_per_second.as_dvec3() * (2.0_f64.powi(32) / TICKS_PER_SECOND)).as_ivec3()
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum RowKind {
    Dissolve,
    Embers,
    ForceField,
}

impl RowKind {
    pub const fn lines(self) -> usize {
        match self {
            Self::Dissolve => 5,
            Self::Embers => 7,
            Self::ForceField => 26,
        }
    }
}

#[derive(Resource)]
pub(crate) struct InstanceTable {
    pub(super) texels: Vec<Texel>,
    /// For each line, the columns that the GPU has yet to see.
    pub(super) dirty: Vec<Range<usize>>,
    free: [Vec<u32>; 3],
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
        self.dirty.len().next_power_of_two().max(64)
    }

    /// The address of a zeroed row, unless the table is full.
    pub(super) fn allocate(&mut self, kind: RowKind) -> Option<u32> {
        if self.free[kind as usize].is_empty() {
            let (first, lines) = (self.texels.len(), self.dirty.len() + kind.lines());
            if lines > MAX_LINES {
                return None;
            }
            self.texels.resize(lines * WIDTH, [0; 4]);
            self.dirty.resize(lines, 0..0);
            self.free[kind as usize].extend((first as u32..(first + WIDTH) as u32).rev());
        }
        let address = self.free[kind as usize].pop()?;
        for line in 0..kind.lines() {
            self.set(address, line, [0; 4]);
        }
        Some(address)
    }

    pub(super) fn free(&mut self, kind: RowKind, address: u32) {
        self.free[kind as usize].push(address);
    }

    pub fn get(&self, address: u32, line: usize) -> Texel {
        self.texels[address as usize + line * WIDTH]
    }

    pub fn set(&mut self, address: u32, line: usize, value: Texel) {
        let index = address as usize + line * WIDTH;
        if core::mem::replace(&mut self.texels[index], value) != value {
            let (column, dirty) = (index % WIDTH, &mut self.dirty[index / WIDTH]);
            let start = if dirty.end == 0 { column } else { dirty.start.min(column) };
            *dirty = start..dirty.end.max(column + 1);
        }
    }

    /// Sets one of a texel's four words.
    pub fn set_word(&mut self, address: u32, (line, word): (usize, usize), value: u32) {
        let mut texel = self.get(address, line);
        texel[word] = value;
        self.set(address, line, texel);
    }
}

pub(super) fn write_clock(time: Res<Time<Virtual>>, mut table: ResMut<InstanceTable>) {
    let ticks = (time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64;
    table.set_word(0, (0, 0), ticks as u32);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changed_columns_are_dirty() {
        let mut table = InstanceTable::default();
        let rows: Vec<_> = (0..9).map(|_| table.allocate(RowKind::Dissolve).unwrap()).collect();
        table.set(rows[7], 1, [1; 4]);
        table.set(rows[3], 1, [2; 4]);
        table.set(rows[8], 2, [0; 4]);
        assert_eq!(table.dirty[HEADER_LINES..], [0..0, 3..8, 0..0, 0..0, 0..0]);
    }

    #[test]
    fn a_full_table_refuses_and_then_reuses_clean_rows() {
        let mut table = InstanceTable::default();
        let rows: Vec<_> = core::iter::from_fn(|| table.allocate(RowKind::ForceField)).collect();
        assert_eq!(rows.len(), 79_872);
        table.set(rows[5], 25, [9; 4]);
        table.free(RowKind::ForceField, rows[5]);
        assert_eq!(table.allocate(RowKind::ForceField), Some(rows[5]));
        assert_eq!(table.get(rows[5], 25), [0; 4]);
    }
}
