//! Numbers and images that no game should pass, and that some will.

use bevy::{
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_material_fx::{
    prelude::*,
    settings::{Settings, Value},
    *,
};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use crate::{log, picture::*, props::*, studio::Studio};

crate::tests![
    any_settings_leave_the_target_finite,
    any_component_values_leave_the_target_finite,
    broken_meshes_and_transforms_leave_the_target_finite,
    each_bad_setting_warns_once_by_name,
    an_unusable_image_warns_once_and_falls_back_to_noise,
];

const HOSTILE: [f32; 9] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0, 1e-30, 1.0, 1e6, f32::MAX];

/// Seeded. Leaves about two numbers in three as they are, so that the effect still draws.
struct Vandal(TestRunner);

impl Vandal {
    fn spoil(&mut self, number: &mut f32) {
        let strategy = prop_oneof![2 => Just(*number), 1 => proptest::sample::select(&HOSTILE[..])];
        *number = strategy.new_tree(&mut self.0).unwrap().current();
    }

    fn number(&mut self, mut usual: f32) -> f32 {
        self.spoil(&mut usual);
        usual
    }

    fn vector(&mut self, usual: Vec3) -> Vec3 {
        usual.to_array().map(|component| self.number(component)).into()
    }

    fn color(&mut self, color: Color) -> Color {
        LinearRgba::from_f32_array(
            color.to_linear().to_f32_array().map(|channel| self.number(channel)),
        )
        .into()
    }

    fn settings(&mut self, settings: &mut dyn Settings) {
        settings.for_each(&mut |field, value| match value {
            Value::Number(number) => self.spoil(number),
            // Each new noise costs a bake, and the gameplay tests cover those.
            Value::Count(count) if field.name == "count" => {
                // Or a software driver takes minutes over those that fill the view.
                *count = (self.number(*count as f32) as u32).min(100)
            }
            Value::Vec2(vector) => *vector = self.vector(vector.extend(0.0)).xy(),
            Value::Vec3(vector) => *vector = self.vector(*vector),
            Value::Color(color) => *color = self.color(*color),
            Value::Gradient(colors) => {
                *colors = colors.iter().map(|color| self.color(*color)).collect();
                colors.resize(self.number(colors.len() as f32).min(20.0) as usize, RED);
            }
            Value::List(list) => list.items().into_iter().for_each(|item| self.settings(item)),
            Value::Group(group) if field.name != "bake" => self.settings(group),
            _ => {}
        });
    }
}

fn scene(studio: &mut Studio) {
    studio.reset();
    studio.set_camera(perspective(4.0, 10.0));
    studio.shadow_wall();
    studio.mesh(Cuboid::new(4.0, 0.2, 3.0), flat(RED), at(0.0, -0.5, 0.0));
}

/// Judges the pictures of many rounds. A black frame is finite too, so that is not enough.
struct Judge {
    without_effects: Picture,
    /// In how many the left half, where the shield is, and the right half have changed.
    drawn: UVec2,
}

impl Judge {
    fn new(studio: &mut Studio) -> Self {
        scene(studio);
        Self { without_effects: studio.shoot(), drawn: UVec2::ZERO }
    }

    #[track_caller]
    fn judge(&mut self, studio: &mut Studio, may_be_dark: bool, round: impl std::fmt::Debug) {
        studio.settle();
        studio.play(0.2, 2);
        let picture = studio.picture();
        assert!(picture.is_finite_and_not_negative(), "{round:?}");
        assert!(
            may_be_dark || picture.share(anywhere, is_lit) > 0.5,
            "the scene is lost in {round:?}"
        );
        let change = picture.minus(&self.without_effects);
        let is_changed = |change: Vec3| change.max_element() > 1.0;
        let shows = |x: f32| change.share(|at| within(0.5)(at - Vec2::X * x), is_changed) > 0.05;
        self.drawn += UVec2::new(shows(-1.0).into(), shows(1.0).into());
    }
}

