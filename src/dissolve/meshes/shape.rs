//! Fits a sweep or a sphere to a model, so that it runs from 0 to 1 across it.

use bevy::prelude::*;

use crate::{
    dissolve::{
        playback::{Dissolve, Origin},
        style::{DissolveStyle, ShapeKind},
    },
    frame::warnings::Warnings,
    mask::rows::SHAPE_SWEEP,
    model::hull::Extent,
    settings::LengthUnit,
};

/// As a `MeshRow` holds it. All zero for no shape.
#[derive(Default)]
pub(super) struct FittedShape {
    pub code: u32,
    pub terms: Vec4,
}

/// The part of a style, and of a `Dissolve`, that rows depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ShapeRequest {
    kind: ShapeKind,
    direction: Vec3,
    world_space: bool,
    point: Vec3,
    /// `None` for one of the entity's own.
    seed: Option<u32>,
    /// The style's own, which moves every entity's part of the noise.
    seed_shift: u32,
    pub unit: LengthUnit,
    /// How far its vertices can move, in `unit`s.
    pub displacement: f32,
    /// Something besides the shape depends on the model's size in the world.
    uses_size: bool,
}

impl From<&DissolveStyle> for ShapeRequest {
    fn from(style: &DissolveStyle) -> Self {
        let DissolveStyle { shape, noise, displacement, .. } = style;
        Self {
            kind: shape.kind,
            direction: shape.direction.normalize_or(Vec3::Y),
            world_space: shape.world_space,
            point: if shape.point.is_finite() { shape.point } else { Vec3::ZERO },
            seed: (!noise.per_entity).then_some(0),
            seed_shift: noise.shift(),
            unit: style.unit,
            displacement: displacement.greatest(),
            uses_size: style.edge.streaks + style.edge.scan_lines > 0.0
                || style.layers_in_use().next().is_some()
                || style.light.intensity > 0.0
                || displacement.moves_vertices()
                || style.unit == LengthUnit::World,
        }
    }
}

impl ShapeRequest {
    /// Whether rows must be written again whenever the model moves.
    pub fn follows_pose(&self) -> bool {
        self.has_shape() || self.uses_size
    }

    pub fn seed_for(&self, root: Entity) -> u32 {
        self.seed.unwrap_or_else(|| (root.to_bits() ^ root.to_bits() >> 13) as u32)
            ^ self.seed_shift
    }

    pub fn has_shape(&self) -> bool {
        !matches!(self.kind, ShapeKind::Noise | ShapeKind::Texture)
    }

    pub fn is_sphere(&self) -> bool {
        self.kind.is_sphere()
    }

    /// Adds what a `Dissolve` asks for beyond its style.
    pub fn apply(
        &mut self,
        dissolve: &mut Dissolve,
        transform: &GlobalTransform,
        warnings: &Warnings,
    ) {
        if let Origin::World(point) = dissolve.origin
            && transform.affine().matrix3.determinant() != 0.0
        {
            let point = warnings.point("Dissolve's origin", point);
            let local = point.map(|point| transform.affine().inverse().transform_point3(point));
            dissolve.origin =
                local.filter(|local| local.is_finite()).map_or(Origin::FromStyle, Origin::Local);
        }
        if let Origin::Local(point) = dissolve.origin {
            self.point = point;
            if self.kind != ShapeKind::ShrinkingSphere {
                self.kind = ShapeKind::GrowingSphere;
            }
        }
        self.seed = dissolve.seed.or(self.seed);
    }

    pub fn fit(&self, extent: &Extent, transform: &GlobalTransform) -> FittedShape {
        let origin = transform.translation();

        let (code, terms) = match self.kind {
            ShapeKind::Noise | ShapeKind::Texture => return default(),
            ShapeKind::Sweep => {
                let direction = if self.world_space {
                    self.direction
                } else {
                    transform.affine().transform_vector3(self.direction).normalize_or(Vec3::Y)
                };
                let (min, max) = extent.span(direction.into());
                (SHAPE_SWEEP, direction.extend(-min - origin.dot(direction)) / (max - min))
            }
            ShapeKind::GrowingSphere | ShapeKind::ShrinkingSphere => {
                let center = transform.affine().transform_vector3a(self.point.into());
                let (min, max, farthest) = extent.extremes().fold(
                    (Vec3A::MAX, Vec3A::MIN, 0.0),
                    |(min, max, farthest), point| {
                        (
                            min.min(point),
                            max.max(point),
                            point.distance_squared(center).max(farthest),
                        )
                    },
                );
                let farthest = farthest.sqrt();
                let nearest = center.distance(center.max(min).min(max));

                let [first, second, third] = quartiles(extent, center)
                    .unwrap_or([0.25, 0.5, 0.75].map(|share| nearest.lerp(farthest, share)));
                let radii =
                    [nearest, first, second, third].map(|radius| (radius / farthest * 255.0) as u8);
                let sign = if self.kind == ShapeKind::ShrinkingSphere { -1.0 } else { 1.0 };
                (
                    u32::from_le_bytes(radii).max(1 << 24),
                    (origin + Vec3::from(center)).extend(sign / farthest),
                )
            }
        };
        // A sweep along the normal of a flat mesh has no length. Noise alone still dissolves it.
        if !terms.is_finite() {
            return default();
        }
        FittedShape { code, terms }
    }
}

/// The distances from `center` that hold each quarter of the surface. Most of a tall figure is near
/// a wound in its chest, and would go at once if the sphere grew steadily.
fn quartiles(extent: &Extent, center: Vec3A) -> Option<[f32; 3]> {
    let mut by_distance: Vec<_> =
        extent.samples().map(|(point, area)| (point.distance(center), area)).collect();
    by_distance.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: f32 = by_distance.iter().map(|(_, area)| area).sum();
    // Each is a mean over a quarter, which does not jump as a pose reorders the samples.
    let (mut before, mut sums) = (0.0, Vec3::ZERO);
    let starts = Vec3::new(0.125, 0.375, 0.625);
    for (distance, area) in by_distance {
        let after = before + area / total;
        let overlap = (starts + 0.25).min(Vec3::splat(after)) - starts.max(Vec3::splat(before));
        sums += distance * overlap.max(Vec3::ZERO);
        before = after;
    }
    (total > 0.0).then_some((sums * 4.0).into())
}
