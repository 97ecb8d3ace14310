//! A server that has meshes and transforms, for tests of where shields are.

use bevy::{ecs::system::RunSystemOnce, mesh::MeshPlugin, prelude::*};
use bevy_material_fx::prelude::*;

use crate::{figure, server_with, step};

pub struct Level(pub App);

impl Level {
    pub fn new() -> Self {
        let mut app = server_with((AssetPlugin::default(), TransformPlugin, MeshPlugin));
        app.init_asset::<StandardMaterial>();
        crate::mannequin::plugin(&mut app);
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn step(&mut self, seconds: f32) {
        step(&mut self.0, seconds);
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world().entity_mut(entity).insert(bundle);
    }

    pub fn mesh(&mut self, mesh: impl Into<Mesh>, at: Transform) -> Entity {
        let mesh = Mesh3d(self.world().add_asset(mesh.into()));
        self.world().spawn((mesh, at)).id()
    }

    pub fn field(&mut self, mesh: impl Into<Mesh>, at: Transform) -> Entity {
        let field = self.mesh(mesh, at);
        self.insert(field, MeshMaterial3d::<ForceFieldMaterial>::default());
        field
    }

    pub fn figure(&mut self) -> Entity {
        let figure = self.world().resource::<figure::Figure>().clone();
        let root = figure.spawn(&mut self.world().commands(), Transform::IDENTITY);
        self.world().flush();
        root
    }

    pub fn cast(&mut self, from: impl Into<Vec3>, toward: Vec3) -> Option<ForceFieldRayHit> {
        let ray = Ray3d::new(from.into(), Dir3::new(toward).unwrap());
        self.world().run_system_once(move |mut fields: ForceFieldRayCast| fields.cast(ray)).unwrap()
    }

    /// The distance to each wall along a ray, found by casting on from the last.
    pub fn walls(&mut self, from: impl Into<Vec3>, toward: Vec3) -> Vec<f32> {
        let (from, mut found) = (from.into(), Vec::new());
        let mut start = from;
        while let Some(hit) = self.cast(start, toward).filter(|_| found.len() < 20) {
            found.push(hit.point.distance(from));
            start = hit.point;
        }
        found
    }

    #[track_caller]
    pub fn expect_walls(&mut self, from: impl Into<Vec3>, toward: Vec3, expected: &[f32]) {
        let found = self.walls(from, toward);
        let are_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02);
        assert!(
            found.len() == expected.len() && are_near,
            "found {found:?}, expected {expected:?}"
        );
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// The upper half of a sphere.
pub fn dome(radius: f32) -> Mesh {
    let mut ball = Sphere::new(radius)
        .mesh()
        .uv(64, 32)
        .rotated_by(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    let upper = ball.indices().unwrap().iter().take(ball.indices().unwrap().len() / 2);
    let upper = bevy::mesh::Indices::U32(upper.map(|index| index as u32).collect());
    ball.insert_indices(upper);
    ball.with_duplicated_vertices()
}
