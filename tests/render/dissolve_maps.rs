//! A game's own image, combined with a shape, inverted, scrolled or projected.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    it_breaks_up_a_sweep_and_a_sphere,
    it_can_be_inverted_and_scrolled,
    a_projected_one_needs_no_uvs
];

/// From dark on the left to light on the right.
fn ramp(studio: &mut Studio) -> Handle<Image> {
    studio.add(image(UVec2::new(128, 4), TextureFormat::Rgba8Unorm, |uv| {
        LinearRgba::gray(uv.x).into()
    }))
}

fn shoot(studio: &mut Studio, mesh: impl Into<Mesh>, shape: DissolveShape) -> Picture {
    studio.reset();
    let model = studio.mesh(mesh, flat(GREEN), ORIGIN);
    studio.insert(model, held(0.5, &DissolveStyle { shape, ..bare_style() }));
    studio.shoot()
}

fn it_breaks_up_a_sweep_and_a_sphere(studio: &mut Studio) {
    let ramp = ramp(studio);
    let broken = |shape| DissolveShape {
        noise_amount: 0.5,
        ..DissolveShape::broken_by(shape, ramp.clone())
    };
    // A sweep upward and a ramp rightward, in equal parts, make a diagonal.
    let swept = shoot(studio, square(4.0), broken(DissolveShape::sweep(Vec3::Y)));
    assert_eq!(
        [-1.0, 1.0].map(|side| swept.share(|at| side * (at.x + at.y) > 0.2, is_green)),
        [0.0, 1.0]
    );

    let round = shoot(studio, square(4.0), broken(DissolveShape::growing_sphere(Vec3::ZERO)));
    assert!(!is_lit(round.at_place(-1.6, 0.0)) && is_lit(round.at_place(1.6, 0.0)));
    assert!(!is_lit(round.at_place(0.0, 0.0)) && is_lit(round.at_place(0.0, 1.95)));
}

fn it_can_be_inverted_and_scrolled(studio: &mut Studio) {
    let ramp = ramp(studio);
    let laid = |mapping| DissolveShape { mapping, ..DissolveShape::texture(ramp.clone()) };
    let remains =
        |picture: Picture| [-1.5, -0.5, 0.5, 1.5].map(|x| is_green(picture.at_place(x, 0.0)));
    let inverted = shoot(studio, square(4.0), laid(Mapping { inverted: true, ..default() }));
    assert_eq!(remains(inverted), [true, true, false, false]);

    let mut before =
        remains(shoot(studio, square(4.0), laid(Mapping { scroll: Vec2::X * 0.25, ..default() })));
    assert_eq!(before.iter().filter(|is| **is).count(), 2);
    before.rotate_right(1);
    assert_eq!(remains(studio.shoot_after(1.0)), before);
}

fn a_projected_one_needs_no_uvs(studio: &mut Studio) {
    let mapping = Mapping { projection: MapProjection::Triplanar, ..default() };
    let shape = DissolveShape { mapping, ..DissolveShape::texture(ramp(studio)) };
    let with_uvs = shoot(studio, square(4.0), shape.clone());
    let without =
        shoot(studio, Mesh::from(square(4.0)).with_removed_attribute(Mesh::ATTRIBUTE_UV_0), shape);
    assert_eq!(without.differences(&with_uvs), 0);
    assert_near(without.share(anywhere, is_green), 0.5, 0.03, "remains");
    assert!((0..128).all(|x| without.at(x, 5) == without.at(x, 120)), "its stripes are upright");
}
