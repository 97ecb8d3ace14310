//! Finds the entities whose place under an effect may have changed, and what they inherit.

use core::marker::PhantomData;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        event::EventPattern,
        system::SystemParam,
    },
    prelude::*,
};

/// Far more ancestors than a model has. It ends the climb through a cycle of parents.
pub(crate) const MAX_DEPTH: usize = 4096;

/// The entities at and below which membership may have changed, for the effect whose roots have a
/// `Root`.
#[derive(Resource)]
pub(crate) struct DirtySubtrees<Root>(pub Vec<Entity>, PhantomData<Root>);

/// `Starts` makes an entity a root, and `OptOut` leaves a subtree out.
pub(crate) fn plugin<Root: Component, Starts: Bundle, OptOut: Bundle>(app: &mut App) {
    app.insert_resource(DirtySubtrees::<Root>(Vec::new(), PhantomData))
        .add_observer(note_root::<Insert<Starts>, Root>)
        .add_observer(note_root::<Remove<Starts>, Root>)
        .add_observer(note_move::<Insert<(ChildOf, Mesh3d, OptOut, WorldAssetRoot)>, Root>)
        .add_observer(note_move::<Remove<(ChildOf, Mesh3d, OptOut, Disabled)>, Root>);
}

fn note_root<E: EventPattern<Event: EntityEvent>, Root: Component>(
    event: On<E>,
    mut dirty: ResMut<DirtySubtrees<Root>>,
) {
    dirty.0.push(event.event_target());
}

/// With no effect in use, a game's spawning costs nothing more.
fn note_move<E: EventPattern<Event: EntityEvent>, Root: Component>(
    event: On<E>,
    roots: Query<(), (With<Root>, Allow<Disabled>)>,
    mut dirty: ResMut<DirtySubtrees<Root>>,
) {
    if !roots.is_empty() {
        dirty.0.push(event.event_target());
    }
}

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl Hierarchy<'_, '_> {
    /// Each entity at or below `starts`, once, with a value that is handed down from the top of its
    /// tree. `inherit` makes an entity's value from its parent's.
    pub fn walk<T: Copy + Default>(
        &self,
        starts: &[Entity],
        inherit: impl Fn(Entity, T) -> T,
    ) -> Vec<(Entity, T)> {
        let (mut known, mut visited) = (EntityHashMap::new(), EntityHashSet::new());
        let (mut stack, mut found) = (Vec::new(), Vec::new());
        for &start in starts {
            stack.push((start, self.value_of_parent(start, &inherit, &mut known)));
            while let Some((entity, of_parent)) = stack.pop() {
                if visited.insert(entity) {
                    let value = inherit(entity, of_parent);
                    let children = self.children.get(entity).into_iter().flatten();
                    stack.extend(children.map(|&child| (child, value)));
                    found.push((entity, value));
                }
            }
        }
        found
    }

    /// The value that [`walk`](Self::walk) would give each of `entities`.
    pub fn values<T: Copy + Default>(
        &self,
        entities: impl Iterator<Item = Entity>,
        inherit: impl Fn(Entity, T) -> T,
    ) -> impl Iterator<Item = (Entity, T)> {
        let mut known = EntityHashMap::new();
        entities.map(move |entity| {
            (entity, inherit(entity, self.value_of_parent(entity, &inherit, &mut known)))
        })
    }

    /// `known` remembers the entities on the way, so that siblings do not climb again.
    fn value_of_parent<T: Copy + Default>(
        &self,
        entity: Entity,
        inherit: impl Fn(Entity, T) -> T,
        known: &mut EntityHashMap<T>,
    ) -> T {
        let mut unknown = Vec::new();
        let mut value = T::default();
        for ancestor in self.parents.iter_ancestors(entity) {
            if let Some(found) = known.get(&ancestor) {
                value = *found;
                break;
            }
            // Entered now, so that a cycle of parents ends the climb.
            known.insert(ancestor, value);
            unknown.push(ancestor);
        }
        for ancestor in unknown.into_iter().rev() {
            value = inherit(ancestor, value);
            known.insert(ancestor, value);
        }
        value
    }
}
