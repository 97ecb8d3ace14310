//! Skins and bubbles.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{RenderLayers, VisibilityRange},
    ecs::entity_disabling::Disabled,
    mesh::{
        Indices, PrimitiveTopology,
        morph::{MeshMorphWeights, MorphAttributes},
    },
    prelude::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{log, picture::*, props::*, shields::rippling, studio::Studio};

crate::tests![
    a_skin_is_closed_at_hard_edges_and_between_meshes,
    a_skin_is_drawn_where_rays_meet_it_in_any_pose,
    a_calm_skin_looks_as_one_that_is_not,
    a_hit_stays_on_its_limb,
    ripples_and_the_front_cross_from_part_to_part,
    a_shell_keeps_to_its_meshes_visibility,
    a_shell_bends_the_scene_and_a_bubble_meets_the_floor,
    it_leaves_no_entity_or_asset,
    a_warm_shell_shows_in_its_first_frame,
    a_dissolving_mesh_can_wear_one,
    a_mesh_that_is_only_on_the_gpu_is_shielded,
    broken_meshes_do_not_stop_the_rest,
    bad_input_gets_one_warning,
];

/// Blue all over, and 1 in each layer.
fn plain() -> ForceFieldMaterial {
    ForceFieldMaterial { color: BLUE, base_glow: 1.0, back_intensity: 0.0, ..blank_field() }
}

fn skin() -> ForceFieldShell {
    ForceFieldShell::skin(plain()).with_thickness(0.2)
}

fn is_shielded(color: Vec3) -> bool {
    color.z > 0.9
}

fn root(studio: &mut Studio, bundle: impl Bundle) -> Entity {
    studio.spawn((bundle, Visibility::default()))
}

fn part(studio: &mut Studio, parent: Entity, mesh: impl Into<Mesh>, place: Transform) -> Entity {
    let part = studio.mesh(mesh, flat(RED), place);
    studio.insert(part, ChildOf(parent));
    part
}

fn a_skin_is_closed_at_hard_edges_and_between_meshes(studio: &mut Studio) {
    let turned = ORIGIN.with_rotation(Quat::from_euler(EulerRot::XYZ, 0.5, 0.6, 0.0));
    studio.mesh(Cuboid::new(2.4, 1.4, 1.4), plain(), turned);
    let expected = studio.shoot();
    for case in ["one mesh", "six meshes", "mirrored"] {
        studio.reset();
        let model = root(studio, (turned, skin()));
        if case == "six meshes" {
            for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let face = Mesh::from(Plane3d::new(out, Vec2::splat(0.5))).translated_by(out / 2.0);
                part(studio, model, face, ORIGIN.with_scale(Vec3::new(2.0, 1.0, 1.0)));
            }
        } else {
            let x = if case == "mirrored" { -2.0 } else { 2.0 };
            let cube =
                part(studio, model, Cuboid::default(), ORIGIN.with_scale(Vec3::new(x, 1.0, 1.0)));
            let two_sided = studio.add(StandardMaterial { cull_mode: None, ..flat(RED) });
            studio.insert(cube, MeshMaterial3d(two_sided));
        }
        let picture = studio.shoot();
        let wrong =
            picture.pixels.iter().zip(&expected.pixels).filter(|(a, b)| (a.z - b.z).abs() > 0.01);
        assert!(picture.count(is_shielded) > 3000 && wrong.count() < 8, "{case}");
    }
}

