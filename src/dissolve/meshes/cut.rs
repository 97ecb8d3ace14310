//! Turns cutters into volumes, and tells each mesh which of them come near it.

use bevy::{camera::primitives::Aabb, prelude::*};

use super::members::Part;
use crate::{
    dissolve::cutter::{Cutter, CutterShape},
    frame::warnings::Warnings,
    mask::rows::MeshRow,
    table::{InstanceRow, InstanceTable},
    volumes::{Action, MAX_VOLUMES, Solid, Volume, Volumes},
};

/// Whether a cutter can reach this part.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct NearCutter(pub bool);

fn volume_of(cutter: &Cutter, transform: &GlobalTransform) -> Option<Volume> {
    let Cutter { radius, length, size, softness, layers, .. } = *cutter;
    let solid = match cutter.shape {
        CutterShape::Sphere => Solid::Sphere { radius },
        CutterShape::Box => Solid::Box { size },
        CutterShape::Capsule => Solid::Capsule { radius, length },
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
    if cutters.count() > MAX_VOLUMES {
        warnings.once(format!("there are more than {MAX_VOLUMES} Cutters; the rest cut nothing"));
    }
    let all = cutters.iter().filter_map(|(cutter, at)| volume_of(&warnings.repaired(cutter), at));
    volumes.replace(all, &mut table);
}

pub(crate) fn assign_cutters(
    volumes: Res<Volumes>,
    mut parts: Query<(&Part, &mut NearCutter, &InstanceRow, &GlobalTransform, Option<&Aabb>)>,
    mut table: ResMut<InstanceTable>,
    mut had_cutters: Local<bool>,
) {
    if !core::mem::replace(&mut *had_cutters, !volumes.is_empty()) && volumes.is_empty() {
        return;
    }
    for (part, mut is_near, row, transform, bounds) in &mut parts {
        if (part.cut_layers != 0 || is_near.0)
            && let Some(row) = row.get()
        {
            let near = volumes.near(bounds, transform, part.cut_layers);
            if near != UVec2::ZERO || is_near.0 {
                table.set(row, MeshRow::cutters, near);
                is_near.set_if_neq(NearCutter(near != UVec2::ZERO));
            }
        }
    }
}
