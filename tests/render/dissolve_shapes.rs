//! Sweeps, spheres, maps and cuts, and how they fit a model.

use bevy::{
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_sweep_crosses_a_hierarchy_as_one_front,
    a_sweep_follows_the_entity_or_the_world,
    a_sweep_fits_the_current_pose,
    spheres_grow_and_shrink,
    an_origin_is_given_in_world_space_and_moves_with_the_entity,
    maps_of_any_format_dissolve_at_the_same_pace,
    maps_have_a_channel_a_tiling_and_an_offset,
    black_and_white_maps_have_exact_ends,
    blocks_go_whole,
    a_coin_and_a_giant_look_alike,
    each_entity_has_its_own_noise_unless_seeded,
    noise_stays_on_moving_skin,
    noise_stays_on_a_morphing_mesh_with_vertex_colours,
    vertices_move_near_the_front,
];

/// Asserts that the surface remains just where `remains` is positive, to within a pixel or so.
#[track_caller]
fn assert_remains(picture: &Picture, remains: impl Fn(Vec2) -> f32) {
    for (at, color) in picture.places().filter(|(at, _)| remains(*at).abs() > 0.05) {
        assert_eq!(is_green(color), remains(at) > 0.0, "at {at}");
    }
}

fn a_sweep_crosses_a_hierarchy_as_one_front(studio: &mut Studio) {
    let root = studio.spawn((at(5.0, 0.0, 0.0), Visibility::default()));
    for (x, width) in [(-6.5, 1.0), (-4.5, 3.0)] {
        let part = studio.mesh(
            square(1.0),
            flat(GREEN),
            at(x, 0.0, 0.0).with_scale(Vec3::new(width, 4.0, 1.0)),
        );
        studio.insert(part, ChildOf(root));
    }
    for progress in [0.1, 0.5, 0.95] {
        studio.insert(root, held(progress, &bare_shape(DissolveShape::sweep(Vec3::X))));
        assert_remains(&studio.shoot(), |at| at.x + 2.0 - 4.0 * progress);
    }
}

fn a_sweep_follows_the_entity_or_the_world(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    for world_space in [false, true] {
        studio.insert(
            wall,
            (
                ORIGIN,
                held(
                    0.25,
                    &bare_shape(DissolveShape { world_space, ..DissolveShape::sweep(Vec3::X) }),
                ),
            ),
        );
        studio.settle();
        studio
            .insert(wall, ORIGIN.with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)));
        assert_remains(&studio.shoot_after(0.0), |at| 1.0 + if world_space { at.x } else { at.y });
    }
}

fn a_sweep_fits_the_current_pose(studio: &mut Studio) {
    studio.world().insert_resource(ClearColor(BLUE));
    let figure = studio.figure(at(0.0, -1.8, 0.0).with_scale(Vec3::splat(2.0)));
    let hips = studio.entity(figure).get::<Children>().unwrap()[0];
    let span = |picture: &Picture| {
        let heights = picture.places().filter(|(_, color)| *color != Vec3::Z).map(|(at, _)| at.y);
        (heights.clone().fold(9.0, f32::min), heights.fold(-9.0, f32::max))
    };
    studio.insert(figure, held(0.0, &bare_shape(DissolveShape::sweep(Vec3::Y))));
    // Standing, and then shrunk and lifted by its root joint, of which the meshes' transforms know nothing.
    for (height, scale) in [(0.95, 1.0), (1.4, 0.5)] {
        *studio.get::<Transform>(hips) = at(0.0, height, 0.0).with_scale(Vec3::splat(scale));
        studio.get::<Dissolve>(figure).set_progress(0.0);
        let (bottom, top) = span(&studio.shoot());
        for progress in [0.1, 0.9] {
            studio.get::<Dissolve>(figure).set_progress(progress);
            assert_near(
                span(&studio.shoot()).0,
                bottom.lerp(top, progress),
                0.06,
                (scale, progress),
            );
        }
    }
}

/// Asserts that a disc around `center` is gone, or is all that remains.
#[track_caller]
fn assert_disc(picture: &Picture, center: Vec2, is_hole: bool) {
    let disc = picture.places().filter(|(_, color)| is_green(*color) != is_hole);
    let radius = disc.map(|(at, _)| at.distance(center)).fold(0.0, f32::max);
    assert!(radius > 0.3);
    assert_remains(picture, |at| (at.distance(center) - radius) * if is_hole { 1.0 } else { -1.0 });
}

