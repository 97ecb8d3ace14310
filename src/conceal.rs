//! Hides single meshes without touching their `Visibility`, which belongs to the game and would
//! hide their children too.

use bevy::prelude::*;

use crate::schedule::Stage;

/// The meshes that Bevy found visible and we hid.
#[derive(Resource, Default)]
struct Overridden(Vec<Entity>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Overridden>().add_systems(Stage::Show, reveal);
}

/// Makes `Marker` hide the mesh that it is on, shadow included. Each effect has its own marker, so
/// that one cannot reveal what the other hid.
pub(crate) fn plugin_for<Marker: Component>(app: &mut App) {
    app.add_systems(Stage::Write, conceal::<Marker>);
}

pub(crate) fn set_concealed<Marker: Component + Default>(
    commands: &mut Commands,
    entity: Entity,
    is: bool,
    should_be: bool,
) {
    if should_be && !is {
        commands.entity(entity).try_insert(Marker::default());
    } else if is && !should_be {
        commands.entity(entity).try_remove::<Marker>();
    }
}

/// Bevy stops propagating where nothing seems to change, so it must see its own values.
fn reveal(mut overridden: ResMut<Overridden>, mut meshes: Query<&mut InheritedVisibility>) {
    for entity in overridden.0.drain(..) {
        if let Ok(mut visibility) = meshes.get_mut(entity) {
            *visibility = InheritedVisibility::VISIBLE;
        }
    }
}

fn conceal<Marker: Component>(
    mut overridden: ResMut<Overridden>,
    mut meshes: Query<(Entity, &mut InheritedVisibility), With<Marker>>,
) {
    for (entity, mut visibility) in &mut meshes {
        if visibility.set_if_neq(InheritedVisibility::HIDDEN) {
            overridden.0.push(entity);
        }
    }
}
