//! Sets aside the scenery that nothing is cutting, which is most of a level.
//!
//! A query with a `Changed` filter looks at every entity that it could match, in every frame. A marker
//! lets those queries skip whole tables.

use bevy::prelude::*;

use crate::{engine::overrides::MeshOverride, mask::rows::MeshRow, table::InstanceRow};

/// On a part that is ready to be cut, and is drawn with its own material. It has no `MeshOverride`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Dormant;

pub(super) fn put_to_sleep(commands: &mut Commands, part: Entity) {
    commands.entity(part).try_insert(Dormant).try_remove::<MeshOverride>();
}

pub(super) fn wake(commands: &mut Commands, part: Entity) {
    commands.entity(part).queue_silenced(|mut part: EntityWorldMut| {
        let has_row = part.get::<InstanceRow>().and_then(InstanceRow::get::<MeshRow>).is_some();
        if part.take::<Dormant>().is_some() && has_row {
            part.insert(MeshOverride::default());
        }
    });
}
