//! Which way each vertex must move to take a surface outward without opening it.

use bevy::{mesh::morph::MorphAttributes, platform::collections::HashMap, prelude::*};

use super::{
    attributes::Attribute,
    vertices::{morph_targets, weld},
};

/// The most that a sharp corner sticks out, in thicknesses.
pub(crate) const MAX_MITRE: f32 = 2.0;

/// A copy of what is needed of a mesh, so that the work can be done on another thread.
pub(crate) struct Vertices {
    positions: Vec<Vec3>,
    /// Empty if it has none.
    normals: Vec<Vec3>,
    pub morphs: Vec<MorphAttributes>,
}

impl Vertices {
    /// `None` if they are only on the GPU.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        let positions =
            Attribute::positions(mesh).map(Attribute::to_vec).filter(|all| !all.is_empty())?;
        Some(Self {
            positions,
            normals: Attribute::normals(mesh).map_or_default(Attribute::to_vec),
            morphs: morph_targets(mesh).to_vec(),
        })
    }

    /// What it costs to inflate them.
    pub fn count(&self) -> usize {
        self.positions.len() + self.morphs.len()
    }

    /// With no normal, a vertex moves away from `center`.
    fn with_normals(&self, center: Vec3) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.positions.iter().enumerate().map(move |(index, &position)| {
            let normal = self.normals.get(index).copied().unwrap_or(position - center);
            (position, normal.normalize_or_zero())
        })
    }
}

/// For one thickness. Vertices that lie on each other have the same offset.
pub(crate) struct Inflation {
    pub offsets: Vec<Vec3>,
    /// What each morph target adds to them, in the order of the mesh's own targets.
    pub morph_offsets: Vec<Vec3>,
}

/// The normals of the vertices at one place.
#[derive(Clone)]
struct Corner {
    sum: Vec3,
    outer_products: Mat3,
    count: f32,
}

impl Corner {
    const EMPTY: Self = Self { sum: Vec3::ZERO, outer_products: Mat3::ZERO, count: 0.0 };

    fn add(&mut self, normal: Vec3) {
        self.sum += normal;
        self.outer_products +=
            Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        self.count += 1.0;
    }

    /// What moves each face by as nearly 1 as can be: a least-squares fit, damped so that a flat
    /// corner has an answer. `None` where faces lie back to back.
    fn offset(&self) -> Option<Vec3> {
        let damped = self.outer_products + Mat3::IDENTITY * (0.02 * self.count);
        let direction = damped.inverse() * self.sum;
        let offset = direction * (self.count / direction.dot(self.sum));
        (self.sum.length() > 0.02 * self.count).then(|| offset.clamp_length_max(MAX_MITRE))
    }
}

/// For meshes that lie in one space. They are welded to each other too, since a model is split
/// into meshes wherever its material changes.
pub(crate) fn inflate(meshes: &[Vertices]) -> Vec<Inflation> {
    let positions = meshes.iter().flat_map(|mesh| &mesh.positions).copied();
    let (min, max) = (positions.filter(|at| at.is_finite()))
        .fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let (center, size) = (min.midpoint(max), (max - min).max_element());

    let (mut numbers, mut corners) = (HashMap::new(), Vec::new());
    let mut join_corner = |(position, normal): (Vec3, Vec3)| {
        let number = *numbers.entry(weld(position - center, size)).or_insert(corners.len());
        corners.resize(numbers.len(), Corner::EMPTY);
        corners[number].add(normal);
        number
    };
    let corners_of: Vec<Vec<usize>> = (meshes.iter())
        .map(|mesh| mesh.with_normals(center).map(&mut join_corner).collect())
        .collect();

    let mut turns = vec![Vec4::ZERO; corners.len()];
    let inflation_of = |(mesh, corner_of): (&Vertices, &Vec<usize>)| {
        let offsets = (mesh.with_normals(center).zip(corner_of))
            .map(|((_, normal), &corner)| corners[corner].offset().unwrap_or(normal));
        let mut morph_offsets = Vec::with_capacity(mesh.morphs.len());
        for target in mesh.morphs.chunks_exact(corner_of.len()) {
            corner_of.iter().for_each(|&corner| turns[corner] = Vec4::ZERO);
            for (morph, &corner) in target.iter().zip(corner_of) {
                turns[corner] += morph.normal.extend(1.0);
            }
            morph_offsets.extend(corner_of.iter().map(|&corner| turns[corner].project()));
        }
        Inflation { offsets: offsets.collect(), morph_offsets }
    };
    meshes.iter().zip(&corners_of).map(inflation_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_of_six_meshes_grows_by_one_on_every_side() {
        let faces = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z].map(|out| {
            Vertices::of(&Mesh::from(Plane3d::new(out, Vec2::ONE)).translated_by(out)).unwrap()
        });
        for (face, inflation) in faces.iter().zip(inflate(&faces)) {
            for (&corner, offset) in face.positions.iter().zip(inflation.offsets) {
                assert!(offset.abs_diff_eq(corner, 1e-3), "{offset} at {corner:?}");
            }
        }
    }

    #[test]
    fn both_sides_of_a_card_move_apart() {
        let mut card = Mesh::from(Plane3d::new(Vec3::Y, Vec2::ONE));
        card.merge(&Plane3d::new(Vec3::NEG_Y, Vec2::ONE).into()).unwrap();
        let card = [Vertices::of(&card).unwrap()];
        let normals = card[0].normals.clone();
        assert_eq!(inflate(&card)[0].offsets, normals);
    }
}
