//! Which settings have any effect, given the others in their group.

use crate::settings::{Settings, Value};

enum When {
    /// It is above 0, on, or has an image.
    Set,
    OneOf(&'static [&'static str]),
}

/// In this type of group, if this setting is so, these apply. An empty list means all the others.
type Rule = (&'static str, &'static str, When, &'static [&'static str]);

#[rustfmt::skip]
const RULES: &[Rule] = {
    use When::*;
    &[
        ("DissolveShape", "kind", OneOf(&["Sweep"]), &["direction", "world_space"]),
        ("DissolveShape", "kind", OneOf(&["GrowingSphere", "ShrinkingSphere"]), &["point"]),
        ("DissolveShape", "kind", OneOf(&["Sweep", "GrowingSphere", "ShrinkingSphere", "Texture"]), &["noise_amount"]),
        ("NoiseMap", "image", Set, &[]),
        ("Edge", "width", Set, &["contrast", "variation", "streaks"]),
        ("Scorch", "width", Set, &[]),
        ("Displacement", "reach", Set, &[]),
        ("Embers", "count", Set, &[]),
        ("CastLight", "intensity", Set, &[]),
        ("ForceFieldMaterial", "back_intensity", Set, &["back_color"]),
        ("Rim", "intensity", Set, &["width", "breakup"]),
        ("Contact", "intensity", Set, &[]),
        ("Border", "intensity", Set, &[]),
        ("Seam", "intensity", Set, &[]),
        ("Distortion", "strength", Set, &[]),
        ("Pattern", "kind", OneOf(&["Hexagons", "Grid", "ScanLines", "Energy", "Texture", "Lightning"]), &["size", "intensity", "color", "current"]),
        ("Pattern", "kind", OneOf(&["Hexagons", "Grid", "ScanLines", "Energy", "Lightning"]), &["line_width"]),
        ("Pattern", "kind", OneOf(&["Hexagons", "ScanLines", "Texture"]), &["speed"]),
        ("Pattern", "kind", OneOf(&["Hexagons"]), &["pulse"]),
        ("Damage", "cracks", Set, &["crack_size"]),
        ("Cutter", "shape", OneOf(&["Sphere", "Capsule", "Cone"]), &["radius"]),
        ("Cutter", "shape", OneOf(&["Capsule", "Cone"]), &["length"]),
        ("Cutter", "shape", OneOf(&["Box"]), &["size"]),
    ]
};

fn holds(when: &When, value: Option<Value>) -> bool {
    match (when, value) {
        (When::Set, Some(Value::Number(number))) => *number > 0.0,
        (When::Set, Some(Value::Count(count))) => *count > 0,
        (When::Set, Some(Value::Texture(image))) => image.is_some(),
        (When::OneOf(names), Some(Value::Choice(choice))) => {
            names.contains(&choice.options()[choice.chosen()])
        }
        _ => true,
    }
}

/// The indices of the settings to show. One that hides others comes first, so that it stays where it
/// is as they come and go.
pub(super) fn relevant(group: &mut dyn Settings) -> Vec<usize> {
    let (fields, type_name) = (group.fields(), group.type_name());
    let mut shown: Vec<_> = (0..fields.len()).collect();
    for (_, name, when, dependents) in RULES.iter().filter(|rule| rule.0 == type_name) {
        let Some(switch) = fields.iter().position(|field| field.name == *name) else {
            continue;
        };
        let depends = |index: &usize| {
            *index != switch && (dependents.is_empty() || dependents.contains(&fields[*index].name))
        };
        if (0..switch).any(|index| depends(&index)) {
            shown.sort_by_key(|&index| index != switch);
        }
        if !holds(when, group.value(switch)) {
            shown.retain(|index| !depends(index));
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        dissolve::{Cutter, DissolveStyle},
        force_field::ForceFieldMaterial,
    };

    fn names(group: &mut dyn Settings, found: &mut Vec<(&'static str, &'static str)>) {
        let type_name = group.type_name();
        group.for_each(&mut |field, value| {
            found.push((type_name, field.name));
            match value {
                Value::Group(inner) => names(inner, found),
                Value::Choice(choice) => {
                    found.extend(choice.options().iter().map(|it| (type_name, *it)))
                }
                _ => {}
            }
        });
    }

    #[test]
    fn every_rule_names_real_settings() {
        let mut found = Vec::new();
        names(&mut DissolveStyle::default(), &mut found);
        names(&mut ForceFieldMaterial::default(), &mut found);
        names(&mut Cutter::default(), &mut found);
        for (group, switch, when, dependents) in RULES {
            let options = if let When::OneOf(options) = when { *options } else { &[] };
            for name in dependents.iter().chain(options).chain([switch]) {
                assert!(found.contains(&(group, name)), "{group}.{name}");
            }
        }
    }
}