fn a_skin_is_drawn_where_rays_meet_it_in_any_pose(studio: &mut Studio) {
    let hero = studio
        .figure(at(-0.8, -1.8, 0.0).with_scale(Vec3::splat(2.0)).looking_to(Vec3::X, Vec3::Y));
    studio.insert(hero, skin().with_thickness(0.06));
    let cube = Mesh::from(Cuboid::from_length(0.5));
    let corners = cube.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().to_vec();
    let morphs = [Vec3::X * 0.5, Vec3::Y * 4.0].into_iter().flat_map(|stretch| {
        corners
            .iter()
            .map(move |&at| MorphAttributes::new(Vec3::from(at) * stretch, Vec3::ZERO, Vec3::ZERO))
    });
    let blob = studio.mesh(cube.with_morph_targets(morphs.collect()), flat(RED), at(1.2, 0.0, 0.0));
    let mut pictures = Vec::new();
    for weight in [0.0, 1.0] {
        studio.insert(blob, (skin(), MeshMorphWeights::Value { weights: vec![0.5, weight] }));
        studio.step(0.6);
        let picture = studio.shoot();
        let wrong =
            picture.places().filter(|&(at, color)| studio.cast(at).is_some() != is_shielded(color));
        assert!(wrong.count() < 10);
        assert_eq!(
            picture.count(|color| color.x > 0.5 && !is_shielded(color)),
            0,
            "all is covered"
        );
        pictures.push(picture);
    }
    let change = pictures[0].minus(&pictures[1]);
    for side in [-1.0, 1.0] {
        assert!(change.share(|at| (at.x - 0.4) * side > 0.0, |apart| apart.z > 100.0) > 0.03);
    }
}

/// A skin to which nothing is happening has a cheaper shader.
fn a_calm_skin_looks_as_one_that_is_not(studio: &mut Studio) {
    let figure = studio.figure(at(0.0, -1.7, 0.0).with_scale(Vec3::splat(1.8)));
    let bare = studio.shoot();
    for look in [default(), ForceFieldMaterial::hex(), ForceFieldMaterial::plasma()] {
        studio.insert(figure, ForceFieldShell::skin(look));
        let [calm, scratched] = [1.0, 0.99999].map(|health| {
            studio.get::<ForceField>(figure).health = health;
            studio.shoot()
        });
        assert!(calm.differences(&bare) > 500);
        assert_eq!(calm.differences(&scratched), 0);
    }
}

fn a_hit_stays_on_its_limb(studio: &mut Studio) {
    let hero = studio.figure(at(0.0, -1.8, 0.0).with_scale(Vec3::splat(2.0)));
    let mut look = ForceFieldMaterial { color: BLUE, ..rippling() };
    (look.ripple.speed, look.ripple.duration, look.ripple.intensity) = (0.0, 60.0, 20.0);
    studio.insert(hero, ForceFieldShell::skin(look));
    studio.settle();
    let hand = studio.cast(Vec2::new(0.6, 0.2)).unwrap().point;
    let armour = studio.get::<Children>(hero)[2];
    studio.hit(armour, hand.x, hand.y, hand.z);
    let flash = |picture: Picture| {
        let lit: Vec<_> =
            picture.places().filter(|(_, color)| color.z > 10.0).map(|(at, _)| at).collect();
        assert!(lit.len() > 3);
        lit.iter().sum::<Vec2>() / lit.len() as f32
    };
    assert!(flash(studio.shoot_after(0.0)).distance(hand.truncate()) < 0.08);

    // Each shoulder takes its arm across to the other's place.
    let hips = studio.get::<Children>(hero)[0];
    let chest = studio.get::<Children>(hips)[0];
    for shoulder in [1, 2].map(|index| studio.get::<Children>(chest)[index]) {
        studio.get::<Transform>(shoulder).translation.x *= -1.0;
    }
    assert!(flash(studio.shoot_after(0.0)).distance(hand.truncate() - Vec2::X * 1.12) < 0.08);
}

