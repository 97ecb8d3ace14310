//! Reads RON into settings. Values are checked as they are read, so that errors have a line.

use core::fmt;

use bevy::{asset::AssetPath, prelude::*};
use ron::{Options, extensions::Extensions};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor},
};

use super::advice::{byte_colors, decimal_comma};
use super::format::{FORMAT_VERSION, MAX_PRESET_BYTES, PresetError, resolve_image_path};
use crate::settings::{Choice, Field, List, Settings, Value, problem_with};

/// A choice that files before this version leave out, because they always meant this option.
struct Migration {
    version: u32,
    look: &'static str,
    field: &'static str,
    option: &'static str,
}

const MIGRATIONS: &[Migration] =
    &[Migration { version: 2, look: "ForceFieldMaterial", field: "unit", option: "World" }];

/// Reads a preset whose texture paths are relative to `file`.
pub(crate) fn read<T: Settings + Default>(
    text: &str,
    file: &AssetPath<'static>,
    load: &mut dyn FnMut(AssetPath<'static>) -> Handle<Image>,
) -> Result<T, PresetError> {
    if text.len() > MAX_PRESET_BYTES {
        return Err(PresetError::TooLarge);
    }
    // RON ends a comment only at a line feed.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if text.trim().is_empty() {
        let cause =
            format!("the preset is empty; write (version: {FORMAT_VERSION}) for the default look");
        return Err(PresetError::Invalid { line: 1, column: 1, cause });
    }
    let mut settings = T::default();
    let group =
        Group { settings: &mut settings, textures: &mut Textures { file, load }, is_root: true };
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(32)
        .from_str_seed(&text, group)
        .map_err(|error| PresetError::Invalid {
            line: error.span.end.line,
            column: error.span.end.col,
            cause: (text.lines().nth(error.span.end.line.saturating_sub(1)))
                // An error of our own is about a value that was read whole.
                .filter(|_| !matches!(error.code, ron::Error::Message(_)))
                .and_then(decimal_comma)
                .unwrap_or_else(|| error.code.to_string()),
        })?;
    for advice in byte_colors(&mut settings) {
        warn!("{file}: {advice}");
    }
    Ok(settings)
}

struct Textures<'a> {
    file: &'a AssetPath<'static>,
    load: &'a mut dyn FnMut(AssetPath<'static>) -> Handle<Image>,
}

impl Textures<'_> {
    fn load<E: Error>(&mut self, path: &str) -> Result<Handle<Image>, E> {
        if path.trim().is_empty() {
            return Err(E::custom("the image path is empty; write None for no image"));
        }
        Ok((self.load)(resolve_image_path(self.file, path).map_err(E::custom)?))
    }
}

struct Group<'a, 'b> {
    settings: &'a mut dyn Settings,
    textures: &'a mut Textures<'b>,
    is_root: bool,
}

impl<'de> DeserializeSeed<'de> for Group<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_struct(self.settings.type_name(), &[], self)
    }
}

impl<'de> Visitor<'de> for Group<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the fields of {}", self.settings.type_name())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let fields = self.settings.fields();
        let mut names: Vec<_> = fields.iter().map(|field| field.name).collect();
        names.extend(self.is_root.then_some("version"));
        let mut seen = vec![false; names.len()];
        let mut version = 1;
        while let Some(index) = map.next_key_seed(OneOf("field", &names))? {
            if core::mem::replace(&mut seen[index], true) {
                return Err(A::Error::duplicate_field(names[index]));
            }
            match self.settings.value(index) {
                Some(value) => {
                    map.next_value_seed(Setting(&fields[index], value, self.textures))?
                }
                None => version = map.next_value_seed(Version)?,
            }
        }
        let look = self.settings.type_name();
        for migration in
            MIGRATIONS.iter().filter(|each| each.look == look && version < each.version)
        {
            if let Some(index) = names.iter().position(|name| *name == migration.field)
                && !seen[index]
                && let Some(Value::Choice(choice)) = self.settings.value(index)
                && let Some(option) =
                    choice.options().iter().position(|name| *name == migration.option)
            {
                choice.choose(option);
            }
        }
        Ok(())
    }
}

struct Version;

impl<'de> DeserializeSeed<'de> for Version {
    type Value = u32;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<u32, D::Error> {
        match u32::deserialize(deserializer)? {
            version @ 1..=FORMAT_VERSION => Ok(version),
            version => Err(D::Error::custom(format!(
                "this preset has version {version}, and the newest that this release of \
                 bevy_material_fx reads is {FORMAT_VERSION}"
            ))),
        }
    }
}

/// Reads an identifier as its index in a list of names.
struct OneOf<'a>(&'static str, &'a [&'static str]);

