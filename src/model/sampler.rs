//! Spreads points evenly over a mesh's area.

use bevy::prelude::*;

use super::vertices::{Triangles, stratified};

pub(crate) struct SurfaceSampler {
    /// The numbers of the triangles that points are taken from, each with the area up to its end.
    chosen: Vec<(u32, f32)>,
    /// How many of the mesh's triangles each of them stands for.
    weight: f32,
}

pub(crate) struct SurfacePoint {
    pub position: Vec3,
    /// The vertices of its triangle.
    pub corners: [usize; 3],
    /// The barycentric weight of each.
    pub shares: Vec3,
}

impl SurfaceSampler {
    /// Reads at most `most` of the triangles, spread over the mesh.
    pub fn new(triangles: &Triangles, most: usize) -> Self {
        let numbers = stratified(triangles.count, most);
        let weight = triangles.count as f32 / numbers.len().max(1) as f32;
        let mut total = 0.0_f64;
        let chosen = numbers.filter_map(|number| {
            let area = triangles.get(number)?.1.area();
            total += f64::from(Some(area).filter(|area| area.is_finite())?);
            Some((number as u32, total as f32))
        });
        Self { chosen: chosen.collect(), weight }
    }

    /// How many triangles it has read.
    pub fn cost(&self) -> usize {
        self.chosen.len()
    }

    pub fn area(&self) -> f32 {
        self.chosen.last().map_or(0.0, |(_, area)| area * self.weight)
    }

    /// However many points are taken from number 0 on, they are evenly spread.
    pub fn point(&self, triangles: &Triangles, number: u32) -> Option<SurfacePoint> {
        // Roberts' R3 sequence.
        let [pick, u, v] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9]
            .map(|step: f64| (0.5 + step * f64::from(number)).fract() as f32);
        let area_before = pick * self.chosen.last()?.1;
        let index = self.chosen.partition_point(|(_, area)| *area < area_before);
        let (corners, triangle) = triangles.get(self.chosen.get(index)?.0 as usize)?;
        let [a, b, c] = triangle.vertices;
        let shares = Vec3::new(1.0 - u.sqrt(), u.sqrt() * (1.0 - v), u.sqrt() * v);
        let corners = corners.map(|corner| corner as usize);
        Some(SurfacePoint { position: Mat3::from_cols(a, b, c) * shares, corners, shares })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_of_a_dense_mesh_gives_its_area_and_covers_it_evenly() {
        let ball = Sphere::new(1.0).mesh().uv(400, 300);
        let triangles = Triangles::of(&ball).unwrap();
        let sampler = SurfaceSampler::new(&triangles, 2000);
        assert_eq!(sampler.cost(), 2000);
        assert!((sampler.area() / Sphere::new(1.0).area() - 1.0).abs() < 0.01);
        // On a sphere, equal slices have equal areas.
        for axis in Vec3::AXES {
            let points = (0..1000).map(|number| sampler.point(&triangles, number).unwrap());
            let in_cap = points.filter(|point| point.position.dot(axis) > 0.5).count();
            assert!((220..280).contains(&in_cap), "{in_cap} toward {axis}");
        }
    }
}