fn ripples_and_the_front_cross_from_part_to_part(studio: &mut Studio) {
    let look = ForceFieldMaterial { color: BLUE, base_glow: 0.1, ..rippling() };
    let wall = root(studio, ForceFieldShell::skin(look).with_thickness(0.01));
    studio.insert(wall, (ORIGIN, ForceField { transition: 1.0, ..default() }));
    for x in [-1.5, -0.5, 0.5, 1.5] {
        part(studio, wall, Rectangle::new(1.0, 4.0), at(x, 0.0, 0.0));
    }
    studio.settle();
    studio.hit(wall, -0.5, 0.0, 3.0);
    let picture = studio.shoot_after(0.6);
    let ring: Vec<_> = picture
        .places()
        .filter(|(at, color)| color.z > 0.4 && at.distance(Vec2::X * -0.5) > 0.2)
        .collect();
    assert!(ring.iter().all(|(at, _)| (at.distance(Vec2::X * -0.5) - 1.2).abs() < 0.1));
    assert!(ring.iter().any(|(at, _)| at.x > 0.5) && ring.iter().any(|(at, _)| at.x < -1.5));

    studio.step(2.0);
    studio.get::<ForceField>(wall).health = 0.0;
    let hole = studio.shoot_after(0.4).minus(&studio.shoot_after(1.0));
    assert_eq!(
        hole.share(|at| at.distance(Vec2::X * -0.5) < 0.9, |apart| apart != Vec3::ZERO),
        0.0
    );
    assert!(hole.share(|at| at.distance(Vec2::X * -0.5) > 1.8, |apart| apart != Vec3::ZERO) > 0.95);
}

fn a_shell_keeps_to_its_meshes_visibility(studio: &mut Studio) {
    let changes: [(fn(&mut EntityWorldMut), bool); 4] = [
        (|part| _ = part.insert(Visibility::Hidden), false),
        (|part| _ = part.insert(Disabled), false),
        (|part| _ = part.insert(RenderLayers::layer(3)), true),
        (|part| _ = part.insert(VisibilityRange::abrupt(0.0, 5.0)), true),
    ];
    for shell in [skin(), ForceFieldShell::bubble(plain())] {
        for (change, still_blocks) in changes {
            studio.reset();
            let model = root(studio, (ORIGIN, shell.clone()));
            let cube = part(studio, model, Cuboid::default(), ORIGIN);
            assert!(is_shielded(studio.shoot().at_place(0.6, 0.0)));
            change(&mut studio.entity(cube));
            assert_eq!(studio.shoot_after(0.0).count(|color| color.z > 0.0), 0);
            assert_eq!(studio.cast(Vec2::ZERO).is_some(), still_blocks);
        }
    }
}

fn a_shell_bends_the_scene_and_a_bubble_meets_the_floor(studio: &mut Studio) {
    studio.checkered_backdrop();
    let model = studio.mesh(Sphere::new(0.5), flat(RED), ORIGIN);
    let bare = studio.shoot();
    let mut haze = ForceFieldMaterial::heat_haze();
    haze.distortion.strength = 0.3;
    for shell in [ForceFieldShell::skin(haze.clone()), ForceFieldShell::bubble(haze)] {
        studio.insert(model, shell.with_thickness(1.0));
        let change = studio.shoot().minus(&bare);
        assert!(
            change.share(|at| (0.7..1.3).contains(&at.length()), |apart| apart.y > 20.0) > 0.15
        );
        assert_eq!(change.share(|at| at.length() > 1.65, |apart| apart != Vec3::ZERO), 0.0);
    }

    let contact = Contact { width: 0.2, intensity: 1.0, ..default() };
    let look = ForceFieldMaterial { color: BLUE, contact, ..blank_field() };
    studio.reset();
    studio.mesh(square(4.0), flat(Color::BLACK), at(0.0, 0.0, 1.0));
    let model = studio.mesh(Sphere::new(0.5), flat(RED), ORIGIN);
    studio.insert(model, ForceFieldShell::bubble(look).with_thickness(1.0));
    let picture = studio.shoot();
    assert!(picture.share(|at| (at.length() - 1.15).abs() < 0.02, is_blue) > 0.9);
    assert_eq!(picture.share(|at| at.length() < 0.9, is_lit), 0.0);
}

