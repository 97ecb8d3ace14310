//! A transform's axes, in forms that survive mirroring and flattening.

use bevy::prelude::*;

pub(crate) fn axis_lengths(axes: &Mat3A) -> Vec3 {
    Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

/// The axes at unit length. Unlike a rotation, they can be had from a mirrored or flattened transform.
pub(crate) fn unit_axes(transform: &GlobalTransform) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = transform.affine().matrix3;
    Mat3A::from_cols(
        x_axis.normalize_or_zero(),
        y_axis.normalize_or_zero(),
        z_axis.normalize_or_zero(),
    )
}
