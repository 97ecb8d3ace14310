//! Hands each shell to the renderer as a companion.
//!
//! A piece's extras are the shield's axes, the frame of its pattern, and its morph weights. Just
//! before them, a compressed mesh has the ranges of its attributes. `shaders/shell.wesl` reads them.

use core::ops::Range;

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::system::SystemParam,
    math::Affine3A,
    prelude::*,
    render::Extract,
};

use super::look::ShellLook;
use crate::{
    axes::axis_lengths,
    engine::{
        companions::list::{self, Companion, CompanionKind, Companions, ShellDraws},
        distortion::Wall,
        sorting::Glows,
    },
    force_field::{
        claim::FieldRows,
        cut_material::CutField,
        cuts::{Drawn, FieldCut},
        impacts::Impacts,
        material::ForceFieldMaterial,
        shape::{
            pieces::{Piece, Pieces},
            placement::{Merged, Placed, Placement, Reach},
        },
        shield::ForceField,
    },
    mask::follower::Masking,
    model::attributes::packing_ranges,
};

/// Which cameras see a mesh, and from how far.
type Audience = (RenderLayers, Option<(VisibilityRange, Vec3A)>);

#[derive(SystemParam)]
pub(crate) struct Audiences<'w, 's> {
    meshes: Query<
        'w,
        's,
        (
            Option<&'static RenderLayers>,
            Option<&'static VisibilityRange>,
            Option<&'static Aabb>,
            &'static GlobalTransform,
        ),
    >,
}

impl Audiences<'_, '_> {
    fn of(&self, piece: &Piece) -> Option<Audience> {
        let (layers, range, bounds, transform) =
            self.meshes.get(piece.entity).ok().filter(|_| piece.is_shown)?;
        let range = range.map(|range| list::ranged_from(range, bounds, transform));
        Some((layers.cloned().unwrap_or_default(), range))
    }

    /// A bubble shows wherever any of the model does.
    fn of_any(&self, pieces: &[Piece]) -> Option<Audience> {
        pieces.iter().filter_map(|piece| self.of(piece)).reduce(|(layers, range), other| {
            let widest = range.zip(other.1).map(|((mut a, origin), (b, _))| {
                if b.start_margin.start < a.start_margin.start {
                    a.start_margin = b.start_margin;
                }
                if b.end_margin.end > a.end_margin.end {
                    a.end_margin = b.end_margin;
                }
                (a, origin)
            });
            (layers.union(&other.0), widest)
        })
    }
}