fn any_settings_leave_the_target_finite(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    let vandal = &mut Vandal(TestRunner::deterministic());
    let mut judge = Judge::new(studio);
    for round in 0..48 {
        scene(studio);
        let mut field =
            ForceFieldMaterial::built_in(ForceFieldMaterial::BUILT_IN[round / 8].0).unwrap();
        let mut style = DissolveStyle::built_in(DissolveStyle::BUILT_IN[round % 6].0).unwrap();
        let mut cutter = Cutter::capsule(0.5, 1.0);
        vandal.settings(&mut field);
        vandal.settings(&mut style);
        vandal.settings(&mut cutter);

        let shield = studio.mesh(ball(1.0), field.clone(), at(-1.0, 0.0, 0.0));
        studio.insert(shield, ForceField { health: 0.4, level: 0.5, ..default() });
        studio.world().trigger(ForceFieldHit::new(shield, Vec3::new(-1.0, 0.0, 1.0)));
        let model = studio.mesh(ball(0.8), StandardMaterial::default(), at(1.0, 0.0, 0.0));
        studio
            .insert(model, (Cuttable::default(), Dissolve::vanish(0.5).with_style(style.clone())));
        studio.mesh(
            ball(0.5),
            DissolveMaterial {
                base: default(),
                style: style.clone(),
                progress: vandal.number(0.5),
            },
            at(0.0, 1.4, 0.0),
        );
        studio.spawn((cutter, at(1.0, 0.0, 0.8)));
        // Vertices that are thrown that far can put the camera inside the model.
        let Displacement { offset, scatter, .. } = style.displacement;
        let engulfs = offset.abs().max_element().max(scatter) >= 1.0;
        // So can particles that large.
        let mut layers = style.ember_layers.iter().chain([&style.embers]);
        let engulfs = engulfs || layers.any(|layer| layer.size >= 1.0 || layer.growth > 10.0);
        judge.judge(studio, engulfs, (round, &field, &style));
    }
    assert!(judge.drawn.min_element() > 36, "{}", judge.drawn);
    let warnings = log::take_warnings();
    assert!(
        warnings.len() > 50
            && warnings.iter().collect::<std::collections::HashSet<_>>().len() == warnings.len()
    );
}

fn any_component_values_leave_the_target_finite(_: &mut Studio) {
    let studio = &mut Studio::new(default());
    let vandal = &mut Vandal(TestRunner::deterministic());
    let mut judge = Judge::new(studio);
    for round in 0..60 {
        scene(studio);
        let field = ForceField {
            health: vandal.number(0.5),
            tint: Some(vandal.color(GREEN)),
            raised: round % 2 == 0,
            transition: vandal.number(1.0),
            origin: Some(vandal.vector(Vec3::Y)),
            level: vandal.number(0.7),
        };
        let shield = studio.mesh(ball(1.0), ForceFieldMaterial::plasma(), at(-1.0, 0.0, 0.0));
        studio.insert(shield, field.clone());
        studio.world().trigger(
            ForceFieldHit::new(shield, vandal.vector(Vec3::Z)).with_strength(vandal.number(1.0)),
        );
        studio.spawn((
            ForceFieldTouch { field: shield, strength: vandal.number(1.0) },
            Transform::from_translation(vandal.vector(Vec3::Z)),
        ));

        let start = [Dissolve::vanish, Dissolve::appear, Dissolve::at][round % 3];
        let dissolve = start(vandal.number(0.5))
            .with_delay(vandal.number(0.0))
            .with_origin(vandal.vector(Vec3::X));
        let dissolve = dissolve
            .with_easing(EaseFunction::Elastic(vandal.number(9.0)))
            .with_style(DissolveStyle::burn());
        let model = studio.mesh(ball(0.8), StandardMaterial::default(), at(1.0, 0.0, 0.0));
        studio.insert(model, dissolve.clone());
        judge.judge(studio, false, (round, &field, &dissolve));
        assert!((0.0..=1.0).contains(&studio.get::<ForceField>(shield).level));
    }
    assert!(judge.drawn.min_element() > 30, "{}", judge.drawn);
    let warnings = log::take_warnings().join("\n");
    for field in [
        "::health",
        "::tint",
        "::transition",
        "::origin",
        "::level",
        "Hit::point",
        "Hit::strength",
        "Touch::strength",
        "'s seconds",
        "'s delay",
        "'s origin",
    ] {
        assert_eq!(warnings.matches(field).count(), 1, "{field} in\n{warnings}");
    }
}

