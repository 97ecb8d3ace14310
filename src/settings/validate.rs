//! Finds and mends values that are out of range.

use bevy::prelude::*;

use super::{
    description::{Field, Settings, Value},
    gradient::MAX_GRADIENT_COLORS,
};

/// The largest linear value of a colour channel. Dozens of layers this bright still fit in a
/// half-float render target.
pub(crate) const MAX_BRIGHTNESS: f32 = 1000.0;

/// A copy of `settings` that is safe to draw. `report` hears of each field that was not.
pub(crate) fn repaired<T: Settings + Clone>(settings: &T, report: &mut dyn FnMut(String)) -> T {
    let mut copy = settings.clone();
    repair(&mut copy, report);
    copy
}

/// Brings every field into range.
pub(crate) fn repair(settings: &mut dyn Settings, report: &mut dyn FnMut(String)) {
    let name = settings.type_name();
    repair_fields(settings, &mut |problem| report(format!("{name}.{problem}")));
}

fn repair_fields(settings: &mut dyn Settings, report: &mut dyn FnMut(String)) {
    settings.for_each(&mut |field, mut value| {
        if let Some(problem) = problem_with(field, &mut value) {
            report(problem);
        }
        let name = field.name;
        match value {
            Value::Group(group) => {
                repair_fields(group, &mut |problem| report(format!("{name}.{problem}")));
            }
            Value::List(list) => {
                for (index, item) in list.items().into_iter().enumerate() {
                    repair_fields(item, &mut |problem| {
                        report(format!("{name}[{index}].{problem}"))
                    });
                }
            }
            _ => {}
        }
    });
}

/// Brings one value into range, and says what was wrong with it.
pub(crate) fn problem_with(field: &Field, value: &mut Value) -> Option<String> {
    let (name, min, max) = (field.name, *field.range.start(), *field.range.end());
    let clamp_all = |numbers: &mut [f32]| clamp_numbers(numbers, min as f32, max as f32);
    let in_range = match value {
        Value::Number(number) => clamp_all(core::slice::from_mut(number)),
        Value::Vec2(vector) => clamp_all(vector.as_mut()),
        Value::Vec3(vector) => clamp_all(vector.as_mut()),
        Value::Count(count) => {
            let given = **count;
            **count = given.clamp(min as u32, max as u32);
            **count == given
        }
        Value::Color(color) => return clamp_colors(name, core::slice::from_mut(color)),
        Value::OptionalColor(color) => return clamp_colors(name, color.as_mut_slice()),
        Value::Gradient(colors) => {
            let given = colors.len();
            colors.resize(given.clamp(1, MAX_GRADIENT_COLORS), Color::WHITE);
            let length = (colors.len() != given)
                .then(|| format!("{name} must have from 1 to {MAX_GRADIENT_COLORS} colours"));
            return length.or(clamp_colors(name, colors));
        }
        Value::List(list) => {
            let excess = max as usize..list.items().len();
            excess.clone().rev().for_each(|index| list.remove_item(index));
            return (!excess.is_empty()).then(|| format!("{name} can hold at most {max}"));
        }
        Value::Flag(_) | Value::Texture(_) | Value::Choice(_) | Value::Group(_) => true,
    };
    (!in_range).then(|| format!("{name} must be from {min} to {max}"))
}

/// Returns whether they were all in range already. NaN becomes the allowed value nearest zero.
fn clamp_numbers(numbers: &mut [f32], min: f32, max: f32) -> bool {
    let in_range = numbers.iter().all(|number| (min..=max).contains(number));
    for number in numbers {
        *number = if number.is_nan() { 0.0 } else { *number }.clamp(min, max);
    }
    in_range
}

fn clamp_colors(name: &str, colors: &mut [Color]) -> Option<String> {
    let mut problem = None;
    for color in colors {
        let mut channels = color.to_linear().to_f32_array();
        let (rgb, alpha) = channels.split_at_mut(3);
        // Converting from another colour space can round a zero to just below it.
        for channel in rgb.iter_mut().filter(|channel| (-1e-4..0.0).contains(*channel)) {
            *channel = 0.0;
        }
        if !(clamp_numbers(rgb, 0.0, MAX_BRIGHTNESS) & clamp_numbers(alpha, 0.0, 1.0)) {
            *color = LinearRgba::from_f32_array(channels).into();
            problem = Some(format!(
                "{name} must have linear channels from 0 to {MAX_BRIGHTNESS} and alpha from 0 to 1"
            ));
        }
    }
    problem
}

/// Appends bits that are equal exactly when two settings of one type are, NaN included.
pub(crate) fn fingerprint(settings: &mut dyn Settings, bits: &mut Vec<u32>) {
    let color_bits = |color: &Color| color.to_linear().to_f32_array().map(f32::to_bits);
    settings.for_each(&mut |_, value| match value {
        Value::Number(number) => bits.push(number.to_bits()),
        Value::Count(count) => bits.push(*count),
        Value::Flag(flag) => bits.push(u32::from(*flag)),
        Value::Vec2(vector) => bits.extend(vector.to_array().map(f32::to_bits)),
        Value::Vec3(vector) => bits.extend(vector.to_array().map(f32::to_bits)),
        Value::Color(color) => bits.extend(color_bits(color)),
        Value::OptionalColor(color) => {
            bits.push(color.is_some().into());
            bits.extend(color.iter().flat_map(color_bits));
        }
        Value::Gradient(colors) => {
            bits.push(colors.len() as u32);
            bits.extend(colors.iter().flat_map(color_bits));
        }
        Value::Texture(image) => {
            let id = match image.as_ref().map(Handle::id) {
                None => u128::MAX,
                Some(AssetId::Index { index, .. }) => index.to_bits().into(),
                Some(AssetId::Uuid { uuid }) => uuid.as_u128(),
            };
            bits.extend(bytemuck::cast::<u128, [u32; 4]>(id));
        }
        Value::Choice(choice) => bits.push(choice.chosen() as u32),
        Value::Group(group) => fingerprint(group, bits),
        Value::List(list) => {
            let items = list.items();
            bits.push(items.len() as u32);
            items.into_iter().for_each(|item| fingerprint(item, bits));
        }
    });
}