pub(crate) fn extract_shells(
    shells: Extract<
        Query<(
            Entity,
            &ForceField,
            &ShellLook,
            &FieldRows,
            &Impacts,
            &Placement,
            &Reach,
            &Merged,
            &Pieces,
        )>,
    >,
    audiences: Extract<Audiences>,
    (materials, meshes): (
        Extract<(Res<Assets<ForceFieldMaterial>>, Res<Assets<CutField>>)>,
        Extract<Res<Assets<Mesh>>>,
    ),
    cuts: Extract<Query<(&Masking, &FieldCut)>>,
    mut companions: ResMut<Companions>,
    mut glows: ResMut<Glows>,
) {
    let (materials, cut_fields) = &*materials;
    for (root, field, shell, rows, impacts, placement, reach, merged, pieces) in &shells {
        let (Some(look), Some(row), Some(placed)) =
            (materials.get(&shell.material), rows.own, &placement.0)
        else {
            continue;
        };
        if field.is_down() || !reach.is_present() {
            continue;
        }
        let lift = look.greatest_lift() * impacts.unit;
        let has_ripples = !(impacts.hits.is_empty() && merged.others.is_empty());
        let is_calm = !has_ripples
            && impacts.touches.is_empty()
            && placed.front.side == 0.0
            && field.health >= 1.0;
        // The pieces of a skin can be under different dissolves, and so need different materials.
        let mut close = |companions: &mut Companions, cut: Option<AssetId<CutField>>| {
            let look = cut.and_then(|cut| cut_fields.get(cut)).map_or(look, |cut| &cut.base);
            let draws = ShellDraws {
                keys: look.variants_for(placed.build),
                is_calm,
                has_contact_glow: look.has_contact_glow() && shell.sphere.is_some(),
                greatest_shift: look.greatest_shift(placed.build, impacts.ripple_height(merged))
                    * impacts.unit,
                wall: Wall { center: reach.center, ..placed.wall(merged) },
            };
            let companion = Companion {
                kind: CompanionKind::Shell(draws),
                row: row.address(),
                material: cut.map_or(shell.material.id().untyped(), AssetId::untyped),
                center: reach.center,
                radius: placed.form.radius(),
                depth_bias: look.finite_depth_bias(),
            };
            companions.add(companion, &mut glows);
        };
        let cut_of = |entity| match Drawn::of(cuts.get(entity).ok()) {
            Drawn::Whole => Some((None, 0)),
            Drawn::Cut(material, mask_row) => Some((Some(material), mask_row)),
            Drawn::Withheld => None,
        };
        if let Some(sphere) = &shell.sphere {
            if let Some((cut, mask_row)) = cut_of(root) {
                let bounds = Sphere { center: reach.center.into(), radius: reach.radius + lift };
                add_bubble(
                    &mut companions,
                    placed,
                    (sphere.id(), mask_row),
                    bounds,
                    audiences.of_any(pieces),
                );
                close(&mut companions, cut);
            }
            continue;
        }
        let (mut last_joints, mut last_cut) = ((&[][..], 0..0), None);
        for piece in pieces.iter().filter(|piece| piece.bounds.is_some()) {
            let Some((cut, mask_row)) = cut_of(piece.entity) else {
                continue;
            };
            if cut != last_cut {
                close(&mut companions, core::mem::replace(&mut last_cut, cut));
            }
            if last_joints.0 != piece.pose.joints {
                last_joints =
                    (&piece.pose.joints, companions.add_poses(piece.pose.joints.iter().copied()));
            }
            if let Some(ranges) = piece.mesh.and_then(|id| packing_ranges(meshes.get(id)?)) {
                companions.add_numbers(ranges.map(<[f32; 4]>::from).as_flattened());
            }
            let posed = (piece, last_joints.1.clone(), mask_row);
            add_skin(&mut companions, placed, posed, lift, audiences.of(piece));
        }
        close(&mut companions, last_cut);
    }
}

fn add_bubble(
    companions: &mut Companions,
    placed: &Placed,
    (mesh, mask_row): (AssetId<Mesh>, u32),
    bounds: Sphere,
    audience: Option<Audience>,
) -> Option<()> {
    let ((layers, range), form, frame) = (audience?, placed.form, placed.world_from_field);
    let stretch = Affine3A::from_translation(form.center) * Affine3A::from_scale(form.half_size);
    let extras = companions.add_poses([frame, stretch]).start;
    let joints = companions.add_poses([frame * stretch]);
    companions.add_piece(list::Piece {
        mesh,
        vertex_data: None,
        joints,
        extras,
        copies: 1,
        mask_row,
        is_mirrored: false,
        bounds,
        layers,
        range,
    });
    Some(())
}

fn add_skin(
    companions: &mut Companions,
    placed: &Placed,
    (piece, joints, mask_row): (&Piece, Range<u32>, u32),
    lift: f32,
    audience: Option<Audience>,
) -> Option<()> {
    let ((layers, range), mesh, bounds) = (audience?, piece.mesh?, piece.bounds?);
    let (frame, first_joint) = (piece.pattern_frame?, piece.pose.joint(0).matrix3);
    let pattern = Affine3A { translation: frame.translation * Vec3A::from(placed.scale), ..frame }
        * Affine3A::from_scale(axis_lengths(&first_joint));
    let extras = companions.add_poses([placed.world_from_field, pattern]).start;
    let inflated = piece.inflated.as_deref();
    let mut weights = piece.pose.morph_weights.clone();
    weights.resize(inflated.map_or(0, |inflated| inflated.morph_targets), 0.0);
    companions.add_numbers(&weights);
    companions.add_piece(list::Piece {
        mesh,
        vertex_data: inflated.and_then(|inflated| inflated.image.as_ref()).map(Handle::id),
        joints,
        extras,
        copies: 1,
        mask_row,
        is_mirrored: first_joint.determinant() < 0.0,
        bounds: Sphere { center: bounds.center, radius: bounds.radius() + lift },
        layers,
        range,
    });
    Some(())
}
