//! The library, images, and looks as files.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy::{render::render_resource::TextureFormat, window::WindowCloseRequested};
use bevy_material_fx::{bevy_egui::egui, prelude::*, *};

use super::driver::*;
use crate::{labels::Labels, picture::*, props::*, studio::Studio};

crate::tests![
    a_look_is_made_saved_opened_after_a_restart_and_pasted_into_a_game,
    mistakes_show_in_the_panel_and_lose_nothing,
    the_library_draws_thumbnails_where_the_game_cannot_see,
    a_thumbnail_shows_no_embers_of_the_one_before,
];

fn assets() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    let ramp =
        image(UVec2::splat(32), TextureFormat::Rgba8UnormSrgb, |uv| Color::srgb(uv.y, uv.y, uv.y));
    ramp.try_into_dynamic().unwrap().save(folder.path().join("maps/my ramp.png")).unwrap();
    folder
}

fn game(folder: &Path) -> (Studio, Entity) {
    let mut studio = game_in(folder);
    let wall = studio.mesh(square(1.5), flat(GREEN), at(1.1, 0.0, 0.0));
    studio.insert(wall, Dissolve::at(0.5).with_seed(1));
    studio.refresh();
    (studio, wall)
}

fn wait_for(studio: &mut Studio, label: &str) {
    studio.until(|studio| studio.label(label).is_some());
    studio.refresh();
}

fn model(studio: &mut Studio) -> Picture {
    studio.shoot().cropped(uvec2(440, 200), uvec2(360, 400))
}

#[expect(clippy::needless_update, reason = "Copy Rust leaves room for later settings")]
fn a_look_is_made_saved_opened_after_a_restart_and_pasted_into_a_game(_: &mut Studio) {
    let folder = assets();
    let (mut first, _) = game(folder.path());
    let plain = model(&mut first);
    first.click_each(&["shape", "map", "Pick"]);
    wait_for(&mut first, "maps/my ramp.png");
    first.click_each(&["maps/my ramp.png", "shape", "edge", "#FFAD4B"]);
    first.enter("#00ffff");
    let made = model(&mut first);
    assert!(
        made.differences(&plain) > 10_000
            && !is_lit(made.at(180, 100))
            && is_green(made.at(180, 340))
    );
    first.click("Save as", 0.0);
    first.enter("looks\\acid");
    assert!(first.says("Saved looks/acid.dissolve.ron") && !first.says("unsaved"));
    drop(first);

    let (mut second, wall) = game(folder.path());
    second.click_each(&["Library", "Search the presets"]);
    second.enter("ACID");
    wait_for(&mut second, "acid");
    second.click_each(&["acid", "Copy Rust"]);
    assert_eq!(model(&mut second).differences(&made), 0);

    let rust = include_str!("../../fixtures/acid.dissolve.rs");
    assert_eq!(second.world().resource::<Labels>().copied, rust.trim_end());
    let asset_server = second.world().resource::<AssetServer>().clone();
    let pasted: DissolveStyle = include!("../../fixtures/acid.dissolve.rs");
    second.insert(wall, held(0.5, &pasted));
    assert_eq!(model(&mut second).differences(&made), 0);
}

