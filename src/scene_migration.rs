//! Opens scenes of format version 1, which can hold components that no longer exist. Each is read,
//! has its effect undone, and is removed.

use bevy::{mesh::MeshTag, prelude::*};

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

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<NoAutoDepthPrepass>()
        .register_type::<DisplacedTag>()
        .add_observer(|loaded: On<Add, NoAutoDepthPrepass>, mut commands: Commands| {
            commands.entity(loaded.entity).try_remove::<NoAutoDepthPrepass>();
        })
        // A scene's components arrive one by one, in either order.
        .add_observer(restore_tag::<DisplacedTag>)
        .add_observer(restore_tag::<MeshTag>);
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
