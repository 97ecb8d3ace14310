//! A furnished house of two storeys, and a walk through it.

use bevy::prelude::*;

use super::stage::Stage;

pub const MIDDLE: Vec3 = Vec3::new(0.0, 3.0, 0.0);
/// The heights of its two floors, and of the top of its walls.
const GROUND: f32 = 0.1;
const UPSTAIRS: f32 = 3.1;
const EAVES: f32 = 5.8;

/// Follows [`ROUTE`].
#[derive(Component)]
pub struct Walker;

/// In by the front door, round the ground floor, up to the bedroom, and out again.
const ROUTE: &[[f32; 3]] = &[
    [2.5, 0.0, 6.5],
    [2.5, GROUND, 3.5],
    [2.2, GROUND, 1.4],
    [-1.0, GROUND, 1.2],
    [-3.0, GROUND, 0.2],
    [-3.8, GROUND, -2.7],
    [-3.0, GROUND, -2.7],
    [1.5, UPSTAIRS, -2.7],
    [3.0, UPSTAIRS, -2.4],
    [2.2, UPSTAIRS, 1.2],
    [-1.6, UPSTAIRS, 1.2],
];
const WALKING_SPEED: f32 = 1.4;

pub fn walk(mut walker: Single<&mut Transform, With<Walker>>, time: Res<Time>) {
    let there_and_back = ROUTE.iter().chain(ROUTE.iter().rev()).copied().map(Vec3::from);
    let mut seconds = 0.0;
    let stops =
        there_and_back.clone().zip(there_and_back.skip(1)).filter(|(from, to)| from != to).map(
            |(from, to)| {
                seconds += from.distance(to) / WALKING_SPEED;
                (seconds, to)
            },
        );
    let route = UnevenSampleAutoCurve::new([(0.0, ROUTE[0].into())].into_iter().chain(stops))
        .expect("many stops");
    let at =
        |ahead: f32| route.sample_clamped((time.elapsed_secs() + ahead) % route.domain().end());
    walker.translation = at(0.0);
    let heading = Quat::from_rotation_y((at(0.1) - at(0.0)).zx().to_angle());
    walker.rotation.smooth_nudge(&heading, 8.0, time.delta_secs());
}

struct Builder<'a, 'w, 's> {
    stage: &'a mut Stage<'w, 's>,
    house: Entity,
    cube: Handle<Mesh>,
}

type Paint = Handle<StandardMaterial>;

