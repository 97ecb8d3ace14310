//! Spreads points evenly over a mesh's area.

use bevy::{mesh::PrimitiveTopology, prelude::*};

use super::vertices::vectors;

pub(crate) struct SurfaceSampler<'a> {
    positions: &'a [[f32; 3]],
    triangles: Vec<Triangle>,
}

pub(crate) struct SurfacePoint {
    pub position: Vec3,
    /// The vertices of its triangle.
    pub corners: [usize; 3],
    /// The weight of each.
    pub shares: Vec3,
}

impl<'a> SurfaceSampler<'a> {
    /// `None` if the vertices are only on the GPU.
    pub fn new(mesh: &'a Mesh) -> Option<Self> {
        Some(Self {
            positions: vectors(mesh, Mesh::ATTRIBUTE_POSITION)?,
            triangles: triangles(mesh)?,
        })
    }

    pub fn area(&self) -> f32 {
        self.triangles.last().map_or(0.0, |last| last.area_so_far)
    }

    /// The vertices of each.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [usize; 3]> {
        self.triangles.iter().map(|triangle| triangle.corners)
    }

    /// However many points are taken from number 0 on, they are evenly spread.
    pub fn point(&self, number: u32) -> Option<SurfacePoint> {
        // Roberts' R3 sequence.
        let [pick, u, v] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9]
            .map(|step: f64| (0.5 + step * f64::from(number)).fract() as f32);
        let area_before = pick * self.area();
        let index = self.triangles.partition_point(|triangle| triangle.area_so_far < area_before);
        let corners = self.triangles.get(index)?.corners;
        let shares = Vec3::new(1.0 - u.sqrt(), u.sqrt() * (1.0 - v), u.sqrt() * v);
        let position =
            Mat3::from_cols_array_2d(&corners.map(|corner| self.positions[corner])) * shares;
        Some(SurfacePoint { position, corners, shares })
    }
}

struct Triangle {
    corners: [usize; 3],
    area_so_far: f32,
}

fn triangles(mesh: &Mesh) -> Option<Vec<Triangle>> {
    let positions = vectors(mesh, Mesh::ATTRIBUTE_POSITION)?;
    let indices: Vec<usize> = match mesh.try_indices_option().ok()? {
        Some(indices) => indices.iter().collect(),
        None => (0..positions.len()).collect(),
    };
    let stride = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => 3,
        PrimitiveTopology::TriangleStrip => 1,
        _ => return Some(Vec::new()),
    };
    let mut total = 0.0_f64;
    let triangles = indices.windows(3).step_by(stride).filter_map(|corners| {
        let corners: [usize; 3] = corners.try_into().ok()?;
        let [a, b, c] = corners.map(|corner| positions.get(corner).copied().map(Vec3::from));
        let area = Triangle3d::new(a?, b?, c?).area();
        total += f64::from(Some(area).filter(|area| area.is_finite())?);
        Some(Triangle { corners, area_so_far: total as f32 })
    });
    Some(triangles.collect())
}
