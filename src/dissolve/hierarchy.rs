//! Works out which `Dissolve` or `Cuttable` each mesh belongs to, wherever the hierarchy changes.

use std::sync::Arc;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        system::SystemParam,
    },
    prelude::*,
};

use super::{
    Cuttable, Dissolve, DissolveStyle, NoDissolve, claim::Unclaimed, embers::Shedding,
    fit::Measure, stand_in::Vanished, style::SharedStyles, warm_up::Ticket,
};
use crate::{
    engine::culling::withhold,
    frame::{activity, schedule::Stage},
};

/// On each entity that has a `Dissolve` or a `Cuttable`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Model {
    pub style: Handle<DissolveStyle>,
    pub(super) measure: Measure,
}

/// On each mesh of a [`Model`].
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Part {
    pub root: Entity,
    /// The layers of the cutters that act on it.
    pub cut_layers: u32,
    /// A cutter can reach it.
    pub is_cut: bool,
    /// The material that it dissolves with. `None` while its own is loading, and if its own
    /// dissolves already or never can.
    pub ticket: Option<Arc<Ticket>>,
    /// The material that is drawn in place of the mesh's own.
    pub shown: Option<Arc<Ticket>>,
    /// No camera has had the chance to see it with this ticket yet.
    pub fresh: bool,
    /// A camera or a light saw it in the last frame. Kept only while a ticket is not ready.
    pub seen: bool,
    /// Its ticket has been ready once, so it never holds the clock again.
    pub warmed: bool,
    /// Its noise has been fixed to it.
    pub placed: bool,
    /// It must be fitted again whenever it moves.
    pub follows_pose: bool,
}

impl Part {
    fn new(root: Entity, cut_layers: u32) -> Self {
        Self {
            root,
            cut_layers,
            is_cut: false,
            ticket: None,
            shown: None,
            fresh: true,
            seen: false,
            warmed: false,
            placed: false,
            follows_pose: false,
        }
    }

    fn reassign(&mut self, root: Entity, cut_layers: u32) {
        self.placed &= self.root == root;
        (self.root, self.cut_layers) = (root, cut_layers);
    }
}

/// The entities at and below which ownership may have changed.
#[derive(Resource, Default)]
struct Unsettled(Vec<Entity>);

/// Scenes under a `Dissolve`, with its entity. They may still be loading.
#[derive(Resource, Default)]
pub(super) struct Scenes(pub EntityHashMap<Entity>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Unsettled>()
        .init_resource::<Scenes>()
        .add_plugins(activity::wake_for::<Model>)
        .add_observer(note_change::<Insert, Dissolve>)
        .add_observer(note_change::<Remove, (Dissolve, Cuttable)>)
        .add_observer(note_move::<Insert, (ChildOf, Mesh3d, NoDissolve, WorldAssetRoot)>)
        .add_observer(note_move::<Remove, (ChildOf, Mesh3d, NoDissolve, Disabled)>)
        .add_systems(Stage::Release, settle)
        .add_systems(Stage::Withhold, withhold_latecomers);
}

fn note_change<E: EntityEvent, B: Bundle>(event: On<E, B>, mut unsettled: ResMut<Unsettled>) {
    unsettled.0.push(event.event_target());
}

/// With no effect in use, a game's spawning costs nothing more.
fn note_move<E: EntityEvent, B: Bundle>(
    event: On<E, B>,
    models: Query<(), (With<Model>, Allow<Disabled>)>,
    mut unsettled: ResMut<Unsettled>,
) {
    if !models.is_empty() {
        unsettled.0.push(event.event_target());
    }
}

#[derive(Clone, Copy, Default)]
struct Owners {
    dissolve: Option<Entity>,
    cuttable: Option<(Entity, u32)>,
}

#[derive(SystemParam)]
struct Tree<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static mut Dissolve>, Option<&'static mut Cuttable>, Has<NoDissolve>),
    >,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl Tree<'_, '_> {
    fn owners(&self, entity: Entity, inherited: Owners) -> Owners {
        let Ok((dissolve, cuttable, opted_out)) = self.nodes.get(entity) else {
            return inherited;
        };
        let inherited = if opted_out { Owners::default() } else { inherited };
        Owners {
            dissolve: dissolve.map(|_| entity).or(inherited.dissolve),
            cuttable: cuttable.map(|cuttable| (entity, cuttable.layers)).or(inherited.cuttable),
        }
    }

    /// `known` remembers the entities on the way, so that siblings do not climb again.
    fn inherited(&self, entity: Entity, known: &mut EntityHashMap<Owners>) -> Owners {
        let mut unknown = Vec::new();
        let mut owners = Owners::default();
        for ancestor in self.parents.iter_ancestors(entity) {
            if let Some(found) = known.get(&ancestor) {
                owners = *found;
                break;
            }
            // Entered now, so that a cycle of parents ends the climb.
            known.insert(ancestor, owners);
            unknown.push(ancestor);
        }
        for ancestor in unknown.into_iter().rev() {
            owners = self.owners(ancestor, owners);
            known.insert(ancestor, owners);
        }
        owners
    }

    /// Each entity at or below `starts`, once, with its owners.
    fn walk(&self, starts: &[Entity]) -> Vec<(Entity, Owners)> {
        let (mut known, mut visited) = (EntityHashMap::new(), EntityHashSet::new());
        let (mut stack, mut found) = (Vec::new(), Vec::new());
        for &start in starts {
            stack.push((start, self.inherited(start, &mut known)));
            while let Some((entity, inherited)) = stack.pop() {
                if visited.insert(entity) {
                    let owners = self.owners(entity, inherited);
                    let children = self.children.get(entity).into_iter().flatten();
                    stack.extend(children.map(|&child| (child, owners)));
                    found.push((entity, owners));
                }
            }
        }
        found
    }
}