impl<'de> DeserializeSeed<'de> for OneOf<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for OneOf<'_> {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "one of {}", self.1.join(", "))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        let Self(kind, names) = self;
        names.iter().position(|known| *known == name).ok_or_else(|| {
            let names = names.join(", ");
            E::custom(format!("unknown {kind} `{name}`; expected one of {names}"))
        })
    }
}

/// Checks its value too, before the reader moves past the comma and on to the next line.
struct Setting<'a, 'b, 'c>(&'a Field, Value<'b>, &'a mut Textures<'c>);

impl<'de> DeserializeSeed<'de> for Setting<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let Self(field, mut value, textures) = self;
        match &mut value {
            Value::Number(number) => **number = f32::deserialize(from)?,
            Value::Count(count) => **count = whole_number(field, ron::Value::deserialize(from)?)?,
            Value::Flag(flag) => **flag = bool::deserialize(from)?,
            Value::Vec2(vector) => **vector = Vec2::deserialize(from)?,
            Value::Vec3(vector) => **vector = Vec3::deserialize(from)?,
            Value::Color(color) => **color = TypedColor::deserialize(from)?.0,
            Value::OptionalColor(color) => {
                **color = Option::<TypedColor>::deserialize(from)?.map(|color| color.0);
            }
            Value::Gradient(colors) => {
                let typed = Vec::<TypedColor>::deserialize(from)?;
                **colors = typed.into_iter().map(|color| color.0).collect();
            }
            Value::Texture(image) => {
                let path = Option::<String>::deserialize(from)?;
                **image = path.map(|path| textures.load(&path)).transpose()?;
            }
            Value::Choice(choice) => {
                from.deserialize_enum(choice.type_name(), choice.options(), Chosen(*choice))?;
            }
            Value::Group(settings) => {
                Group { settings: *settings, textures, is_root: false }.deserialize(from)?
            }
            Value::List(list) => from.deserialize_seq(Items(*list, textures))?,
        }
        problem_with(field, &mut value).map_or(Ok(()), |problem| Err(D::Error::custom(problem)))
    }
}

fn whole_number<E: Error>(field: &Field, value: ron::Value) -> Result<u32, E> {
    let Field { name, range, .. } = field;
    let number = value.into_rust().unwrap_or(f64::NAN);
    if number.fract() == 0.0 && range.contains(&number) {
        return Ok(number as u32);
    }
    Err(E::custom(format!(
        "{name} must be from {} to {}, and a whole number",
        range.start(),
        range.end()
    )))
}

struct Items<'a, 'b>(&'a mut dyn List, &'a mut Textures<'b>);

impl<'de> Visitor<'de> for Items<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a list of {}", self.0.default_item().type_name())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<(), A::Error> {
        while sequence.next_element_seed(Items(self.0, self.1))?.is_some() {}
        Ok(())
    }
}

/// Reads one more item.
impl<'de> DeserializeSeed<'de> for Items<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        Group { settings: self.0.push_default(), textures: self.1, is_root: false }
            .deserialize(from)
    }
}

struct Chosen<'a>(&'a mut dyn Choice);

impl<'de> Visitor<'de> for Chosen<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        OneOf("choice", self.0.options()).expecting(formatter)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<(), A::Error> {
        let (index, variant) = data.variant_seed(OneOf("choice", self.0.options()))?;
        self.0.choose(index);
        variant.unit_variant()
    }
}

/// A colour in any of the ways that a preset can spell one.
struct TypedColor(Color);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a colour's parts are numbers, or a hex string and a number")]
enum ColorPart {
    Number(f32),
    Hex(String),
}

impl<'de> Deserialize<'de> for TypedColor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColorVisitor).map(Self)
    }
}

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(
            r##"a colour: "#rrggbb", ("#rrggbb", brightness), or linear (r, g, b) or (r, g, b, a)"##,
        )
    }

    fn visit_str<E: Error>(self, hex: &str) -> Result<Color, E> {
        let color = Srgba::hex(hex.trim()).map(Color::from);
        color.map_err(|_| E::invalid_value(serde::de::Unexpected::Str(hex), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Color, A::Error> {
        use ColorPart::{Hex, Number};

        let mut parts = Vec::new();
        while let Some(part) = sequence.next_element()? {
            parts.push(part);
        }
        match parts[..] {
            [Number(r), Number(g), Number(b)] => Ok(Color::linear_rgb(r, g, b)),
            [Number(r), Number(g), Number(b), Number(a)] => Ok(Color::linear_rgba(r, g, b, a)),
            [Hex(ref hex), Number(brightness)] => {
                let color = self.visit_str::<A::Error>(hex)?.to_linear();
                Ok((color * brightness).with_alpha(color.alpha).into())
            }
            _ => Err(A::Error::invalid_value(serde::de::Unexpected::Seq, &self)),
        }
    }
}
