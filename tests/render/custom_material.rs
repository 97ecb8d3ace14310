//! A game's own materials.

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_material_fx::prelude::*;

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    holes_and_shadows_match_the_standard_material,
    a_vertex_shader_of_the_games_dissolves_in_each_meshs_look
];

/// The material of the `custom_material` example, with its shader.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct Toon {
    #[uniform(0)]
    pub color: LinearRgba,
}

impl Material for Toon {
    fn fragment_shader() -> ShaderRef {
        "shaders/toon.wesl".into()
    }
}

#[derive(Asset, AsBindGroup, Clone, Default, Reflect)]
struct Extension {
    #[uniform(100)]
    unused: Vec4,
}

impl MaterialExtension for Extension {}

type Extended = ExtendedMaterial<StandardMaterial, Extension>;

#[derive(Asset, AsBindGroup, Clone, Default, Reflect)]
#[bindless(index_table(range(50..52), binding(100)))]
struct BindlessExtension {
    #[texture(50)]
    #[sampler(51)]
    unused: Option<Handle<Image>>,
}

impl MaterialExtension for BindlessExtension {}

type Bindless = ExtendedMaterial<StandardMaterial, BindlessExtension>;

#[derive(Asset, AsBindGroup, Clone, Default, TypePath)]
pub struct Unregistered {}

impl Material for Unregistered {}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct OwnVertex {}

impl Material for OwnVertex {
    fn vertex_shader() -> ShaderRef {
        "../tests/render/shaders/own_vertex.wesl".into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins((MaterialPlugin::<Toon>::default(), DissolvePlugin::<Toon>::default()))
        .add_plugins(DissolvePlugin::<crate::game_materials::Tagged>::default())
        .add_plugins((MaterialPlugin::<Extended>::default(), DissolvePlugin::<Extended>::default()))
        .add_plugins((MaterialPlugin::<Bindless>::default(), DissolvePlugin::<Bindless>::default()))
        .add_plugins((
            MaterialPlugin::<OwnVertex>::default(),
            DissolvePlugin::<OwnVertex>::default(),
        ))
        .add_plugins(MaterialPlugin::<Unregistered>::default());
}

fn holes_and_shadows_match_the_standard_material(studio: &mut Studio) {
    fn picture(studio: &mut Studio, material: impl Material) -> Picture {
        studio.reset();
        studio.set_camera(bevy::core_pipeline::prepass::NormalPrepass);
        studio.shadow_wall();
        let caster = studio.mesh(square(1.8), material, at(-1.0, 0.0, 0.0));
        studio.insert(caster, held(0.4, &default()));
        studio.shoot()
    }
    let standard = picture(studio, flat(GREEN));
    assert!(standard.count(is_green) > 500 && standard.count(|color| color.x > 2.0) > 100);
    assert_near(
        standard.share(|at| within(0.8)(at - Vec2::X), |color| color.x > 0.3),
        0.4,
        0.08,
        "the shadow has holes",
    );
    // Facing the sun, the toon shader gives its colour as it is.
    assert!(picture(studio, Toon { color: GREEN.into() }).differences(&standard) < 5);
    let extended = picture(studio, Extended { base: flat(GREEN), extension: default() });
    assert!(extended.differences(&standard) < 5);
    let bindless = picture(studio, Bindless { base: flat(GREEN), extension: default() });
    assert!(bindless.differences(&standard) < 5);
}

fn a_vertex_shader_of_the_games_dissolves_in_each_meshs_look(studio: &mut Studio) {
    fn picture(studio: &mut Studio, material: impl Material) -> Picture {
        studio.reset();
        let shared =
            (Mesh3d(studio.add(Mesh::from(square(2.0)))), MeshMaterial3d(studio.add(material)));
        for (x, color) in [(-1.0, RED), (1.0, BLUE)] {
            let mut style = bare_style();
            (style.edge.width, style.edge.colors) = (0.3, vec![color]);
            studio.spawn((shared.clone(), at(x, 0.0, 0.0), held(0.4, &style)));
        }
        studio.shoot()
    }
    let standard = picture(studio, flat(GREEN));
    assert!(standard.count(is_red) > 500 && standard.count(is_blue) > 500);
    assert!(picture(studio, OwnVertex {}).differences(&standard) < 5);
}
