//! Sparks, ash and flakes shed by a dissolve's edge.
//!
//! No particle is simulated. An emitter draws a fixed set of surface samples, and its row holds the
//! recent history of the progress. The vertex shader looks up when that passed each sample's mask
//! value, which is the ember's age.

mod clearing;
mod emitter;
mod samples;
mod spawn;
mod timeline;

use bevy::{
    asset::uuid::uuid,
    prelude::*,
    render::render_resource::*,
    shader::{ShaderRef, load_shader_library},
};

use super::{Dissolving, EmberKind, Embers, derived, warm_up::check_tickets};
use crate::{engine::glow, frame::schedule::Stage, model::cache::MeshCache};

pub use clearing::ClearParticles;
pub(super) use emitter::follow_parts;
pub(super) use spawn::Shedding;

crate::shader_numbers::same_in_shader!("embers.wgsl": SPARK = EmberKind::Spark as u32, FLAKE = EmberKind::Flake as u32);

/// Embers are a `Dissolving<EmberBase>`, which gives them the same mask as the surface.
#[derive(Asset, AsBindGroup, Clone, Copy, PartialEq, Eq, Hash, TypePath)]
#[bind_group_data(EmberBase)]
pub(super) struct EmberBase {
    /// Whether they hide what is behind them.
    covers: bool,
}

impl From<&Self> for EmberBase {
    fn from(base: &Self) -> Self {
        *base
    }
}

impl EmberBase {
    const ADDING: AssetId<Self> =
        AssetId::Uuid { uuid: uuid!("5d0b6f0e-8a57-4c0b-9f43-2f1f6c9a7e01") };
    const COVERING: AssetId<Self> =
        AssetId::Uuid { uuid: uuid!("5d0b6f0e-8a57-4c0b-9f43-2f1f6c9a7e02") };

    fn id_for(kind: EmberKind) -> AssetId<Self> {
        if kind == EmberKind::Spark { Self::ADDING } else { Self::COVERING }
    }
}

const SHADER: &str = "embedded://bevy_material_fx/dissolve/embers/embers.wgsl";

impl Material for EmberBase {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _pipeline: &bevy::pbr::MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _layout: &bevy::mesh::MeshVertexBufferLayoutRef,
        key: bevy::pbr::MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        glow::specialize(descriptor, key.mesh_key, key.bind_group_data.covers);
        crate::engine::particles::specialize(descriptor);
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "embers.wgsl");
    app.init_asset::<EmberBase>()
        .init_resource::<emitter::Emitters>()
        .init_resource::<emitter::JustVanished>()
        // A scene of format version 1 can hold an emitter, which was then an entity.
        .add_observer(
            |saved: On<Add, MeshMaterial3d<Dissolving<EmberBase>>>, mut commands: Commands| {
                commands.entity(saved.entity).try_despawn();
            },
        )
        .add_plugins(clearing::plugin)
        .add_observer(emitter::note_vanished)
        .add_plugins((derived::plugin::<EmberBase>, MeshCache::<samples::Surface>::plugin))
        .add_systems(Stage::Release, emitter::drop_spent)
        .add_systems(Stage::Claim, spawn::spawn_emitters)
        .add_systems(Stage::Gate, emitter::hold_for_emitters.after(check_tickets));
    app.sub_app_mut(bevy::render::RenderApp).add_systems(
        ExtractSchedule,
        emitter::extract.in_set(crate::engine::sorting::GlowExtraction),
    );
    let mut bases = app.world_mut().resource_mut::<Assets<EmberBase>>();
    for (id, covers) in [(EmberBase::ADDING, false), (EmberBase::COVERING, true)] {
        bases.insert(id, EmberBase { covers }).expect("an id that is a UUID is always valid");
    }
}
