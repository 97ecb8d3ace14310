//! Things that the scenes are built from.

use bevy::{
    camera::ScalingMode,
    light::CascadeShadowConfigBuilder,
    pbr::Lightmap,
    prelude::*,
    render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    },
};
use bevy_material_fx::{prelude::*, *};

use crate::studio::Studio;

pub const RED: Color = Color::linear_rgb(1.0, 0.0, 0.0);
pub const GREEN: Color = Color::linear_rgb(0.0, 1.0, 0.0);
pub const BLUE: Color = Color::linear_rgb(0.0, 0.0, 1.0);
pub const ORIGIN: Transform = Transform::IDENTITY;

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

pub fn orthographic(height: f32) -> Projection {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: height };
    OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
}

/// Sees `height` units of what is `distance` away.
pub fn perspective(height: f32, distance: f32) -> Projection {
    PerspectiveProjection { fov: 2.0 * (height / 2.0 / distance).atan(), ..default() }.into()
}

pub fn square(side: f32) -> Rectangle {
    Rectangle::from_length(side)
}

pub fn ball(radius: f32) -> Mesh {
    Sphere::new(radius).mesh().uv(64, 48)
}

pub fn flat(color: Color) -> StandardMaterial {
    StandardMaterial { base_color: color, unlit: true, ..default() }
}

/// A white field with everything turned off but its ripples, which are in world units.
pub fn blank_field() -> ForceFieldMaterial {
    ForceFieldMaterial {
        unit: LengthUnit::World,
        color: Color::WHITE,
        base_glow: 0.0,
        rim: Rim { intensity: 0.0, ..default() },
        contact: Contact { intensity: 0.0, ..default() },
        border: Border { intensity: 0.0, ..default() },
        seam: Seam { intensity: 0.0, ..default() },
        distortion: Distortion { strength: 0.0, ..default() },
        pattern: Pattern { kind: PatternKind::None, ..default() },
        ..default()
    }
}

/// Holes and nothing else.
pub fn bare_style() -> DissolveStyle {
    DissolveStyle {
        edge: Edge { width: 0.0, ..default() },
        scorch: Scorch { width: 0.0, ..default() },
        interior: Interior { tint: 0.0, ..default() },
        ..default()
    }
}

pub fn bare_shape(shape: DissolveShape) -> DissolveStyle {
    DissolveStyle { shape: DissolveShape { noise_amount: 0.0, ..shape }, ..bare_style() }
}

pub fn held(progress: f32, style: &DissolveStyle) -> Dissolve {
    Dissolve::at(progress).with_style(style.clone()).with_seed(1)
}

pub fn image(size: UVec2, format: TextureFormat, color: impl Fn(Vec2) -> Color) -> Image {
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(extent, TextureDimension::D2, format, default());
    image.data = Some(vec![0; (size.x * size.y * format.block_copy_size(None).unwrap()) as usize]);
    for (x, y) in (0..size.x).flat_map(|x| (0..size.y).map(move |y| (x, y))) {
        image
            .set_color_at(x, y, color((UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2()))
            .unwrap();
    }
    image
}

/// Dark grey on every side.
pub fn cube_map() -> Image {
    let size = Extent3d { width: 1, height: 1, depth_or_array_layers: 6 };
    let mut image =
        Image::new_fill(size, TextureDimension::D2, &[60; 4], TextureFormat::Rgba8Unorm, default());
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image
}

impl Studio {
    /// Turns the camera into a mirror's, which sees the same picture left for right.
    pub fn mirror_camera(&mut self) {
        self.get::<Camera>(self.camera).invert_culling = true;
        self.get::<Transform>(self.camera).scale.x = -1.0;
    }

    /// Three by three unit squares under one root. They differ only in their lightmaps.
    pub fn lightmapped_tiles(&mut self, place: Transform) -> Entity {
        let root = self.spawn((place, Visibility::default()));
        let mesh = Mesh::from(square(1.0))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![[0.5_f32; 2]; 4]);
        let material = StandardMaterial { lightmap_exposure: 1000.0, ..default() };
        let tile = (Mesh3d(self.add(mesh)), MeshMaterial3d(self.add(material)), ChildOf(root));
        for index in 0..9 {
            let light = |_| Color::hsl(index as f32 * 40.0, 1.0, 0.5);
            let image = self.add(image(UVec2::ONE, TextureFormat::Rgba8Unorm, light));
            let cell = at((index % 3 - 1) as f32, (index / 3 - 1) as f32, 0.0);
            self.spawn((tile.clone(), cell, Lightmap { image, ..default() }));
        }
        root
    }

    /// An unlit picture that fills the default view, behind everything.
    pub fn backdrop(&mut self, color: impl Fn(Vec2) -> Color) -> Entity {
        let texture = self.add(image(UVec2::splat(128), TextureFormat::Rgba16Float, color));
        let material = StandardMaterial { base_color_texture: Some(texture), ..flat(Color::WHITE) };
        self.mesh(square(4.0), material, at(0.0, 0.0, -3.0))
    }

    pub fn checkered_backdrop(&mut self) -> Entity {
        self.backdrop(|uv| {
            if (uv * 16.0).as_uvec2().element_sum() % 2 == 0 { Color::BLACK } else { Color::WHITE }
        })
    }

    pub fn sun(&mut self, toward: Vec3) -> Entity {
        // On OpenGL, wgpu takes a texture with one layer for a plain one, and Bevy binds an array.
        let num_cascades = if crate::studio::is_opengl() { 2 } else { 1 };
        self.spawn((
            DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder {
                num_cascades,
                first_cascade_far_bound: 12.9,
                minimum_distance: 7.0,
                maximum_distance: 13.0,
                ..default()
            }
            .build(),
            Transform::default().looking_to(toward, Vec3::Y),
        ))
    }

    /// A lit white wall at z = -2, and a sun that throws the shadow of (x, y, 0) on (x + 2, y).
    pub fn shadow_wall(&mut self) -> Entity {
        self.mesh(
            square(8.0),
            StandardMaterial { reflectance: 0.0, ..default() },
            at(0.0, 0.0, -2.0),
        );
        self.sun(Vec3::new(1.0, 0.0, -1.0))
    }

    /// What the default camera's line of sight through this place meets.
    pub fn cast(&mut self, at: Vec2) -> Option<ForceFieldRayHit> {
        let cast = |In(ray), mut fields: ForceFieldRayCast| fields.cast(ray);
        self.world().run_system_cached_with(cast, Ray3d::new(at.extend(10.0), Dir3::NEG_Z)).unwrap()
    }

    pub fn hit(&mut self, shield: Entity, x: f32, y: f32, z: f32) {
        self.world().trigger(ForceFieldHit::new(shield, Vec3::new(x, y, z)));
    }

    /// How many meshes the camera draws.
    pub fn drawn(&mut self) -> usize {
        let world = self.world();
        world
            .query_filtered::<&ViewVisibility, With<Mesh3d>>()
            .iter(world)
            .filter(|seen| seen.get())
            .count()
    }
}
