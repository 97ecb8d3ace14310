//! Opens scenes of format version 1, which can hold components that no longer exist. Each is read,
//! has its effect undone, and is removed.

use bevy::{mesh::MeshTag, prelude::*};
use serde::{Deserialize, de::IgnoredAny};

use crate::frame::{
    activity,
    schedule::{Stage, Turn},
};

/// Kept a camera from being given a depth prepass.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_material_fx"]
struct NoAutoDepthPrepass;

/// On a mesh saved during an effect, whose `MeshTag` then held a row of the table.
#[derive(Component, Clone, Copy, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_material_fx"]
struct DisplacedTag {
    game: Option<u32>,
    ours: u32,
}

/// The material of an emitter of embers, which was then an entity.
#[derive(Component, Clone, Deserialize, Reflect)]
#[reflect(opaque, type_path = false, Component, Clone, Deserialize)]
#[serde(transparent)]
struct EmitterMaterial(IgnoredAny);

impl TypePath for EmitterMaterial {
    fn type_path() -> &'static str {
        "bevy_pbr::mesh_material::MeshMaterial3d<bevy_material_fx::Dissolving<bevy_material_fx::dissolve::embers::EmberBase>>"
    }

    fn short_type_path() -> &'static str {
        "MeshMaterial3d<Dissolving<EmberBase>>"
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<NoAutoDepthPrepass>()
        .register_type::<DisplacedTag>()
        .register_type::<EmitterMaterial>()
        .add_plugins(activity::wake_for::<EmitterMaterial>)
        .add_systems(Stage::Claim, despawn_emitters.in_set(Turn::First))
        .add_observer(|loaded: On<Add, NoAutoDepthPrepass>, mut commands: Commands| {
            commands.entity(loaded.entity).try_remove::<NoAutoDepthPrepass>();
        })
        // A scene's components arrive one by one, in either order.
        .add_observer(restore_tag::<DisplacedTag>)
        .add_observer(restore_tag::<MeshTag>);
}

/// Not from an observer, because the scene goes on writing to the entity.
fn despawn_emitters(mut commands: Commands, emitters: Query<Entity, With<EmitterMaterial>>) {
    for emitter in &emitters {
        commands.entity(emitter).try_despawn();
    }
}

fn restore_tag<C: Component>(
    loaded: On<Add, C>,
    meshes: Query<(&DisplacedTag, &MeshTag)>,
    mut commands: Commands,
) {
    let Ok((displaced, tag)) = meshes.get(loaded.entity) else {
        return;
    };
    let mut mesh = commands.entity(loaded.entity);
    mesh.try_remove::<DisplacedTag>();
    // Any other tag is one that the game set after ours.
    if tag.0 == displaced.ours {
        match displaced.game {
            Some(own) => mesh.try_insert(MeshTag(own)),
            None => mesh.try_remove::<MeshTag>(),
        };
    }
}
