//! Measures one model, and writes its meshes' noise placement and shape to their rows.

use bevy::{
    ecs::system::SystemParam,
    math::{Affine3A, Vec3A},
    prelude::*,
};

use super::shape::ShapeRequest;
use crate::{
    axes::{axis_lengths, unit_axes},
    frame::warnings::Warnings,
    mask::rows::MeshRow,
    model::{
        cache::MeshCache,
        hull::{Extent, Hull},
        pose::Poses,
    },
    readiness::{MaterialFxReadiness, Obstacle},
    table::{InstanceTable, Row},
};

/// How large a model is.
#[derive(Component, Clone, Copy, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Measure {
    longest_side: Option<f32>,
    /// Its root's scale at that size.
    scale: Option<f32>,
    /// It was taken from complete hulls, and from now on only follows the root's scale.
    is_final: bool,
}

impl Measure {
    pub fn longest_side(&self) -> f32 {
        self.longest_side.unwrap_or_default()
    }

    /// Gives it this size, unless it has one.
    pub(super) fn assume(&mut self, longest_side: f32) {
        if self.longest_side.is_none() {
            (self.longest_side, self.is_final) = (Some(longest_side), true);
        }
    }

    /// By what factor the model has grown, if it has. One may grow from a speck as it appears.
    fn follow_scale(&mut self, root_scale: f32) -> Option<f32> {
        self.scale = self.scale.or(Some(root_scale).filter(|scale| scale.is_normal()));
        let growth = root_scale / self.scale?;
        (growth.is_normal() && (growth - 1.0).abs() > 1e-3).then(|| {
            (self.longest_side, self.scale) =
                (self.longest_side.map(|side| side * growth), Some(root_scale));
            growth
        })
    }
}

/// What fitting has found out about one mesh.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Fit {
    /// The model in which its noise has been fixed to it.
    pub(super) placed_in: Option<Entity>,
    /// It must be fitted again whenever it moves.
    pub(super) follows_pose: bool,
    /// How far its vertices can be displaced, in world units.
    pub(super) margin: f32,
}

impl Fit {
    pub fn is_placed(&self) -> bool {
        self.placed_in.is_some()
    }
}

pub(super) struct Member {
    pub entity: Entity,
    pub root: Entity,
    pub mesh: AssetId<Mesh>,
    pub row: Row<MeshRow>,
    pub fit: Fit,
    pub role: Role,
    /// For a mesh that is not its entity's own: what takes it to the entity's space.
    pub own_from_mesh: Option<Affine3A>,
}

/// What a member counts for. Where a model has no members of one role, those of the next step in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The model's size and its shape's.
    Part,
    /// The shape's alone, so that a shield does not coarsen the noise of its wearer.
    OuterField,
    /// Neither.
    InnerField,
}

impl Member {
    fn world_from_rest(&self, poses: &Poses) -> impl Fn(usize) -> Option<Affine3A> {
        let own = poses.world_from_rest(self.entity);
        let placed = (self.own_from_mesh)
            .and_then(|mesh| Some(poses.transforms.get(self.entity).ok()?.affine() * mesh));
        move |joint| placed.or_else(|| own(joint))
    }
}

#[derive(SystemParam)]
pub(crate) struct Fitter<'w, 's> {
    pub(super) poses: Poses<'w, 's>,
    meshes: Res<'w, Assets<Mesh>>,
    hulls: ResMut<'w, MeshCache<Hull>>,
    table: ResMut<'w, InstanceTable>,
    readiness: ResMut<'w, MaterialFxReadiness>,
    warnings: Res<'w, Warnings>,
}

