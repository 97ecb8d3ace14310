//! The armoured figure of the examples.

use bevy::prelude::*;

use super::{
    figure::{self, CHEST, HEAD, HIPS, bound},
    hard_surface::{loft, painted, panels, rod, slab},
};

const WHITE: Color = Color::srgb(0.86, 0.87, 0.88);
const ORANGE: Color = Color::srgb(0.9, 0.33, 0.06);
const SLATE: Color = Color::srgb(0.2, 0.22, 0.26);
const STEEL: Color = Color::srgb(0.55, 0.57, 0.6);

/// The frame, the armour and the lamps.
#[derive(Default)]
struct Pieces([Vec<Mesh>; 3]);

impl Pieces {
    fn add(&mut self, layer: usize, joint: u16, color: Color, mesh: Mesh) {
        self.0[layer].push(bound(painted(mesh, color, 0.62), joint, joint, 0.0));
    }

    fn frame(&mut self, joint: u16, color: Color, mesh: Mesh) {
        self.add(0, joint, color, mesh);
    }

    fn plate(&mut self, joint: u16, color: Color, mesh: Mesh) {
        self.add(1, joint, color, mesh);
    }

    fn lamp(&mut self, joint: u16, mesh: Mesh) {
        self.add(2, joint, Color::BLACK, mesh);
    }
}

#[rustfmt::skip]
fn trunk(it: &mut Pieces) {
    for (joint, y, width) in [(HIPS, 1.06, 0.23), (CHEST, 1.115, 0.22), (CHEST, 1.17, 0.24)] {
        it.frame(joint, SLATE, slab([width, 0.05, 0.18], [0.0, y, 0.0]));
    }
    it.frame(CHEST, STEEL, rod(0.07, 0.6, Vec3::Y, [0.0, 1.28, -0.01]));
    it.frame(CHEST, SLATE, rod(0.055, 0.56, Vec3::X, [0.0, 1.41, 0.0]));
    it.frame(CHEST, SLATE, slab([0.27, 0.3, 0.13], [0.0, 1.35, -0.18]));
    it.plate(CHEST, WHITE, loft(&[[1.19, 0.13, 0.1, 0.0], [1.29, 0.185, 0.14, 0.015], [1.42, 0.205, 0.135, 0.008], [1.5, 0.14, 0.085, -0.012]], 0.06));
    it.plate(CHEST, ORANGE, loft(&[[1.2, 0.03, 0.02, 0.1], [1.29, 0.07, 0.02, 0.148], [1.41, 0.1, 0.02, 0.14]], 0.012));
    it.lamp(CHEST, rod(0.024, 0.02, Vec3::Z, [0.0, 1.35, 0.163]));
    it.plate(HIPS, WHITE, loft(&[[0.84, 0.035, 0.07, 0.0], [0.95, 0.12, 0.11, 0.0], [1.01, 0.155, 0.11, 0.0], [1.035, 0.13, 0.09, 0.0]], 0.04));
    it.plate(HIPS, ORANGE, slab([0.07, 0.05, 0.03], [0.0, 0.99, 0.11]));

    it.plate(HEAD, WHITE, loft(&[[1.55, 0.05, 0.06, 0.03], [1.6, 0.088, 0.105, 0.012], [1.71, 0.1, 0.12, 0.0], [1.765, 0.082, 0.1, -0.008], [1.79, 0.045, 0.06, -0.012]], 0.05));
    it.frame(HEAD, SLATE, loft(&[[1.6, 0.035, 0.03, 0.095], [1.655, 0.088, 0.055, 0.072], [1.71, 0.094, 0.055, 0.074]], 0.04));
    it.lamp(HEAD, loft(&[[1.672, 0.086, 0.05, 0.082], [1.69, 0.088, 0.05, 0.083]], 0.04));
    it.plate(HEAD, ORANGE, slab([0.04, 0.07, 0.2], [0.0, 1.765, -0.005]));
    it.frame(HEAD, STEEL, rod(0.04, 0.235, Vec3::X, [0.0, 1.665, -0.015]));
}

