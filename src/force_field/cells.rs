//! Finds the hexagons that `shaders/pattern.wesl` draws, so that debris can start where they were.

use core::f32::consts::GOLDEN_RATIO as GOLDEN;

use bevy::prelude::*;

use super::shape::form::{Form, FormKind};

const ROW_HEIGHT: f32 = 0.866_025_4;

/// The middle of the cell that holds a point of the form's surface. Cells are `size` across.
pub(super) fn cell_center(form: &Form, point: Vec3, size: f32) -> Vec3 {
    let offset = point - form.center;
    form.center
        + match form.kind_for_patterns() {
            FormKind::Round => on_sphere(offset, form.half_size.element_sum() / 3.0, size),
            FormKind::Other => offset,
            FormKind::Box => on_plane(offset, form.normal_at(point).abs().max_position(), size),
            _ => on_plane(offset, form.half_size.min_position(), size),
        }
}

/// The three coordinates of `at` add up to the whole number `total`, and so do the cell's.
fn nearest_cell(at: Vec3, total: f32) -> Vec3 {
    let mut cell = at.round();
    let excess = cell.element_sum() - total;
    cell[(at.round() - at).abs().max_position()] -= excess;
    cell
}

fn on_sphere(point: Vec3, radius: f32, size: f32) -> Vec3 {
    let direction = point.abs();
    let [mut a, mut b, mut c] =
        [vec3(0.0, 1.0, GOLDEN), vec3(1.0, GOLDEN, 0.0), vec3(GOLDEN, 0.0, 1.0)];
    if direction.dot(b.cross(a)) < 0.0 {
        c = vec3(-1.0, GOLDEN, 0.0);
    } else if direction.dot(c.cross(b)) < 0.0 {
        a = vec3(GOLDEN, 0.0, -1.0);
    } else if direction.dot(a.cross(c)) < 0.0 {
        b = vec3(0.0, -1.0, GOLDEN);
    }
    let face = Mat3::from_cols(a, b, c);
    let weights = (face.inverse() * direction).abs();
    let cells = (1.2 * radius / size).round().max(1.0);
    let cell = nearest_cell(weights * (cells / weights.element_sum().max(1e-20)), cells);
    (face * cell).normalize_or_zero() * point.signum() * radius
}

fn on_plane(point: Vec3, normal_axis: usize, size: f32) -> Vec3 {
    let right = if normal_axis == 0 { Vec3::NEG_Z } else { Vec3::X };
    let up = if normal_axis == 1 { Vec3::NEG_Z } else { Vec3::Y };
    let at = vec2(point.dot(right), point.dot(up)) / size;
    let skewed = vec2(at.x - 0.5 * at.y / ROW_HEIGHT, at.y / ROW_HEIGHT);
    let cell = nearest_cell(skewed.extend(-skewed.element_sum()), 0.0);
    let to_middle = vec2(cell.x + 0.5 * cell.y, cell.y * ROW_HEIGHT) - at;
    point + (right * to_middle.x + up * to_middle.y) * size
}
