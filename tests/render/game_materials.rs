//! Materials of the kinds that Bevy's own shader examples have.

use bevy::{
    mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef},
    pbr::{ExtendedMaterial, MaterialExtension, MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::*,
    shader::ShaderRef,
};

const WAVY: &str = "../tests/render/shaders/wavy.wesl";
const OWN_LAYOUT: &str = "../tests/render/shaders/own_layout.wesl";

pub fn plugin(app: &mut App) {
    app.add_plugins((
        MaterialPlugin::<Wavy>::default(),
        MaterialPlugin::<OwnLayout>::default(),
        MaterialPlugin::<Tagged>::default(),
        MaterialPlugin::<Outline>::default(),
    ));
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct Wavy {}

impl Material for Wavy {
    fn vertex_shader() -> ShaderRef {
        WAVY.into()
    }

    fn fragment_shader() -> ShaderRef {
        WAVY.into()
    }
}

/// Bevy's lighting on a vertex shader of the game's.
pub type Swaying = ExtendedMaterial<StandardMaterial, Sway>;

#[derive(Asset, AsBindGroup, Clone, Default, Reflect)]
pub struct Sway {}

impl MaterialExtension for Sway {
    fn vertex_shader() -> ShaderRef {
        WAVY.into()
    }
}

pub const SHADE: MeshVertexAttribute =
    MeshVertexAttribute::new("Shade", 70_001, VertexFormat::Float32);

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct OwnLayout {}

impl Material for OwnLayout {
    fn vertex_shader() -> ShaderRef {
        OWN_LAYOUT.into()
    }

    fn fragment_shader() -> ShaderRef {
        OWN_LAYOUT.into()
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let attributes =
            [Mesh::ATTRIBUTE_POSITION.at_shader_location(3), SHADE.at_shader_location(4)];
        descriptor.vertex.buffers = vec![layout.0.get_layout(&attributes)?];
        Ok(())
    }
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct Tagged {}

impl Material for Tagged {
    fn fragment_shader() -> ShaderRef {
        "../tests/render/shaders/tagged.wesl".into()
    }
}

/// Magenta back faces, with no part in the prepass.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub struct Outline {}

impl Material for Outline {
    fn enable_prepass() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = Some(Face::Front);
        Ok(())
    }
}
