//! The syntax of presets.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};
use proptest::prelude::*;

fn style(text: &str) -> Result<DissolveStyle, PresetError> {
    DissolveStyle::from_ron(text, |_| default())
}

#[test]
fn a_field_from_before_version_2_stays_in_world_units() {
    use bevy_material_fx::LengthUnit::*;

    for (text, unit) in [
        ("(shade: 0.5, version: 1)", World),
        ("(shade: 0.5)", World),
        ("(unit: ModelSize)", ModelSize),
        ("(shade: 0.5, version: 2)", ModelSize),
    ] {
        assert_eq!(ForceFieldMaterial::from_ron(text, |_| default()).unwrap().unit, unit, "{text}");
    }
}

#[test]
fn built_in_presets_parse_differ_and_round_trip() {
    fn check<P: Preset + std::fmt::Debug>(constructed: Vec<P>) {
        assert_eq!(P::BUILT_IN.len(), constructed.len());
        for ((name, text), preset) in P::BUILT_IN.iter().zip(&constructed) {
            assert_eq!(&P::from_ron(text, |_| default()).unwrap(), preset, "{name}");
            assert_eq!(
                &P::from_ron(&preset.to_ron().unwrap(), |_| default()).unwrap(),
                preset,
                "{name}"
            );
            assert_eq!(
                constructed.iter().chain([&P::default()]).filter(|other| *other == preset).count(),
                1
            );
        }
    }
    type Field = ForceFieldMaterial;
    type Style = DissolveStyle;
    check(vec![
        Field::classic(),
        Field::hex(),
        Field::barrier(),
        Field::plasma(),
        Field::cloak(),
        Field::heat_haze(),
        Field::hologram(),
    ]);
    check(vec![
        Style::burn(),
        Style::disintegrate(),
        Style::teleport(),
        Style::freeze(),
        Style::pixelate(),
        Style::fade(),
        Style::construct(),
        Style::petrify(),
        Style::cloak(),
        Style::see_through(),
    ]);
}

#[test]
fn files_as_people_type_them_read_like_clean_ones() {
    let expected = DissolveStyle {
        edge: Edge {
            width: 1.0,
            colors: vec![Color::srgb_u8(255, 136, 0), Color::linear_rgb(4.0, 0.0, 0.0)],
            ..default()
        },
        shape: DissolveShape { direction: Vec3::X, ..default() },
        ..default()
    };
    for text in [
        r##"(edge: (width: 1.0, colors: ["#ff8800", (4.0, 0.0, 0.0)]), shape: (direction: (1.0, 0.0, 0.0)))"##,
        r##"DissolveStyle(shape: DissolveShape(direction: (1, 0, 0)), edge: Edge(width: 1, colors: ["F80", ("#f00", 4)]))"##,
        "\u{feff}// hot\r\n(\r\n\tversion: 1,\r\n\tedge: (width: 1., /* wide */ colors: [\" #FF8800FF\", (4, 0, 0, 1,),],),\r\n\tshape: (direction: (+1, 0, 0e0,)),\r\n)\r\n// no last newline",
        "// old Mac\r(edge: (width: 1, colors: [\"#f80\", (4, 0, 0)]),\rshape: (direction: (1, 0, 0)))",
    ] {
        assert_eq!(style(text).unwrap(), expected, "{text}");
    }
    assert_eq!(style("()").unwrap(), DissolveStyle::default());
    assert!(style("\u{feff} \n").unwrap_err().to_string().contains("is empty"));
}

#[test]
fn nested_fields_that_are_left_out_keep_the_defaults_of_their_place() {
    let field = ForceFieldMaterial::from_ron("(noise: (bake: (seed: 3)))", |_| default()).unwrap();
    assert_eq!(
        field.noise.bake,
        NoiseSettings { seed: 3, ..ForceFieldMaterial::default().noise.bake }
    );
}

