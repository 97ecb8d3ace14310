//! Fields among other things: round a figure, over water, in mirrors, on a clear background.

use bevy::{
    core_pipeline::oit::OrderIndependentTransparencySettings, mesh::VertexAttributeValues,
    prelude::*, render::render_resource::TextureFormat,
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    a_figure_that_touches_nothing_has_no_contact_glow,
    what_stands_inside_has_one_silhouette,
    the_floor_inside_is_bent_and_so_is_a_cloaked_figure,
    a_mirror_shows_the_same_field,
    water_below_does_not_dim_it_and_a_pane_before_it_does,
    water_below_does_not_dim_embers,
    a_depth_bias_moves_it_among_blended_meshes,
    it_shows_on_a_clear_background,
    a_ripple_opens_no_cracks,
    its_mesh_can_arrive_late,
    it_can_be_put_on_a_mesh_that_has_a_lightmap_or_another_material,
];

fn blended(color: Color, alpha: f32) -> StandardMaterial {
    StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(color.with_alpha(alpha)) }
}

fn floor(studio: &mut Studio, material: StandardMaterial, at: Transform) -> Entity {
    studio.mesh(Plane3d::new(Vec3::Y, Vec2::splat(20.0)), material, at)
}

fn look_down_on_the_origin(studio: &mut Studio) {
    studio
        .set_camera((perspective(3.0, 9.0), at(0.0, 3.5, 9.0).looking_at(Vec3::Y * 0.5, Vec3::Y)));
}

fn a_figure_that_touches_nothing_has_no_contact_glow(studio: &mut Studio) {
    studio.retarget(UVec2::splat(384), TextureFormat::Rgba16Float);
    look_down_on_the_origin(studio);
    floor(studio, flat(Color::BLACK), ORIGIN);
    studio.mesh(
        ball(1.2),
        ForceFieldMaterial { color: BLUE, contact: default(), ..blank_field() },
        at(0.0, 0.7, 0.0),
    );
    for msaa in studio.sample_counts_with_depth() {
        studio.set_camera(msaa);
        let rings = studio.shoot();
        assert!(rings.count(is_blue) > 1000);
        for turn in 0..6 {
            let place = ORIGIN
                .with_scale(Vec3::splat(0.8))
                .with_rotation(Quat::from_rotation_y(turn as f32));
            let figure = studio.figure(place);
            let with_figure = studio.shoot();
            // The figure's own lamps are as green as they are blue.
            let pairs = with_figure.pixels.iter().zip(&rings.pixels);
            let specks = pairs.filter(|(with, bare)| with.z - 2.0 * with.y > bare.z + 0.15).count();
            assert_eq!(specks, 0, "{msaa:?}, turn {turn}");
            studio.world().despawn(figure);
        }
    }
}

/// The near side adds 0.1 of blue, and the far side as much wherever nothing hides it.
fn what_stands_inside_has_one_silhouette(studio: &mut Studio) {
    let distortion = Distortion { strength: 0.15, fringe: 0.0 };
    let look = ForceFieldMaterial {
        color: BLUE,
        base_glow: 0.1,
        back_intensity: 1.0,
        distortion,
        ..blank_field()
    };
    for mesh in [ball(1.8), Cuboid::from_length(3.4).into(), Capsule3d::new(1.6, 0.5).into()] {
        studio.reset();
        studio.backdrop(|uv| Color::linear_rgb(0.0, 0.2 + 0.8 * (uv.x * 8.0).fract(), 0.0));
        for x in [-0.4, 0.4] {
            studio.mesh(Cylinder::new(0.15, 1.5), flat(RED), at(x, 0.0, 0.0));
        }
        let before = studio.shoot();
        studio.mesh(mesh, look.clone(), ORIGIN);
        let picture = studio.shoot();
        assert_eq!(picture.share(within(1.0), |color| (color.x > 0.5) != (color.z < 0.15)), 0.0);
        assert!(picture.minus(&before).share(within(1.0), |apart| apart.y > 4.0) > 0.3, "it bends");
    }
}

fn the_floor_inside_is_bent_and_so_is_a_cloaked_figure(studio: &mut Studio) {
    studio.checkered_backdrop();
    let before = studio.shoot();
    let look = ForceFieldMaterial { color: BLUE, ..ForceFieldMaterial::classic() };
    studio.mesh(ball(1.8), look, at(0.0, 0.0, -3.0));
    assert!(studio.shoot().minus(&before).share(within(0.9), |apart| apart.x > 20.0) > 0.1);

    for look in [ForceFieldMaterial::cloak(), ForceFieldMaterial::heat_haze()] {
        studio.reset();
        studio.mesh(ball(0.5), flat(RED), ORIGIN);
        let before = studio.shoot();
        studio.mesh(ball(1.8), look, ORIGIN);
        assert!(studio.shoot().minus(&before).count(|apart| apart.x > 100.0) > 20);
    }
}

