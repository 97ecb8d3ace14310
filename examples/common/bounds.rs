//! The size of a loaded model. The tests use it too.

use bevy::{camera::primitives::Aabb, prelude::*};

/// The lowest and highest corners of the world's box around these meshes, if they have any size.
pub fn corners<'a>(
    meshes: impl IntoIterator<Item = (&'a Aabb, &'a GlobalTransform)>,
) -> Option<(Vec3, Vec3)> {
    let (mut min, mut max) = (Vec3A::MAX, Vec3A::MIN);
    for (bounds, at) in meshes {
        let center = at.affine().transform_point3a(bounds.center);
        let half_size = at.affine().matrix3.abs() * bounds.half_extents;
        (min, max) = (min.min(center - half_size), max.max(center + half_size));
    }
    max.cmpgt(min).any().then(|| (min.into(), max.into()))
}
