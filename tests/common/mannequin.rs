//! The plain figure that tests and benchmarks use, so that they do not change with the examples' art.

use bevy::prelude::*;

use crate::figure::{self, CHEST, HEAD, HIPS, bound};

/// An ellipsoid, or a capsule if `length` is not zero.
fn pod(half_size: Vec3, length: f32, at: Vec3) -> Mesh {
    let capsule = Capsule3d::new(1.0, length / half_size.y).mesh().longitudes(16).latitudes(10);
    capsule.rings(if length > 0.5 { 6 } else { 0 }).build().scaled_by(half_size).translated_by(at)
}

/// The suit, the armour and the lights.
fn pieces() -> [Vec<Mesh>; 3] {
    let rigid = |joint, half_size: [f32; 3], length, at: [f32; 3]| {
        bound(pod(half_size.into(), length, at.into()), joint, joint, 0.0)
    };
    let mut suit = vec![
        bound(pod(Vec3::new(0.145, 0.12, 0.11), 0.42, Vec3::Y * 1.17), CHEST, HIPS, 1.12),
        rigid(HEAD, [0.055; 3], 0.1, [0.0, 1.53, 0.0]),
    ];
    let mut armour = vec![
        rigid(CHEST, [0.215, 0.165, 0.155], 0.06, [0.0, 1.32, 0.01]),
        rigid(CHEST, [0.14, 0.07, 0.08], 0.2, [0.0, 1.3, -0.16]),
        rigid(HIPS, [0.18, 0.09, 0.13], 0.03, [0.0, 0.96, 0.0]),
        rigid(HEAD, [0.125, 0.12, 0.135], 0.03, [0.0, 1.67, 0.0]),
    ];
    let lights = vec![
        rigid(HEAD, [0.1, 0.03, 0.075], 0.01, [0.0, 1.675, 0.072]),
        rigid(CHEST, [0.04, 0.04, 0.02], 0.0, [0.0, 1.35, 0.155]),
    ];
    for (side, shoulder) in [(1.0, 3), (-1.0, 7)] {
        let [elbow, hip, knee] = [1, 2, 3].map(|next| shoulder + next);
        suit.extend([
            bound(
                pod(Vec3::splat(0.055), 0.6, Vec3::new(0.3 * side, 1.11, 0.0)),
                shoulder,
                elbow,
                1.12,
            ),
            bound(pod(Vec3::splat(0.075), 0.8, Vec3::new(0.115 * side, 0.52, 0.0)), hip, knee, 0.5),
        ]);
        armour.extend([
            rigid(shoulder, [0.11, 0.095, 0.11], 0.02, [0.285 * side, 1.42, 0.0]),
            rigid(elbow, [0.072; 3], 0.13, [0.3 * side, 0.96, 0.0]),
            rigid(hip, [0.092, 0.1, 0.098], 0.13, [0.12 * side, 0.74, 0.01]),
            rigid(knee, [0.088, 0.09, 0.095], 0.18, [0.115 * side, 0.29, 0.01]),
            rigid(knee, [0.085, 0.05, 0.15], 0.02, [0.115 * side, 0.06, 0.05]),
        ]);
    }
    [suit, armour, lights]
}

pub fn plugin(app: &mut App) {
    let materials = [
        StandardMaterial {
            base_color: Color::srgb(0.55, 0.16, 0.1),
            perceptual_roughness: 0.7,
            ..default()
        },
        StandardMaterial {
            base_color: Color::srgb(0.8, 0.8, 0.78),
            perceptual_roughness: 0.35,
            ..default()
        },
        StandardMaterial {
            base_color: Color::BLACK,
            emissive: LinearRgba::rgb(0.3, 2.5, 4.0),
            ..default()
        },
    ];
    figure::install(app, pieces(), materials);
}