fn spheres_grow_and_shrink(studio: &mut Studio) {
    for size in [Vec2::splat(4.0), Vec2::new(4.0, 0.5)] {
        studio.reset();
        let wall = studio.mesh(
            Rectangle::from_size(size / 2.0),
            flat(GREEN),
            ORIGIN.with_scale(Vec3::splat(2.0)),
        );
        for (progress, grows) in [(0.2, true), (0.5, true), (0.5, false), (0.8, false)] {
            let shape =
                if grows { DissolveShape::growing_sphere } else { DissolveShape::shrinking_sphere };
            studio.insert(wall, held(progress, &bare_shape(shape(Vec3::X * 0.5))));
            let picture = studio.shoot();
            assert_near(
                picture.share(|at| at.y.abs() < size.y / 2.0, is_green),
                1.0 - progress,
                0.08,
                (size, grows),
            );
            if size.x == size.y {
                assert_disc(&picture, Vec2::X, grows);
            }
        }
    }
}

fn an_origin_is_given_in_world_space_and_moves_with_the_entity(studio: &mut Studio) {
    let wall = studio.mesh(square(8.0), flat(GREEN), at(1.0, 0.0, 0.0));
    studio.insert(wall, held(0.04, &bare_shape(default())).with_origin(Vec3::ONE.with_z(0.0)));
    assert_disc(&studio.shoot(), Vec2::ONE, true);
    studio.insert(wall, at(-1.0, -0.5, 0.0));
    assert_disc(&studio.shoot_after(0.0), Vec2::new(-1.0, 0.5), true);
}

fn maps_of_any_format_dissolve_at_the_same_pace(studio: &mut Studio) {
    use TextureFormat::*;

    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let formats = [
        (R8Unorm, 64),
        (Rgba8UnormSrgb, 64),
        (R16Uint, 64),
        (Rg16Uint, 64),
        (Rgba16Float, 64),
        (Rgba8Unorm, 37),
    ];
    let images = formats.map(|(format, width)| {
        let color = |uv: Vec2| LinearRgba::gray(0.05 + 0.8 * uv.x * uv.x).into();
        match format {
            // Bevy cannot write this one, though it loads grey-and-alpha files as it.
            Rg16Uint => {
                let grey = image(UVec2::new(width, 5), R16Uint, color);
                let data = grey
                    .data
                    .iter()
                    .flatten()
                    .copied()
                    .collect::<Vec<_>>()
                    .chunks(2)
                    .flat_map(|grey| [grey[0], grey[1], 255, 255])
                    .collect();
                Image::new(
                    grey.texture_descriptor.size,
                    grey.texture_descriptor.dimension,
                    data,
                    format,
                    default(),
                )
            }
            _ => image(UVec2::new(width, 5), format, color),
        }
    });
    for image in images {
        let format = image.texture_descriptor.format;
        let style = bare_shape(DissolveShape::texture(studio.add(image)));
        for progress in [0.2, 0.5, 0.9] {
            studio.insert(wall, held(progress, &style));
            let picture = studio.shoot();
            assert_near(picture.share(anywhere, is_green), 1.0 - progress, 0.04, format);
            assert_eq!(
                picture.share(|at| at.x > 4.0 * progress - 1.8, is_green),
                1.0,
                "{format:?}"
            );
        }
    }
}

fn maps_have_a_channel_a_tiling_and_an_offset(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let ramps = studio.add(image(UVec2::splat(64), TextureFormat::Rgba8Unorm, |uv| {
        Color::linear_rgba(uv.x, 0.0, 0.0, uv.y)
    }));
    let map = NoiseMap {
        image: Some(ramps),
        channel: Channel::Alpha,
        tiling: Vec2::splat(2.0),
        offset: Vec2::Y * 0.25,
    };
    studio.insert(
        wall,
        held(0.5, &bare_shape(DissolveShape { kind: ShapeKind::Texture, map, ..default() })),
    );
    assert_remains(&studio.shoot(), |at| -(at.y * std::f32::consts::PI).cos() / 3.0);
}

fn black_and_white_maps_have_exact_ends(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let greys: [fn(Vec2) -> f32; 3] = [|_| 0.0, |_| 1.0, |uv| uv.x];
    for grey in greys {
        let map = studio.add(image(UVec2::splat(128), TextureFormat::R8Unorm, |uv| {
            LinearRgba::gray(grey(uv)).into()
        }));
        let style = DissolveStyle { shape: DissolveShape::texture(map), ..default() };
        for (progress, least, most) in
            [(0.0, 1.0, 1.0), (0.001, 0.98, 1.0), (0.999, 0.0, 0.02), (1.0, 0.0, 0.0)]
        {
            studio.insert(wall, held(progress, &style));
            let picture = studio.shoot();
            assert!(
                picture.share(anywhere, |color| color == Vec3::Y) >= least
                    && picture.share(anywhere, is_lit) <= most,
                "at {progress}"
            );
        }
    }
}

fn blocks_go_whole(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let mut style = DissolveStyle {
        cut: Cut::Blocky,
        unit: LengthUnit::World,
        shape: DissolveShape::sweep(Vec3::ONE),
        ..bare_style()
    };
    style.noise.size = 0.5;
    studio.insert(wall, held(0.5, &style));
    let picture = studio.shoot();
    let changes = (1..128)
        .flat_map(|x| (0..128).map(move |y| (x, y)))
        .filter(|&(x, y)| is_green(picture.at(x, y)) != is_green(picture.at(x - 1, y)));
    let columns: std::collections::HashSet<_> = changes.map(|(x, _)| x % 16).collect();
    assert_eq!(columns.len(), 1, "every cut is on one grid of 16 pixels: {columns:?}");
}