#[test]
fn mistakes_name_their_line_and_cause() {
    for (mistake, cause) in [
        ("edge: (widht: 0.1)", "unknown field `widht`; expected one of width, colors, contrast"),
        ("edge: (width: 1.5)", "width must be from 0 to 1"),
        ("edge: (width: NaN)", "width must be from 0 to 1"),
        ("edge: (width: \"wide\")", "float"),
        ("edge: (colors: [])", "from 1 to 8 colours"),
        ("edge: (colors: [\"#gg0000\"])", "#gg0000"),
        ("edge: (colors: [(1, 0)])", "a colour"),
        ("edge: (colors: [(-1, 0, 0)])", "linear channels"),
        ("edge: (width: 0.1, width: 0.2)", "duplicate"),
        ("cut: Blocks", "unknown choice `Blocks`; expected one of Smooth, Blocky, Dithered"),
        ("embers: (count: 100001)", "count must be from 0 to 100000"),
        ("embers: (count: -1)", "count must be from 0 to 100000"),
        ("ember_layers: [(), (size: -1)]", "size must be from 0 to 100"),
        ("ember_layers: [(), (), (), (), (), (), (), ()]", "ember_layers can hold at most 7"),
        ("ember_layers: (count: 1)", "Expected opening `[`"),
        ("shape: (map: (image: \"\"))", "path is empty"),
        ("version: 3", "has version 3"),
        ("edge: (width: 2,\n)", "width must be"),
        ("rim: ()", "unknown field `rim`"),
    ] {
        let message = style(&format!("(\n    unit: World,\n    {mistake},\n    scorch: (),\n)"))
            .unwrap_err()
            .to_string();
        assert!(message.starts_with("line 3,") && message.contains(cause), "{mistake}: {message}");
    }
}

#[test]
fn huge_and_deep_files_are_refused() {
    assert!(matches!(style(&" ".repeat(MAX_PRESET_BYTES + 1)), Err(PresetError::TooLarge)));
    for opener in ["(", "[", "Some(", "{", "A(a:", "/*"] {
        assert!(style(&format!("(scorch: (color: {}", opener.repeat(40_000))).is_err());
        assert!(
            style(&format!("(scorch: (color: ({}{}", opener.repeat(20_000), ")".repeat(20_003)))
                .is_err()
        );
    }
}

#[test]
fn what_would_not_load_is_not_written() {
    let wide = DissolveStyle { edge: Edge { width: 9.0, ..default() }, ..default() };
    assert_eq!(
        wide.to_ron().unwrap_err().to_string(),
        "DissolveStyle.edge.width must be from 0 to 1"
    );
    let nameless = DissolveStyle { shape: DissolveShape::texture(default()), ..default() };
    assert!(matches!(nameless.to_rust(), Err(PresetError::TextureWithoutPath("map"))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// `PROPTEST_CASES` makes this a long fuzzing run.
    #[test]
    fn a_damaged_file_fails_or_reads_as_something_valid(
        edits in proptest::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[-+(),:\\[\\]{}\"'#/*\\\\.0-9a-fr_ \n\u{e9}\u{1f525}]{0,4}|NaN|inf|None|Some\\(|://"), 1..4),
    ) {
        let mut text: Vec<char> = include_str!("../fixtures/v1/every_field.dissolve.ron").chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(text.len());
            text.splice(at..(at + removed).min(text.len()), inserted.chars());
        }
        if let Ok(mut read) = style(&text.into_iter().collect::<String>()) {
            read.shape.map.image = None;
            prop_assert_eq!(style(&read.to_ron().unwrap()).unwrap(), read);
        }
    }
}

#[test]
fn slips_are_named_in_an_artists_words() {
    for text in [
        "(edge: (width: 0,25))",
        "(\n shape: (direction: (1, 0,25, 0)),\n)",
        "(edge:(width:0,25,contrast:1))",
    ] {
        let error = style(text).unwrap_err().to_string();
        assert!(error.contains("write 0.25"), "{text}: {error}");
    }
    let error = style("(shape: (map: (tiling: (1,2), typo: 1)))").unwrap_err().to_string();
    assert!(error.contains("unknown field `typo`"), "{error}");
    for count in ["1400", "1400.0", "1.4e3", "0x578"] {
        assert_eq!(style(&format!("(embers: (count: {count}))")).unwrap().embers.count, 1400);
    }
    assert!(style("(embers: (count: 14.5))").unwrap_err().to_string().contains("whole number"));
    assert_eq!(style("(noise: (bake: (seed: 4294967295)))").unwrap().noise.bake.seed, u32::MAX);
}
