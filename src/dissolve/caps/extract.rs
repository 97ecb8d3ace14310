//! Hands each capped mesh to the renderer as a companion.
//!
//! A piece's one extra takes the world to a box round the mesh, which runs from -1 to 1.

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    prelude::*,
    render::Extract,
    shape::BoundingVolume,
};

use crate::{
    dissolve::meshes::{
        cut::NearCutter, draw::Capped, members::Part, solidity::Solidity, swap::Swap,
    },
    engine::{
        companions::{
            caps::COUNT_CHANNELS,
            list::{Companion, CompanionKind, Companions, Piece, ranged_from},
        },
        sorting::Glows,
    },
    mask::rows::MeshRow,
    model::{attributes::packing_ranges, probe::MeshProbe, sheet::Enclosure},
    table::InstanceRow,
};

crate::shader_checks::same_in_shader!("cap.wesl": COUNT_CHANNELS);

pub(super) fn extract_caps(
    parts: Extract<
        Query<
            (
                (Entity, &Part, &Swap, &NearCutter, &InstanceRow, &Solidity),
                (&Mesh3d, &ViewVisibility, Option<&RenderLayers>),
                (&GlobalTransform, Option<&Aabb>, Option<&VisibilityRange>),
            ),
            With<Capped>,
        >,
    >,
    probe: Extract<MeshProbe>,
    mut companions: ResMut<Companions>,
    mut glows: ResMut<Glows>,
) {
    let (first, mut kinds) = (companions.count(), Vec::new());
    for (
        (entity, part, swap, near, row, solidity),
        (handle, in_view, layers),
        (transform, bounds, range),
    ) in &parts
    {
        let Some((shown, caps)) =
            swap.appearance().and_then(|shown| Some((shown, shown.cap.as_ref()?)))
        else {
            continue;
        };
        if !in_view.get() || (caps.is_for_sight_lines && !near.has_sight_line) {
            continue;
        }
        let (Some(row), Some(probed)) = (row.get::<MeshRow>(), probe.get(entity)) else {
            continue;
        };
        let Some((world_from_box, sphere)) = probed.surface.oriented_bounds(&probed.pose) else {
            continue;
        };
        // A cap is not morphed.
        if probed.pose.morph_weights.iter().any(|&weight| weight != 0.0) {
            continue;
        }
        let joints = companions.add_poses(probed.pose.joints.iter().copied());
        if let Some(ranges) = packing_ranges(probed.mesh) {
            companions.add_numbers(ranges.map(<[f32; 4]>::from).as_flattened());
        }
        let extras = companions.add_poses([world_from_box.inverse()]).start;
        companions.add_piece(Piece {
            mesh: handle.id(),
            vertex_data: None,
            joints,
            extras,
            copies: 1,
            mask_row: row.address(),
            is_mirrored: probed.pose.joint(0).matrix3.determinant() < 0.0,
            bounds: Sphere { center: sphere.center(), radius: sphere.radius() },
            layers: layers.cloned().unwrap_or_default(),
            range: range.map(|range| ranged_from(range, bounds, transform)),
        });
        let material = caps.material.to_draw;
        let companion = Companion {
            kind: CompanionKind::Cap(material.variants),
            // Whatever is inside such a mesh's box is inside the mesh.
            row: if solidity.enclosure == Enclosure::Block { COUNT_CHANNELS } else { 0 },
            material: material.id,
            center: sphere.center().into(),
            radius: sphere.radius(),
            depth_bias: 0.0,
        };
        companions.add(companion, &mut glows);
        let dissolve = (!part.is_scenery).then_some(part.root);
        kinds.resize(
            companions.count() - first,
            (dissolve, shown.look.row.address(), material.id, part.cut_layers),
        );
    }

    // Meshes of one kind have the same cut and the same cap, so it does not matter whose is drawn.
    let mut distinct = kinds.clone();
    distinct.sort_unstable();
    distinct.dedup();
    for (kind, companion) in kinds.iter().zip(companions.iter_mut().skip(first)) {
        companion.row += distinct.partition_point(|other| other < kind) as u32 % COUNT_CHANNELS;
    }
}
