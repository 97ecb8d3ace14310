//! Brings each shield's surface up to date, once transforms have propagated.

use bevy::{
    ecs::{
        batching::BatchingStrategy,
        entity_disabling::Disabled,
        query::{QueryData, ROQueryItem},
        system::SystemParam,
    },
    math::Affine3A,
    prelude::*,
    shape::BoundingSphere,
};

use super::{
    form::Form,
    front::FrontSphere,
    group::ForceFieldGroup,
    pieces::{Piece, Pieces},
    placement::{Build, OwnShape, Placed, Placement, Reach},
};
use crate::{
    axes::unit_axes,
    force_field::{
        material::FieldMaterial,
        shield::{ForceField, Transition},
    },
    frame::warnings::Warnings,
    mask::follower::IsDissolved,
    model::{
        cache::{EditedMeshes, MeshCache},
        pose::Poses,
        surface::MeshSurface,
        vertices::deforms,
    },
};

/// Enough skeletons to be worth a task.
const SHIELDS_PER_TASK: usize = 48;

/// Present if Bevy works out `InheritedVisibility`. On a server it may not, and nothing is hidden.
#[derive(Resource)]
pub(crate) struct TracksVisibility;

pub(crate) fn warn_of_scales(
    shields: Query<
        (Entity, &GlobalTransform, &OwnShape, Has<ForceFieldGroup>),
        Or<(Changed<GlobalTransform>, Changed<OwnShape>, Added<ForceFieldGroup>)>,
    >,
    warnings: Res<Warnings>,
) {
    for (entity, transform, own, is_grouped) in &shields {
        let volume = transform.affine().matrix3.determinant();
        if (own.build.is_shell() || is_grouped) && volume <= 0.0 {
            let (scale, outcome) = match volume < 0.0 {
                true => ("negative", "is drawn mirrored"),
                false => ("zero", "holds nothing until it has a size"),
            };
            warnings.once_for(format!("{scale} scale"), || {
                format!("the force field on {entity} has a {scale} scale, so it {outcome}")
            });
        }
    }
}

/// For the fields that are one mesh.
pub(crate) fn measure_meshes(
    mut fields: Query<(
        Entity,
        Option<Ref<Mesh3d>>,
        Has<FieldMaterial>,
        &mut OwnShape,
        &mut Pieces,
    )>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut edited: EditedMeshes,
    mut forms: ResMut<MeshCache<Form>>,
) {
    let edited = edited.read();
    for (entity, handle, has_material, mut own, mut pieces) in &mut fields {
        let handle = handle.filter(|_| has_material);
        let is_current = handle.as_ref().map_or(own.form.is_none(), |handle| {
            own.form.is_some() && !handle.is_changed() && !edited.contains(&handle.id())
        });
        if own.build.is_shell() || is_current {
            continue;
        }
        let measured = handle.zip(meshes.as_deref()).and_then(|(handle, meshes)| {
            let (id, mesh) = (handle.id(), meshes.get(handle.id())?);
            Some((id, *forms.get_or(id, meshes, Form::of)?, deforms(mesh)))
        });
        pieces.clear();
        *own = measured.map_or_else(default, |(mesh, form, deforms)| {
            pieces.extend((!form.is_exact).then(|| Piece::new(entity, Some(mesh))));
            let build = if deforms { Build::DeformingMesh } else { Build::RigidMesh };
            OwnShape { build, form: Some(form), thickness: None }
        });
    }
}

/// Also for shields that are down, since a mesh that gives up its data to the GPU can be read only
/// in its first frame.
pub(crate) fn measure_pieces(
    shields: Query<(&OwnShape, &Pieces)>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut edited: EditedMeshes,
    mut surfaces: ResMut<MeshCache<MeshSurface>>,
) {
    let (edited, Some(meshes)) = (edited.read(), meshes) else {
        return;
    };
    for (own, pieces) in &shields {
        for (piece, mesh) in pieces.iter().filter_map(|piece| Some((piece, piece.mesh?))) {
            if own.build != Build::Bubble && (piece.bounds.is_none() || edited.contains(&mesh)) {
                surfaces.get_or(mesh, &meshes, MeshSurface::of);
            }
        }
    }
}

type Shown = (Option<&'static InheritedVisibility>, Has<Disabled>, Option<&'static IsDissolved>);

#[derive(SystemParam)]
pub(crate) struct Poser<'w, 's> {
    poses: Poses<'w, 's>,
    surfaces: Res<'w, MeshCache<MeshSurface>>,
    visibility: Query<'w, 's, Shown>,
    tracks_visibility: Option<Res<'w, TracksVisibility>>,
}

