//! The manual's tables of settings are the ones that the code describes.

use std::fs;

use bevy_material_fx::{
    prelude::*,
    settings::{Settings, Value},
};

const HEADER: &str = "| Setting | Default | Range | Meaning |\n|---|---|---|---|\n";

fn rows(settings: &mut dyn Settings, prefix: &str, table: &mut String) {
    settings.for_each(&mut |field, value| {
        let name = format!("{prefix}{}", field.name);
        let mut range = String::new();
        if field.range.start() != field.range.end() {
            range = format!("{} to {} {}", field.range.start(), field.range.end(), field.unit);
        }
        let color = |color: &bevy::color::Color| {
            let bevy::color::LinearRgba { red, green, blue, alpha } = color.to_linear();
            format!(
                "({red}, {green}, {blue}{})",
                if alpha < 1.0 { format!(", {alpha}") } else { String::new() }
            )
        };
        let default = match value {
            // They are those of `embers`.
            Value::Group(_) if matches!(field.name, "sparks" | "debris") => "None".into(),
            Value::Group(group) => return rows(group, &format!("{name}."), table),
            Value::Number(number) => number.to_string(),
            Value::Count(count) => count.to_string(),
            Value::Flag(flag) => flag.to_string(),
            Value::Vec2(vector) => format!("({}, {})", vector.x, vector.y),
            Value::Vec3(vector) => format!("({}, {}, {})", vector.x, vector.y, vector.z),
            Value::Color(value) => color(value),
            Value::Gradient(colors) => colors.iter().map(color).collect::<Vec<_>>().join(", "),
            Value::Texture(_) | Value::OptionalColor(None) => "None".into(),
            Value::List(_) => "Empty".into(),
            Value::Choice(choice) => {
                range = choice.options().join(", ");
                choice.options()[choice.chosen()].into()
            }
            _ => panic!("the manual has no words for {}", field.name),
        };
        *table += &format!("| `{name}` | {default} | {} | {} |\n", range.trim(), field.description);
    });
}

/// Run with `UPDATE_MANUAL=1` to rewrite them.
#[test]
fn the_tables_of_settings_are_current() {
    let pages: [(&str, &mut dyn Settings); 3] = [
        ("docs/force-field.md", &mut ForceFieldMaterial::default()),
        ("docs/dissolve.md", &mut DissolveStyle::default()),
        ("docs/cutters.md", &mut Cutter::default()),
    ];
    for (path, settings) in pages {
        let page = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let (before, rest) = page.split_once(HEADER).unwrap();
        let after: String =
            rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
        let mut current = format!("{before}{HEADER}");
        rows(settings, "", &mut current);
        current += &after;
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(path, current).unwrap();
        } else {
            assert!(page == current, "{path} is out of date; run this test with UPDATE_MANUAL=1");
        }
    }
}

/// An inline link to a file would lead nowhere in rustdoc.
#[test]
fn every_page_and_every_link_between_pages_is_in_rustdoc() {
    let module = include_str!("../../src/manual.rs");
    for entry in std::fs::read_dir("docs").unwrap() {
        let path = entry.unwrap().path();
        let Ok(page) = std::fs::read_to_string(&path) else { continue };
        assert!(module.contains(&format!("{:?}", path.file_stem().unwrap())), "{path:?}");
        assert!(
            !page.contains(".md)")
                && !page.split(".md#").skip(1).any(|rest| rest
                    .lines()
                    .next()
                    .unwrap()
                    .contains(')')),
            "{path:?}"
        );
        for (label, _) in page
            .lines()
            .filter(|line| line.starts_with('['))
            .filter_map(|line| line.split_once("]: "))
        {
            assert!(module.contains(&format!("/// {label}]: ")), "{label}] in {path:?}");
        }
    }
}
