//! The outlines of holes, and dithered fades, under MSAA and TAA.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::{
    picture::*,
    props::*,
    studio::{Studio, has_webgl2_limits},
};

crate::tests![
    msaa_smooths_the_outline_of_a_hole_in_every_pass,
    a_step_in_a_map_opens_no_pinholes,
    a_fade_has_no_checkerboard_under_msaa_or_taa,
];

/// Green on a blue wall, with a red clear colour that only a gap between the passes would show.
fn wall(studio: &mut Studio) -> Entity {
    studio.reset();
    studio.world().insert_resource(ClearColor(RED));
    studio.mesh(square(4.0), flat(BLUE), at(0.0, 0.0, -1.0));
    studio.mesh(square(4.0), flat(GREEN), ORIGIN)
}

fn is_mixed(color: Vec3) -> bool {
    color.y > 0.1 && color.z > 0.1
}

fn msaa_smooths_the_outline_of_a_hole_in_every_pass(studio: &mut Studio) {
    if has_webgl2_limits() {
        return;
    }
    let cameras: [fn(&mut Studio); 3] = [
        |_| {},
        |studio| studio.set_camera(DepthPrepass),
        |studio| studio.set_camera((DepthPrepass, NormalPrepass)),
    ];
    for (index, camera) in cameras.into_iter().enumerate() {
        for is_cutter in [false, true] {
            let wall = wall(studio);
            camera(studio);
            if is_cutter {
                studio.insert(wall, Cuttable::new(bare_style()));
                studio.spawn((Cutter { softness: 0.0, ..Cutter::sphere(1.3) }, ORIGIN));
            } else {
                studio.insert(
                    wall,
                    held(0.5, &bare_shape(DissolveShape::sweep(vec3(1.0, 0.3, 0.0)))),
                );
            }
            let stepped = studio.shoot();
            studio.set_camera(Msaa::Sample4);
            let smooth = studio.shoot();
            let mixed = smooth.count(is_mixed);
            let case = (index, is_cutter, mixed);
            assert!(stepped.count(is_mixed) == 0 && (80..400).contains(&mixed), "{case:?}");
            assert_eq!(smooth.count(|color| color.x > 0.01), 0, "{case:?}");
            let [before, after] = [stepped, smooth].map(|it| it.mean(anywhere, |color| color.y));
            assert_near(after, before, 0.002, case);
        }
    }
}

fn a_step_in_a_map_opens_no_pinholes(studio: &mut Studio) {
    let wall = wall(studio);
    studio.set_camera(Msaa::Sample4);
    let level = |uv: Vec2| {
        if uv.x < 0.2 {
            0.0
        } else if uv.x + 0.3 * uv.y < 0.7 {
            0.35
        } else {
            1.0
        }
    };
    let format = bevy::render::render_resource::TextureFormat::Rgba8Unorm;
    let map = studio.add(image(UVec2::splat(512), format, |uv| LinearRgba::gray(level(uv)).into()));
    let style = bare_shape(DissolveShape::texture(map));
    studio.insert(wall, held(0.33, &style));
    let picture = studio.shoot();
    assert!(is_blue(picture.at_place(-1.8, 0.0)));
    assert_eq!(picture.share(|at| at.x > -1.0, |color| color.z > 0.01), 0.0);
}

/// How far a pixel is, on average, from the share that is left.
fn graininess(picture: &Picture, left: f32) -> f32 {
    assert_near(picture.mean(within(1.5), |color| color.y), left, 0.05, "the share left");
    picture.mean(within(1.5), |color| (color.y - left).abs())
}

fn a_fade_has_no_checkerboard_under_msaa_or_taa(studio: &mut Studio) {
    if has_webgl2_limits() {
        return;
    }
    let wall = wall(studio);
    studio.insert(wall, held(0.4, &DissolveStyle::fade()));
    let plain = studio.shoot();
    assert!(graininess(&plain, 0.6) > 0.4 && studio.shoot().differences(&plain) == 0);
    studio.set_camera(Msaa::Sample4);
    assert!(graininess(&studio.shoot(), 0.6) < 0.13);
    studio.set_camera(DepthPrepass);
    let picture = studio.shoot();
    assert!(graininess(&picture, 0.6) < 0.13 && picture.count(|color| color.x > 0.01) == 0);

    studio.set_camera((Msaa::Off, TemporalAntiAliasing::default()));
    studio.settle();
    studio.play(1.0, 200);
    // TAA averages after a curve that darkens, and then undoes the curve.
    let grain = graininess(&studio.picture(), 0.3 / (1.0 - 0.3));
    assert!(grain < 0.1, "{grain}");
}
