//! Writes settings as RON or as Rust.

use bevy::{asset::io::AssetSourceId, prelude::*};

use super::format::{FORMAT_VERSION, PresetError};
use crate::settings::{List, Settings, Value, repair};

pub(super) fn ron(settings: &mut dyn Settings) -> Result<String, PresetError> {
    check(settings)?;
    let fields = fields(settings, "", 1, value_as_ron)?;
    Ok(format!("(\n    version: {FORMAT_VERSION},\n{fields})\n"))
}

pub(super) fn rust(settings: &mut dyn Settings) -> Result<String, PresetError> {
    check(settings)?;
    value_as_rust("", Value::Group(settings), 0)
}

fn check(settings: &mut dyn Settings) -> Result<(), PresetError> {
    let mut first = None;
    repair(settings, &mut |problem| first = first.take().or(Some(problem)));
    first.map_or(Ok(()), |problem| Err(PresetError::OutOfRange(problem)))
}

type Spell = fn(&'static str, Value, usize) -> Result<String, PresetError>;

fn fields(
    settings: &mut dyn Settings,
    group: &'static str,
    depth: usize,
    spell: Spell,
) -> Result<String, PresetError> {
    let mut lines = Vec::new();
    settings.for_each(&mut |field, value| {
        // Every texture is called `image`, so an error names its group.
        let name =
            if matches!(value, Value::Group(_) | Value::List(_)) { field.name } else { group };
        let text = spell(name, value, depth);
        lines.push(text.map(|text| format!("{}{}: {text},\n", indent(depth), field.name)));
    });
    lines.into_iter().collect()
}

fn items(
    list: &mut dyn List,
    name: &'static str,
    depth: usize,
    spell: Spell,
) -> Result<String, PresetError> {
    let items = list.items().into_iter().map(|item| spell(name, Value::Group(item), depth));
    Ok(format!("[{}]", items.collect::<Result<Vec<_>, _>>()?.join(", ")))
}

fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}

fn value_as_ron(name: &'static str, value: Value, depth: usize) -> Result<String, PresetError> {
    Ok(match value {
        Value::Number(number) => format!("{number:?}"),
        Value::Count(count) => count.to_string(),
        Value::Flag(flag) => flag.to_string(),
        Value::Vec2(vector) => tuple(vector.as_ref()),
        Value::Vec3(vector) => tuple(vector.as_ref()),
        Value::Color(color) | Value::OptionalColor(Some(color)) => color_as_ron(color),
        Value::Gradient(colors) => list(colors, color_as_ron),
        Value::OptionalColor(None) | Value::Texture(None) => "None".into(),
        Value::Texture(Some(image)) => {
            let path = image.path().ok_or(PresetError::TextureWithoutPath(name))?;
            // From the root of the assets, so that the file can be saved in any folder.
            let root = if *path.source() == AssetSourceId::Default { "/" } else { "" };
            let quoted = ron::to_string(&format!("{root}{path}"));
            quoted.map_err(std::io::Error::other)?
        }
        Value::Choice(choice) => choice.options()[choice.chosen()].into(),
        Value::Group(group) => {
            format!("(\n{}{})", fields(group, name, depth + 1, value_as_ron)?, indent(depth))
        }
        Value::List(list) => items(list, name, depth, value_as_ron)?,
    })
}

fn value_as_rust(name: &'static str, value: Value, depth: usize) -> Result<String, PresetError> {
    Ok(match value {
        Value::Vec2(vector) => format!("Vec2::new{}", tuple(vector.as_ref())),
        Value::Vec3(vector) => format!("Vec3::new{}", tuple(vector.as_ref())),
        Value::Color(color) => color_as_rust(color),
        Value::OptionalColor(Some(color)) => format!("Some({})", color_as_rust(color)),
        Value::Gradient(colors) => format!("vec!{}", list(colors, color_as_rust)),
        Value::Texture(Some(image)) => {
            let path = image.path().ok_or(PresetError::TextureWithoutPath(name))?;
            format!("Some(asset_server.load({:?}))", path.to_string())
        }
        Value::Choice(choice) => {
            format!("{}::{}", choice.type_name(), choice.options()[choice.chosen()])
        }
        Value::Group(group) => {
            let fields = fields(group, name, depth + 1, value_as_rust)?;
            // So that pasted code still compiles when a release adds a setting.
            let rest = format!("{}..default()\n", indent(depth + 1));
            format!("{} {{\n{fields}{rest}{}}}", group.type_name(), indent(depth))
        }
        Value::List(list) => format!("vec!{}", items(list, name, depth, value_as_rust)?),
        same_in_both => value_as_ron(name, same_in_both, depth)?,
    })
}

fn tuple(numbers: &[f32]) -> String {
    let numbers: Vec<_> = numbers.iter().map(|number| format!("{number:?}")).collect();
    format!("({})", numbers.join(", "))
}

fn list(colors: &[Color], spell: fn(&Color) -> String) -> String {
    format!("[{}]", colors.iter().map(spell).collect::<Vec<_>>().join(", "))
}

fn color_as_ron(color: &Color) -> String {
    let hex = color.to_srgba().to_hex();
    let linear = color.to_linear().to_f32_array();
    if Srgba::hex(&hex).is_ok_and(|parsed| Color::from(parsed) == *color) {
        format!("\"{}\"", hex.to_lowercase())
    } else if linear[3] == 1.0 {
        tuple(&linear[..3])
    } else {
        tuple(&linear)
    }
}

fn color_as_rust(color: &Color) -> String {
    match color {
        Color::Srgba(srgb) => format!("Color::srgba{}", tuple(&srgb.to_f32_array())),
        _ => format!("Color::linear_rgba{}", tuple(&color.to_linear().to_f32_array())),
    }
}
