//! Rays pass where the picture shows a hole.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    it_agrees_with_the_picture_of_any_dissolve,
    it_agrees_with_the_picture_of_cutters_and_sight_lines,
    it_follows_a_skin_and_finds_the_mesh_below_a_root,
];

/// Compares the green pixels with the points of the plane z = 0 that remain.
#[track_caller]
fn assert_agrees(studio: &mut Studio, entity: Entity, camera: Option<Entity>, what: &str) {
    let picture = studio.shoot();
    let remaining = picture.share(anywhere, is_green);
    assert!((0.05..0.95).contains(&remaining), "{what}: {remaining} remains");
    let ask = |In((points, entity, camera)): In<(Vec<Vec2>, Entity, Option<Entity>)>,
               holes: Holes| {
        let is_gone = |point| match camera {
            Some(camera) => holes.is_gone_for(camera, entity, point),
            None => holes.is_gone(entity, point),
        };
        points.into_iter().map(|at| (at, is_gone(at.extend(0.0)))).collect::<Vec<_>>()
    };
    let points =
        picture.places().step_by(3).map(|(at, _)| at).filter(|&at| within(1.95)(at)).collect();
    let answers = studio.world().run_system_cached_with(ask, (points, entity, camera)).unwrap();
    let agrees = |at: Vec2, is_gone| is_green(picture.at_place(at.x, at.y)) != is_gone;
    let wrong: Vec<_> = answers.iter().filter(|&&(at, is_gone)| !agrees(at, is_gone)).collect();
    // A GPU filters more coarsely, which can move an outline into the next pixel.
    let around = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| way * 4.0 / 128.0);
    let far_off = wrong
        .iter()
        .filter(|&&&(at, is_gone)| !around.iter().any(|&way| agrees(at + way, is_gone)));
    let counts = (far_off.count(), wrong.len());
    assert!(counts.0 < 3 && counts.1 < answers.len() / 100, "{what}: {counts:?} points are wrong");
}

fn it_agrees_with_the_picture_of_any_dissolve(studio: &mut Studio) {
    let turned =
        ORIGIN.with_rotation(Quat::from_rotation_z(0.3)).with_scale(Vec3::new(2.0, 3.0, 1.0));
    let wall = studio.mesh(square(3.0), flat(GREEN), turned);
    let waves = |uv: Vec2| {
        Color::linear_rgb(0.5 + 0.25 * ((uv.x * 12.57).sin() + (uv.y * 18.85).cos()), 0.0, 0.0)
    };
    let map = studio.add(image(UVec2::splat(64), TextureFormat::Rgba8Unorm, waves));
    let shaped = |shape| DissolveStyle { shape, ..bare_style() };
    let mut drifting = shaped(DissolveShape::shrinking_sphere(Vec3::X * 0.8));
    drifting.noise.scroll = Vec3::new(0.1, 0.2, 0.0);
    let mut projected = shaped(DissolveShape::sweep(Vec3::X).broken_by(map.clone()));
    projected.shape.mapping =
        Mapping { projection: MapProjection::Triplanar, inverted: true, scroll: Vec2::splat(0.3) };
    let mut blocks = DissolveStyle { cut: Cut::Blocky, ..shaped(DissolveShape::sweep(Vec3::ONE)) };
    blocks.noise.size = 0.04;
    let shards = DissolveStyle { cut: Cut::Shattered, ..blocks.clone() };
    for (what, style) in [
        ("noise", bare_style()),
        ("shards", shards),
        ("drifting sphere", drifting),
        ("blocky sweep", blocks),
        ("map", shaped(DissolveShape::texture(map))),
        ("projected map", projected),
    ] {
        studio.insert(wall, held(0.4, &style));
        studio.play(0.7, 1);
        assert_agrees(studio, wall, None, what);
    }
    studio.world().despawn(wall);

    let own = DissolveMaterial { base: flat(GREEN), style: bare_style(), progress: 0.5 };
    let wall = studio.mesh(square(4.0), own, ORIGIN);
    assert_agrees(studio, wall, None, "own material");
}

fn it_agrees_with_the_picture_of_cutters_and_sight_lines(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, Cuttable::new(bare_style()));
    let slanted = at(0.2, 0.1, 0.6).with_rotation(Quat::from_euler(EulerRot::XYZ, 0.5, 0.3, 0.2));
    for cutter in [
        Cutter::sphere(1.3),
        Cutter::cuboid(Vec3::splat(2.0)),
        Cutter::cone(4.0, 2.0),
        Cutter::plane(),
        Cutter { inverted: true, ..Cutter::capsule(1.0, 1.0) },
    ] {
        let what = format!("{:?}", cutter.shape);
        let cutter = studio.spawn((cutter, slanted));
        assert_agrees(studio, wall, None, &what);
        studio.world().despawn(cutter);
    }

    let player = studio.mesh(Cuboid::new(0.5, 1.8, 0.5), flat(RED), at(0.3, 0.0, -1.0));
    for cut in [Cut::Smooth, Cut::Blocky, Cut::Shattered] {
        let watched = SeeThrough::new(1.2).with_style(DissolveStyle { cut, ..bare_style() });
        studio.insert(player, SeeThrough { duration: 0.0, ..watched });
        assert_agrees(studio, wall, Some(studio.camera), &format!("{cut:?} sight line"));
    }
    let stops_bullets = |In(wall), holes: Holes| !holes.is_gone(wall, Vec3::X * 0.3);
    assert!(studio.world().run_system_cached_with(stops_bullets, wall).unwrap());
}

fn it_follows_a_skin_and_finds_the_mesh_below_a_root(studio: &mut Studio) {
    use bevy::mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    };

    let root = studio.spawn((ORIGIN, Visibility::default()));
    let joint = studio.spawn((ORIGIN, ChildOf(root)));
    let cloth = Mesh::from(square(7.0))
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4]);
    let cloth = studio.mesh(cloth, flat(GREEN), ORIGIN);
    let inverse_bindposes = studio.add(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY]));
    studio.insert(cloth, (SkinnedMesh { inverse_bindposes, joints: vec![joint] }, ChildOf(root)));
    studio.insert(root, held(0.5, &bare_style()));
    studio.settle();
    studio.insert(joint, at(0.4, 0.2, 0.0).with_rotation(Quat::from_rotation_z(0.7)));
    assert_agrees(studio, root, None, "skin");
}
