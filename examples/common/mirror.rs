//! Polishes the stage's floor. A second camera, below it, draws what it reflects.

use bevy::{
    camera::{Hdr, RenderTarget},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::{AsBindGroup, TextureFormat},
    shader::ShaderRef,
};

use super::{orbit::Orbit, stage::Floor};

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Polish {
    #[texture(100)]
    #[sampler(101)]
    reflection: Handle<Image>,
}

impl MaterialExtension for Polish {
    fn fragment_shader() -> ShaderRef {
        "shaders/polished_floor.wesl".into()
    }
}

type Polished = ExtendedMaterial<StandardMaterial, Polish>;

#[derive(Component)]
struct Mirror(Handle<Polished>);

pub fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<Polished>::default())
        .add_systems(PostStartup, polish)
        .add_systems(Update, (follow.after(super::orbit::orbit), resize));
}

fn reflection(size: UVec2) -> Image {
    Image::new_target_texture(size.x, size.y, TextureFormat::Rgba16Float, None)
}

fn polish(
    mut commands: Commands,
    floor: Single<(Entity, &MeshMaterial3d<StandardMaterial>), With<Floor>>,
    fog: Single<&DistanceFog>,
    plain: Res<Assets<StandardMaterial>>,
    mut polished: ResMut<Assets<Polished>>,
    mut images: ResMut<Assets<Image>>,
) {
    let (floor, material) = *floor;
    let reflection = images.add(reflection(UVec2::splat(8)));
    let base =
        StandardMaterial { reflectance: 0.0, ..plain.get(material).cloned().unwrap_or_default() };
    let material =
        polished.add(Polished { base, extension: Polish { reflection: reflection.clone() } });
    commands
        .entity(floor)
        .remove::<MeshMaterial3d<StandardMaterial>>()
        .insert(MeshMaterial3d(material.clone()));
    commands.spawn((
        (Mirror(material), Camera3d::default(), RenderTarget::from(reflection), fog.clone()),
        Camera { order: -1, invert_culling: true, ..default() },
        (Hdr, Tonemapping::None, DebandDither::Disabled, Msaa::Off),
    ));
}

fn follow(
    viewer: Single<(&Transform, &Projection), With<Orbit>>,
    mirror: Single<(&mut Transform, &mut Projection), (With<Mirror>, Without<Orbit>)>,
) {
    let ((eye, lens), (mut transform, mut projection)) = (*viewer, mirror.into_inner());
    let world_from_view = Mat4::from_scale(vec3(1.0, -1.0, 1.0)) * eye.to_matrix();
    *transform = Transform::from_matrix(world_from_view);
    if let Projection::Perspective(lens) = lens {
        // The floor is its near plane, so that it sees nothing that is buried.
        let near_clip_plane = world_from_view.transpose() * vec4(0.0, 1.0, 0.0, -0.002);
        *projection = PerspectiveProjection { near_clip_plane, ..lens.clone() }.into();
    }
}

fn resize(
    viewer: Single<&Camera, With<Orbit>>,
    mirror: Single<(&Mirror, &Camera, &mut RenderTarget)>,
    mut polished: ResMut<Assets<Polished>>,
    mut images: ResMut<Assets<Image>>,
) {
    let (Mirror(material), camera, mut target) = mirror.into_inner();
    // It is blurred, so half the size will do.
    if let Some(size) = viewer.physical_viewport_size().map(|size| (size / 2).max(UVec2::ONE))
        && camera.physical_viewport_size() != Some(size)
        && let Some(mut material) = polished.get_mut(material)
    {
        material.extension.reflection = images.add(reflection(size));
        *target = material.extension.reflection.clone().into();
    }
}
