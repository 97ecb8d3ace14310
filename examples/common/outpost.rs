//! The set of the showcase and the galleries.

use bevy::prelude::*;

use super::{
    hard_surface::{joined, loft, painted, rod, slab},
    stage::Stage,
};

const PALE: Color = Color::srgb(0.78, 0.79, 0.8);
const GREY: Color = Color::srgb(0.42, 0.45, 0.5);
const DARK: Color = Color::srgb(0.17, 0.19, 0.23);
const ORANGE: Color = Color::srgb(0.85, 0.33, 0.07);
const LAMPLIGHT: LinearRgba = LinearRgba::rgb(4.0, 2.1, 0.8);

impl Stage<'_, '_> {
    /// One model with two meshes: these plates, and these lamps.
    pub fn prop(&mut self, plates: Vec<(Color, Mesh)>, lamps: Vec<Mesh>, at: Transform) -> Entity {
        let hull = StandardMaterial {
            base_color_texture: Some(self.panels()),
            metallic: 0.3,
            perceptual_roughness: 0.42,
            ..default()
        };
        let glow = StandardMaterial { base_color: Color::BLACK, emissive: LAMPLIGHT, ..default() };
        let plates = joined(plates.into_iter().map(|(color, mesh)| painted(mesh, color, 2.2)));
        let meshes = [(plates, hull), (joined(lamps), glow)]
            .map(|(mesh, material)| self.solid(mesh, material, Transform::IDENTITY).id());
        self.commands.spawn((at, Visibility::default())).add_children(&meshes).id()
    }

    /// A buttressed wall along X.
    pub fn rampart(&mut self, at: Transform) {
        let (mut plates, mut lamps) = (Vec::new(), Vec::new());
        for x in (-7..=7).map(|bay| bay as f32 * 3.2) {
            let buttress = loft(
                &[
                    [0.0, 0.34, 0.9, 0.4],
                    [0.7, 0.34, 0.9, 0.4],
                    [2.7, 0.28, 0.45, 0.0],
                    [3.3, 0.2, 0.35, 0.0],
                ],
                0.08,
            );
            plates.extend([
                (GREY, buttress.translated_by(Vec3::X * x)),
                (GREY, slab([3.0, 2.6, 0.4], [x + 1.6, 1.3, 0.0])),
                (DARK, slab([3.0, 0.5, 0.7], [x + 1.6, 0.25, 0.1])),
                (DARK, slab([3.0, 0.24, 0.7], [x + 1.6, 2.6, 0.1])),
                (ORANGE, rod(0.07, 3.2, Vec3::X, [x + 1.6, 0.8, 0.3])),
            ]);
            lamps.push(slab([1.1, 0.04, 0.06], [x + 1.6, 2.44, 0.36]));
        }
        self.prop(plates, lamps, at);
    }

    pub fn cargo(&mut self, at: Transform) -> Entity {
        let mut plates = vec![(GREY, slab([1.0, 0.7, 0.7], [0.0, 0.37, 0.0]))];
        for x in [-0.36, 0.36] {
            plates.push((DARK, slab([0.13, 0.76, 0.78], [x, 0.38, 0.0])));
        }
        plates.push((ORANGE, slab([0.4, 0.2, 0.74], [0.0, 0.5, 0.0])));
        self.prop(plates, vec![slab([0.16, 0.025, 0.73], [0.0, 0.28, 0.0])], at)
    }

    /// A control tower, about four units tall.
    pub fn tower(&mut self, at: Transform) -> Entity {
        let square = |y: f32, half: f32| [y, half, half, 0.0];
        let mut plates = vec![
            (DARK, loft(&[square(0.0, 1.45), square(0.2, 1.45), square(0.28, 1.35)], 0.4)),
            (PALE, loft(&[square(0.28, 1.2), square(1.0, 1.1), square(1.3, 0.75)], 0.3)),
            (PALE, loft(&[square(1.3, 0.6), square(2.4, 0.5), square(2.75, 1.0)], 0.22)),
            (DARK, loft(&[square(2.75, 0.96), square(3.2, 1.1)], 0.35)),
            (PALE, loft(&[square(3.2, 1.2), square(3.32, 1.2), square(3.55, 0.6)], 0.38)),
            (ORANGE, loft(&[square(1.7, 0.6), square(1.9, 0.58)], 0.22)),
            (DARK, slab([0.6, 0.72, 0.3], [0.0, 0.62, 1.1])),
            (GREY, rod(0.03, 0.9, Vec3::Y, [0.25, 3.95, 0.0])),
            (GREY, rod(0.02, 0.5, Vec3::Y, [-0.2, 3.75, 0.15])),
        ];
        let mut lamps = vec![slab([0.4, 0.04, 0.05], [0.0, 0.9, 1.25])];
        for turn in
            (0..4).map(|side| Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2))
        {
            let fin = loft(
                &[[0.2, 0.08, 0.35, 1.4], [1.1, 0.08, 0.3, 1.15], [2.2, 0.05, 0.06, 0.62]],
                0.03,
            );
            plates.push((GREY, fin.rotated_by(turn * Quat::from_rotation_y(0.785))));
            lamps.extend(
                [-0.44, 0.0, 0.44]
                    .map(|x| slab([0.36, 0.13, 0.08], [x, 3.0, 1.03]).rotated_by(turn)),
            );
        }
        self.prop(plates, lamps, at)
    }
}
