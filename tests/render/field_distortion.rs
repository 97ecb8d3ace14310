//! How a force field bends the scene behind it.

use bevy::{
    camera::{Hdr, Viewport, visibility::RenderLayers},
    pbr::ScreenSpaceTransmission,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    shifts_have_zero_mean_and_are_bounded,
    shifts_are_the_same_at_any_resolution,
    it_moves_smoothly_across_the_time_wrap,
    a_noise_map_drives_it,
    it_never_shows_what_is_in_front,
    it_leaves_no_ghost_and_no_black_ball,
    it_stays_within_its_viewport,
    nested_fields_have_no_fringes,
    a_bowl_bends_from_its_open_side,
    a_dome_around_the_camera_does_not_hide_nearer_haze,
    fringing_parts_red_from_blue,
];

fn lens(strength: f32) -> ForceFieldMaterial {
    let noise = FieldNoise { size: 0.25, ..default() };
    ForceFieldMaterial { distortion: Distortion { strength, fringe: 0.0 }, noise, ..blank_field() }
}

/// Each pixel's colour is its position, so a bent picture tells where each pixel was read from.
fn ruler(studio: &mut Studio) {
    studio.backdrop(|uv| Color::linear_rgb(uv.x, 1.0 - uv.y, uv.x));
}

fn shifts(picture: &Picture) -> Vec<Vec2> {
    let inner = picture.places().filter(|(place, _)| within(1.7)(*place));
    inner.map(|(place, color)| (color.xy() - 0.5) * 4.0 - place).collect()
}

fn mean_length(vectors: impl ExactSizeIterator<Item = Vec2>) -> f32 {
    let count = vectors.len() as f32;
    vectors.map(Vec2::length).sum::<f32>() / count
}

fn shifts_have_zero_mean_and_are_bounded(studio: &mut Studio) {
    for (strength, bound) in [(0.1, 0.1 * 2_f32.sqrt()), (100.0, 0.04 * 4.0)] {
        studio.reset();
        ruler(studio);
        studio.mesh(square(4.0), lens(strength), ORIGIN);
        let shifts = shifts(&studio.shoot());
        let typical = mean_length(shifts.iter().copied());
        let mean = shifts.iter().sum::<Vec2>() / shifts.len() as f32;
        assert!(typical > 0.06 && mean.length() < 0.12 * typical, "typical {typical}, mean {mean}");
        assert!(shifts.iter().all(|shift| shift.length() < bound + 0.005));
    }
}

fn shifts_are_the_same_at_any_resolution(studio: &mut Studio) {
    ruler(studio);
    studio.mesh(square(4.0), lens(0.1), ORIGIN);
    let small = studio.shoot();
    assert!(mean_length(shifts(&small).into_iter()) > 0.06, "nothing is bent");
    // Three times as fine, and half as wide again, with the same height of scene.
    studio.retarget(UVec2::new(576, 384), TextureFormat::Rgba16Float);
    let large = studio.shoot();
    for (x, y) in (10..118).step_by(9).flat_map(|x| (10..118).step_by(9).map(move |y| (x, y))) {
        assert!(
            small.at(x, y).abs_diff_eq(large.at(96 + 3 * x + 1, 3 * y + 1), 0.002),
            "at {x}, {y}"
        );
    }
}

fn it_moves_smoothly_across_the_time_wrap(studio: &mut Studio) {
    ruler(studio);
    studio.mesh(square(4.0), lens(0.1), ORIGIN);
    studio.settle();
    // Bevy's shader time wraps after an hour, and the table's clock after 2^20 seconds.
    for wrap in [3600.0, 1_048_576.0] {
        let now = studio.world().resource::<Time<Virtual>>().elapsed_secs_f64();
        studio.step((wrap - 2.0 - now % wrap).rem_euclid(wrap) as f32);
        let now = studio.world().resource::<Time<Virtual>>().elapsed_secs_f64();
        studio.step((wrap - 0.1 - now % wrap) as f32);
        let frames: Vec<_> = (0..10).map(|_| shifts(&studio.shoot_after(0.02))).collect();
        for pair in frames.windows(2) {
            let moved = mean_length(pair[0].iter().zip(&pair[1]).map(|(a, b)| a - b));
            assert!((0.001..0.008).contains(&moved), "moved {moved} in a frame near {wrap} s");
        }
    }
}

fn a_noise_map_drives_it(studio: &mut Studio) {
    ruler(studio);
    let stripes = image(UVec2::splat(64), TextureFormat::Rgba8Unorm, |uv| {
        Color::linear_rgb(0.0, 0.6 + 0.3 * (uv.x * 12.566).sin(), 0.0)
    });
    let mut look = lens(0.1);
    look.noise.map =
        NoiseMap { image: Some(studio.add(stripes)), channel: Channel::Green, ..default() };
    studio.mesh(square(4.0), look, ORIGIN);
    let picture = studio.shoot();
    assert!(
        (20..108).all(|x| (picture.at(x, 30).x - picture.at(x, 90).x).abs() < 0.002),
        "stripes are the same all the way down"
    );
    assert!(mean_length(shifts(&picture).into_iter()) > 0.05);
}

