//! Recognises the shapes that patterns and borders treat specially.

use core::f32::consts::{PI, SQRT_2};

use bevy::{camera::primitives::MeshAabb, platform::collections::HashMap, prelude::*};

use crate::model::{
    attributes::Attribute,
    sampler::SurfaceSampler,
    vertices::{Triangles, deforms, longest_edge, weld},
};

/// Only this many triangles are read for a mesh's area.
const MAX_MEASURED: usize = 1 << 13;
const ELLIPSOID_RINGS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub(crate) enum FormKind {
    #[default]
    Other = 0,
    /// A sphere, or part of one.
    Round = 1,
    Box = 2,
    Rectangle = 3,
    Disc = 4,
    /// Flat, with an outline that is not known.
    Sheet = 5,
}
crate::shader_checks::same_in_shader!(
    "../shaders/inputs.wesl": FORM_ROUND = FormKind::Round as u32, FORM_BOX = FormKind::Box as u32,
    FORM_RECTANGLE = FormKind::Rectangle as u32, FORM_DISC = FormKind::Disc as u32,
);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Form {
    pub kind: FormKind,
    pub center: Vec3,
    /// For a round form, the radius in each component.
    pub half_size: Vec3,
    /// A whole sphere, whose far side is hidden from anyone outside it.
    pub is_closed: bool,
    /// Some corner has several normals, so moving along them would open the surface.
    pub has_creases: bool,
    /// The mesh is all of this shape and no more, so rays need not meet its triangles.
    pub is_exact: bool,
    /// Of its triangles. 0 if it is not known.
    pub longest_edge: f32,
}

impl Form {
    pub fn of(mesh: &Mesh) -> Self {
        let form = Self::by_vertices(mesh);
        let area = Triangles::of(mesh).map(|all| SurfaceSampler::new(&all, MAX_MEASURED).area());
        let has_its_area =
            area.zip(form.area()).is_some_and(|(own, ideal)| (own / ideal - 1.0).abs() < 0.02);
        let edges = Triangles::of(mesh).filter(|all| all.count <= 4 * MAX_MEASURED).map(|all| {
            let triangles = (0..all.count).filter_map(|number| all.get(number));
            triangles.map(|(_, triangle)| longest_edge(&triangle)).fold(0.0, f32::max)
        });
        let is_exact = !deforms(mesh) && has_its_area;
        Self { is_exact, longest_edge: edges.unwrap_or(0.0), ..form }
    }

    /// The mesh of [`ellipsoid`](Self::ellipsoid), for radii of 1.
    pub fn ellipsoid_mesh() -> Mesh {
        Sphere::new(1.0).mesh().uv(2 * ELLIPSOID_RINGS, ELLIPSOID_RINGS)
    }

    pub fn ellipsoid(center: Vec3, half_size: Vec3) -> Self {
        Self {
            kind: FormKind::Round,
            center,
            half_size,
            is_closed: true,
            has_creases: false,
            is_exact: true,
            longest_edge: half_size.max_element() * SQRT_2 * PI / ELLIPSOID_RINGS as f32,
        }
    }

    /// Of the ideal shape.
    fn area(&self) -> Option<f32> {
        let faces = self.half_size.dot(self.half_size.yzx());
        match self.kind {
            FormKind::Round => self.is_closed.then_some(4.0 * PI * faces / 3.0),
            FormKind::Box => Some(8.0 * faces),
            FormKind::Rectangle => Some(4.0 * faces),
            FormKind::Disc => Some(PI * faces),
            FormKind::Other | FormKind::Sheet => None,
        }
    }