fn a_coin_and_a_giant_look_alike(studio: &mut Studio) {
    let [coin, giant] = [0.02, 80.0].map(|size| {
        studio.reset();
        studio.set_camera(orthographic(size));
        let wall = studio.mesh(square(size), flat(GREEN), ORIGIN);
        studio.insert(wall, held(0.4, &default()));
        studio.shoot()
    });
    assert!(
        coin.count(|color| color.x > 2.0) > 500
            && coin.minus(&giant).share(anywhere, |apart| apart.x > 20.0) < 0.01
    );
}

fn each_entity_has_its_own_noise_unless_seeded(studio: &mut Studio) {
    let walls = [-1.0, 1.0].map(|x| studio.mesh(square(2.0), flat(GREEN), at(x, 0.0, 0.0)));
    let mut agreement = |dissolve: Dissolve| {
        walls.iter().for_each(|&wall| studio.insert(wall, dissolve.clone()));
        let picture = studio.shoot();
        1.0 - shifted_differences(&picture, &picture) as f32 / 4096.0
    };
    assert!(agreement(Dissolve::at(0.5).with_style(bare_style())) < 0.7);
    assert!(agreement(held(0.5, &bare_style())) > 0.995);
    let noise = DissolveNoise { per_entity: false, ..default() };
    assert!(
        agreement(Dissolve::at(0.5).with_style(DissolveStyle { noise, ..bare_style() })) > 0.995
    );
}

fn noise_stays_on_moving_skin(studio: &mut Studio) {
    studio.world().insert_resource(GlobalAmbientLight { brightness: 1000.0, ..default() });
    let figure = studio.figure(at(-1.0, -1.8, 0.0).with_scale(Vec3::splat(2.0)));
    studio.insert(figure, held(0.4, &default()));
    let before = studio.shoot();
    let hips = studio.entity(figure).get::<Children>().unwrap()[0];
    studio.get::<Transform>(hips).translation.x += 1.0;
    let after = studio.shoot_after(0.0);

    assert!(before.count(|color| color.x > 2.0) > 100 && shifted_differences(&before, &after) < 20);
}

fn vertices_move_near_the_front(studio: &mut Studio) {
    let strip = Plane3d::new(Vec3::Z, Vec2::new(2.0, 0.5)).mesh().subdivisions(63);
    let wall = studio.mesh(strip, flat(GREEN), ORIGIN);
    let displacement = Displacement { reach: 0.25, offset: Vec3::Y, scatter: 0.0 };
    studio.insert(
        wall,
        held(
            0.5,
            &DissolveStyle {
                displacement,
                unit: LengthUnit::World,
                ..bare_shape(DissolveShape::sweep(Vec3::X))
            },
        ),
    );
    let picture = studio.shoot();
    assert!(is_green(picture.at_place(0.05, 1.2)) && !is_green(picture.at_place(0.05, 0.0)));
    assert!(is_green(picture.at_place(1.2, -0.45)) && !is_green(picture.at_place(1.2, 0.55)));
}

fn noise_stays_on_a_morphing_mesh_with_vertex_colours(studio: &mut Studio) {
    let slide = MorphAttributes::new(Vec3::X * 2.0, Vec3::ZERO, Vec3::ZERO);
    let mesh = Mesh::from(square(2.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![[0.0, 1.0, 0.0, 1.0]; 4])
        .with_morph_targets(vec![slide; 4]);
    let wall = studio.mesh(mesh, flat(Color::WHITE), at(-1.0, 0.0, 0.0));
    studio.insert(wall, (held(0.5, &bare_style()), MeshMorphWeights::Value { weights: vec![0.0] }));
    let before = studio.shoot();
    studio.insert(wall, MeshMorphWeights::Value { weights: vec![1.0] });
    let after = studio.shoot();
    assert_near(before.share(|at| within(1.0)(at + Vec2::X), is_green), 0.5, 0.1, "holes");
    assert!(shifted_differences(&before, &after) < 10);

    for progress in [1.0, 0.5] {
        studio.get::<Dissolve>(wall).set_progress(progress);
        studio.settle();
    }
    assert_eq!(studio.picture().differences(&after), 0, "it is still morphed when it returns");
}

/// How many pixels of the left half of one picture are not in the right half of the other.
fn shifted_differences(left: &Picture, right: &Picture) -> usize {
    let pixels = (0..64).flat_map(|x| (0..128).map(move |y| (x, y)));
    pixels.filter(|&(x, y)| !left.at(x, y).abs_diff_eq(right.at(x + 64, y), 0.2)).count()
}
