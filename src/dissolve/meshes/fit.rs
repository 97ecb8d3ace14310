//! Decides which models must be fitted in this frame.

use bevy::{
    ecs::{
        entity::EntityHashSet, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    mesh::skinning::SkinnedMesh,
    prelude::*,
};

use super::{
    fitter::{Fit, Fitter, Measure, Member},
    members::{Model, Part},
    own_material::OwnMaterial,
    shape::ShapeRequest,
    target::Target,
};
use crate::{
    dissolve::{
        cutter::Cuttable,
        looks::Looks,
        playback::Dissolve,
        style::{SCENERY_SIZE, Styles},
    },
    frame::warnings::Warnings,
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
    looks: Res<'w, Looks>,
    warnings: Res<'w, Warnings>,
    /// Those whose fitting could not be finished in the last frame.
    unfinished: Local<'s, EntityHashSet>,
}

pub(crate) fn fit_models(
    mut parts: ParamSet<(
        Query<(&Part, &Fit), Or<(Changed<GlobalTransform>, With<SkinnedMesh>)>>,
        Query<(&Part, Fitted), Without<OwnMaterial>>,
    )>,
    retargeted: Query<&Part, Changed<Target>>,
    mut models: Models,
    mut fitter: Fitter,
) {
    let mut stale = core::mem::take(&mut *models.unfinished);
    stale.extend(retargeted.iter().map(|part| part.root));
    stale.extend(parts.p0().iter().filter(|(_, fit)| fit.follows_pose).map(|(part, _)| part.root));
    if !models.looks.edited.is_empty() {
        let edited = models
            .roots
            .iter()
            .filter(|(_, model, ..)| models.looks.edited.contains(&model.style.id()));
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
            if let Ok((_, mut fitted)) = parts.get_mut(member.entity) {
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