fn it_never_shows_what_is_in_front(studio: &mut Studio) {
    for msaa in studio.sample_counts_with_depth() {
        studio.reset();
        studio.set_camera(msaa);
        studio.backdrop(|_| GREEN);
        for (x, thickness, tilt) in [(-0.8, 0.3, 0.0), (0.1, 0.25, 0.5), (0.9, 0.04, -0.2)] {
            studio.mesh(
                Rectangle::new(thickness, 6.0),
                flat(RED),
                at(x, 0.0, 2.5).with_rotation(Quat::from_rotation_z(tilt)),
            );
        }
        let before = studio.shoot();
        let mut look = lens(1.0);
        look.distortion.fringe = 0.5;
        studio.mesh(ball(1.9), look, ORIGIN);
        studio.settle();
        for _ in 0..4 {
            let after = studio.shoot_after(0.3);
            let leaks = after
                .pixels
                .iter()
                .zip(&before.pixels)
                .filter(|(after, before)| after.x > before.x + 0.004);
            assert_eq!(leaks.count(), 0, "{msaa:?}");
        }
    }
}

fn it_leaves_no_ghost_and_no_black_ball(studio: &mut Studio) {
    studio.backdrop(|_| GREEN);
    let cube = studio.mesh(Cuboid::from_length(0.5), flat(RED), at(-0.8, 0.0, -2.5));
    studio.mesh(ball(1.8), lens(0.1), ORIGIN);
    studio.set_camera(ScreenSpaceTransmission::default());
    studio.settle();
    for (steps, x) in [(1, 0.8), (0, -0.8)] {
        studio.set_camera(ScreenSpaceTransmission { steps, ..default() });
        studio.insert(cube, at(x, 0.0, -2.5));
        let picture = studio.shoot_after(0.0);
        assert!(is_red(picture.at_place(x, 0.0)));
        assert_eq!(picture.share(|at| at.x * x < 0.0, is_green), 1.0, "steps {steps}");
    }
}

fn it_stays_within_its_viewport(studio: &mut Studio) {
    for right_is_hdr in [true, false] {
        studio.reset();
        studio.retarget(UVec2::splat(128), TextureFormat::Rgba8UnormSrgb);
        let cameras = [studio.camera, studio.spawn_camera()];
        // The second camera is inside the field.
        for (index, (color, z)) in [(RED, 4.0), (GREEN, 0.5)].into_iter().enumerate() {
            let viewport = Viewport {
                physical_position: UVec2::new(64 * index as u32, 16),
                physical_size: UVec2::new(64, 96),
                ..default()
            };
            let camera = Camera { viewport: Some(viewport), order: index as isize, ..default() };
            studio.insert(
                cameras[index],
                (
                    camera,
                    perspective(2.0, 4.0),
                    at(0.0, 0.0, z),
                    RenderLayers::from_layers(&[0, index + 1]),
                ),
            );
            let wall = studio.mesh(square(50.0), flat(color), at(0.0, 0.0, -5.0));
            studio.insert(wall, RenderLayers::layer(index + 1));
        }
        if !right_is_hdr {
            studio.entity(cameras[1]).remove::<Hdr>();
        }
        let before = studio.shoot();
        assert!(is_red(before.at(30, 64)) && is_green(before.at(100, 64)));
        studio.mesh(ball(2.0), lens(100.0), ORIGIN);
        assert_eq!(studio.shoot().differences(&before), 0);
    }
}

fn nested_fields_have_no_fringes(studio: &mut Studio) {
    studio.checkered_backdrop();
    for layer in 0..8 {
        let look = ForceFieldMaterial { base_glow: 0.01, back_intensity: 1.0, ..lens(0.15) };
        studio.mesh(
            ball(1.2 + 0.1 * layer as f32),
            look,
            ORIGIN.with_rotation(Quat::from_rotation_y(layer as f32)),
        );
    }
    let picture = studio.shoot();
    // Sixteen surfaces each add 0.01 to a background that is from 0 to 1.
    assert_eq!(picture.share(within(0.8), |color| (0.155..1.165).contains(&color.x)), 1.0);
    assert!(
        picture.share(within(0.8), |color| (0.3..1.0).contains(&color.x)) > 0.05,
        "the squares are bent"
    );
}

fn fringing_parts_red_from_blue(studio: &mut Studio) {
    ruler(studio);
    let mut look = lens(0.1);
    look.distortion.fringe = 0.5;
    studio.mesh(square(4.0), look, ORIGIN);
    let picture = studio.shoot();
    for (place, color) in picture.places().filter(|(place, _)| within(1.6)(*place)).step_by(31) {
        let shift = (color - 0.5) * 4.0 - place.x;
        assert_near(shift.z, shift.x * 3.0, 0.015, place);
    }
    assert!(picture.mean(within(1.6), |color| (color.x - color.z).abs()) > 0.005);
}

fn a_bowl_bends_from_its_open_side(studio: &mut Studio) {
    ruler(studio);
    let mut bowl = ball(1.8).with_duplicated_vertices();
    for attribute in [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL] {
        let vertices = bowl.attribute(attribute).unwrap().as_float3().unwrap();
        // A UV sphere runs from +Z to -Z.
        bowl.insert_attribute(attribute, vertices[vertices.len() / 6 * 3..].to_vec());
    }
    studio.mesh(bowl.with_removed_attribute(Mesh::ATTRIBUTE_UV_0), lens(0.1), ORIGIN);
    assert!(mean_length(shifts(&studio.shoot()).into_iter()) > 0.03);
}

fn a_dome_around_the_camera_does_not_hide_nearer_haze(studio: &mut Studio) {
    ruler(studio);
    studio.mesh(square(4.0), lens(0.1), ORIGIN);
    studio.mesh(ball(12.0), lens(0.001), at(0.0, 0.0, 10.0));
    assert!(mean_length(shifts(&studio.shoot()).into_iter()) > 0.06);
}
