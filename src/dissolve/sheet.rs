//! Flags the dissolving meshes that are sheets.

use bevy::prelude::*;

use crate::{
    engine::overrides::MeshOverride,
    model::{
        cache::MeshCache,
        sheet::{SheetTest, TRIANGLES_PER_FRAME},
    },
    table::{InstanceRow, RowKind},
};

/// In a dissolving mesh's tag, above its row's address.
const TAG_IS_SHEET: u32 = 1 << 23;
crate::shader_numbers::same_in_shader!("shaders/inputs.wgsl": TAG_IS_SHEET);

pub(super) fn tag_sheets(
    mut parts: Query<(&Mesh3d, &InstanceRow, &mut MeshOverride)>,
    meshes: Res<Assets<Mesh>>,
    mut tests: ResMut<MeshCache<SheetTest>>,
) {
    let mut budget = TRIANGLES_PER_FRAME;
    for (mesh, row, mut values) in &mut parts {
        if row.kind == RowKind::Dissolve && values.tag.is_some() {
            let test = tests.get_or(mesh.id(), &meshes, SheetTest::new).zip(meshes.get(mesh));
            let is_sheet =
                test.and_then(|(test, mesh)| test.advance(mesh, &mut budget)).unwrap_or(true);
            let tag = Some(row.address | if is_sheet { TAG_IS_SHEET } else { 0 });
            values.set_if_neq(MeshOverride { tag, ..*values });
        }
    }
}
