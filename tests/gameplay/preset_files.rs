//! Presets through the asset server and the file system.

use std::fs;

use bevy::{
    asset::{AssetLoadFailedEvent, LoadState},
    prelude::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{server_with_assets, until};

fn load<P: Preset>(app: &mut App, path: &str) -> Result<(P, Handle<P>), String> {
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load(path.to_owned());
    until(app, |_| !server.load_state(&handle).is_loading());
    match server.load_state(&handle) {
        LoadState::Failed(error) => Err(error.to_string()),
        _ => Ok((app.world().resource::<Assets<P>>().get(&handle).unwrap().clone(), handle)),
    }
}

/// The fixtures are files that version 1 wrote. They must never be edited.
#[test]
#[expect(clippy::needless_update, reason = "copied Rust must survive new settings")]
fn version_1_files_load_whole() {
    let app = &mut server_with_assets("tests/fixtures");
    let asset_server = app.world().resource::<AssetServer>().clone();
    let field: ForceFieldMaterial = include!("../fixtures/every_field.force_field.rs");
    let style: DissolveStyle = include!("../fixtures/every_field.dissolve.rs");
    // The settings that the file is too old to have.
    let saved_field = ForceFieldMaterial {
        depth_bias: 0.0,
        seam: default(),
        sparks: default(),
        debris: default(),
        light: default(),
        ..field.clone()
    };
    let saved_field = ForceFieldMaterial {
        back_color: None,
        rim: Rim { color: None, white_heat: 0.0, breakup: 0.0, ..field.rim },
        contact: Contact { color: None, ..field.contact },
        pattern: Pattern {
            color: None,
            pulse: 0.0,
            current: 0.0,
            band: 0.0,
            ..field.pattern.clone()
        },
        ripple: Ripple { color: None, ..field.ripple },
        damage: Damage { cracks: 0.0, crack_size: 0.4, overload: 0.0, ..field.damage },
        ..saved_field
    };
    let shape =
        DissolveShape { breakup: Breakup::Noise, mapping: default(), ..style.shape.clone() };
    let interior = Interior { capped: false, ..style.interior.clone() };
    let Embers { kind, count, size, lifetime, colors, drift, turbulence, .. } =
        style.embers.clone();
    let embers = Embers { kind, count, size, lifetime, colors, drift, turbulence, ..default() };
    let saved_style = DissolveStyle {
        tint: None,
        keeps_detail: false,
        edge: Edge { variation: 0.0, streaks: 0.0, scan_lines: 0.0, ..style.edge.clone() },
        scorch: Scorch {
            roughness: 0.9,
            glint: 0.0,
            cracks: 0.0,
            crack_size: 0.03,
            ..style.scorch
        },
        shape,
        interior,
        embers,
        ember_layers: vec![],
        light: default(),
        ..style.clone()
    };
    assert_eq!(
        load::<ForceFieldMaterial>(app, "v1/every_field.force_field.ron").unwrap().0,
        saved_field
    );
    assert_eq!(load::<DissolveStyle>(app, "v1/every_field.dissolve.ron").unwrap().0, saved_style);

    // The two includes above show that this Rust compiles, and means the same.
    assert_eq!(
        field.to_rust().unwrap(),
        include_str!("../fixtures/every_field.force_field.rs").trim_end()
    );
    assert_eq!(
        style.to_rust().unwrap(),
        include_str!("../fixtures/every_field.dissolve.rs").trim_end()
    );

    let lines = |text: String| text.lines().map(str::to_owned).collect::<Vec<_>>();
    for (set, unset) in [
        (field.to_ron(), ForceFieldMaterial::default().to_ron()),
        (style.to_ron(), DissolveStyle::default().to_ron()),
    ] {
        for (set, unset) in lines(set.unwrap()).into_iter().zip(lines(unset.unwrap())).skip(2) {
            assert!(
                set != unset || set.ends_with('(') || set.trim().starts_with(')'),
                "the fixture leaves `{set}` at its default"
            );
        }
    }
}

#[test]
fn built_in_presets_load_as_files_and_as_embedded_assets() {
    let app = &mut server_with_assets("assets");
    for folder in ["presets", "embedded://bevy_material_fx/presets"] {
        assert_eq!(
            load::<DissolveStyle>(app, &format!("{folder}/burn.dissolve.ron")).unwrap().0,
            DissolveStyle::burn()
        );
        assert_eq!(
            load::<ForceFieldMaterial>(app, &format!("{folder}/hex.force_field.ron")).unwrap().0,
            ForceFieldMaterial::hex()
        );
    }
    assert_eq!(
        fs::read_dir("assets/presets").unwrap().count(),
        DissolveStyle::BUILT_IN.len() + ForceFieldMaterial::BUILT_IN.len()
    );
}

#[test]
fn image_paths_are_relative_to_the_file_or_to_the_root() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("looks")).unwrap();
    let app = &mut server_with_assets(&folder);
    let cases = [
        (r#""a.png""#, "looks/a.png"),
        (r#"Some("../b.png")"#, "b.png"),
        (r#""/c/d.png""#, "c/d.png"),
        (r#""e\\f.png""#, "looks/e/f.png"),
    ];
    for (index, (typed, resolved)) in cases.into_iter().enumerate() {
        let path = format!("looks/{index}.dissolve.ron");
        fs::write(folder.path().join(&path), format!("(shape: (map: (image: {typed})))")).unwrap();
        let image = load::<DissolveStyle>(app, &path).unwrap().0.shape.map.image.unwrap();
        assert_eq!(image.path().unwrap().to_string(), resolved);
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut server_with_assets(&folder);
    let utf16: Vec<u8> = "\u{feff}()".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes, cause) in [
        ("typo", b"(\nedg: ())".to_vec(), "line 2"),
        ("wide", utf16, "UTF-8"),
        ("huge", vec![b' '; 1 << 20], "at most"),
    ] {
        let name = format!("{name}.dissolve.ron");
        fs::write(folder.path().join(&name), bytes).unwrap();
        let message = load::<DissolveStyle>(app, &name).unwrap_err();
        assert!(message.contains(&name) && message.contains(cause), "{message}");
    }
}

#[test]
fn it_hot_reloads_and_keeps_the_last_good_look() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("live.dissolve.ron");
    fs::write(&file, "()").unwrap();
    let app = &mut server_with_assets(&folder);
    let (_, handle) = load::<DissolveStyle>(app, "live.dissolve.ron").unwrap();
    let is_burn = |app: &mut App| {
        app.world().resource::<Assets<DissolveStyle>>().get(&handle) == Some(&DissolveStyle::burn())
    };

    DissolveStyle::burn().save(&file, IfExists::Overwrite).unwrap();
    until(app, is_burn);
    fs::write(&file, "(edge: (").unwrap();
    until(app, |app| {
        !app.world().resource::<Messages<AssetLoadFailedEvent<DissolveStyle>>>().is_empty()
    });
    app.update();
    assert!(is_burn(app));
}

#[test]
fn saving_overwrites_only_when_told_to_and_leaves_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new/look.force_field.ron");
    let saved = || {
        ForceFieldMaterial::from_ron(&fs::read_to_string(&file).unwrap(), |_| default()).unwrap()
    };
    ForceFieldMaterial::hex().save(&file, IfExists::Fail).unwrap();
    assert!(ForceFieldMaterial::cloak().save(&file, IfExists::Fail).is_err());
    assert!(
        ForceFieldMaterial { shade: f32::NAN, ..default() }
            .save(&file, IfExists::Overwrite)
            .is_err()
    );
    assert_eq!(saved(), ForceFieldMaterial::hex());
    ForceFieldMaterial::cloak().save(&file, IfExists::Overwrite).unwrap();
    assert_eq!(saved(), ForceFieldMaterial::cloak());
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}
