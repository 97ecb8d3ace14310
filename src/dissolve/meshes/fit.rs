//! Decides which models must be fitted in this frame.

use bevy::{
    ecs::{
        entity::EntityHashSet, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    mesh::skinning::SkinnedMesh,
    prelude::*,
};

use super::{
    appearance::Target,
    dormant::Dormant,
    fitter::{Fit, Fitter, Measure, Member, Role},
    followers::Follower,
    members::{Model, Part},
    own_material::OwnMaterial,
    shape::ShapeRequest,
    swap::Swap,
};
use crate::{
    dissolve::{
        cutter::Cuttable,
        playback::Dissolve,
        style::{SCENERY_SIZE, Styles},
    },
    frame::warnings::Warnings,
    mask::{
        derive::EditedLooks,
        follower::{Maskable, Masking},
    },
    model::hull::VERTICES_PER_FRAME,
    table::InstanceRow,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Fitted {
    entity: Entity,
    mesh: &'static Mesh3d,
    row: Ref<'static, InstanceRow>,
    fit: &'static mut Fit,
    is_disabled: Has<Disabled>,
}

impl FittedItem<'_, '_> {
    fn member_of(&mut self, root: Entity) -> Option<Member> {
        // A new row is blank, and another model has its own origin.
        if self.row.is_changed() || self.fit.placed_in != Some(root) {
            self.fit.bypass_change_detection().placed_in = None;
        }
        let member = Member {
            entity: self.entity,
            root,
            mesh: self.mesh.id(),
            row: self.row.get()?,
            fit: *self.fit,
            role: Role::Part,
            own_from_mesh: None,
        };
        // One that was spawned disabled has no true transform until it is enabled.
        (self.fit.is_placed() || !self.is_disabled).then_some(member)
    }
}

#[derive(SystemParam)]
pub(crate) struct Models<'w, 's> {
    roots: Query<
        'w,
        's,
        (
            Entity,
            &'static Model,
            &'static mut Measure,
            Option<&'static mut Dissolve>,
            Has<Cuttable>,
        ),
    >,
    styles: Styles<'w, 's>,
    edited: Res<'w, EditedLooks>,
    warnings: Res<'w, Warnings>,
    /// Those whose fitting could not be finished in the last frame.
    unfinished: Local<'s, EntityHashSet>,
    /// Those that have moved while they were wholly dissolved, and need no fit until they come back.
    postponed: Local<'s, EntityHashSet>,
}

pub(crate) fn fit_models(
    mut parts: ParamSet<(
        Query<
            (&Part, &Fit, &Swap),
            (Or<(Changed<GlobalTransform>, With<SkinnedMesh>)>, Without<Dormant>),
        >,
        Query<(&Part, Fitted), Without<OwnMaterial>>,
    )>,
    retargeted: Query<&Part, (Changed<Target>, Without<Dormant>)>,
    mut followers: Query<(Entity, &Maskable, &Masking, &mut Follower, Ref<GlobalTransform>)>,
    mut models: Models,
    mut fitter: Fitter,
) {
    let mut stale = core::mem::take(&mut *models.unfinished);
    stale.extend(retargeted.iter().map(|part| part.root));
    for (part, _, swap) in parts.p0().iter().filter(|(_, fit, _)| fit.follows_pose) {
        let is_at_end = matches!(swap, Swap::Gone | Swap::Transformed(_));
        if is_at_end { &mut *models.postponed } else { &mut stale }.insert(part.root);
    }
    let is_at_end = |root: &Entity| {
        let dissolve = models.roots.get(*root).ok().and_then(|(.., dissolve, _)| dissolve);
        dissolve.is_some_and(|dissolve| dissolve.progress() == 1.0)
    };
    stale.extend(models.postponed.extract_if(|root| !is_at_end(root)));
    for (_, _, masking, follower, transform) in &mut followers {
        if follower.is_changed() || (follower.fit.follows_pose && transform.is_changed()) {
            stale.insert(masking.root);
        }
    }
    if !models.edited.is_empty() {
        let edited = models
            .roots
            .iter()
            .filter(|(_, model, ..)| models.edited.contains_key(&model.style.id().untyped()));
        stale.extend(edited.map(|(root, ..)| root));
    }
    if stale.is_empty() {
        return;
    }

    let mut parts = parts.p1();
    let mut members: Vec<_> = (parts.iter_mut())
        .filter(|(part, _)| stale.contains(&part.root))
        .filter_map(|(part, mut fitted)| fitted.member_of(part.root))
        .collect();
    let followers_of_stale =
        followers.iter().filter(|(_, _, masking, ..)| stale.contains(&masking.root));
    members.extend(followers_of_stale.filter_map(|(entity, maskable, masking, follower, _)| {
        let (&Masking { root, row, .. }, &Follower { fit, role, .. }) = (masking, follower);
        let Maskable { mesh, own_from_mesh, .. } = *maskable;
        Some(Member { entity, root, mesh: mesh?, row, fit, role, own_from_mesh })
    }));
    members.sort_by_key(|member| member.root.index_u32());
    let mut budget = VERTICES_PER_FRAME;
    for members in members.chunk_by_mut(|a, b| a.root == b.root) {
        let Ok((root, model, mut measure, dissolve, is_scenery)) =
            models.roots.get_mut(members[0].root)
        else {
            continue;
        };
        let mut request = ShapeRequest::from(models.styles.get(&model.style));
        if let Some(mut dissolve) = dissolve
            && let Ok(transform) = fitter.poses.transforms.get(root)
        {
            request.apply(dissolve.bypass_change_detection(), &transform, &models.warnings);
        }
        if is_scenery {
            measure.assume(SCENERY_SIZE);
        }
        if !fitter.fit(root, members, &request, &mut measure, &mut budget) {
            models.unfinished.insert(root);
        }
        for member in members {
            if member.role != Role::Part {
                if let Ok((_, _, _, mut follower, _)) = followers.get_mut(member.entity) {
                    follower.bypass_change_detection().fit = member.fit;
                }
            } else if let Ok((_, mut fitted)) = parts.get_mut(member.entity) {
                fitted.fit.set_if_neq(member.fit);
            }
        }
    }
}

pub(crate) fn fit_own_materials(
    mut meshes: Query<(&mut OwnMaterial, Ref<GlobalTransform>, Fitted), Without<Disabled>>,
    mut fitter: Fitter,
) {
    let mut budget = VERTICES_PER_FRAME;
    for (mut own, transform, mut fitted) in &mut meshes {
        let entity = fitted.entity;
        let has_moved = transform.is_changed() || fitter.poses.skins.contains(entity);
        let is_stale = !own.is_fitted || own.is_changed() || (fitted.fit.follows_pose && has_moved);
        if is_stale && let Some(member) = fitted.member_of(entity) {
            let OwnMaterial { request, measure, is_fitted, .. } = own.bypass_change_detection();
            let mut members = [member];
            *is_fitted = fitter.fit(entity, &mut members, request, measure, &mut budget);
            fitted.fit.set_if_neq(members[0].fit);
        }
    }
}
