//! Solid cross-sections.

use bevy::{
    core_pipeline::prepass::DepthPrepass, prelude::*, render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    picture::*,
    props::*,
    studio::{Studio, is_opengl},
};

crate::tests![
    a_capped_box_looks_like_a_smaller_box,
    a_cap_hides_what_is_inside_and_does_not_fight,
    a_sweep_is_capped_in_any_pose,
    what_an_inverted_cutter_keeps_is_solid,
    only_closed_meshes_have_them,
    a_cap_follows_its_material,
];

fn capped(color: Color) -> DissolveStyle {
    let interior =
        Interior { capped: true, color: Color::BLACK, glow: color, tint: 0.0, ..default() };
    DissolveStyle { interior, ..bare_style() }
}

fn clean(cutter: Cutter) -> Cutter {
    Cutter { softness: 0.0, ..cutter }
}

fn look_from_above(studio: &mut Studio) {
    studio.set_camera(at(4.0, 6.0, 7.0).looking_at(Vec3::ZERO, Vec3::Y));
}

fn a_capped_box_looks_like_a_smaller_box(studio: &mut Studio) {
    let cameras: [fn(&mut Studio); 3] = [
        |_| {},
        |studio| studio.set_camera((perspective(4.0, 10.0), DepthPrepass)),
        Studio::mirror_camera,
    ];
    for (index, set_up) in cameras.into_iter().enumerate() {
        studio.reset();
        look_from_above(studio);
        set_up(studio);
        studio.sun(Vec3::new(1.0, -1.5, -0.3));
        studio.world().insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
        studio.mesh(
            Plane3d::new(Vec3::Y, Vec2::splat(4.0)),
            StandardMaterial::default(),
            at(0.0, -1.0, 0.0),
        );
        // Its shadow falls on the cap.
        studio.mesh(ball(0.3), StandardMaterial::from(BLUE), at(-1.0, 1.5, 0.3));
        let stone = studio.add(StandardMaterial::from(Color::srgb(0.8, 0.5, 0.3)));
        let turned = |y| at(0.0, y, 0.0).with_rotation(Quat::from_rotation_y(0.2));
        let block = (Mesh3d(studio.add(Cuboid::new(2.0, 1.0, 1.6).into())), turned(-0.5));
        let block = studio.spawn((block, MeshMaterial3d(stone.clone())));
        let smaller = studio.shoot();

        let taller = Mesh3d(studio.add(Cuboid::new(2.0, 2.0, 1.6).into()));
        studio.insert(block, (taller, turned(0.0), Cuttable::new(bare_style())));
        studio.spawn((clean(Cutter::plane()), ORIGIN));
        assert!(studio.shoot().differences(&smaller) > 1000);
        studio.insert(block, CapMaterial(stone));
        let picture = studio.shoot();
        let is_stone = |color: Vec3| color.x > 1.5 * color.z;
        let wrong =
            picture.pixels.iter().zip(&smaller.pixels).filter(|(a, b)| !a.abs_diff_eq(**b, 0.02));
        let (on_box, on_floor): (Vec<_>, Vec<_>) =
            wrong.partition(|(a, b)| is_stone(**a) || is_stone(**b));
        // The shadow is cast by the faces behind the cap, so it starts a texel later at their foot.
        let wrong = (on_box.len(), on_floor.len());
        assert!(wrong.0 < 5 && wrong.1 < 50, "camera {index}: {wrong:?} pixels");
    }
}

fn a_cap_hides_what_is_inside_and_does_not_fight(studio: &mut Studio) {
    for msaa in if is_opengl() { &[Msaa::Off][..] } else { &[Msaa::Off, Msaa::Sample4] } {
        studio.reset();
        look_from_above(studio);
        studio.set_camera(*msaa);
        studio.mesh(Plane3d::new(Vec3::Y, Vec2::splat(9.0)), flat(GREEN), at(0.0, -1.0, 0.0));
        // Two walls that cross, and one that meets them end on. Each is a height and a centre.
        let walls = [
            (Vec2::new(3.0, 0.6), Vec2::ZERO),
            (Vec2::new(0.6, 2.0), Vec2::ZERO),
            (Vec2::new(0.6, 1.0), Vec2::new(1.2, 0.8)),
        ];
        let build = |studio: &mut Studio, height: f32, color: Color| {
            walls.map(|(size, center)| {
                studio.mesh(
                    Cuboid::new(size.x, height, size.y),
                    flat(color),
                    at(center.x, height / 2.0 - 1.0, center.y),
                )
            })
        };
        let low = build(studio, 0.7, RED);
        let expected = studio.shoot();
        for wall in low {
            studio.world().despawn(wall);
        }

        let root = studio.spawn((Cuttable::new(capped(RED)), ORIGIN, Visibility::default()));
        let tall = build(studio, 2.0, RED);
        studio.entity(root).add_children(&tall);
        studio.mesh(ball(0.2), flat(BLUE), at(-0.8, -0.55, 0.0));
        studio.spawn((clean(Cutter::plane()), at(0.0, -0.3, 0.0)));
        let picture = studio.shoot();
        assert_eq!(picture.count(is_blue), 0);
        assert!(picture.count(is_red).abs_diff(expected.count(is_red)) < 60, "{msaa:?}");

        // Where unlike caps coincide, one has it all.
        studio.insert(tall[1], Cuttable::new(capped(BLUE)));
        let crossing = |at: Vec2| (at - Vec2::new(0.0, -0.24)).length() < 0.14;
        let picture = studio.shoot();
        let shares = [is_red, is_blue].map(|is| picture.share(crossing, is));
        assert!(shares.contains(&1.0) && picture.count(is_blue) > 300, "{shares:?}");
    }
}

