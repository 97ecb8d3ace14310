//! The panel, driven by pointer events.

use bevy::{
    camera::{RenderTarget, Viewport},
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{
    bevy_egui::{
        EguiContext, EguiFullOutput, EguiPlugin, EguiPostUpdateSet, PrimaryEguiContext, egui,
        input::EguiInputEvent,
    },
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
};

use crate::{
    embers::shedding,
    headless,
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![
    clicks_change_the_picture_and_can_be_undone,
    it_drives_a_dissolve_and_asks_before_overwriting,
    a_replay_keeps_the_look_and_the_entity_stays_listed,
    an_image_path_from_a_preset_can_be_pasted,
    a_held_dissolve_sheds_while_it_is_selected_and_gains_a_layer,
    untouched_it_modifies_no_asset,
    it_finds_a_window_camera_whoever_adds_egui,
    it_leaves_the_game_its_primary_context,
];

/// Long enough for egui to notice, and too short for an effect to.
const TICK: f32 = 1e-4;

/// Every piece of text in the last frame, and where it was.
#[derive(Resource, Default)]
struct Labels(Vec<(String, egui::Pos2)>);

fn read_labels(
    outputs: Query<&EguiFullOutput>,
    contexts: Query<&mut EguiContext>,
    mut labels: ResMut<Labels>,
) {
    // Time mostly stands still here, so a window would never finish fading in.
    for mut context in contexts {
        context.get_mut().all_styles_mut(|style| style.animation_time = 1e-6);
    }
    let shapes = outputs.iter().flat_map(|output| &output.0).flat_map(|output| &output.shapes);
    let texts = shapes.filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) => {
            Some((text.galley.text().to_owned(), text.visual_bounding_rect().center()))
        }
        _ => None,
    });
    labels.0 = texts.collect();
}

fn inspected(plugins: fn(&mut App)) -> Studio {
    let mut studio = Studio::new(Options { plugins, ..default() });
    let between =
        read_labels.after(EguiPostUpdateSet::EndPass).before(EguiPostUpdateSet::ProcessOutput);
    studio.app.init_resource::<Labels>().add_systems(PostUpdate, between);
    // The panel covers the left half.
    studio.retarget(UVec2::splat(800), TextureFormat::Rgba16Float);
    studio
}

fn alone(app: &mut App) {
    app.add_plugins(MaterialFxInspectorPlugin::default());
}