impl Builder<'_, '_, '_> {
    fn paint(&mut self, red: u8, green: u8, blue: u8) -> Paint {
        let color = Color::srgb_u8(red, green, blue);
        self.stage.materials.add(StandardMaterial { perceptual_roughness: 0.85, ..color.into() })
    }

    fn put(&mut self, paint: &Paint, mesh: Handle<Mesh>, place: Transform) {
        self.stage.commands.spawn((
            Mesh3d(mesh),
            MeshMaterial3d(paint.clone()),
            place,
            ChildOf(self.house),
        ));
    }

    /// Between these bounds along each axis.
    fn block(&mut self, paint: &Paint, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        let [min, max] = [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]));
        self.put(
            paint,
            self.cube.clone(),
            Transform::from_translation(min.midpoint(max)).with_scale(max - min),
        );
    }

    /// Along X at this Z, or else along Z at this X. Each opening is a span, a sill and a lintel.
    fn wall(
        &mut self,
        [paint, trim]: [&Paint; 2],
        (axis, at): (Vec3, f32),
        span: [f32; 2],
        y: [f32; 2],
        openings: &[([f32; 2], [f32; 2])],
    ) {
        let mut piece =
            |paint, along: [f32; 2], y: [f32; 2], depth: f32| match [at - depth, at + depth] {
                _ if y[0] >= y[1] => {}
                across if axis == Vec3::X => self.block(paint, along, y, across),
                across => self.block(paint, across, y, along),
            };
        let mut from = span[0];
        for &([left, right], heights) in openings {
            let [sill, lintel] = heights.map(|height| y[0] + height);
            piece(paint, [from, left], y, 0.15);
            piece(paint, [left, right], [y[0], sill], 0.15);
            piece(paint, [left, right], [lintel, y[1]], 0.15);
            piece(trim, [left - 0.12, right + 0.12], [lintel - 0.02, lintel + 0.14], 0.19);
            if sill > y[0] {
                let middle = left.midpoint(right);
                piece(trim, [left - 0.08, right + 0.08], [sill - 0.06, sill + 0.02], 0.23);
                piece(trim, [middle - 0.03, middle + 0.03], [sill, lintel], 0.03);
                piece(trim, [left, right], [sill + 0.62, sill + 0.68], 0.025);
            }
            from = right;
        }
        piece(paint, [from, span[1]], y, 0.15);
    }

    fn table(&mut self, paint: &Paint, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        self.block(paint, x, [y[1] - 0.06, y[1]], z);
        for x in [x[0] + 0.04, x[1] - 0.11] {
            for z in [z[0] + 0.04, z[1] - 0.11] {
                self.block(paint, [x, x + 0.07], [y[0], y[1] - 0.06], [z, z + 0.07]);
            }
        }
    }

    fn lamp(&mut self, x: f32, y: f32, z: f32) {
        let color = Color::srgb(1.0, 0.78, 0.52);
        let light = PointLight { color, intensity: 110_000.0, range: 4.6, ..default() };
        self.stage.commands.spawn((light, Transform::from_xyz(x, y, z), ChildOf(self.house)));
    }

    fn shell(&mut self) {
        let (plaster, timber) = (self.paint(226, 214, 190), self.paint(92, 60, 42));
        let (boards, tiles) = (self.paint(170, 124, 82), self.paint(150, 72, 54));
        let walls = [&plaster, &timber];
        let (window, door) = (
            |at: f32| ([at - 0.6, at + 0.6], [0.9, 2.1]),
            |at: f32| ([at - 0.6, at + 0.6], [0.0, 2.2]),
        );
        for (y, entrance) in
            [([GROUND, UPSTAIRS - 0.2], door(2.5)), ([UPSTAIRS, EAVES], window(2.5))]
        {
            self.wall(walls, (Vec3::X, 3.5), [-4.65, 4.65], y, &[window(-2.4), entrance]);
            self.wall(walls, (Vec3::X, -3.5), [-4.65, 4.65], y, &[window(3.0)]);
            self.wall(walls, (Vec3::Z, 4.5), [-3.35, 3.35], y, &[window(-1.5), window(1.5)]);
            self.wall(walls, (Vec3::Z, -4.5), [-3.35, 3.35], y, &[window(1.0)]);
            self.wall(walls, (Vec3::Z, 0.0), [-2.0, 3.35], y, &[door(1.3)]);
        }
        self.block(&boards, [-4.75, 4.75], [-0.1, GROUND], [-3.75, 3.75]);
        // The upper floor, round the stairwell.
        let joists = [UPSTAIRS - 0.2, UPSTAIRS];
        self.block(&boards, [-4.7, 4.7], joists, [-2.0, 3.7]);
        self.block(&boards, [1.5, 4.7], joists, [-3.7, -2.0]);
        self.block(&boards, [-4.7, -3.0], joists, [-3.7, -2.0]);
        self.block(&boards, [-3.0, 1.5], joists, [-3.7, -3.35]);
        for step in (0..15).map(|step| step as f32) {
            self.block(
                &timber,
                [0.3 * step - 3.0, 0.3 * step - 2.7],
                [GROUND, GROUND + 0.2 * step + 0.1],
                [-3.35, -2.0],
            );
        }

        let gable = Triangle2d::new(Vec2::X * -3.65, Vec2::X * 3.65, Vec2::Y * 1.6);
        let gable = self.stage.meshes.add(Extrusion::new(gable, 0.3));
        for side in [-1.0, 1.0] {
            self.put(
                &plaster,
                gable.clone(),
                Transform::from_xyz(4.5 * side, EAVES, 0.0).looking_to(Vec3::X, Vec3::Y),
            );
            for course in (0..8).map(|course| course as f32) {
                let place = Transform::from_xyz(
                    0.0,
                    EAVES + 1.58 - 0.225 * course,
                    side * (0.25 + 0.51 * course),
                );
                let slope = Quat::from_rotation_x(0.33 * side);
                self.put(
                    &tiles,
                    self.cube.clone(),
                    place.with_rotation(slope).with_scale(Vec3::new(10.0, 0.2, 0.64)),
                );
            }
        }
        self.block(&plaster, [-3.2, -2.4], [EAVES + 0.8, EAVES + 2.4], [0.5, 1.3]);
    }

    fn furniture(&mut self) {
        let (wood, linen) = (self.paint(120, 80, 50), self.paint(235, 230, 220));
        let (teal, red, ochre) =
            (self.paint(52, 112, 118), self.paint(156, 56, 50), self.paint(206, 156, 66));
        let [low, high] =
            [GROUND, UPSTAIRS].map(|floor| move |from: f32, to: f32| [floor + from, floor + to]);
        // The kitchen.
        self.block(&teal, [1.9, 4.3], low(0.0, 0.85), [-3.3, -2.7]);
        self.block(&linen, [1.85, 4.35], low(0.85, 0.92), [-3.35, -2.65]);
        self.block(&red, [1.2, 3.4], low(0.0, 0.02), [0.6, 2.8]);
        self.table(&wood, [1.2, 2.8], low(0.0, 0.78), [-1.3, -0.3]);
        self.table(&wood, [1.3, 2.7], low(0.0, 0.45), [-1.85, -1.5]);
        // The parlour.
        self.block(&ochre, [-3.6, -0.8], low(0.0, 0.02), [-0.6, 2.2]);
        self.block(&teal, [-4.3, -3.6], low(0.0, 0.45), [0.6, 2.8]);
        self.block(&teal, [-4.33, -4.1], low(0.45, 0.85), [0.6, 2.8]);
        self.table(&wood, [-3.1, -2.3], low(0.0, 0.4), [1.7, 2.5]);
        // The study.
        self.block(&teal, [1.0, 3.6], high(0.0, 0.02), [-1.2, 2.2]);
        self.table(&wood, [3.5, 4.3], high(0.0, 0.78), [0.6, 2.4]);
        self.block(&wood, [0.15, 0.25], high(0.0, 1.9), [-1.9, 0.3]);
        for (shelf, books) in [(0.1, &red), (0.7, &ochre), (1.3, &teal)] {
            self.block(&wood, [0.25, 0.55], high(shelf, shelf + 0.05), [-1.9, 0.3]);
            self.block(
                books,
                [0.25, 0.5],
                high(shelf + 0.05, shelf + 0.4),
                [-1.8, -0.7 + 0.6 * shelf],
            );
        }
        // The bedroom.
        self.block(&wood, [-4.3, -2.1], high(0.0, 0.35), [-1.4, 0.3]);
        self.block(&red, [-3.7, -2.15], high(0.35, 0.58), [-1.38, 0.28]);
        self.block(&linen, [-4.25, -3.7], high(0.35, 0.66), [-1.3, 0.2]);
        self.block(&ochre, [-2.8, -0.7], high(0.0, 0.02), [0.6, 2.6]);
        for (x, z) in [(2.3, 0.2), (-2.2, 0.0)] {
            self.lamp(x, GROUND + 2.2, z);
            self.lamp(x, UPSTAIRS + 2.2, z);
        }
    }
}

/// Returns the entity that all of it is below.
pub fn build(stage: &mut Stage) -> Entity {
    let house =
        stage.commands.spawn((Name::new("House"), Transform::IDENTITY, Visibility::default())).id();
    let mut builder = Builder { cube: stage.meshes.add(Cuboid::default()), stage, house };
    builder.shell();
    builder.furniture();
    house
}