fn a_sweep_is_capped_in_any_pose(studio: &mut Studio) {
    look_from_above(studio);
    let figure = studio.figure(at(0.0, -2.6, 0.0).with_scale(Vec3::splat(2.5)));
    studio.play(0.4, 2);
    for noise_amount in [0.0, 0.1] {
        let mut style = capped(RED);
        style.shape = DissolveShape { noise_amount, ..DissolveShape::sweep(Vec3::NEG_Y) };
        (style.interior.tint, style.interior.capped) = (1.0, false);
        studio.insert(figure, held(0.3, &style));
        let inside = studio.shoot().count(is_red);
        style.interior = Interior { capped: true, tint: 0.0, ..style.interior };
        studio.insert(figure, held(0.3, &style));
        let cap = studio.shoot().count(is_red);
        // Its parts overlap, so hollow ones show each other's outsides.
        assert!(
            inside > 100 && cap >= inside && cap < 3 * inside,
            "{noise_amount}: {cap} and {inside}"
        );
    }
}

fn what_an_inverted_cutter_keeps_is_solid(studio: &mut Studio) {
    let block = studio.mesh(Cuboid::from_length(3.5), flat(GREEN), ORIGIN);
    studio.insert(block, Cuttable::new(capped(RED)));
    studio.spawn((Cutter { inverted: true, ..clean(Cutter::sphere(1.0)) }, ORIGIN));
    let picture = studio.shoot();
    assert_eq!(picture.share(|at| at.length() < 0.97, is_red), 1.0);
    assert_eq!(picture.share(|at| at.length() > 1.03, is_lit), 0.0);
}

fn only_closed_meshes_have_them(studio: &mut Studio) {
    look_from_above(studio);
    studio.spawn((clean(Cutter::plane()), ORIGIN));
    let tube = Cylinder::new(1.0, 2.0).mesh();
    let glass = StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(GREEN.with_alpha(0.5)) };
    for (name, mesh, material, has_cap) in [
        ("rod", tube.build(), flat(GREEN), true),
        ("ring", Torus::new(0.6, 1.4).into(), flat(GREEN), true),
        ("tube", tube.without_caps().build(), flat(GREEN), false),
        ("sheet", square(2.0).into(), flat(GREEN), false),
        ("glass", tube.build(), glass, false),
    ] {
        let model = studio.mesh(mesh, material, ORIGIN);
        studio.insert(model, Cuttable::new(capped(RED)));
        let picture = studio.shoot();
        assert!(picture.count(is_green) > 100, "{name}");
        assert_eq!(picture.count(is_red) > 0, has_cap, "{name}");
        assert_eq!(is_red(picture.at_place(0.0, 0.0)), name == "rod");
        studio.world().despawn(model);
    }
}

fn a_cap_follows_its_material(studio: &mut Studio) {
    let block = studio.mesh(Cuboid::from_length(3.0), flat(GREEN), ORIGIN);
    let stripes = |uv: Vec2| if uv.x < 0.5 { RED } else { BLUE };
    let texture = studio.add(image(UVec2::splat(32), TextureFormat::Rgba8Unorm, stripes));
    let material =
        studio.add(StandardMaterial { base_color_texture: Some(texture), ..flat(Color::WHITE) });
    studio.insert(block, (Cuttable::new(bare_style()), CapMaterial(material.clone())));
    studio.spawn((clean(Cutter::plane()), ORIGIN.with_rotation(Quat::from_rotation_x(1.5))));
    let picture = studio.shoot();
    assert!(is_red(picture.at_place(0.25, 0.0)) && is_blue(picture.at_place(0.75, 0.0)));

    studio.edit(&material, |material| *material = flat(BLUE));
    assert_eq!(studio.shoot().share(within(1.4), is_blue), 1.0);
    studio.entity(block).remove::<CapMaterial>();
    assert_eq!(studio.shoot().share(within(1.4), is_green), 1.0);
}