#[derive(SystemParam)]
struct Models<'w, 's> {
    models: Query<'w, 's, &'static mut Model>,
    shared: ResMut<'w, SharedStyles>,
    styles: ResMut<'w, Assets<DissolveStyle>>,
    server: Res<'w, AssetServer>,
}

impl Models<'_, '_> {
    fn update(&mut self, commands: &mut Commands, entity: Entity, tree: &mut Tree) {
        let Ok((mut dissolve, mut cuttable, _)) = tree.nodes.get_mut(entity) else {
            return;
        };
        if let Some(dissolve) = &mut dissolve {
            dissolve.bypass_change_detection().is_settled = true;
        }
        let source = (dissolve
            .as_mut()
            .map(|dissolve| &mut dissolve.bypass_change_detection().style))
        .or(cuttable.as_mut().map(|cuttable| &mut cuttable.bypass_change_detection().style));
        let style =
            source.map(|source| self.shared.resolve(source, &mut self.styles, &self.server));
        match (style, self.models.get_mut(entity)) {
            (Some(style), Ok(mut model)) => model.style = style,
            (Some(style), Err(_)) => {
                commands.entity(entity).try_insert(Model { style, measure: default() });
            }
            (None, Ok(_)) => {
                commands.entity(entity).try_remove::<Model>();
            }
            (None, Err(_)) => {}
        }
    }
}

fn settle(
    mut commands: Commands,
    mut unsettled: ResMut<Unsettled>,
    mut tree: ParamSet<(Query<Entity, Changed<Cuttable>>, Tree, Query<(Entity, &Dissolve)>)>,
    mut models: Models,
    mut leaves: Query<(Has<Mesh3d>, Has<WorldAssetRoot>, Option<&mut Part>)>,
    mut scenes: ResMut<Scenes>,
    mut unclaimed: ResMut<Unclaimed>,
) {
    let mut starts = core::mem::take(&mut unsettled.0);
    starts.extend(&tree.p0());
    // Assigning to a `Dissolve` in place triggers no observer, and playing marks them all changed.
    starts.extend(
        tree.p2().iter().filter(|(_, dissolve)| !dissolve.is_settled).map(|(entity, _)| entity),
    );
    let mut tree = tree.p1();
    let mut new_parts = Vec::new();
    for (entity, owners) in tree.walk(&starts) {
        let Ok((is_mesh, is_scene, part)) = leaves.get_mut(entity) else {
            continue;
        };
        models.update(&mut commands, entity, &mut tree);
        if let Some(root) = owners.dissolve.filter(|_| is_scene) {
            scenes.0.insert(entity, root);
        }
        let root = owners.dissolve.or(owners.cuttable.map(|(root, _)| root)).filter(|_| is_mesh);
        unclaimed.0.extend(root.map(|_| entity));
        let cut_layers = owners.cuttable.map_or(0, |(_, layers)| layers);
        match (root, part) {
            (Some(root), Some(mut part)) => part.reassign(root, cut_layers),
            (Some(root), None) => new_parts.push((entity, Part::new(root, cut_layers))),
            (None, Some(_)) => {
                _ = commands.entity(entity).try_remove::<(Part, Shedding, Vanished)>()
            }
            (None, None) => {}
        }
    }
    if !new_parts.is_empty() {
        commands.try_insert_batch(new_parts);
    }
}

/// A mesh that came under a `Dissolve` since `settle` ran would be drawn whole. It is left out of
/// this frame, unless it was whole on screen before and would blink.
fn withhold_latecomers(
    mut commands: Commands,
    unsettled: Res<Unsettled>,
    tree: Tree,
    meshes: Query<(Ref<ViewVisibility>, Option<&Part>), With<Mesh3d>>,
    mut enabled: RemovedComponents<Disabled>,
) {
    let enabled: EntityHashSet = enabled.read().collect();
    let late = tree.walk(&unsettled.0).into_iter().filter_map(|(entity, owners)| {
        let (in_view, part) = meshes.get(entity).ok()?;
        let progress = tree.nodes.get(owners.dissolve?).ok()?.0?.progress();
        let is_new = in_view.is_changed() || enabled.contains(&entity);
        let is_whole = part.is_none_or(|part| part.shown.is_none());
        (in_view.get() && (progress == 1.0 || (progress > 0.0 && is_new && is_whole)))
            .then_some(entity)
    });
    let late: EntityHashSet = late.collect();
    if !late.is_empty() {
        commands.queue(withhold(late));
    }
}