fn mistakes_show_in_the_panel_and_lose_nothing(_: &mut Studio) {
    let folder = assets();
    let file = folder.path().join("mine.dissolve.ron");
    fs::write(&file, "(edge: (width: 0,25))").unwrap();
    let (mut studio, _) = game(folder.path());
    let studio = &mut studio;
    studio.world().write_message(FileDragAndDrop::DroppedFile {
        window: Entity::PLACEHOLDER,
        path_buf: file.clone(),
    });
    studio.refresh();
    assert!(studio.says("mine.dissolve.ron: line 1") && studio.says("write 0.25"));

    studio.click_each(&["shape", "map", "asset path"]);
    studio.enter("../secret.png");
    assert!(studio.says("outside the assets folder"));
    studio.click("asset path", 0.0);
    studio.retype("/maps\\cracks.png");
    studio.post(press(egui::Key::Enter, default()));
    // Bevy reports the missing file too.
    for _ in 0..100 {
        studio.step_through_errors(0.01);
        if studio.says("No such file") {
            break;
        }
    }
    assert!(studio.says("No such file") && studio.label("maps/cracks.png").is_some());
    studio.step_through_errors(0.0);
    crate::log::take_warnings();
    studio.click("maps/cracks.png", 0.0);
    studio.enter(&folder.path().join("maps/my ramp.png").display().to_string());
    assert!(studio.label("maps/my ramp.png").is_some() && !studio.says("No such file"));

    let window = studio.spawn(Window::default());
    studio.world().write_message(WindowCloseRequested { window });
    studio.refresh();
    studio.click_each(&["Go back", "Save as"]);
    assert!(studio.world().get_entity(window).is_ok());
    studio.enter("/mine");
    assert_eq!(fs::read_to_string(&file).unwrap(), "(edge: (width: 0,25))");
    studio.click_each(&["Overwrite", "Paste RON"]);
    let saved = fs::read_to_string(&file).unwrap();
    studio.retype("(scorch: (color: (255, 128, 0)))");
    studio.click("Apply", 0.0);
    assert!(studio.says("#ff8000"));
    crate::log::expect_warning(&["#ff8000"]);
    studio.click_each(&["Revert", "Cancel"]);
    assert!(studio.label("mine (unsaved)").is_some());

    fs::write(&file, "(version: 2)").unwrap();
    studio.click("Save", 0.0);
    assert!(studio.says("holds something else"), "another program has changed the file");
    fs::write(&file, &saved).unwrap();
    studio.click_each(&["Cancel", "Revert", "Discard them", "Copy RON"]);
    assert_eq!(studio.world().resource::<Labels>().copied, saved);
    studio.world().write_message(WindowCloseRequested { window });
    studio.refresh();
    assert!(studio.world().get_entity(window).is_err());
}

fn the_library_draws_thumbnails_where_the_game_cannot_see(_: &mut Studio) {
    let folder = assets();
    let ruby =
        DissolveStyle { edge: Edge { width: 1.0, colors: vec![RED], ..default() }, ..default() };
    ruby.save(&folder.path().join("my_ruby.dissolve.ron"), IfExists::Fail).unwrap();
    fs::write(folder.path().join("my_junk.dissolve.ron"), "junk").unwrap();
    let (mut studio, wall) = game(folder.path());
    // The game's copy is edited, and the file is not.
    studio.insert(wall, held(0.5, &ruby));
    studio.refresh();
    for (_, style) in studio.world().resource_mut::<Assets<DissolveStyle>>().iter_mut() {
        style.edge.colors = vec![BLUE];
    }
    studio.app.add_systems(Update, |cameras: Query<&Camera>, meshes: Query<&Mesh3d>| {
        assert_eq!((cameras.count(), meshes.count()), (1, 1));
    });
    let before = model(&mut studio);
    studio.click_each(&["Library", "Search the presets"]);
    studio.enter("my");
    let picture = studio.thumbnail("my ruby");
    assert!(picture.count(is_red) > 200 && studio.label("Cannot be read").is_some());
    assert_eq!(model(&mut studio).differences(&before), 0);

    let lent_to_egui = |studio: &mut Studio| {
        let world = studio.world();
        let textures = world.resource::<bevy_material_fx::bevy_egui::EguiUserTextures>();
        world
            .resource::<Assets<Image>>()
            .ids()
            .filter(|&id| textures.image_id(id).is_some())
            .count()
    };
    assert_eq!(lent_to_egui(&mut studio), 1);
    studio.click("Settings", 0.0);
    assert_eq!(lent_to_egui(&mut studio), 0, "each costs time in every frame");
}

fn a_thumbnail_shows_no_embers_of_the_one_before(_: &mut Studio) {
    let folder = assets();
    let (mut studio, _) = game(folder.path());
    studio.click("Library", 0.0);
    let search = studio.place_of("Search the presets");
    let [burn, fade] = [("bur", "burn"), ("fad", "fade")].map(|(typed, name)| {
        studio.drag(search, search);
        studio.enter(typed);
        studio.thumbnail(name).count(|color| color.x > 0.2 && color.x > 2.0 * color.z)
    });
    assert!(burn > 20 && fade == 0, "{burn} {fade}");
}