fn it_leaves_no_entity_or_asset(studio: &mut Studio) {
    let hero = studio.figure(at(0.0, -1.0, 0.0));
    let counts = |studio: &mut Studio| {
        studio.play(0.0, 20);
        (
            studio.count_of::<Transform>(),
            studio.count::<Mesh>(),
            studio.count::<ForceFieldMaterial>(),
        )
    };
    let (before, bare) = (counts(studio), studio.shoot());
    for shell in [skin(), ForceFieldShell::bubble(plain())] {
        studio.insert(hero, shell);
        assert!(studio.shoot().count(is_shielded) > 300);
        assert_eq!(studio.count_of::<Transform>(), before.0);
        let (images, is_skin) = (studio.count::<Image>(), studio.count::<Mesh>() == before.1);
        studio.entity(hero).remove::<ForceFieldShell>();
        assert!(studio.shoot_after(0.0).pixels == bare.pixels);
        assert_eq!(counts(studio), before);
        assert_eq!(images - studio.count::<Image>(), if is_skin { 3 } else { 0 });
    }
}

fn a_warm_shell_shows_in_its_first_frame(studio: &mut Studio) {
    // A look that no other test compiles.
    let pattern = Pattern { kind: PatternKind::Grid, ..default() };
    let look = studio.add(ForceFieldMaterial { pattern, distortion: default(), ..plain() });
    let shells = [ForceFieldShell::skin(look.clone()), ForceFieldShell::bubble(look)];
    studio.figure(at(0.0, 1.0, 0.0));
    let spares = shells.clone().map(|shell| {
        let spare = studio.figure(ORIGIN);
        studio.insert(spare, (shell, ForceField::lowered(), Visibility::Hidden));
        spare
    });
    studio.settle();
    let pipelines = studio.pipelines();
    for (shell, x) in shells.into_iter().zip([-1.0, 1.0]) {
        studio.world().despawn(spares[usize::from(x > 0.0)]);
        studio.step(0.0);
        let hero = studio.figure(at(x, -1.9, 0.0));
        studio.insert(hero, (shell, ForceField::rising()));
        studio.step(0.3);
        assert_near(studio.get::<ForceField>(hero).level, 0.5, 1e-3, "it did not wait");
        assert!(studio.picture().share(|at| at.x * x > 0.0 && at.y < 0.0, is_shielded) > 0.02);
    }
    assert_eq!(studio.pipelines(), pipelines);
}

fn a_dissolving_mesh_can_wear_one(studio: &mut Studio) {
    let cube = studio.mesh(Cuboid::from_length(2.0), flat(RED), ORIGIN);
    studio.insert(cube, held(0.5, &bare_style()));
    let holed = studio.shoot();
    studio.insert(cube, skin());
    let both = studio.shoot();
    assert_near(both.share(within(1.0), is_shielded), 0.5, 0.1, "the skin is cut with the cube");
    assert!(both.pixels.iter().zip(&holed.pixels).all(|(a, b)| a.x == b.x));
    studio.entity(cube).remove::<ForceFieldShell>();
    assert!(studio.shoot_after(0.0).pixels == holed.pixels);
}

fn a_mesh_that_is_only_on_the_gpu_is_shielded(studio: &mut Studio) {
    for is_late in [false, true] {
        studio.reset();
        let mut mesh = Mesh::from(Capsule3d::new(0.5, 1.0));
        mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
        let model = studio.mesh(mesh, flat(RED), ORIGIN);
        if is_late {
            studio.settle();
        }
        studio.insert(model, skin());
        let picture = studio.shoot();
        assert!(is_shielded(picture.at_place(0.65, 0.0)) && !is_lit(picture.at_place(0.75, 0.0)));
        assert!(studio.cast(Vec2::new(0.01, 0.9)).is_some());
        assert_eq!(
            studio.cast(Vec2::new(0.48, 0.98)).is_some_and(|hit| hit.point.z > 0.49),
            is_late,
            "then it is a box"
        );
    }
}

