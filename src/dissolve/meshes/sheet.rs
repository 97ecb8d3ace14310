//! Notes which dissolving meshes are sheets, whose backs keep their colour, and which can be capped.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    appearance::Target, dormant::Dormant, members::Part, own_material::OwnMaterial,
    solidity::Solidity, swap::Swap,
};
use crate::{
    dissolve::playback::Dissolve,
    frame::warnings::Warnings,
    model::{
        cache::MeshCache,
        sheet::{Findings, SheetTest, TRIANGLES_PER_FRAME},
    },
    readiness::{MaterialFxReadiness, Obstacle},
};

/// The meshes whose [`Solidity`] may be wrong.
#[derive(SystemParam)]
pub(crate) struct Untested<'w, 's> {
    changed: Query<
        'w,
        's,
        Entity,
        (
            With<Swap>,
            Without<Dormant>,
            Or<(
                Changed<Swap>,
                Changed<Target>,
                Changed<Mesh3d>,
                AssetChanged<Mesh3d>,
                Added<OwnMaterial>,
            )>,
        ),
    >,
    unfinished: Local<'s, Vec<Entity>>,
    /// Who goes first changes, or a mesh that is edited in every frame could use up every budget.
    turn: Local<'s, usize>,
}

impl Untested<'_, '_> {
    fn take(&mut self) -> Vec<Entity> {
        let mut due = core::mem::take(&mut *self.unfinished);
        due.extend(&self.changed);
        due.sort_unstable();
        due.dedup();
        *self.turn = (*self.turn + 1) % due.len().max(1);
        due.rotate_left(*self.turn);
        due
    }
}

/// Scenery can be a whole level, so it is tested only once it is drawn cut, unless it may need caps.
pub(crate) fn find_solids(
    mut untested: Untested,
    mut drawn: Query<(
        &Mesh3d,
        &Swap,
        Option<&Part>,
        Option<&Target>,
        Has<OwnMaterial>,
        &mut Solidity,
    )>,
    dissolves: Query<(), With<Dissolve>>,
    meshes: Res<Assets<Mesh>>,
    mut tests: ResMut<MeshCache<SheetTest>>,
    mut readiness: ResMut<MaterialFxReadiness>,
    warnings: Res<Warnings>,
) {
    let mut budget = TRIANGLES_PER_FRAME;
    for entity in untested.take() {
        if let Ok((handle, swap, part, target, has_own_material, mut solidity)) =
            drawn.get_mut(entity)
            && let root = part.map_or(entity, |part| part.root)
            && let has_caps = target.and_then(Target::appearance).is_some_and(|it| it.cap.is_some())
            && (has_own_material
                || has_caps
                // Cutters pass a closed mesh by, so it might never be drawn cut again.
                || solidity.enclosure.is_closed()
                || dissolves.contains(root)
                || matches!(swap, Swap::StandIn(_)))
            && let Some(mesh) = meshes.get(handle)
            && let Some(test) = tests.get_or(handle.id(), &meshes, SheetTest::new)
        {
            if let Some(findings) = test.advance(mesh, &mut budget) {
                solidity.set_if_neq(Solidity(findings));
            } else {
                // An edit may have made it longer.
                solidity.set_if_neq(Solidity(Findings { longest_edge: 0.0, ..solidity.0 }));
                readiness.report(root, Obstacle::Refining, &warnings);
                untested.unfinished.push(entity);
            }
        }
    }
}