fn press(key: egui::Key, modifiers: egui::Modifiers) -> egui::Event {
    egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

impl Studio {
    fn label(&mut self, text: &str) -> Option<egui::Pos2> {
        self.world()
            .resource::<Labels>()
            .0
            .iter()
            .find(|(label, _)| label == text)
            .map(|(_, at)| *at)
    }

    fn send(&mut self, event: egui::Event) {
        let context = self.camera;
        self.world().write_message(EguiInputEvent { context, event });
        self.step(TICK);
    }

    /// Replaces the text of the field that was clicked last.
    fn retype(&mut self, text: &str) {
        self.send(press(egui::Key::A, egui::Modifiers::COMMAND));
        self.send(egui::Event::Text(text.into()));
    }

    #[track_caller]
    fn click(&mut self, text: &str, offset: f32) {
        let pos = self.label(text).unwrap_or_else(|| panic!("no `{text}` on the panel"))
            + egui::vec2(offset, 0.0);
        self.send(egui::Event::PointerMoved(pos));
        for pressed in [true, false] {
            self.send(egui::Event::PointerButton {
                pos,
                button: egui::PointerButton::Primary,
                pressed,
                modifiers: default(),
            });
        }
        self.play(TICK, 2);
        self.settle();
    }
}

fn clicks_change_the_picture_and_can_be_undone(_: &mut Studio) {
    let studio = &mut inspected(alone);
    studio.set_camera(Bloom::NATURAL);
    let shield = studio.mesh(
        square(1.5),
        ForceFieldMaterial { color: GREEN, base_glow: 0.5, ..default() },
        at(1.1, 0.0, 0.0),
    );
    studio.insert(shield, Name::new("Gate"));
    studio.play(TICK, 5);
    let picture = studio.shoot();
    assert!(
        studio.label("Force field: Gate").is_some()
            && picture.share(|at| at.x < -0.5, |color| color.x > 0.005) > 0.5,
        "the panel shows"
    );
    let middle = |studio: &mut Studio| studio.picture().at_place(1.1, 0.3);
    assert!(is_green(middle(studio)));

    studio.click("barrier", 0.0);
    assert!(is_red(middle(studio)));
    let dim = middle(studio).x;
    studio.click("base glow", 175.0);
    assert!(middle(studio).x > dim * 3.0);
    studio.click("Undo", 0.0);
    assert_near(middle(studio).x, dim, 0.01, "the slider is undone");
    studio.click("Undo", 0.0);
    assert!(is_green(middle(studio)));
    studio.click("Redo", 0.0);
    assert!(is_red(middle(studio)));

    let before = studio.picture();
    studio.click("Test hit", 0.0);
    assert!(studio.picture().minus(&before).share(|at| at.x > 0.3, |apart| apart.x > 30.0) > 0.005);
    studio.click("Lower", 0.0);
    assert!(!is_lit(studio.shoot_after(1.0).at_place(1.1, 0.0)));
}

fn it_drives_a_dissolve_and_asks_before_overwriting(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.insert(wall, held(0.25, &bare_style()));
    studio.settle();
    studio.play(TICK, 5);
    let remains = |picture: Picture| picture.share(|at| within(0.75)(at - Vec2::X * 1.1), is_green);
    studio.click("Play", 0.0);
    assert_near(remains(studio.shoot_after(0.5)), 0.25, 0.06, "played");
    studio.click("Reverse", 0.0);
    assert_near(remains(studio.shoot_after(0.25)), 0.5, 0.06, "reversed");

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mine.dissolve.ron");
    std::fs::write(&file, "precious").unwrap();
    studio.click("assets/my_look", 0.0);
    studio.retype(&file.display().to_string());
    studio.click("Save", 0.0);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "precious");
    studio.click("Overwrite", 0.0);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), bare_style().to_ron().unwrap());

    let saved = format!("Saved {}", file.display());
    assert!(studio.label(&saved).is_some());
    studio.click("Save", 0.0);
    assert!(studio.label(&saved).is_none(), "this save has not happened yet");
    studio.click("burn", 0.0);
    assert!(studio.label("Overwrite").is_none(), "the question was about another look");
}

fn a_replay_keeps_the_look_and_the_entity_stays_listed(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    let wound = held(0.5, &bare_style()).with_origin(Vec3::new(1.5, 0.5, 0.0));
    studio.insert(wall, (Name::new("Wall"), wound));
    studio.settle();
    studio.play(TICK, 5);
    let before = studio.shoot();
    studio.click("Appear", 0.0);
    studio.play(3.0, 6);
    assert!(
        !studio.entity(wall).contains::<Dissolve>() && studio.label("Dissolve: Wall").is_some()
    );
    studio.click("Vanish", 0.0);
    let change = studio.shoot_after(1.0).minus(&before);
    assert!(change.share(|at| within(0.75)(at - Vec2::X * 1.1), |apart| apart.y > 100.0) < 0.01);
}

fn an_image_path_from_a_preset_can_be_pasted(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let style = studio.add(DissolveStyle::default());
    studio.world().resource_mut::<MaterialFxInspector>().selected =
        Some(Inspected::DissolveStyle(style.id()));
    studio.play(TICK, 5);
    for label in ["shape", "map", "asset path"] {
        studio.click(label, 0.0);
    }
    studio.retype("/maps\\cracks.png");
    let enter = press(egui::Key::Enter, default());
    // Not `send`, which would fail on the report that there is no such file.
    let context = studio.camera;
    studio.world().write_message(EguiInputEvent { context, event: enter });
    studio.app.update();
    let styles = studio.world().resource::<Assets<DissolveStyle>>();
    let image = styles.get(&style).unwrap().shape.map.image.clone().unwrap();
    assert_eq!(image.path().unwrap().to_string(), "maps/cracks.png");
    studio.until_missing(&image);
}

