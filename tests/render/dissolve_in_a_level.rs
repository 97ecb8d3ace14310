//! Dissolves and cuts among other things: on floors, on foliage, across tiles, in mirrors.

use bevy::{
    core_pipeline::prepass::DepthPrepass, image::ImageSampler, prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    what_is_gone_leaves_a_coincident_surface_bare,
    a_sheet_has_no_interior_and_a_solid_has,
    one_hole_runs_across_tiles,
    a_faded_texture_keeps_its_mip,
    a_mirror_shows_the_same_dissolve,
];

const CAMERAS: [fn(&mut Studio); 3] = [
    |_| {},
    |studio| studio.set_camera(DepthPrepass),
    |studio| studio.set_camera((DepthPrepass, Msaa::Sample4)),
];

fn what_is_gone_leaves_a_coincident_surface_bare(studio: &mut Studio) {
    let style = DissolveStyle { shape: DissolveShape::sweep(Vec3::X), ..default() };
    // On OpenGL, Bevy draws nothing with the last.
    let usable = CAMERAS.len() - usize::from(crate::studio::is_opengl());
    for (index, camera) in CAMERAS.into_iter().take(usable).enumerate() {
        // A twin, and a box that stands on the floor.
        for (mesh, z) in [(Mesh::from(square(4.0)), 0.0), (Cuboid::new(4.0, 4.0, 1.0).into(), 0.5)]
        {
            studio.reset();
            camera(studio);
            studio.mesh(square(4.0), flat(GREEN), ORIGIN);
            let model = studio.mesh(mesh, flat(BLUE), at(0.0, 0.0, z));
            studio.insert(model, held(0.95, &style));
            let picture = studio.shoot();
            assert_eq!(picture.share(|at| at.x < 0.0, |color| color == Vec3::Y), 1.0, "{index}");
            assert!(picture.count(|color| color.x > 1.0) > 50, "{index}: what is left burns");

            studio.entity(model).remove::<Dissolve>().insert(Cuttable::default());
            studio.spawn(Cutter::cuboid(Vec3::splat(3.0)));
            studio.until(|studio| studio.shoot().count(|color| color.x > 1.0) > 500);
            assert_eq!(
                studio.picture().share(within(1.0), |color| color == Vec3::Y),
                1.0,
                "{index}"
            );
        }
    }
}

fn a_sheet_has_no_interior_and_a_solid_has(studio: &mut Studio) {
    let two_sided = StandardMaterial { cull_mode: None, double_sided: true, ..flat(GREEN) };
    let leaf = studio.mesh(square(4.0), two_sided.clone(), ORIGIN.looking_to(Vec3::Z, Vec3::Y));
    studio.insert(leaf, held(0.15, &DissolveStyle::burn()));
    let keeps_its_colour =
        |picture: Picture| picture.share(|at| at.y > 1.0, |color| color == Vec3::Y) == 1.0;
    assert!(keeps_its_colour(studio.shoot()), "ahead of the fire");
    studio.entity(leaf).remove::<Dissolve>().insert(Cuttable::default());
    studio.spawn((Cutter::plane(), at(0.0, -1.5, 0.0).looking_to(Vec3::Z, Vec3::NEG_Y)));
    studio.until(|studio| !is_lit(studio.shoot().at_place(0.0, -1.95)));
    assert!(keeps_its_colour(studio.picture()), "far from a plane");

    studio.reset();
    let interior = Interior { color: RED, tint: 1.0, ..default() };
    let style = DissolveStyle { interior, ..bare_shape(DissolveShape::sweep(Vec3::NEG_Z)) };
    let solid = studio.mesh(ball(1.5), two_sided, ORIGIN);
    studio.insert(solid, held(0.6, &style));
    assert!(is_red(studio.shoot().at(64, 64)));
}

fn one_hole_runs_across_tiles(studio: &mut Studio) {
    for cut in [Cut::Smooth, Cut::Blocky] {
        let cuttable = Cuttable::new(DissolveStyle { cut, ..default() });
        let [whole, shared, separate] =
            [(1, true), (4, true), (4, false)].map(|(count, is_shared)| {
                studio.reset();
                let wall = studio.spawn((ORIGIN, Visibility::default()));
                let side = 4.0 / count as f32;
                for index in 0..count * count {
                    let cell = (Vec2::new((index % count) as f32, (index / count) as f32) + 0.5)
                        * side
                        - 2.0;
                    let turn = Quat::from_rotation_z(index as f32 * std::f32::consts::FRAC_PI_2);
                    let tile = studio.mesh(
                        square(side),
                        flat(GREEN),
                        at(cell.x, cell.y, 0.0).with_rotation(turn),
                    );
                    studio.insert(tile, ChildOf(wall));
                    studio.insert(if is_shared { wall } else { tile }, cuttable.clone());
                }
                studio.spawn(Cutter { softness: 0.8, ..Cutter::sphere(1.2) });
                studio.until(|studio| studio.shoot().share(within(0.4), is_lit) == 0.0);
                studio.shoot()
            });
        assert!(whole.count(|color| color.x > 1.0) > 100);
        let apart = |tiled: &Picture| tiled.minus(&whole).count(|apart| apart.max_element() > 12.0);
        assert!(
            apart(&shared) < 10 && apart(&separate) < 10,
            "{cut:?}: {}, {}",
            apart(&shared),
            apart(&separate)
        );
    }
}

/// Only the finest mip is green. A derivative taken beside a discarded pixel picks another.
fn a_faded_texture_keeps_its_mip(studio: &mut Studio) {
    let mut texture = image(UVec2::splat(16), TextureFormat::Rgba8Unorm, |_| GREEN);
    texture.data.as_mut().unwrap().extend([255, 0, 0, 255].repeat(64 + 16 + 4 + 1));
    texture.texture_descriptor.mip_level_count = 5;
    texture.sampler = ImageSampler::linear();
    let base_color_texture = Some(studio.add(texture));
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        studio.reset();
        let base_color_texture = base_color_texture.clone();
        let base = StandardMaterial { base_color_texture, alpha_mode, ..flat(Color::WHITE) };
        let wall = studio.mesh(square(4.0), base, ORIGIN);
        studio.insert(wall, held(0.5, &DissolveStyle::fade()));
        let picture = studio.shoot();
        assert_near(picture.share(anywhere, is_green), 0.5, 0.02, alpha_mode);
        assert_eq!(picture.count(|color| color.x > 0.0), 0, "{alpha_mode:?}");
    }
}

fn a_mirror_shows_the_same_dissolve(studio: &mut Studio) {
    for (index, camera) in CAMERAS[..2].iter().enumerate() {
        for visible in [true, false] {
            studio.reset();
            camera(studio);
            let model = studio.mesh(ball(1.5), flat(GREEN), at(0.3, 0.0, 0.0));
            let style = DissolveStyle { interior: Interior { visible, ..default() }, ..default() };
            studio.insert(model, held(0.4, &style));
            let direct = studio.shoot();
            studio.mirror_camera();
            let apart =
                studio.shoot().flipped().minus(&direct).count(|apart| apart.max_element() > 40.0);
            assert!(direct.count(is_green) > 1000 && apart < 100, "{index}, {visible}: {apart}");
        }
    }
}