    fn by_vertices(mesh: &Mesh) -> Self {
        let bounds = mesh.get_aabb().unwrap_or_default();
        let (center, half_size) = (Vec3::from(bounds.center), Vec3::from(bounds.half_extents));
        let positions = &Attribute::positions(mesh).map_or_default(Attribute::to_vec);
        let normals = &Attribute::normals(mesh).map_or_default(Attribute::to_vec);

        let has_creases = has_creases(positions, normals, half_size.max_element());

        let thin = half_size.cmplt(Vec3::splat(half_size.max_element() * 1e-3));
        let mut spans = positions
            .iter()
            .map(|&position| Vec3::select(thin, Vec3::ZERO, (position - center) / half_size).abs());
        let kind = if thin.any() {
            let has_corners = (0..8).all(|corner| {
                let sides = Vec3::select(
                    BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0),
                    half_size,
                    -half_size,
                );
                positions.iter().any(|&position| {
                    position.distance(center + sides) < 0.02 * half_size.max_element()
                })
            });
            if has_corners || positions.is_empty() {
                FormKind::Rectangle
            } else if positions.len() >= 12 && spans.all(|span| span.length() < 1.02) {
                FormKind::Disc
            } else {
                FormKind::Sheet
            }
        } else if let Some((center, radius)) = fit_sphere(positions, normals) {
            let is_closed = half_size.min_element() > 0.97 * radius;
            return Self {
                kind: FormKind::Round,
                center,
                half_size: Vec3::splat(radius),
                is_closed,
                has_creases,
                ..default()
            };
        } else if spans.clone().any(|span| span.min_element() > 0.99)
            && spans.all(|span| span.max_element() > 0.99)
        {
            FormKind::Box
        } else {
            FormKind::Other
        };
        Self { kind, center, half_size, has_creases, ..default() }
    }

    /// The same form in field space.
    pub fn scaled(self, scale: Vec3) -> Self {
        let longest_edge = self.longest_edge * scale.max_element();
        Self {
            center: self.center * scale,
            half_size: self.half_size * scale,
            longest_edge,
            ..self
        }
    }

    /// A sphere that is stretched far has no use for a sphere's patterns.
    pub fn kind_for_patterns(&self) -> FormKind {
        let is_stretched = self.half_size.max_element() > 1.501 * self.half_size.min_element();
        if self.kind == FormKind::Round && is_stretched { FormKind::Other } else { self.kind }
    }

    /// Of a sphere round its centre that holds it.
    pub fn radius(&self) -> f32 {
        if self.kind == FormKind::Round {
            self.half_size.max_element()
        } else {
            self.half_size.length()
        }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.kind, FormKind::Rectangle | FormKind::Disc | FormKind::Sheet)
    }

    /// The nearest and the farthest that the surface can be from `point`.
    pub fn distances_from(&self, point: Vec3) -> (f32, f32) {
        let offset = (point - self.center).abs();
        if self.kind == FormKind::Round {
            let (inner, outer) = (self.half_size.min_element(), self.half_size.max_element());
            let distance = offset.length();
            return ((inner - distance).max(distance - outer).max(0.0), distance + outer);
        }
        ((offset - self.half_size).max(Vec3::ZERO).length(), (offset + self.half_size).length())
    }
}

/// A mesh whose data is only on the GPU may have them, and so may one too large to search in a frame.
fn has_creases(positions: &[Vec3], normals: &[Vec3], size: f32) -> bool {
    let mut first_normals = HashMap::new();
    normals.is_empty()
        || normals.len() > 8 * MAX_MEASURED
        || positions.iter().zip(normals).any(|(&position, &normal)| {
            let first = *first_normals.entry(weld(position, size)).or_insert(normal);
            !first.abs_diff_eq(normal, 1e-3)
        })
}

/// The point nearest to all the normals' lines, if most vertices lie on a sphere around it. Most
/// rather than all, because a dome may have a floor.
fn fit_sphere(positions: &[Vec3], normals: &[Vec3]) -> Option<(Vec3, f32)> {
    let vertices: Vec<(Vec3, Vec3)> = (positions.iter().zip(normals))
        .step_by(positions.len() / 512 + 1)
        .map(|(&position, &normal)| (position, normal.normalize_or_zero()))
        .collect();
    let not_floor = || vertices.iter().filter(|(_, normal)| normal.y > -0.9999);
    let (mut across_sum, mut position_sum) = (Mat3::ZERO, Vec3::ZERO);
    for &(position, normal) in not_floor() {
        let along = Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        across_sum += Mat3::IDENTITY - along;
        position_sum += (Mat3::IDENTITY - along) * position;
    }
    let center = across_sum.inverse() * position_sum;
    let count = not_floor().count();
    let radius =
        not_floor().map(|(position, _)| position.distance(center)).sum::<f32>() / count as f32;
    let on_sphere = not_floor().filter(|&&(position, normal)| {
        let offset = (position - center) / radius;
        (offset.length() - 1.0).abs() < 0.05 && offset.dot(normal).abs() > 0.9
    });
    (on_sphere.count() * 10 > count * 9).then_some((center, radius))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primitives_are_recognised() {
        for (mesh, kind) in [
            (Mesh::from(Sphere::new(0.01)), FormKind::Round),
            (Sphere::new(40.0).mesh().uv(32, 18), FormKind::Round),
            (Cuboid::new(1.0, 1.0, 1.0).into(), FormKind::Box),
            (Rectangle::new(3.0, 1.0).into(), FormKind::Rectangle),
            (Plane3d::default().mesh().subdivisions(9).build(), FormKind::Rectangle),
            (Circle::new(2.0).into(), FormKind::Disc),
            (RegularPolygon::new(1.0, 6).into(), FormKind::Sheet),
            (Capsule3d::new(0.5, 1.0).into(), FormKind::Other),
            (Cylinder::new(1.0, 2.0).into(), FormKind::Other),
            (Torus::default().into(), FormKind::Other),
        ] {
            assert_eq!(Form::of(&mesh).kind, kind);
        }
    }

    #[test]
    fn a_dome_has_the_centre_of_its_sphere() {
        let center = Vec3::new(1.0, 2.0, 3.0);
        let sphere = Mesh::from(Sphere::new(2.0)).translated_by(center);
        let vertices = Attribute::positions(&sphere).unwrap().to_vec().into_iter();
        let (positions, normals): (Vec<Vec3>, Vec<Vec3>) = vertices
            .zip(Attribute::normals(&sphere).unwrap().to_vec())
            .filter(|(_, normal)| normal.y >= 0.0)
            .unzip();
        let (found, radius) = fit_sphere(&positions, &normals).unwrap();
        assert!(found.distance(center) < 0.01 && (radius - 2.0).abs() < 0.01);
    }
}
