//! Turns cutters into volumes, and tells each mesh which of them come near it.

use bevy::{camera::primitives::Aabb, ecs::entity::EntityHashSet, prelude::*};

use super::{
    appearance::Target,
    dormant::{self, Dormant},
    members::Part,
    solidity::Solidity,
};
use crate::{
    dissolve::cutter::{Cutter, CutterShape},
    frame::warnings::Warnings,
    mask::rows::{LookRow, MeshRow},
    table::{InstanceRow, InstanceTable, Row},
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
    warnings: Res<Warnings>,
) {
    let all = cutters.iter().filter_map(|(cutter, at)| volume_of(&warnings.repaired(cutter), at));
    volumes.solids = all.collect();
}

pub(crate) fn upload_volumes(
    mut volumes: ResMut<Volumes>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    if volumes.upload(&mut table) {
        warnings.once(format!(
            "there are more than {MAX_VOLUMES} Cutters and see-through holes; the rest cut nothing"
        ));
    }
}

/// In the units of the mask. `finish.wesl` stops at the same depth.
fn widest_bands(table: &InstanceTable, look: Row<LookRow>) -> f32 {
    let [edge, streaks, scorch] =
        [LookRow::edge_width, LookRow::edge_streaks, LookRow::scorch_width]
            .map(|cell| table.get(look, cell));
    2.0 * edge * (1.0 + streaks) + scorch
}

pub(crate) fn assign_cutters(
    mut commands: Commands,
    volumes: Res<Volumes>,
    mut parts: Query<(
        Entity,
        (&Part, &mut NearCutter, &InstanceRow, Has<Dormant>),
        (&GlobalTransform, Option<&Aabb>, &Solidity, &Target),
    )>,
    mut table: ResMut<InstanceTable>,
    mut in_reach: Local<Vec<Entity>>,
) {
    let before = core::mem::take(&mut *in_reach);
    let mut assign =
        |(entity, (part, mut known, row, is_dormant), (transform, bounds, solidity, target)): (
            Entity,
            (&Part, Mut<NearCutter>, &InstanceRow, bool),
            (&GlobalTransform, Option<&Aabb>, &Solidity, &Target),
        )| {
            if part.cut_layers == 0 && known.is_empty() {
                return;
            }
            let look = target.appearance().filter(|_| solidity.enclosure.is_closed());
            let bands = look.map(|shown| widest_bands(&table, shown.look.row));
            let near = volumes.near(entity, bounds, transform, part.cut_layers, bands);
            if let Some(row) = row.get().filter(|_| !(near.is_empty() && known.is_empty())) {
                table.set(row, MeshRow::cutters, near.list);
                known.set_if_neq(NearCutter(near));
                in_reach.push(entity);
                if is_dormant {
                    dormant::wake(&mut commands, entity);
                }
            }
        };
    if volumes.solids.is_empty() {
        let due: EntityHashSet = before.iter().chain(&volumes.near_sight_lines).copied().collect();
        parts.iter_many_unique_mut(&due).matched().for_each(assign);
    } else {
        parts.iter_mut().for_each(&mut assign);
    }
}