fn a_mirror_shows_the_same_field(studio: &mut Studio) {
    use bevy::core_pipeline::prepass::DepthPrepass;

    let still = Distortion { strength: 0.0, ..default() };
    let cameras: [fn(&mut Studio); 2] = [|_| {}, |studio| studio.set_camera(DepthPrepass)];
    for camera in cameras {
        studio.reset();
        camera(studio);
        look_down_on_the_origin(studio);
        floor(studio, flat(Color::BLACK), ORIGIN);
        studio.mesh(
            ball(1.2),
            ForceFieldMaterial { distortion: still.clone(), ..default() },
            at(0.2, 0.4, 0.0),
        );
        let hero = studio.figure(at(-1.2, 0.0, 1.5).with_scale(Vec3::splat(0.7)));
        studio.insert(hero, ForceFieldShell::skin(ForceFieldMaterial::default()));
        let direct = studio.shoot();
        studio.mirror_camera();
        let differences = |studio: &mut Studio| {
            studio.shoot().flipped().minus(&direct).count(|apart| apart.max_element() > 12.0)
        };
        assert!(direct.count(|color| color.z > 2.0) > 100 && differences(studio) < 20);

        // A mirror also tilts its near plane, to leave out what is behind it.
        if let Projection::Perspective(projection) = &mut *studio.get(studio.camera) {
            projection.near_clip_plane = Vec3::new(0.3, 0.2, -1.0).normalize().extend(-4.0);
        }
        assert!(differences(studio) < 20);
    }
}

/// Sorted, and order-independent where the device can do that.
fn transparencies() -> impl Iterator<Item = fn(&mut Studio)> {
    let both: [fn(&mut Studio); 2] = [
        |_| {},
        |studio| {
            // Bevy multiplies the layers that it cannot sort by their alpha a second time.
            studio.set_camera(OrderIndependentTransparencySettings {
                sorted_fragment_max_count: 32,
                ..default()
            });
        },
    ];
    both.into_iter().take(if crate::studio::has_webgl2_limits() { 1 } else { 2 })
}

fn light(picture: Picture) -> f32 {
    picture.mean(anywhere, |color| color.z)
}

fn water_below_does_not_dim_it_and_a_pane_before_it_does(studio: &mut Studio) {
    for (index, camera) in transparencies().enumerate() {
        for look in [ForceFieldMaterial::classic(), ForceFieldMaterial::hex()] {
            studio.reset();
            camera(studio);
            look_down_on_the_origin(studio);
            // Spawned far off and then moved, which Bevy's sorting does not follow.
            let shield = studio.mesh(ball(0.7), look, at(0.0, 0.8, -9.0));
            studio.settle();
            studio.insert(shield, at(0.0, 0.8, 0.0));
            let alone = light(studio.shoot());
            floor(studio, blended(RED, 0.8), at(0.0, 0.0, 5.0));
            studio.mesh(square(9.0), blended(RED, 0.8), at(0.0, 0.0, -4.0));
            assert_near(light(studio.shoot()) / alone, 1.0, 0.02, (index, "over water"));
            studio.mesh(square(9.0), blended(RED, 0.5), at(0.0, 2.0, 7.0));
            assert_near(light(studio.shoot()) / alone, 0.5, 0.02, (index, "behind a pane"));
        }
    }
}

fn burning(studio: &mut Studio) {
    let embers = Embers { count: 2000, size: 0.05, colors: vec![BLUE], ..default() };
    let crate_ = studio.mesh(Cuboid::default(), flat(Color::BLACK), at(0.0, 1.0, 0.0));
    studio
        .insert(crate_, Dissolve::vanish(0.2).with_style(DissolveStyle { embers, ..bare_style() }));
    studio.settle();
    studio.play(0.3, 3);
}

fn water_below_does_not_dim_embers(studio: &mut Studio) {
    for (index, camera) in transparencies().enumerate() {
        studio.reset();
        camera(studio);
        look_down_on_the_origin(studio);
        burning(studio);
        let alone = light(studio.shoot());
        floor(studio, blended(RED, 0.8), at(0.0, 0.0, 5.0));
        assert_near(light(studio.shoot()) / alone, 1.0, 0.02, index);
    }
}