#[rustfmt::skip]
fn limbs(it: &mut Pieces, side: f32, shoulder: u16) {
    let [elbow, hip, knee] = [1, 2, 3].map(|next| shoulder + next);
    let out = |mesh: Mesh, x: f32| mesh.translated_by(Vec3::X * x * side);
    it.frame(CHEST, STEEL, out(rod(0.042, 0.3, Vec3::Y, [0.0, 1.31, -0.25]), 0.075));
    it.lamp(CHEST, out(rod(0.03, 0.02, Vec3::Y, [0.0, 1.155, -0.25]), 0.075));

    let pauldron = loft(&[[-0.09, 0.07, 0.095, 0.0], [0.02, 0.085, 0.11, 0.0], [0.085, 0.05, 0.07, 0.0]], 0.04);
    let pauldron = pauldron.rotated_by(Quat::from_rotation_z(0.3 * side)).translated_by(Vec3::Y * 1.44);
    it.plate(shoulder, if side > 0.0 { ORANGE } else { WHITE }, out(pauldron, 0.29));
    it.frame(shoulder, SLATE, out(loft(&[[1.12, 0.04, 0.045, 0.0], [1.26, 0.054, 0.06, 0.0], [1.4, 0.045, 0.05, 0.0]], 0.03), 0.3));
    it.frame(elbow, STEEL, out(rod(0.042, 0.115, Vec3::X, [0.0, 1.12, 0.0]), 0.305));
    it.plate(elbow, WHITE, out(loft(&[[0.87, 0.043, 0.048, 0.0], [1.0, 0.06, 0.068, -0.004], [1.07, 0.062, 0.07, -0.008], [1.1, 0.045, 0.045, -0.02]], 0.03), 0.31));
    it.lamp(elbow, out(slab([0.012, 0.08, 0.014], [0.0, 1.02, 0.0]), 0.37));
    it.frame(elbow, SLATE, out(slab([0.07, 0.11, 0.09], [0.0, 0.815, 0.005]), 0.31));

    it.frame(hip, SLATE, out(loft(&[[0.5, 0.05, 0.055, 0.0], [0.94, 0.068, 0.075, 0.0]], 0.03), 0.115));
    it.plate(hip, WHITE, out(loft(&[[0.57, 0.062, 0.07, 0.012], [0.78, 0.085, 0.098, 0.012], [0.87, 0.08, 0.09, 0.008]], 0.04), 0.125));
    it.plate(hip, SLATE, out(slab([0.04, 0.17, 0.1], [0.0, 0.8, 0.0]), 0.215));
    it.frame(knee, STEEL, out(rod(0.055, 0.14, Vec3::X, [0.0, 0.5, 0.0]), 0.12));
    it.plate(knee, ORANGE, out(loft(&[[0.42, 0.035, 0.025, 0.07], [0.49, 0.052, 0.035, 0.078], [0.56, 0.035, 0.015, 0.082]], 0.02), 0.12));
    it.plate(knee, WHITE, out(loft(&[[0.11, 0.062, 0.072, 0.0], [0.18, 0.056, 0.062, 0.0], [0.36, 0.076, 0.09, -0.01], [0.45, 0.062, 0.066, 0.0]], 0.035), 0.12));
    it.lamp(knee, out(slab([0.012, 0.09, 0.014], [0.0, 0.35, 0.0]), 0.193));
    it.frame(knee, SLATE, out(loft(&[[0.0, 0.07, 0.14, 0.045], [0.045, 0.072, 0.14, 0.045], [0.12, 0.05, 0.065, -0.005]], 0.035), 0.12));
    it.plate(knee, WHITE, out(slab([0.11, 0.045, 0.1], [0.0, 0.068, 0.11]), 0.12));
}

/// Adds the [`Figure`](figure::Figure) resource.
pub fn plugin(app: &mut App) {
    let mut pieces = Pieces::default();
    trunk(&mut pieces);
    limbs(&mut pieces, 1.0, 3);
    limbs(&mut pieces, -1.0, 7);
    let base_color_texture = Some(app.world_mut().add_asset(panels()));
    let materials = [
        StandardMaterial { metallic: 0.8, perceptual_roughness: 0.38, ..default() },
        StandardMaterial { base_color_texture, perceptual_roughness: 0.3, ..default() },
        StandardMaterial { emissive: LinearRgba::rgb(0.4, 3.5, 5.5), ..default() },
    ];
    figure::install(app, pieces.0, materials);
}