fn broken_meshes_and_transforms_leave_the_target_finite(studio: &mut Studio) {
    let zero_normals = ball(1.0).with_inserted_attribute(
        Mesh::ATTRIBUTE_NORMAL,
        vec![[0.0; 3]; ball(1.0).count_vertices()],
    );
    let one_point = Mesh::from(square(0.0));
    let mut judge = Judge::new(studio);
    for (mesh, scale) in [
        (zero_normals, Vec3::ONE),
        (one_point, Vec3::ONE),
        (ball(1.0), Vec3::ZERO),
        (ball(1.0), Vec3::new(1.0, 1.0, 0.0)),
        (ball(1.0), Vec3::NEG_ONE),
        (ball(1.0), Vec3::NAN),
    ] {
        scene(studio);
        for (y, look) in [(-0.5, ForceFieldMaterial::hex()), (0.5, ForceFieldMaterial::plasma())] {
            let shield = studio.mesh(mesh.clone(), look, at(-1.0, y, 0.0).with_scale(scale));
            studio.world().trigger(ForceFieldHit::new(shield, Vec3::ZERO));
        }
        // Unlit, because Bevy's own lighting does not survive these.
        let model = studio.mesh(mesh, flat(GREEN), at(1.0, 0.0, 0.0).with_scale(scale));
        studio.insert(model, Dissolve::vanish(0.5).with_style(DissolveStyle::disintegrate()));
        judge.judge(studio, false, scale);
    }
    // With no normals, flattened and mirrored. The other three have no area, though a point throws sparks.
    assert!(matches!(judge.drawn, UVec2 { x: 3 | 4, y: 3 }), "{}", judge.drawn);
}

fn each_bad_setting_warns_once_by_name(studio: &mut Studio) {
    for _ in 0..2 {
        studio.mesh(
            ball(1.0),
            ForceFieldMaterial { rim: Rim { width: f32::NAN, ..default() }, ..default() },
            ORIGIN,
        );
        studio.settle();
    }
    log::expect_warning(&["ForceFieldMaterial.rim.width", "from 0 to 1"]);
}

fn an_unusable_image_warns_once_and_falls_back_to_noise(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, held(0.5, &bare_style()));
    let by_noise = studio.shoot();

    let array = Extent3d { width: 2, height: 2, depth_or_array_layers: 6 };
    let dropped = studio.add(Image::default());
    studio.world().resource_mut::<Assets<Image>>().remove(&dropped);
    for (image, cause) in [
        (dropped, "is missing"),
        (studio.add(NoiseSettings::default().bake_3d(4).unwrap()), "not a single 2D image"),
        (
            studio.add(Image::new_fill(
                array,
                TextureDimension::D2,
                &[0],
                TextureFormat::R8Unorm,
                default(),
            )),
            "not a single 2D image",
        ),
        (studio.add(image(UVec2::ONE, TextureFormat::R32Uint, |_| RED)), "cannot be filtered"),
    ] {
        studio.insert(wall, held(0.5, &bare_shape(DissolveShape::texture(image.clone()))));
        assert_eq!(studio.shoot().differences(&by_noise), 0, "{cause}");
        let pattern =
            Pattern { kind: PatternKind::Texture, intensity: 1.0, image: Some(image), ..default() };
        let shield = studio.mesh(
            square(4.0),
            ForceFieldMaterial { color: RED, pattern, ..blank_field() },
            at(0.0, 0.0, 1.0),
        );
        assert!(studio.shoot().count(|color| color.x > 0.1) > 500, "{cause}");
        studio.world().despawn(shield);
        log::expect_warning(&[cause, "built-in noise"]);
    }

    let absent = studio.world().load_asset("no/such/file.png");
    studio.insert(wall, held(0.5, &bare_shape(DissolveShape::texture(absent.clone()))));
    studio.until_missing(&absent);
    assert_eq!(studio.shoot().differences(&by_noise), 0);
    log::expect_warning(&["no/such/file.png", "is missing"]);
}
