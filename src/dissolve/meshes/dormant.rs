//! Sets aside the scenery that nothing is cutting, which is most of a level.
//!
//! A query with a `Changed` filter looks at every entity that it could match, in every frame. A marker
//! lets those queries skip whole tables.

use bevy::prelude::*;

use super::appearance::Target;
use crate::{engine::overrides::MeshOverride, mask::rows::MeshRow, table::InstanceRow};

/// On a part that is ready to be cut, and is drawn with its own material. It has no `MeshOverride`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Dormant;

pub(super) fn put_to_sleep(commands: &mut Commands, part: Entity) {
    commands.entity(part).try_insert(Dormant).try_remove::<MeshOverride>();
}

/// What has changed meanwhile was missed, so all is looked at again.
pub(super) fn wake(commands: &mut Commands, part: Entity) {
    commands.entity(part).queue_silenced(|mut part: EntityWorldMut| {
        if part.take::<Dormant>().is_some() {
            if part.get::<InstanceRow>().and_then(InstanceRow::get::<MeshRow>).is_some() {
                part.insert(MeshOverride::default());
            }
            if let Some(mut target) = part.get_mut::<Target>() {
                target.set_changed();
            }
        }
    });
}
