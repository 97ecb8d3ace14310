//! This frame's companions.

use core::ops::Range;

use bevy::{
    asset::UntypedAssetId,
    camera::{
        primitives::{Aabb, Frustum, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::entity::{EntityGeneration, EntityIndex},
    math::Affine3A,
    prelude::*,
    render::{sync_world::MainEntity, view::ExtractedView},
};

use crate::engine::{
    distortion::Wall,
    pipelines::KeyVariants,
    sorting::{Glow, Glows},
};

pub(super) const POSES_PER_LINE: usize = 512;
/// The tallest texture that WebGL2 guarantees.
const MAX_POSES: usize = POSES_PER_LINE * 2048;
/// Of a [`Piece::vertex_data`] image. It is the widest that WebGL2 guarantees.
pub(crate) const VERTEX_DATA_WIDTH: usize = 2048;
crate::shader_checks::same_in_shader!("poses.wesl": POSES_PER_LINE, VERTEX_DATA_WIDTH);

/// The rows of a matrix, or twelve other numbers.
pub(super) type PackedPose = [[f32; 4]; 3];

/// Its pieces are drawn together.
pub(crate) struct Companion {
    pub kind: CompanionKind,
    /// Its address in the table, or a cap's channel of the count.
    pub row: u32,
    pub material: UntypedAssetId,
    pub center: Vec3,
    pub radius: f32,
    pub depth_bias: f32,
}

#[derive(Clone, Copy)]
pub(crate) enum CompanionKind {
    Particles,
    Shell(ShellDraws),
    /// With the keys of its two passes.
    Cap(KeyVariants),
}

#[derive(Clone, Copy)]
pub(crate) struct ShellDraws {
    pub keys: KeyVariants,
    /// Whether nothing is happening to it, so that the cheaper of its glows will do.
    pub is_calm: bool,
    pub has_contact_glow: bool,
    /// The most that it bends the scene, in world units.
    pub greatest_shift: f32,
    pub wall: Wall,
}

/// One mesh of a companion.
pub(crate) struct Piece {
    pub mesh: AssetId<Mesh>,
    /// What its shader reads for each vertex, beside the mesh's own attributes.
    pub vertex_data: Option<AssetId<Image>>,
    /// Their places among the poses. Pieces can share them.
    pub joints: Range<u32>,
    /// The place of whatever else its shader needs.
    pub extras: u32,
    /// How many times it is drawn. `extras` is one more each time.
    pub copies: u32,
    /// The address of the row by which a dissolve cuts it, if its material makes a cut.
    pub mask_row: u32,
    /// Whether its front faces are wound the other way, if its pipeline culls.
    pub is_mirrored: bool,
    pub bounds: Sphere,
    pub layers: RenderLayers,
    /// With the point that the range is measured from.
    pub range: Option<(VisibilityRange, Vec3A)>,
}

/// They are added in `ExtractSchedule`, in `GlowExtraction`.
#[derive(Resource, Default)]
pub(crate) struct Companions {
    /// Each with its place among the pieces.
    pub(in crate::engine) list: Vec<(Companion, Range<usize>)>,
    pub(in crate::engine) pieces: Vec<Piece>,
    pub(super) poses: Vec<PackedPose>,
}

impl Companions {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Companion> {
        self.list.iter_mut().map(|(companion, _)| companion)
    }

    /// Returns the places of the matrices.
    pub fn add_poses(&mut self, matrices: impl IntoIterator<Item = Affine3A>) -> Range<u32> {
        let first = self.poses.len() as u32;
        self.poses.extend(matrices.into_iter().map(|matrix| {
            let rows = Mat4::from(matrix).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis].map(<[f32; 4]>::from)
        }));
        first..self.poses.len() as u32
    }

    /// Puts numbers among the poses, twelve to a place, and returns the first place.
    pub fn add_numbers(&mut self, numbers: &[f32]) -> u32 {
        let first = self.poses.len() as u32;
        for dozen in numbers.chunks(12) {
            let mut packed = PackedPose::default();
            packed.as_flattened_mut()[..dozen.len()].copy_from_slice(dozen);
            self.poses.push(packed);
        }
        first
    }

    /// `None` if the item with this key is not a companion.
    pub(super) fn material_of(&self, key: (Entity, MainEntity)) -> Option<UntypedAssetId> {
        let index = key.1.index_u32() as usize;
        let (companion, _) = self.list.get(index).filter(|_| key == item_key(index))?;
        Some(companion.material)
    }

    /// For the next companion.
    pub fn add_piece(&mut self, piece: Piece) {
        if !piece.joints.is_empty() && self.poses.len() <= MAX_POSES {
            self.pieces.push(piece);
        }
        self.poses.truncate(MAX_POSES);
    }

    /// It takes the pieces that were added since the last one.
    pub fn add(&mut self, companion: Companion, glows: &mut Glows) {
        let pieces = self.list.last().map_or(0, |(_, pieces)| pieces.end)..self.pieces.len();
        if !pieces.is_empty() {
            let Companion { center, radius, depth_bias, .. } = companion;
            if !matches!(companion.kind, CompanionKind::Cap(_)) {
                glows.push(Glow { item: item_key(self.list.len()), center, radius, depth_bias });
            }
            self.list.push((companion, pieces));
        }
    }
}

/// A mesh's range, as a [`Piece`] holds it.
pub(crate) fn ranged_from(
    range: &VisibilityRange,
    bounds: Option<&Aabb>,
    transform: &GlobalTransform,
) -> (VisibilityRange, Vec3A) {
    let origin = bounds.filter(|_| range.use_aabb).map_or(Vec3A::ZERO, |bounds| bounds.center);
    (range.clone(), transform.affine().transform_point3a(origin))
}

pub(super) fn clear(mut companions: ResMut<Companions>) {
    companions.list.clear();
    companions.pieces.clear();
    companions.poses.clear();
}

/// A companion's key in a phase: its place in the list, in a generation that no entity reaches. That
/// is the second half, because a phase hashes only that.
pub(in crate::engine) fn item_key(index: usize) -> (Entity, MainEntity) {
    let index = EntityIndex::from_raw_u32(index as u32).unwrap_or(Entity::PLACEHOLDER.index());
    let unreal = Entity::from_index_and_generation(index, EntityGeneration::from_bits(u32::MAX));
    (Entity::PLACEHOLDER, unreal.into())
}

impl Piece {
    /// How much of it a view sees: 0, or 1, or a share while it fades between levels of detail.
    pub(super) fn share_seen(
        &self,
        view: &ExtractedView,
        frustum: &Frustum,
        layers: &RenderLayers,
    ) -> f32 {
        if !(layers.intersects(&self.layers) && frustum.intersects_sphere(&self.bounds, false)) {
            return 0.0;
        }
        self.range.as_ref().map_or(1.0, |(range, origin)| {
            let distance = view.world_from_view.translation_vec3a().distance(*origin);
            let through = |margin: &Range<f32>| match distance {
                _ if distance >= margin.end => 1.0,
                _ if distance <= margin.start => 0.0,
                _ => f32::inverse_lerp(margin.start, margin.end, distance),
            };
            through(&range.start_margin) - through(&range.end_margin)
        })
    }
}
