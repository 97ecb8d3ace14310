//! Works out which `Dissolve` or `Cuttable` each mesh belongs to, wherever the hierarchy changes.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use crate::{
    dissolve::{
        cutter::{CapMaterial, Cuttable},
        playback::{Dissolve, NoDissolve, Origin},
        second_look::SecondLook,
        style::{DissolveStyle, StyleSource},
    },
    model::hierarchy::{self, DirtySubtrees, Hierarchy},
    preset::SharedLooks,
};

/// On each entity that has a `Dissolve` or a `Cuttable`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Model {
    pub style: Handle<DissolveStyle>,
    /// What it was made from. Assigning a new `Dissolve` in place triggers no observer.
    asked: (StyleSource, Option<(Origin, Option<u32>, bool)>),
}

impl Model {
    fn is_made_from(&self, dissolve: &Dissolve) -> bool {
        self.asked.0.0.is_same(&dissolve.style.0) && self.asked.1 == Some(choices(dissolve))
    }
}

/// What, besides its style, a dissolve's meshes are chosen and fitted by.
fn choices(dissolve: &Dissolve) -> (Origin, Option<u32>, bool) {
    (dissolve.origin, dissolve.seed, dissolve.tint().is_some())
}

/// On each mesh of a [`Model`].
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Part {
    pub root: Entity,
    /// The layers of the cutters that act on it.
    pub cut_layers: u32,
    /// Whether its root has no `Dissolve`.
    pub is_scenery: bool,
}

/// The parts whose target must be chosen again. Each type of material takes its own out.
#[derive(Resource, Default)]
pub(crate) struct DirtyParts(pub Vec<Entity>);

/// Scenes under a `Dissolve`, with its entity. They may still be loading.
#[derive(Resource, Default)]
pub(crate) struct Scenes(pub EntityHashMap<Entity>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<DirtyParts>()
        .init_resource::<Scenes>()
        .init_resource::<SharedLooks<DissolveStyle>>()
        .add_plugins(hierarchy::plugin::<Model, (Dissolve, Cuttable), NoDissolve>);
}

/// The nearest of each above an entity.
#[derive(Clone, Copy, Default)]
pub(crate) struct Owners {
    pub dissolve: Option<Entity>,
    cuttable: Option<(Entity, u32)>,
}

impl Owners {
    pub fn part(self) -> Option<Part> {
        let root = self.dissolve.or(self.cuttable.map(|(root, _)| root))?;
        let cut_layers = self.cuttable.map_or(0, |(_, layers)| layers);
        Some(Part { root, cut_layers, is_scenery: self.dissolve.is_none() })
    }
}

#[derive(SystemParam)]
pub(crate) struct Ownership<'w, 's> {
    hierarchy: Hierarchy<'w, 's>,
    nodes: Query<'w, 's, (Has<Dissolve>, Option<&'static Cuttable>, Has<NoDissolve>)>,
}

impl Ownership<'_, '_> {
    fn inherit(&self, entity: Entity, of_parent: Owners) -> Owners {
        let (has_dissolve, cuttable, opts_out) = self.nodes.get(entity).unwrap_or_default();
        let inherited = if opts_out { Owners::default() } else { of_parent };
        Owners {
            dissolve: has_dissolve.then_some(entity).or(inherited.dissolve),
            cuttable: cuttable.map(|cuttable| (entity, cuttable.layers)).or(inherited.cuttable),
        }
    }

    /// Each entity at or below `starts`.
    pub fn below(&self, starts: &[Entity]) -> Vec<(Entity, Owners)> {
        self.hierarchy.walk(starts, |entity, of_parent| self.inherit(entity, of_parent))
    }

    /// Each of `entities`. They are looked up afresh, which suits a few.
    pub fn of(
        &self,
        entities: impl Iterator<Item = Entity>,
    ) -> impl Iterator<Item = (Entity, Owners)> {
        self.hierarchy.values(entities, |entity, of_parent| self.inherit(entity, of_parent))
    }
}

/// Finds the roots that were changed in place, which no observer sees.
pub(crate) fn note_edited_roots(
    replaced: Query<Entity, Or<(Changed<Cuttable>, Changed<CapMaterial>, Changed<SecondLook>)>>,
    mut uncapped: RemovedComponents<CapMaterial>,
    dissolves: Query<(Entity, &Dissolve, &Model), Changed<Dissolve>>,
    mut dirty: ResMut<DirtySubtrees<Model>>,
) {
    dirty.0.extend(replaced.iter().chain(uncapped.read()));
    let edited = dissolves.iter().filter(|(_, dissolve, model)| !model.is_made_from(dissolve));
    dirty.0.extend(edited.map(|(root, ..)| root));
}

pub(crate) fn update_models(
    mut commands: Commands,
    dirty: Res<DirtySubtrees<Model>>,
    mut roots: Query<(Option<&mut Dissolve>, Option<&mut Cuttable>, Option<&mut Model>)>,
    mut shared: ResMut<SharedLooks<DissolveStyle>>,
    mut styles: ResMut<Assets<DissolveStyle>>,
    server: Res<AssetServer>,
) {
    let mut new_models = Vec::new();
    for &entity in &dirty.0 {
        let Ok((mut dissolve, mut cuttable, model)) = roots.get_mut(entity) else {
            continue;
        };
        let placement = dissolve.as_deref().map(choices);
        let source = match (&mut dissolve, &mut cuttable) {
            (Some(dissolve), _) => &mut dissolve.bypass_change_detection().style,
            (None, Some(cuttable)) => &mut cuttable.bypass_change_detection().style,
            (None, None) => {
                if model.is_some() {
                    commands.entity(entity).try_remove::<Model>();
                }
                continue;
            }
        };
        let style = shared.resolve(&mut source.0, &mut styles, &server);
        let now = Model { style, asked: (source.clone(), placement) };
        match model {
            Some(mut model) => *model = now,
            None => new_models.push((entity, now)),
        }
    }
    if !new_models.is_empty() {
        commands.try_insert_batch(new_models);
    }
}

pub(crate) fn update_parts(
    mut commands: Commands,
    mut dirty: ResMut<DirtySubtrees<Model>>,
    ownership: Ownership,
    mut leaves: Query<(Has<Mesh3d>, Has<WorldAssetRoot>, Option<&mut Part>)>,
    mut scenes: ResMut<Scenes>,
    mut dirty_parts: ResMut<DirtyParts>,
) {
    let mut new_parts = Vec::new();
    for (entity, owners) in ownership.below(&core::mem::take(&mut dirty.0)) {
        let Ok((is_mesh, is_scene, part)) = leaves.get_mut(entity) else {
            continue;
        };
        if let Some(root) = owners.dissolve.filter(|_| is_scene) {
            scenes.0.insert(entity, root);
        }
        let now = owners.part().filter(|_| is_mesh);
        dirty_parts.0.extend(now.map(|_| entity));
        match (now, part) {
            (Some(now), Some(mut part)) => *part = now,
            (Some(now), None) => new_parts.push((entity, now)),
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<Part>(),
            (None, None) => {}
        }
    }
    if !new_parts.is_empty() {
        commands.try_insert_batch(new_parts);
    }
}

#[cfg(test)]
mod tests;
