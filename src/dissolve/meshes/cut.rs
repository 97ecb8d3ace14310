//! Turns cutters into volumes, and tells each mesh which of them come near it.

use bevy::{camera::primitives::Aabb, prelude::*};

use super::members::Part;
use crate::{
    dissolve::cutter::{Cutter, CutterShape},
    frame::warnings::Warnings,
    mask::rows::MeshRow,
    table::{InstanceRow, InstanceTable},
    volumes::{Action, MAX_VOLUMES, Near, Solid, Volume, Volumes},
};

/// The cutters and sight lines that can reach this part.
#[derive(Component, Default, PartialEq, Deref)]
#[component(clone_behavior = Ignore)]
pub(crate) struct NearCutter(pub Near);

fn volume_of(cutter: &Cutter, transform: &GlobalTransform) -> Option<Volume> {
    let Cutter { radius, length, size, softness, layers, .. } = *cutter;
    let solid = match cutter.shape {
        CutterShape::Sphere => Solid::Sphere { radius },
        CutterShape::Box => Solid::Box { size },
        CutterShape::Capsule => Solid::Capsule { radius, length },
        CutterShape::Cone => Solid::Cone { radius, length },
        CutterShape::Plane => Solid::HalfSpace,
    };
    let action = Action {
        softness,
        is_inverted: cutter.inverted,
        acts_on_shadows: cutter.cuts_shadows,
        layers,
    };
    Volume::new(solid, action, transform)
}

pub(crate) fn gather_cutters(
    cutters: Query<(&Cutter, &GlobalTransform)>,
    mut volumes: ResMut<Volumes>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    let all = cutters.iter().filter_map(|(cutter, at)| volume_of(&warnings.repaired(cutter), at));
    volumes.solids = all.collect();
    if volumes.upload(&mut table) {
        warnings.once(format!(
            "there are more than {MAX_VOLUMES} Cutters and see-through holes; the rest cut nothing"
        ));
    }
}

pub(crate) fn assign_cutters(
    volumes: Res<Volumes>,
    mut parts: Query<(
        Entity,
        &Part,
        &mut NearCutter,
        &InstanceRow,
        &GlobalTransform,
        Option<&Aabb>,
    )>,
    mut table: ResMut<InstanceTable>,
    mut had_cutters: Local<bool>,
) {
    if !core::mem::replace(&mut *had_cutters, !volumes.is_empty()) && volumes.is_empty() {
        return;
    }
    for (entity, part, mut before, row, transform, bounds) in &mut parts {
        if part.cut_layers != 0 || !before.is_empty() {
            let near = volumes.near(entity, bounds, transform, part.cut_layers);
            if let Some(row) = row.get().filter(|_| !(near.is_empty() && before.is_empty())) {
                table.set(row, MeshRow::cutters, near.list);
                before.set_if_neq(NearCutter(near));
            }
        }
    }
}