fn a_depth_bias_moves_it_among_blended_meshes(studio: &mut Studio) {
    studio.mesh(square(4.0), blended(RED, 0.5), at(0.0, 0.0, 3.0));
    for (depth_bias, expected) in [(0.0, 0.5), (2.0, 0.5), (4.0, 1.0)] {
        let look = ForceFieldMaterial { depth_bias, color: BLUE, base_glow: 1.0, ..blank_field() };
        let field = studio.mesh(square(4.0), look, ORIGIN);
        assert_near(light(studio.shoot()), expected, 0.01, depth_bias);
        studio.world().despawn(field);
    }
}

/// As for a character's portrait: drawn to a texture, which is shown on a blended panel.
fn it_shows_on_a_clear_background(studio: &mut Studio) {
    let subjects: [fn(&mut Studio); 3] = [
        |studio| _ = studio.mesh(ball(1.5), ForceFieldMaterial::default(), ORIGIN),
        |studio| _ = studio.mesh(ball(1.5), ForceFieldMaterial::hex(), ORIGIN),
        burning,
    ];
    for (index, subject) in subjects.into_iter().enumerate() {
        for camera in transparencies() {
            studio.reset();
            camera(studio);
            studio.get::<Camera>(studio.camera).clear_color = Color::NONE.into();
            subject(studio);
            let direct = light(studio.shoot());

            let base_color_texture = Some(studio.target.clone());
            let panel = StandardMaterial { base_color_texture, ..blended(Color::WHITE, 1.0) };
            studio.mesh(square(4.0), panel, at(100.0, 0.0, 0.0));
            studio.camera = studio.spawn_camera();
            studio.retarget(UVec2::splat(128), TextureFormat::Rgba16Float);
            studio.set_camera((Camera { order: 1, ..default() }, at(100.0, 0.0, 10.0)));
            let shown = light(studio.shoot()) / direct;
            assert!((0.35..1.01).contains(&shown), "subject {index}: {shown} of its glow");
        }
    }
}

fn a_ripple_opens_no_cracks(studio: &mut Studio) {
    let faceted = Sphere::new(1.3)
        .mesh()
        .ico(3)
        .unwrap()
        .with_duplicated_vertices()
        .with_computed_flat_normals();
    let mut boxy = faceted.clone();
    if let Some(VertexAttributeValues::Float32x3(positions)) =
        boxy.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        positions.iter_mut().for_each(|at| *at = at.map(|part| part.clamp(-1.0, 1.0)));
    }
    for mesh in [faceted, boxy.with_computed_flat_normals()] {
        studio.reset();
        let ripple = Ripple { intensity: 1e-6, displacement: 0.4, width: 1.0, ..default() };
        let look =
            ForceFieldMaterial { ripple, base_glow: 1.0, back_intensity: 0.0, ..blank_field() };
        let shield = studio.mesh(mesh, look, ORIGIN);
        let at_rest = studio.shoot();
        studio.world().trigger(ForceFieldHit::new(shield, Vec3::new(0.8, 0.0, 1.0)));
        let picture = studio.shoot_after(0.3);
        assert!(picture.differences(&at_rest) > 50, "the ripple lifts the outline");
        assert_eq!(picture.share(|at| at.length() < 0.9, is_lit), 1.0);
    }
}

fn its_mesh_can_arrive_late(studio: &mut Studio) {
    let field = studio.mesh(ball(1.5), ForceFieldMaterial::hex(), ORIGIN);
    let expected = studio.shoot();
    let (mesh, look) =
        studio.entity(field).take::<(Mesh3d, MeshMaterial3d<ForceFieldMaterial>)>().unwrap();
    let late = studio.spawn((look, ORIGIN));
    studio.settle();
    studio.insert(late, mesh);
    assert!(expected.count(is_lit) > 1000 && studio.shoot().differences(&expected) == 0);
}

/// If the distortion's pipeline and bindings disagreed, the game would quit.
fn it_can_be_put_on_a_mesh_that_has_a_lightmap_or_another_material(studio: &mut Studio) {
    let room = studio.lightmapped_tiles(ORIGIN);
    let tiles = studio.entity(room).get::<Children>().unwrap().to_vec();
    let look =
        MeshMaterial3d(studio.add(ForceFieldMaterial { color: BLUE, base_glow: 1.0, ..default() }));
    studio.entity(tiles[0]).remove::<MeshMaterial3d<StandardMaterial>>().insert(look.clone());
    studio.insert(tiles[8], look);
    studio.settle();
    studio.get::<MeshMaterial3d<StandardMaterial>>(tiles[8]).set_changed();
    let picture = studio.shoot();
    assert!(is_blue(picture.at_place(-1.0, -1.0)) && picture.at_place(1.0, 1.0).x > 0.1);
}
