//! Notes which dissolving meshes are sheets, whose backs keep their colour.

use bevy::prelude::*;

use super::{own_material::OwnMaterial, swap::Swap};
use crate::{
    frame::warnings::Warnings,
    model::{
        cache::MeshCache,
        sheet::{SheetTest, TRIANGLES_PER_FRAME},
    },
    readiness::{MaterialFxReadiness, Obstacle},
};

/// A mesh counts as a sheet until it is known to be a solid.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct IsSolid(pub bool);

/// Only meshes that are drawn cut are tested, since scenery can be a whole level.
pub(crate) fn find_solids(
    changed: Query<
        Entity,
        (
            With<Swap>,
            Or<(Changed<Swap>, Changed<Mesh3d>, AssetChanged<Mesh3d>, Added<OwnMaterial>)>,
        ),
    >,
    mut drawn: Query<(&Mesh3d, &Swap, Has<OwnMaterial>, &mut IsSolid)>,
    meshes: Res<Assets<Mesh>>,
    mut tests: ResMut<MeshCache<SheetTest>>,
    mut readiness: ResMut<MaterialFxReadiness>,
    warnings: Res<Warnings>,
    mut unfinished: Local<Vec<Entity>>,
) {
    let mut due = core::mem::take(&mut *unfinished);
    due.extend(&changed);
    due.sort_unstable();
    due.dedup();
    let mut budget = TRIANGLES_PER_FRAME;
    for entity in due {
        if let Ok((handle, swap, has_own_material, mut is_solid)) = drawn.get_mut(entity)
            && (has_own_material || matches!(swap, Swap::StandIn(_)))
            && let Some(mesh) = meshes.get(handle)
            && let Some(test) = tests.get_or(handle.id(), &meshes, SheetTest::new)
        {
            if let Some(is_sheet) = test.advance(mesh, &mut budget) {
                is_solid.set_if_neq(IsSolid(!is_sheet));
            } else {
                readiness.report(entity, Obstacle::Refining, &warnings);
                unfinished.push(entity);
            }
        }
    }
}
