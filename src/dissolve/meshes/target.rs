//! Chooses what each part should be drawn with, and finds out whether it can be yet.

use bevy::{
    ecs::{
        entity::EntityHashSet, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};

use super::{
    appearance::{Appearance, Target},
    cap::Capper,
    dormant::{self, Dormant},
    members::{DirtyParts, Model, Part, Scenes},
    own_material::OwnMaterial,
    pair::{Unpaired, pair_up},
};
use crate::{
    dissolve::{
        looks::LookWriter,
        material::{
            Dissolving, Paired, StandIn, may_lose_instance,
            registration::{Explainer, Registration, Verdict},
        },
        playback::Dissolve,
        second_look::{SecondLook, State},
    },
    engine::{materials::PluginMaterial, overrides::MeshOverride, pipelines::is_opaque},
    mask::{
        derive::{Deriver, EditedLooks},
        features::Cap,
        follower::Maskable,
        rows::MeshRow,
    },
    readiness::{Checks, Compiled, MeshChanged, MeshToDraw, Obstacle},
    table::InstanceRow,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Candidate<M: Material> {
    entity: Entity,
    part: &'static Part,
    target: &'static mut Target,
    material: &'static MeshMaterial3d<M>,
    mesh: MeshToDraw,
    row: Option<&'static InstanceRow>,
    in_view: Option<&'static ViewVisibility>,
    is_disabled: Has<Disabled>,
    is_dormant: Has<Dormant>,
}

/// The parts with an `M` whose target may have to change.
#[derive(SystemParam)]
pub(crate) struct Backlog<'w, 's, M: Material> {
    dirty: ResMut<'w, DirtyParts>,
    changed: Query<
        'w,
        's,
        Entity,
        (With<Part>, With<MeshMaterial3d<M>>, Or<(Changed<MeshMaterial3d<M>>, MeshChanged)>),
    >,
    /// A second look depends on more of the part's material than a stand-in's key does.
    edited: Query<'w, 's, (Entity, &'static Part), AssetChanged<MeshMaterial3d<M>>>,
    /// Those that were still waiting for something in the last frame.
    unfinished: Local<'s, Vec<Entity>>,
    enabled: RemovedComponents<'w, 's, Disabled>,
}

/// Turns a part's material and its model's style into an [`Appearance`].
#[derive(SystemParam)]
pub(crate) struct Chooser<'w, 's, M: PluginMaterial> {
    registration: Res<'w, Registration<M>>,
    models: Query<'w, 's, (&'static Model, Option<&'static Dissolve>)>,
    second_looks: Query<'w, 's, &'static SecondLook>,
    transforms: TransformHelper<'w, 's>,
    unpaired: ResMut<'w, Unpaired>,
    looks: LookWriter<'w, 's>,
    derivers: (Deriver<'w, 's, StandIn<M>>, Deriver<'w, 's, Paired<M>>),
    capper: Capper<'w, 's>,
    checks: Checks<'w, 's>,
}

impl<M: PluginMaterial> Chooser<'_, '_, M> {
    fn choose(&mut self, candidate: &CandidateItem<M>) -> (Option<Appearance>, Compiled) {
        let Self { checks, capper, .. } = self;
        let Part { root, cut_layers, .. } = *candidate.part;
        if let Verdict::Missing(what) = &self.registration.verdict {
            let waits = checks.wait_for(root, Obstacle::ShaderMissing(what.clone()));
            return (None, if waits { Compiled::NotYet } else { Compiled::No });
        }
        let Ok((model, dissolve)) = self.models.get(root) else {
            return (None, Compiled::No);
        };
        let style = model.style.id();
        let second = self.second_looks.get(root).map_or(State::Unusable, |second| second.state);
        if second == State::Loading
            || (self.looks.looks.parts(style).is_none()
                && checks.waits_for_look(root, style.untyped()))
        {
            return (None, Compiled::NotYet);
        }
        let Some((look, parts)) = self.looks.get(&model.style) else {
            return (None, Compiled::No);
        };
        let (alone, paired) = &mut self.derivers;
        let mut recipe = parts.recipe(dissolve, cut_layers);
        let has_tint = dissolve.is_some_and(|dissolve| dissolve.tint().is_some());
        recipe.features.tints = has_tint || !may_lose_instance::<M>();
        recipe.pinned_style = alone.pins_looks().then_some(style.untyped());

        let source = candidate.material.id();
        let (mut cap, mut cap_compiled) = (None, Compiled::Yes);
        let (derived, second_recipe) = match (second, alone.sources.get(source)) {
            (State::Usable(second), Some(own)) => {
                recipe.features.tints &= has_tint || !second.may_lose_instance;
                recipe.pinned_style =
                    recipe.pinned_style.or(second.pins_looks.then_some(style.untyped()));
                // A new mesh's `GlobalTransform` is not known yet.
                let is_mirrored = || {
                    let transform = self.transforms.compute_global_transform(candidate.entity);
                    transform.is_ok_and(|it| it.affine().matrix3.determinant() < 0.0)
                };
                let (first, wanted) =
                    pair_up(recipe, (source, own), second, parts.keeps_detail, is_mirrored);
                (paired.derive(source, first, Some(&parts.numbers)), Some(wanted))
            }
            (_, own) => {
                if own.is_some_and(can_be_capped) {
                    (cap, cap_compiled) =
                        capper.choose(candidate.part, &mut recipe, candidate.mesh.id(), checks);
                } else {
                    recipe.features.cap = Cap::None;
                }
                (alone.derive(source, recipe, Some(&parts.numbers)), None)
            }
        };
        let Some((material, loading)) = derived else {
            checks.note_absent(root, source.untyped());
            return (None, Compiled::NotYet);
        };
        let mesh = (candidate.mesh.id(), candidate.mesh.entity_bits());
        let mut compiled = checks.derived(root, (&material, loading), None, mesh).max(cap_compiled);
        if let Some(wanted) = second_recipe.filter(|_| compiled != Compiled::No) {
            // Both sides compile at once. The second makes the part ready.
            self.unpaired.0.push((candidate.entity, wanted, compiled == Compiled::Yes));
            compiled = Compiled::NotYet;
        }
        (Some(Appearance { material, look: look.clone(), second: None, cap }), compiled)
    }
}

/// A cap is opaque, and is drawn where the mesh's own vertices are.
fn can_be_capped<M: Material>(own: &M) -> bool {
    is_opaque(own) && !may_lose_instance::<M>()
}

/// For the parts whose material is an `M`.
pub(crate) fn choose_targets<M: PluginMaterial>(
    mut commands: Commands,
    mut parts: Query<Candidate<M>>,
    mut backlog: Backlog<M>,
    mut chooser: Chooser<M>,
) {
    let waiting = core::mem::take(&mut *backlog.unfinished);
    let mut due: Vec<_> = backlog.changed.iter().collect();
    if !chooser.second_looks.is_empty() {
        let paired =
            backlog.edited.iter().filter(|(_, part)| chooser.second_looks.contains(part.root));
        due.extend(paired.map(|(entity, _)| entity));
    }
    let is_outdated = chooser.capper.is_outdated()
        || chooser.checks.are_outdated()
        || chooser.registration.is_changed();
    let superseded =
        &chooser.derivers.0.known.superseded | &chooser.capper.deriver.known.superseded;
    if is_outdated || !superseded.is_empty() {
        let is_superseded = |target: &Target| {
            target.appearance().is_some_and(|used| {
                let cap = used.cap.iter().map(|cap| &cap.material);
                cap.chain([&used.material]).any(|each| superseded.contains(&each.to_draw.id))
            })
        };
        let outdated = parts.iter().filter(|each| is_outdated || is_superseded(each.target));
        due.extend(outdated.map(|each| each.entity));
    }
    if chooser.registration.verdict == Verdict::Refused {
        backlog.dirty.0.extend(due.into_iter().chain(waiting));
        return;
    }
    due.extend(backlog.dirty.0.extract_if(.., |entity| parts.contains(*entity)));
    // These are fitted again even if their target stays the same, and those that only wait are not.
    let mut edited = parts.iter_many_mut(&due).matched();
    while let Some(mut candidate) = edited.fetch_next() {
        candidate.target.set_changed();
        if candidate.is_dormant {
            dormant::wake(&mut commands, candidate.entity);
        }
    }
    due.extend(waiting);
    // Rows are handed out in this order, which keeps a crowd's writes close together.
    due.sort_unstable_by_key(|entity| (entity.index_u32(), *entity));
    due.dedup();

    // Bevy leaves a disabled mesh's visibility as it last was.
    let just_enabled: EntityHashSet = backlog.enabled.read().collect();
    let mut new_rows = Vec::new();
    let mut candidates = parts.iter_many_mut(due).matched();
    while let Some(mut candidate) = candidates.fetch_next() {
        let (appearance, mut compiled) = chooser.choose(&candidate);
        if appearance.is_some() && candidate.row.and_then(InstanceRow::get::<MeshRow>).is_none() {
            match chooser.looks.table.allocate::<MeshRow>(&chooser.checks.warnings) {
                Some(row) => new_rows
                    .push((candidate.entity, (InstanceRow::from(row), MeshOverride::default()))),
                None => compiled = Compiled::No,
            }
        }
        let was_on_screen = candidate.in_view.is_some_and(|in_view| in_view.get())
            && !candidate.is_disabled
            && !just_enabled.contains(&candidate.entity);
        candidate.target.set_if_neq(match (compiled, appearance) {
            (Compiled::Yes, Some(appearance)) => Target::Ready(appearance),
            (Compiled::No, _) => Target::OwnMaterial,
            (_, appearance) => Target::Pending { appearance, was_on_screen },
        });
        if chooser.checks.take_unfinished() {
            backlog.unfinished.push(candidate.entity);
        }
    }
    if !new_rows.is_empty() {
        commands.try_insert_batch(new_rows);
    }
}

/// Another type of material may take such a part over.
pub(crate) fn note_lost_materials<M: Material>(
    mut lost: RemovedComponents<MeshMaterial3d<M>>,
    mut lost_own: RemovedComponents<MeshMaterial3d<Dissolving<M>>>,
    parts: Query<(), With<Part>>,
    mut dirty: ResMut<DirtyParts>,
) {
    dirty.0.extend(lost.read().chain(lost_own.read()).filter(|&entity| parts.contains(entity)));
}

/// An edit can change a look's features or textures, and so its stand-ins.
pub(crate) fn note_edited_looks(
    looks: Res<EditedLooks>,
    parts: Query<(Entity, &Target)>,
    mut dirty: ResMut<DirtyParts>,
) {
    if !looks.is_empty() {
        let is_edited = |used: &Appearance| looks.contains_key(&used.look.style.id().untyped());
        let users = parts.iter().filter(|(_, target)| target.appearance().is_some_and(is_edited));
        dirty.0.extend(users.map(|(entity, _)| entity));
    }
}

/// For the parts that no type of material has taken.
pub(crate) fn keep_own_materials(
    mut commands: Commands,
    mut dirty: ResMut<DirtyParts>,
    mut parts: Query<(&mut Target, Has<OwnMaterial>, Option<&Maskable>)>,
    explainer: Explainer,
) {
    for entity in dirty.0.drain(..) {
        if let Ok((mut target, has_own_material, maskable)) = parts.get_mut(entity) {
            *target = Target::OwnMaterial;
            dormant::wake(&mut commands, entity);
            if !(has_own_material || maskable.is_some_and(|maskable| maskable.is_field)) {
                explainer.warn(entity);
            }
        }
    }
}

pub(crate) fn wait_for_scenes(
    mut scenes: ResMut<Scenes>,
    scene_roots: Query<&WorldAssetRoot>,
    dissolves: Query<(), With<Dissolve>>,
    mut checks: Checks,
) {
    scenes.0.retain(|&scene, &mut root| {
        let asset = scene_roots.get(scene).ok().filter(|_| dissolves.contains(root));
        let loading = asset.map(|asset| asset.0.id().untyped()).filter(|&id| checks.is_loading(id));
        loading.inspect(|&id| checks.wait_for_model(root, id)).is_some()
    });
}