impl Poser<'_, '_> {
    fn shows(&self, (inherited, is_disabled, is_dissolved): ROQueryItem<Shown>) -> bool {
        let inherited = inherited.filter(|_| self.tracks_visibility.is_some());
        !is_disabled
            && !is_dissolved.is_some_and(|it| it.0)
            && inherited.is_none_or(|inherited| inherited.get())
    }

    /// Returns whether any is shown.
    fn note_shown(&self, pieces: &mut [Piece]) -> bool {
        for piece in pieces.iter_mut() {
            piece.is_shown = piece.mesh.is_some()
                && self.visibility.get(piece.entity).is_ok_and(|found| self.shows(found));
        }
        pieces.iter().any(|piece| piece.is_shown)
    }

    /// Returns the bounds of them all.
    fn pose(&self, pieces: &mut [Piece], placed: &Placed) -> Option<BoundingSphere> {
        let mut last = None;
        for piece in pieces.iter_mut() {
            piece.bounds = None;
            if !piece.is_shown {
                continue;
            }
            self.poses.capture(piece.entity, &mut piece.pose, last);
            let bounds = piece
                .mesh
                .and_then(|mesh| self.surfaces.get(mesh))
                .and_then(|surface| surface.bounds(&piece.pose, placed.thickness));
            piece.bounds = bounds.map(|bounds| bounds.bounding_sphere());
            let rest = piece.pose.joint(0);
            if piece.pattern_frame.is_none() && rest.matrix3 != Mat3A::ZERO {
                piece.pattern_frame = Some(Affine3A {
                    matrix3: placed.field_from_world.matrix3 * unit_axes(&(*rest).into()),
                    translation: placed.own_from_world(rest.translation.into()).into(),
                });
            }
            last = Some((piece.entity, &piece.pose));
        }
        pieces.iter().filter_map(|piece| piece.bounds).reduce(|a, b| a.merge(&b))
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Shield {
    entity: Entity,
    field: Ref<'static, ForceField>,
    transition: &'static Transition,
    transform: Ref<'static, GlobalTransform>,
    visibility: Shown,
    own: Ref<'static, OwnShape>,
    pieces: &'static mut Pieces,
    placement: &'static mut Placement,
    reach: &'static mut Reach,
}

pub(crate) fn place_shields(mut shields: Query<Shield>, poser: Poser, warnings: Res<Warnings>) {
    let batches = BatchingStrategy::new().min_batch_size(SHIELDS_PER_TASK);
    shields.par_iter_mut().batching_strategy(batches).for_each(|mut shield| {
        let has_moved = shield.transform.is_changed() || shield.own.is_changed();
        if has_moved || shield.field.is_changed() {
            let is_skinned = shield.own.build == Build::DeformingMesh;
            let rest_scale = is_skinned.then(|| poser.poses.rest_scale(shield.entity)).flatten();
            let placed =
                Placed::new(&shield.own, &shield.transform, rest_scale).map(|placed| Placed {
                    front: front(
                        &shield.field,
                        shield.transition,
                        &placed,
                        *shield.reach,
                        &warnings,
                    ),
                    ..placed
                });
            shield.placement.set_if_neq(Placement(placed));
        }

        let is_up = !shield.field.is_down() && poser.shows(shield.visibility);
        let reach = match &shield.placement.0 {
            Some(placed)
                if is_up && (shield.pieces.is_empty() || poser.note_shown(&mut shield.pieces)) =>
            {
                if !(has_moved || placed.build.deforms()) && shield.reach.is_present() {
                    return;
                } else if placed.form.is_exact {
                    placed.reach()
                } else {
                    poser.pose(&mut shield.pieces, placed).map_or(Reach::NONE, Reach::from)
                }
            }
            _ => Reach::NONE,
        };
        shield.reach.set_if_neq(reach);
    });
}

fn front(
    field: &ForceField,
    transition: &Transition,
    placed: &Placed,
    reach: Reach,
    warnings: &Warnings,
) -> FrontSphere {
    let level = warnings.share("ForceField::level", field.level, 1.0);
    let mut form = placed.form;
    // An animation can carry a model away from where it was measured.
    if placed.build == Build::Skin && reach.is_present() {
        let now = placed.field_from_world.transform_point3(reach.center);
        form.center = form.center.clamp(now - 0.25 * form.radius(), now + 0.25 * form.radius());
    }
    match transition.collapsing_from {
        _ if level == 1.0 => default(),
        Some(hit) => FrontSphere::collapsing(&form, hit * placed.scale, level),
        None => {
            let origin = field.origin.and_then(|at| warnings.point("ForceField::origin", at));
            FrontSphere::spreading(&form, origin.map(|at| at * placed.scale), level)
        }
    }
}
