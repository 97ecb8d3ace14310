//! Rays and nearest points on the ideal shapes: ellipsoid, box, rectangle and disc.

use bevy::prelude::*;

use super::form::{Form, FormKind};

impl Form {
    /// Never zero, as it divides.
    fn extent(&self) -> Vec3 {
        self.half_size.max(Vec3::splat(1e-6 * self.half_size.max_element() + 1e-15))
    }

    /// 1 on the outline and less within, for a point that is in half sizes from the centre.
    fn gauge(&self, point: Vec3) -> f32 {
        match self.kind {
            FormKind::Round | FormKind::Disc => point.length(),
            _ => point.abs().max_element(),
        }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.gauge((point - self.center) / self.extent()) < 1.0
    }

    /// Where a line meets it, in multiples of `step`: first going in, and then coming out.
    pub fn crossings(&self, start: Vec3, step: Vec3) -> Option<[f32; 2]> {
        let (start, step) = ((start - self.center) / self.extent(), step / self.extent());
        if self.is_flat() {
            let thin = self.half_size.min_position();
            let distance = -start[thin] / step[thin];
            let mut point = start + step * distance;
            point[thin] = 0.0;
            (distance.is_finite() && self.gauge(point) <= 1.0).then_some([distance; 2])
        } else if self.kind == FormKind::Round {
            // From the point nearest the centre, which stays precise for a small and distant ball.
            let middle = -start.dot(step) / step.length_squared();
            let rest = 1.0 - (start + step * middle).length_squared();
            let half_chord = (rest / step.length_squared()).sqrt();
            (rest >= 0.0).then_some([middle - half_chord, middle + half_chord])
        } else {
            // A line along a face would give 0 / 0.
            let step = Vec3::select(step.cmpeq(Vec3::ZERO), Vec3::splat(1e-30), step);
            let (low, high) = ((-1.0 - start) / step, (1.0 - start) / step);
            let (enters, leaves) = (low.min(high).max_element(), low.max(high).min_element());
            (enters <= leaves).then_some([enters, leaves])
        }
    }

    /// Outward, of any length, at a point on it.
    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        let point = (point - self.center) / self.extent();
        if self.is_flat() {
            Vec3::AXES[self.half_size.min_position()]
        } else if self.kind == FormKind::Round {
            point / self.extent()
        } else {
            Vec3::AXES[point.abs().max_position()] * point.signum()
        }
    }

    pub fn nearest_point(&self, point: Vec3) -> Vec3 {
        let (offset, extent) = (point - self.center, self.extent());
        let mut nearest = offset.clamp(-extent, extent);
        match self.kind {
            FormKind::Round => nearest = nearest_on_ellipsoid(offset, extent),
            FormKind::Box => {
                let axis = (extent - nearest.abs()).min_position();
                nearest[axis] = extent[axis].copysign(offset[axis]);
            }
            FormKind::Disc => {
                nearest = offset;
                nearest[extent.min_position()] = 0.0;
                nearest /= (nearest / extent).length().max(1.0);
            }
            _ => {}
        }
        self.center + nearest
    }
}

/// The nearest point is `radii² * point / (radii² + t)` for the one `t` that puts it on the surface.
/// That is found by bisection.
fn nearest_on_ellipsoid(point: Vec3, radii: Vec3) -> Vec3 {
    if radii.max_element() < 1.001 * radii.min_element() {
        return point.normalize_or(Vec3::Y) * radii;
    }
    let size = radii.max_element();
    // Off the planes of symmetry, where the answer need not be unique.
    let (at, squares) = ((point.abs() / size).max(Vec3::splat(1e-4)), (radii / size).powf(2.0));
    let scaled = at * radii / size;
    let on_unit_sphere = |shift: f32| scaled / (squares - squares.min_element() + shift);
    let (mut low, mut high) = (scaled[radii.min_position()], scaled.length());
    for _ in 0..20 {
        let middle = (low * high).sqrt();
        *if on_unit_sphere(middle).length_squared() > 1.0 { &mut low } else { &mut high } = middle;
    }
    (on_unit_sphere(high).normalize_or(Vec3::Y) * radii).copysign(point)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_point_of_an_ellipsoid_is_nearer_than_the_one_found() {
        let radii = Vec3::new(3.0, 0.5, 1.2);
        let ball = Sphere::new(1.0).mesh().uv(120, 80);
        let surface = ball.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        for point in
            [Vec3::ZERO, Vec3::X, Vec3::X * -9.0, Vec3::new(2.0, 2.0, -1.0), Vec3::splat(0.2)]
        {
            let found = nearest_on_ellipsoid(point, radii);
            let least = surface.iter().map(|&at| (Vec3::from(at) * radii).distance(point));
            assert!(((found / radii).length() - 1.0).abs() < 1e-4);
            assert!(found.distance(point) <= least.fold(f32::MAX, f32::min) + 1e-3, "{point}");
        }
    }
}
