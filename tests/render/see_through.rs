//! Scenery opens where it hides an entity.

use bevy::{
    camera::Viewport, core_pipeline::prepass::DepthPrepass, ecs::entity_disabling::Disabled,
    prelude::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{log, picture::*, props::*, studio::Studio};

crate::tests![
    a_wall_just_behind_the_player_stays_whole,
    a_wall_just_in_front_opens_and_nothing_else_does,
    a_distant_wall_opens_too,
    a_doorway_stays_as_it_is,
    a_roof_opens_and_the_room_stays_in_shade,
    the_hole_eases_and_does_not_flicker_at_a_corner,
    each_view_has_its_own_holes,
    what_does_not_hide_it_opens_nothing,
    its_look_is_quiet_and_can_be_replaced,
    a_cap_is_the_same_however_it_is_found,
    degenerate_input_gives_at_most_one_warning,
];

const GREY: Color = Color::linear_rgb(0.2, 0.2, 0.2);
const ISOMETRIC: Vec3 = Vec3::new(6.0, 6.0, 6.0);
const FRONT: Vec3 = Vec3::new(0.0, 3.5, 9.0);

/// A grey floor, and a red player who is 1.6 tall on it at the origin.
struct Level {
    root: Entity,
    player: Entity,
}

impl Level {
    fn new(studio: &mut Studio, eye: Vec3, is_perspective: bool) -> Self {
        studio.reset();
        let lens = if is_perspective { perspective(5.0, eye.length()) } else { orthographic(5.0) };
        studio.set_camera((
            lens,
            Transform::from_translation(eye).looking_at(Vec3::Y * 0.8, Vec3::Y),
        ));
        let root = studio.spawn((Cuttable::default(), ORIGIN, Visibility::default()));
        let player = studio.mesh(Capsule3d::new(0.25, 1.1), flat(RED), at(0.0, 0.8, 0.0));
        let level = Self { root, player };
        level.block(studio, GREY, [-9.0, -0.2, -9.0], [9.0, 0.0, 9.0]);
        level
    }

    fn block(&self, studio: &mut Studio, color: Color, min: [f32; 3], max: [f32; 3]) -> Entity {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        let place = Transform::from_translation(min.midpoint(max));
        let block = studio.mesh(Cuboid::from_corners(min, max), flat(color), place);
        studio.insert(block, ChildOf(self.root));
        block
    }

    fn front_wall(&self, studio: &mut Studio) -> Entity {
        self.block(studio, GREEN, [-6.0, 0.0, 0.3], [6.0, 3.0, 0.5])
    }

    fn watch(&self, studio: &mut Studio) -> Picture {
        studio.insert(self.player, SeeThrough::new(1.2));
        once_open(studio)
    }
}

fn once_open(studio: &mut Studio) -> Picture {
    studio.settle();
    studio.play(0.8, 4);
    studio.shoot()
}

fn cameras() -> [(Vec3, bool); 3] {
    [(FRONT, true), (ISOMETRIC, false), (Vec3::new(2.0, 10.0, 3.0), true)]
}

fn a_wall_just_behind_the_player_stays_whole(studio: &mut Studio) {
    for (eye, is_perspective) in cameras() {
        let level = Level::new(studio, eye, is_perspective);
        level.block(studio, BLUE, [-6.0, 0.0, -0.5], [6.0, 3.0, -0.3]);
        let plain = studio.shoot();
        assert!(plain.count(is_red) > 100);
        assert_eq!(level.watch(studio).differences(&plain), 0, "from {eye}");
    }
}

fn a_wall_just_in_front_opens_and_nothing_else_does(studio: &mut Studio) {
    for ((eye, is_perspective), has_prepass) in cameras().into_iter().zip([false, true, false]) {
        let level = Level::new(studio, eye, is_perspective);
        if has_prepass {
            studio.set_camera(DepthPrepass);
        }
        level.block(studio, BLUE, [-6.0, 0.0, -0.5], [6.0, 3.0, -0.3]);
        let unhidden = studio.shoot();
        level.front_wall(studio);
        let hidden = studio.shoot();
        let open = level.watch(studio);
        let [whole, before, after] = [&unhidden, &hidden, &open].map(|each| each.count(is_red));
        assert!(
            before * 2 < whole && after * 10 > whole * 9,
            "from {eye}: {before}, then {after} of {whole}"
        );

        // Whatever else shows is the wall's own edge or cap, which is darker than anything behind it.
        let wrong = (0..open.pixels.len()).filter(|&index| {
            let [now, behind, wall] = [&open, &unhidden, &hidden].map(|each| each.pixels[index]);
            !now.abs_diff_eq(behind, 0.01) && !(is_green(wall) && now.x.max(now.z) < 0.15)
        });
        assert_eq!(wrong.count(), 0, "from {eye}");
        assert!(
            open.share(|at| at.length() > 1.9, is_green)
                >= hidden.share(|at| at.length() > 1.9, is_green) - 0.01
        );
    }
}

fn a_distant_wall_opens_too(studio: &mut Studio) {
    for is_perspective in [false, true] {
        let level = Level::new(studio, FRONT, is_perspective);
        let whole = studio.shoot().count(is_red);
        level.block(studio, GREEN, [-6.0, 0.0, 7.0], [6.0, 9.0, 7.2]);
        assert_eq!(studio.shoot().count(is_red), 0);
        assert_eq!(level.watch(studio).count(is_red), whole);
    }
}

fn a_doorway_stays_as_it_is(studio: &mut Studio) {
    for (eye, is_perspective) in &cameras()[..2] {
        let level = Level::new(studio, *eye, *is_perspective);
        level.block(studio, GREEN, [-6.0, 0.0, -0.1], [-0.5, 3.0, 0.1]);
        level.block(studio, GREEN, [0.5, 0.0, -0.1], [6.0, 3.0, 0.1]);
        level.block(studio, GREEN, [-0.5, 2.0, -0.1], [0.5, 3.0, 0.1]);
        let plain = studio.shoot();
        assert!(plain.count(is_red) > 400);
        assert_eq!(level.watch(studio).differences(&plain), 0, "from {eye}");
    }
}

fn a_roof_opens_and_the_room_stays_in_shade(studio: &mut Studio) {
    for (eye, is_perspective) in [(ISOMETRIC, false), (Vec3::new(0.0, 10.0, 0.01), true)] {
        let level = Level::new(studio, eye, is_perspective);
        let whole = studio.shoot().count(is_red);
        studio.sun(Vec3::new(0.1, -1.0, 0.1));
        let carpet = studio.mesh(
            Plane3d::new(Vec3::Y, Vec2::splat(2.0)),
            StandardMaterial::from(BLUE),
            at(0.0, 0.01, 0.0),
        );
        studio.insert(carpet, ChildOf(level.root));
        assert!(studio.shoot().count(is_blue) > 2000);

        level.block(studio, GREEN, [-8.0, 2.4, -8.0], [5.0, 2.6, 5.0]);
        assert_eq!(studio.shoot().count(is_red), 0);
        let open = level.watch(studio);
        assert!(
            open.count(is_red) * 10 > whole * 9,
            "from {eye}: {} of {whole}",
            open.count(is_red)
        );
        assert_eq!(open.count(is_blue), 0, "from {eye}");
        assert!(open.count(|color| !is_lit(color)) > 1000, "the carpet shows, unlit");
    }
}

fn the_hole_eases_and_does_not_flicker_at_a_corner(studio: &mut Studio) {
    let level = Level::new(studio, FRONT, false);
    level.block(studio, GREEN, [-6.0, 0.0, 0.5], [0.0, 3.0, 0.7]);
    studio.insert(level.player, at(1.5, 0.8, 0.0));
    let whole = level.watch(studio).count(is_green);
    let mut gone_with_player_at = |x: f32| {
        studio.insert(level.player, at(x, 0.8, 0.0));
        whole.abs_diff(studio.shoot_after(0.05).count(is_green))
    };
    let opening = [-0.6; 8].map(&mut gone_with_player_at);
    assert!(
        opening.is_sorted() && opening[0] * 8 < opening[7] && opening[3] < opening[7],
        "{opening:?}"
    );
    // Half hidden and then barely, in turns.
    let wavering = [-0.05, 0.1].repeat(8).into_iter().map(&mut gone_with_player_at);
    assert!(wavering.min().unwrap() > opening[7] / 3);
    let closing = [0.5; 12].map(&mut gone_with_player_at);
    assert!(closing[2] > 100 && closing[11] == 0, "{closing:?}");

    studio.insert(level.player, at(-0.6, 0.8, 0.0));
    let removals: [fn(EntityWorldMut); 2] =
        [|mut player| _ = player.insert(Disabled), |player| player.despawn()];
    for remove in removals {
        studio.entity(level.player).remove::<Disabled>();
        assert!(once_open(studio).count(is_green) < whole - 500);
        remove(studio.entity(level.player));
        assert_eq!(once_open(studio).count(is_green), whole);
    }
}

fn each_view_has_its_own_holes(studio: &mut Studio) {
    let level = Level::new(studio, FRONT, true);
    level.front_wall(studio);
    // One on each side of the wall, and a camera behind each.
    let other = studio.mesh(Capsule3d::new(0.25, 1.1), flat(BLUE), at(1.8, 0.8, 0.8));
    let cameras = [studio.camera, studio.spawn_camera()];
    for (index, (camera, eye)) in (0..).zip(cameras.into_iter().zip([FRONT, FRONT.with_z(-9.0)])) {
        let viewport = Viewport {
            physical_position: UVec2::Y * 64 * index,
            physical_size: UVec2::new(128, 64),
            ..default()
        };
        let clear_color = if index == 0 { default() } else { ClearColorConfig::None };
        let view =
            Camera { viewport: Some(viewport), order: index as isize, clear_color, ..default() };
        let place = Transform::from_translation(eye).looking_at(Vec3::Y * 0.8, Vec3::Y);
        studio.insert(camera, (view, place, perspective(3.5, 9.0)));
    }
    let halves =
        |picture: Picture| [0, 64].map(|y| picture.cropped(UVec2::Y * y, UVec2::new(128, 64)));
    let plain = halves(studio.shoot());
    assert_eq!((plain[0].count(is_red), plain[1].count(is_blue)), (0, 0));

    let open = halves(level.watch(studio));
    assert!(open[0].count(is_red) > 150);
    assert_eq!(open[1].differences(&plain[1]), 0);

    studio.insert(other, SeeThrough::new(1.2));
    let both = halves(once_open(studio));
    assert_eq!(both[0].differences(&open[0]), 0);
    assert!(both[1].count(is_blue) > 150);

    studio.insert(other, SeeThrough::new(1.2).only_for(cameras[0]));
    assert_eq!(halves(once_open(studio))[1].differences(&plain[1]), 0);
}

fn what_does_not_hide_it_opens_nothing(studio: &mut Studio) {
    let level = Level::new(studio, FRONT, true);
    // It would open, were the player taken to be hidden.
    level.block(studio, GREEN, [0.6, 0.0, 0.5], [1.0, 3.0, 0.7]);
    let pane = StandardMaterial { alpha_mode: AlphaMode::Blend, ..flat(BLUE.with_alpha(0.1)) };
    let from_behind = at(0.0, 1.5, 1.0).with_rotation(Quat::from_rotation_y(3.1));
    let not_hiding = [
        studio.mesh(square(3.0), pane, at(0.0, 1.5, 1.2)),
        studio.mesh(square(3.0), flat(BLUE), from_behind),
        level.block(studio, GREEN, [-3.0, 0.0, 0.4], [0.6, 0.5, 0.5]),
        studio.mesh(square(3.0), blank_field(), at(0.0, 1.5, 1.4)),
        level.block(studio, GREEN, [-3.0, 0.0, 2.0], [3.0, 3.0, 2.2]),
    ];
    studio.spawn((
        Cutter { softness: 0.0, ..Cutter::cuboid(Vec3::new(9.0, 9.0, 0.4)) },
        at(0.0, 1.5, 2.1),
    ));
    studio.entity(level.root).add_children(&not_hiding).add_child(level.player);
    let plain = studio.shoot();
    assert_eq!(level.watch(studio).differences(&plain), 0);

    // The player is scenery too, and is not cut.
    level.front_wall(studio);
    studio.entity(not_hiding[0]).despawn();
    assert!(once_open(studio).count(is_red) >= plain.count(is_red));
    studio.get::<SeeThrough>(level.player).layers = 2;
    let closed = once_open(studio);
    assert_eq!(closed.count(is_red), 0);
    studio.insert(level.player, (SeeThrough::new(1.2), Visibility::Hidden));
    assert_eq!(once_open(studio).differences(&closed), 0);
}

fn its_look_is_quiet_and_can_be_replaced(studio: &mut Studio) {
    let level = Level::new(studio, FRONT, true);
    level.front_wall(studio);
    studio.world().insert_resource(GlobalAmbientLight { brightness: 1000.0, ..default() });
    assert_eq!(level.watch(studio).count(|color| color.max_element() > 1.0), 0);

    let mut style = DissolveStyle::see_through();
    style.interior.color = BLUE;
    style.edge = Edge { width: 0.3, colors: vec![Color::linear_rgb(5.0, 5.0, 5.0)], ..default() };
    let style = studio.add(style);
    studio.insert(level.player, SeeThrough::new(1.2).with_style(style.clone()));
    let own = once_open(studio);
    assert!(own.count(|color| color.min_element() > 2.0) > 150 && own.count(is_blue) > 100);
    studio.edit(&style, |style| style.interior.capped = false);
    assert_eq!(once_open(studio).count(is_blue), 0);
}

/// A plain box needs no count, and a lone sight line no march.
fn a_cap_is_the_same_however_it_is_found(studio: &mut Studio) {
    let level = Level::new(studio, ISOMETRIC, true);
    let wall = level.block(studio, GREEN, [-6.0, 0.0, 0.4], [6.0, 3.0, 1.2]);
    let blue = CapMaterial(studio.add(flat(BLUE)));
    studio.insert(level.root, blue);
    let quickest = level.watch(studio);
    assert!(quickest.count(is_blue) > 400);

    let mut with_chimney = Mesh::from(Cuboid::new(12.0, 3.0, 0.8));
    with_chimney
        .merge(&Mesh::from(Cuboid::default()).translated_by(Vec3::new(0.0, 20.0, -2.0)))
        .unwrap();
    let with_chimney = Mesh3d(studio.add(with_chimney));
    studio.insert(wall, with_chimney);
    let wrong = once_open(studio).differences(&quickest);
    assert!(wrong < 4, "counted: {wrong}");
    studio.spawn((Cutter::plane(), at(0.0, 40.0, 0.0)));
    let wrong = once_open(studio).differences(&quickest);
    assert!(wrong < 20, "marched: {wrong}");
}

fn degenerate_input_gives_at_most_one_warning(studio: &mut Studio) {
    let level = Level::new(studio, FRONT, true);
    level.front_wall(studio);
    let plain = studio.shoot();
    for (radius, warnings) in [(0.0, 0), (1e-30, 0), (f32::NAN, 1), (-1.0, 0)] {
        studio.insert(level.player, SeeThrough::new(radius));
        assert_eq!(once_open(studio).differences(&plain), 0, "{radius}");
        assert_eq!(log::take_warnings().len(), warnings, "{radius}");
    }

    level.watch(studio);
    for eye in [Vec3::new(0.0, 1.0, 0.4), Vec3::Y * 0.8, Vec3::new(0.0, -3.0, 1.0)] {
        studio.get::<Transform>(studio.camera).translation = eye;
        assert!(once_open(studio).is_finite_and_not_negative(), "{eye}");
    }
    studio.get::<Transform>(studio.camera).translation = FRONT;

    for index in 0..40 {
        studio.spawn((SeeThrough::new(0.1), at(3.0 + index as f32 * 0.1, 1.0, -1.0)));
    }
    assert!(once_open(studio).count(is_red) > 400, "the first keeps its hole");
    assert_eq!(log::take_warnings().len(), 1);
}
