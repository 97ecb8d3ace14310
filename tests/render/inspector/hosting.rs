//! The panel as a guest: where it draws, and what it leaves alone.

use bevy::{
    camera::{RenderTarget, Viewport},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_material_fx::{
    bevy_egui::{EguiContext, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext},
    inspector::{Inspected, MaterialFxInspector},
    prelude::*,
};

use super::driver::*;
use crate::{headless, props::*, studio::Studio};

crate::tests![
    untouched_it_modifies_no_asset,
    it_finds_a_window_camera_whoever_adds_egui,
    it_leaves_the_game_its_primary_context,
    it_rests_without_blinking_unless_the_game_has_windows,
];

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
    for (entity, label) in [(shield, "back intensity"), (wall, "keeps detail")] {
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

fn it_rests_without_blinking_unless_the_game_has_windows(_: &mut Studio) {
    let studio = &mut inspected(alone);
    let wall = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    studio.insert(wall, held(0.5, &default()));
    studio.refresh();
    // The pointer stays on the tab.
    studio.click_each(&["Library", "Search the presets"]);
    studio.enter("fade");
    studio.click("Library", 0.0);
    studio.until(|studio| studio.label("fade").is_some() && studio.label("…").is_none());
    studio.play(4.0, 16);
    let (camera, before) = (studio.camera, studio.picture());
    let passes_in_twelve_frames = |studio: &mut Studio| {
        let so_far =
            |studio: &mut Studio| studio.get::<EguiContext>(camera).get_mut().cumulative_pass_nr();
        let first = so_far(studio);
        for _ in 0..12 {
            assert_eq!(studio.shoot_after(TICK).differences(&before), 0);
        }
        so_far(studio) - first
    };
    assert_eq!(passes_in_twelve_frames(studio), 2);
    studio.app.add_systems(EguiPrimaryContextPass, || {});
    studio.refresh();
    assert_eq!(passes_in_twelve_frames(studio), 12);
}