impl Fitter<'_, '_> {
    /// Writes the members' rows. Returns false if it must be done again in the next frame, because
    /// there is nothing to measure yet or a hull has used up the `budget` of vertices.
    pub(super) fn fit(
        &mut self,
        root: Entity,
        members: &mut [Member],
        request: &ShapeRequest,
        measure: &mut Measure,
        budget: &mut usize,
    ) -> bool {
        let transform = self.poses.transforms.get(root).map_or(default(), |transform| *transform);
        let (mut extent, mut sized) = (Extent::default(), Extent::default());
        let leading_role = members.iter().map(|member| member.role).min().unwrap_or(Role::Part);
        let mut is_complete = true;
        if !measure.is_final || request.has_shape() {
            for member in members.iter() {
                let hull = self.hulls.get_or(member.mesh, &self.meshes, |_| Hull::default());
                if let Some((hull, mesh)) = hull.zip(self.meshes.get(member.mesh)) {
                    is_complete &= hull.refine(mesh, budget);
                    if request.is_sphere() {
                        hull.sample(mesh);
                    }
                }
            }
            let to_root = Affine3A::from_translation(-transform.translation());
            for member in members.iter() {
                if let Some(hull) = self.hulls.get(member.mesh) {
                    let pose_of = member.world_from_rest(&self.poses);
                    let pose_of = |joint| Some(to_root * pose_of(joint)?);
                    if member.role <= leading_role.max(Role::OuterField) {
                        extent.add(hull, pose_of, request.is_sphere());
                    }
                    if member.role == leading_role && !measure.is_final {
                        sized.add(hull, pose_of, false);
                    }
                }
            }
        }
        let axes = unit_axes(&transform);
        let longest = (!measure.is_final).then(|| {
            let spans = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| sized.span(axis));
            Vec3::from(spans.map(|(min, max)| max - min)).max_element()
        });
        let longest = longest.filter(|longest| longest.is_finite() && *longest > 0.0);
        if longest.or(measure.longest_side).is_none() {
            return false;
        }
        if let Some(growth) = measure.follow_scale(transform.affine().matrix3.x_axis.length()) {
            for member in members.iter().filter(|member| member.fit.is_placed()) {
                for cell in [MeshRow::rest_scale, MeshRow::rest_offset] {
                    let before = self.table.get(member.row, cell);
                    self.table.set(member.row, cell, before * growth);
                }
            }
        }
        if longest.is_some() {
            (measure.longest_side, measure.is_final) = (longest, is_complete);
        }

        let shape = request.fit(&extent, &transform);
        let length_unit = request.unit.in_world_units(measure.longest_side());
        for member in members.iter_mut() {
            let rest = (!member.fit.is_placed()).then(|| member.world_from_rest(&self.poses)(0));
            let scale = rest.flatten().map(|rest| axis_lengths(&rest.matrix3));
            let Member { entity, row, fit, .. } = member;
            if let Some(scale) = scale.filter(|scale| scale.is_finite()) {
                // Skinned meshes share one rest pose. Rigid ones each have their own origin.
                let is_rigid = !self.poses.skins.contains(*entity);
                let at = self.poses.transforms.get(*entity).ok().filter(|_| is_rigid);
                let offset = at.map_or(Vec3A::ZERO, |at| {
                    at.translation_vec3a() - transform.translation_vec3a()
                });
                self.table.set(*row, MeshRow::rest_scale, scale);
                self.table.set(*row, MeshRow::rest_offset, axes.mul_transpose_vec3a(offset).into());
                fit.placed_in = (scale != Vec3::ZERO).then_some(root);
            }
            (fit.follows_pose, fit.margin) =
                (request.follows_pose(), request.displacement * length_unit);
            self.table.set(*row, MeshRow::length_unit, length_unit);
            self.table.set(*row, MeshRow::seed, request.seed_for(root));
            self.table.set(*row, MeshRow::shape_code, shape.code);
            self.table.set(*row, MeshRow::shape_terms, shape.terms);
        }
        if !is_complete {
            self.readiness.report(root, Obstacle::Refining, &self.warnings);
        }
        is_complete && members.iter().all(|member| member.fit.is_placed())
    }
}