fn untouched_it_modifies_no_asset(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let shield = studio.mesh(
        ball(1.0),
        ForceFieldMaterial { color: Color::oklch(0.7, 0.1, 200.0), ..ForceFieldMaterial::hex() },
        ORIGIN,
    );
    let wall = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    studio.insert(wall, held(0.5, &DissolveStyle::burn()));
    studio.settle();
    let camera = studio.camera;
    studio
        .get::<EguiContext>(camera)
        .get_mut()
        .memory_mut(|memory| memory.set_everything_is_visible(true));

    let mut fields =
        studio.world().resource::<Messages<AssetEvent<ForceFieldMaterial>>>().get_cursor_current();
    let mut styles =
        studio.world().resource::<Messages<AssetEvent<DissolveStyle>>>().get_cursor_current();
    for (entity, label) in [(shield, "back intensity"), (wall, "per entity")] {
        studio.world().resource_mut::<MaterialFxInspector>().selected =
            Some(Inspected::Entity(entity));
        for _ in 0..4 {
            studio.step(0.1);
            assert_eq!(
                fields.read(studio.world().resource()).count()
                    + styles.read(studio.world().resource()).count(),
                0
            );
        }
        assert!(studio.label(label).is_some());
    }
}

fn it_finds_a_window_camera_whoever_adds_egui(_: &mut Studio) {
    let orders: [fn(&mut App); 3] = [
        alone,
        |app| _ = app.add_plugins((EguiPlugin::default(), MaterialFxInspectorPlugin::default())),
        |app| _ = app.add_plugins((MaterialFxInspectorPlugin::default(), EguiPlugin::default())),
    ];
    for plugins in orders {
        let studio = &mut inspected(plugins);
        let first = studio.camera;
        studio.world().despawn(first);
        studio.play(TICK, 3);
        assert!(studio.label("Pick something above.").is_none(), "there is no camera yet");

        let small = studio.add(headless::target(UVec2::splat(16), TextureFormat::Rgba8UnormSrgb));
        studio.spawn((
            Camera3d::default(),
            RenderTarget::from(small),
            Camera { order: 5, ..default() },
        ));
        studio.play(TICK, 3);
        studio.spawn((Window::default(), bevy::window::PrimaryWindow));
        let on_window = studio.spawn(Camera3d::default());
        let viewport = Some(Viewport { physical_size: UVec2::splat(32), ..default() });
        let minimap =
            studio.spawn((Camera3d::default(), Camera { order: 1, viewport, ..default() }));
        studio.play(TICK, 5);
        assert!(
            studio.entity(on_window).contains::<EguiContext>()
                && !studio.entity(minimap).contains::<EguiContext>()
                && studio.label("Pick something above.").is_some()
        );
    }
}

fn it_leaves_the_game_its_primary_context(_: &mut Studio) {
    let studio = &mut inspected(|app| {
        _ = app.add_plugins((EguiPlugin::default(), MaterialFxInspectorPlugin::default()))
    });
    let first = studio.camera;
    studio.world().despawn(first);
    // In the middle of a frame, as on entering a state.
    let spawn_camera = |mut commands: Commands| _ = commands.spawn(Camera3d::default());
    studio.app.add_systems(RunFixedMainLoop, spawn_camera.run_if(run_once));
    studio.play(TICK, 4);
    let world = studio.world();
    assert_eq!(world.query::<&PrimaryEguiContext>().iter(world).count(), 1);
}

fn a_held_dissolve_sheds_while_it_is_selected_and_gains_a_layer(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let style = studio.add(shedding(0.3));
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.insert(wall, Dissolve::at(0.5).with_style(style.clone()));
    let (entity, look) = (Inspected::Entity(wall), Inspected::DissolveStyle(style.id()));
    for (open, selected) in [(false, entity), (true, entity), (false, look), (true, look)] {
        let mut inspector = studio.world().resource_mut::<MaterialFxInspector>();
        (inspector.open, inspector.selected) = (open, Some(selected));
        studio.settle();
        studio.play(0.4, 4);
        let picture = studio.picture();
        let sheds = |x: f32| picture.share(|at| (at.x - x).abs() < 0.1, is_red) > 0.01;
        assert_eq!((sheds(1.05), sheds(0.6)), (open, false));
    }
    studio.click("ember layers", 0.0);
    studio.click("Add", 0.0);
    let styles = studio.world().resource::<Assets<DissolveStyle>>();
    assert_eq!(styles.get(&style).unwrap().ember_layers, [default()]);
}
