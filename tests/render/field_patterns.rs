//! The patterns on a force field.

use bevy::{mesh::skinning::SkinnedMesh, prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    lines_keep_their_world_size_on_a_stretched_wall,
    spheres_are_evenly_covered_from_every_side,
    distant_lines_fade_to_their_mean,
    an_image_tiles_in_world_units,
    hexagons_light_up_whole,
    every_pattern_draws_on_any_mesh,
    a_second_skin_follows_the_pose,
];

fn patterned(kind: PatternKind, size: f32) -> ForceFieldMaterial {
    let pattern = Pattern {
        kind,
        size,
        line_width: 0.2,
        intensity: 1.0,
        speed: 0.0,
        image: None,
        ..default()
    };
    ForceFieldMaterial { pattern, back_intensity: 0.0, ..blank_field() }
}

fn without_uvs(mesh: impl Into<Mesh>) -> Mesh {
    mesh.into().with_removed_attribute(Mesh::ATTRIBUTE_UV_0)
}

fn lines_keep_their_world_size_on_a_stretched_wall(studio: &mut Studio) {
    for kind in [PatternKind::Grid, PatternKind::ScanLines] {
        studio.reset();
        studio.mesh(
            without_uvs(square(1.0)),
            patterned(kind, 0.5),
            ORIGIN.with_scale(Vec3::new(16.0, 4.0, 1.0)),
        );
        for (place, color) in studio.shoot().places() {
            let to_line = (place - (place * 2.0).round() / 2.0).abs();
            let to_line = if kind == PatternKind::Grid { to_line.min_element() } else { to_line.y };
            assert!(
                if to_line < 0.03 { color.x > 0.9 } else { to_line < 0.07 || color.x < 0.3 },
                "{kind:?} at {place}"
            );
        }
    }
}

fn spheres_are_evenly_covered_from_every_side(studio: &mut Studio) {
    for kind in [PatternKind::Hexagons, PatternKind::Grid] {
        studio.reset();
        let sphere = studio.mesh(without_uvs(ball(2.0)), patterned(kind, 0.3), ORIGIN);
        // The poles, the UV seam, and a corner of the cube.
        let crossings =
            [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::Z, Vec3::ONE.normalize()].map(|side| {
                studio.insert(sphere, ORIGIN.with_rotation(Quat::from_rotation_arc(side, Vec3::Z)));
                let picture = studio.shoot();
                let is_line = |x, y| picture.at(x, y).x > 0.5;
                let edges = |x, y| {
                    u32::from(is_line(x, y) != is_line(x + 1, y))
                        + u32::from(is_line(x, y) != is_line(x, y + 1))
                };
                (40..88).flat_map(|x| (40..88).map(move |y| edges(x, y))).sum::<u32>() as f32
            });
        // Cells 0.3 across have 2/0.3 of line to a unit of area, and each line has two edges.
        for found in crossings {
            assert_near(found, 1050.0, 330.0, (kind, crossings));
        }
    }
}

fn distant_lines_fade_to_their_mean(studio: &mut Studio) {
    for kind in [PatternKind::Hexagons, PatternKind::Grid, PatternKind::ScanLines] {
        let [near, far] = [0.5, 0.023].map(|size| {
            studio.reset();
            let look = patterned(kind, size);
            // So that every hexagon breathes alike.
            studio.mesh(
                square(4.0),
                ForceFieldMaterial {
                    noise: FieldNoise { size: 1000.0, scroll: Vec3::ZERO, ..default() },
                    ..look
                },
                ORIGIN,
            );
            studio.shoot()
        });
        let mean = near.mean(anywhere, |color| color.x);
        assert_eq!(
            far.share(anywhere, |color| (color.x / mean - 1.0).abs() < 0.2),
            1.0,
            "{kind:?}"
        );
    }
}

