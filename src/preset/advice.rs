//! Recognises the slips that people make in presets, and says how to mend them.

use bevy::{math::U8Vec3, prelude::*};

use crate::settings::{Settings, Value};

/// A light is seldom meant to be this bright, and a colour picker's channel seldom darker.
const BLINDING: f32 = 64.0;

/// For a line that could not be read.
pub(super) fn decimal_comma(line: &str) -> Option<String> {
    let code = line.split("//").next()?;
    let mut words =
        code.split(|letter: char| !(letter.is_ascii_digit() || letter == ',' || letter == '.'));
    let (whole, fraction) = words.find_map(|word| {
        let (whole, fraction) = word.trim_matches(',').split_once(',')?;
        (whole.parse::<u32>().is_ok() && fraction.parse::<u32>().is_ok())
            .then_some((whole, fraction))
    })?;
    // `(1,2)` is a fine vector, so it must be a whole value, or stand beside others that have spaces.
    let (before, after) = code.split_once(&format!("{whole},{fraction}"))?;
    let is_alone = before.trim_end_matches([' ', '-']).ends_with(':');
    (is_alone || !(before.ends_with('(') && after.starts_with(')'))).then(|| {
        format!("a number cannot have a comma in it: write {whole}.{fraction} for a decimal")
    })
}

/// Advice for each colour that looks as if it were written from 0 to 255.
pub(crate) fn byte_colors(settings: &mut dyn Settings) -> Vec<String> {
    let mut advice = Vec::new();
    settings.for_each(&mut |field, value| {
        let colors = match value {
            Value::Color(color) | Value::OptionalColor(Some(color)) => vec![*color],
            Value::Gradient(colors) => colors.clone(),
            Value::Group(group) => return advice.extend(byte_colors(group)),
            Value::List(list) => return advice.extend(list.items().into_iter().flat_map(byte_colors)),
            _ => return,
        };
        for channels in colors.iter().map(|color| color.to_linear().to_vec3()) {
            let U8Vec3 { x: red, y: green, z: blue } = channels.as_u8vec3();
            if channels.as_u8vec3().as_vec3() == channels && channels.max_element() >= BLINDING {
                advice.push(format!(
                    "{} ({red}, {green}, {blue}) is {} times as bright as white. For that colour from \
                     a picker, write \"#{red:02x}{green:02x}{blue:02x}\"",
                    field.name,
                    channels.max_element()
                ));
            }
        }
    });
    advice
}