fn broken_meshes_do_not_stop_the_rest(studio: &mut Studio) {
    let empty = || Mesh::new(PrimitiveTopology::TriangleList, default());
    let with =
        |points: Vec<Vec3>| empty().with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points);
    for shell in [skin(), ForceFieldShell::bubble(plain())] {
        studio.reset();
        let model = root(studio, (ORIGIN, shell));
        part(studio, model, Cuboid::default(), ORIGIN);
        let lines = Mesh::new(PrimitiveTopology::LineList, default());
        for mesh in [
            empty(),
            with(vec![Vec3::ZERO; 3]),
            with(vec![Vec3::NAN, Vec3::X * 0.1, Vec3::Y * 0.1]),
            with(vec![Vec3::ZERO; 3]).with_inserted_indices(Indices::U16(vec![0, 1, 9])),
            lines
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO, Vec3::X * 0.1]),
        ] {
            let mesh = Mesh3d(studio.add(mesh));
            // Bevy logs an error of its own for a mesh with no vertices.
            assert!(
                studio.step_through_errors(0.0).len() + studio.step_through_errors(0.0).len() <= 1
            );
            studio.spawn((mesh, ChildOf(model)));
        }
        studio.spawn((Mesh3d::default(), ChildOf(model)));
        let picture = studio.shoot();
        assert!(picture.is_finite_and_not_negative() && is_shielded(picture.at_place(0.6, 0.0)));
        assert!(studio.cast(Vec2::ZERO).is_some());
        studio.hit(model, 0.0, 0.0, 0.0);
        studio.step(0.1);
    }
}

fn bad_input_gets_one_warning(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    let expect = |studio: &mut Studio, parts: &[&str]| {
        studio.settle();
        studio.play(3.0, 6);
        log::expect_warning(parts);
        assert!(studio.picture().is_finite_and_not_negative());
        let shielded = studio.picture().count(is_shielded);
        studio.reset();
        shielded
    };
    root(studio, (ORIGIN, skin()));
    root(studio, (ORIGIN, ForceFieldShell::bubble(plain())));
    assert_eq!(expect(studio, &["ForceFieldShell", "no mesh"]), 0);

    for (scale, word) in [(0.0, "zero scale"), (-1.0, "negative scale")] {
        for (shell, x) in [(skin(), -1.0), (ForceFieldShell::bubble(plain()), 1.0)] {
            let model = studio.mesh(
                Sphere::new(0.5),
                flat(RED),
                at(x, 0.0, 0.0).with_scale(Vec3::splat(scale)),
            );
            studio.insert(model, shell);
            studio.step(0.0);
            studio.hit(model, x, 0.0, 1.0);
        }
        assert_eq!(expect(studio, &[word]) > 2300, scale < 0.0);
    }

    let cube = studio.mesh(Cuboid::default(), flat(RED), ORIGIN);
    studio.insert(cube, skin().with_thickness(f32::NAN));
    expect(studio, &["ForceFieldShell::thickness"]);

    let field = studio.mesh(Cuboid::default(), plain(), ORIGIN);
    studio.insert(field, skin());
    assert_eq!(expect(studio, &["is a force field already"]), 32 * 32);

    let rock = studio.mesh(Cuboid::default(), flat(RED), ORIGIN);
    (0..3).for_each(|_| studio.hit(rock, 0.0, 0.0, 0.5));
    expect(studio, &["ForceFieldHit", "no force field"]);

    studio.mesh(Sphere::new(1.0), plain(), ORIGIN);
    studio.settle();
    assert_eq!([studio.cast(Vec2::NAN), studio.cast(Vec2::INFINITY)], [None; 2]);
    expect(studio, &["ForceFieldRayCast", "not a number"]);
}