fn an_image_tiles_in_world_units(studio: &mut Studio) {
    let halves = image(UVec2::splat(32), TextureFormat::Rgba8UnormSrgb, |uv| {
        if uv.x < 0.5 { RED } else { GREEN }
    });
    let mut look = patterned(PatternKind::Texture, 2.0);
    look.pattern.image = Some(studio.add(halves));
    studio.mesh(without_uvs(square(1.0)), look, ORIGIN.with_scale(Vec3::new(4.0, 9.0, 1.0)));
    let picture = studio.shoot();
    assert!([-0.5, 1.5].iter().all(|&x| is_red(picture.at_place(x, 0.3))));
    assert!([-1.5, 0.5].iter().all(|&x| is_green(picture.at_place(x, 0.3))));
}

fn hexagons_light_up_whole(studio: &mut Studio) {
    let mut look = patterned(PatternKind::Hexagons, 1.0);
    (look.pattern.intensity, look.pattern.line_width) = (0.0, 0.0);
    look.ripple = Ripple { speed: 1.0, duration: 4.0, width: 0.2, flash_radius: 0.0, ..default() };
    let wall = studio.mesh(square(4.0), look, ORIGIN);
    studio.settle();
    studio.world().trigger(ForceFieldHit::new(wall, Vec3::ZERO));
    // The ring is now on the middles of the six cells around the hit, and is far thinner than they are.
    let picture = studio.shoot_after(1.0);
    assert!([0.6, 0.8, 1.2, 1.4].iter().all(|&x| is_lit(picture.at_place(x, 0.0))));
    assert!([0.0, 0.4, 1.6].iter().all(|&x| !is_lit(picture.at_place(x, 0.0))));
}

fn every_pattern_draws_on_any_mesh(studio: &mut Studio) {
    use PatternKind::*;

    let positions_only = without_uvs(ball(0.9)).with_removed_attribute(Mesh::ATTRIBUTE_NORMAL);
    let meshes = [
        positions_only,
        without_uvs(Cuboid::from_length(1.2)),
        without_uvs(Capsule3d::new(0.5, 0.8)),
        without_uvs(Torus::new(0.3, 0.9)),
    ];
    let places = [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];
    for kind in [Hexagons, Grid, ScanLines, Energy] {
        studio.reset();
        for (mesh, place) in meshes.iter().zip(places) {
            let tilt = Quat::from_euler(EulerRot::XYZ, 0.9, 0.5, 0.0);
            studio.mesh(
                mesh.clone(),
                patterned(kind, 0.3),
                at(place.x, place.y, 0.0).with_rotation(tilt),
            );
        }
        let picture = studio.shoot();
        assert!(picture.is_finite_and_not_negative());
        for place in places {
            let bright = picture.share(|at| within(0.5)(at - place), |color| color.x > 0.3);
            assert!((0.03..0.75).contains(&bright), "{kind:?} at {place}: {bright}");
        }
    }
}

fn a_second_skin_follows_the_pose(studio: &mut Studio) {
    studio.figure(
        at(0.0, -1.8, 0.0).with_scale(Vec3::splat(2.0)).with_rotation(Quat::from_rotation_y(1.5)),
    );
    studio.world().insert_resource(ClearColor(BLUE));
    studio.step(0.4);
    let solid = studio.shoot();
    let material = MeshMaterial3d(studio.add(ForceFieldMaterial {
        color: RED,
        base_glow: 1.0,
        ..blank_field()
    }));
    let world = studio.world();
    for part in world.query_filtered::<Entity, With<SkinnedMesh>>().iter(world).collect::<Vec<_>>()
    {
        world
            .entity_mut(part)
            .remove::<MeshMaterial3d<StandardMaterial>>()
            .insert(material.clone());
    }
    let skin = studio.shoot();
    assert!(skin.count(|color| color.x > 0.4) > 1000);
    let mismatches = skin
        .pixels
        .iter()
        .zip(&solid.pixels)
        .filter(|(skin, solid)| (skin.x > 0.4) == (**solid == Vec3::Z));
    assert!(mismatches.count() < 5);
}
