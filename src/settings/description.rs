//! The traits through which settings are listed and edited.

use core::ops::RangeInclusive;

use bevy::prelude::*;

/// A struct whose fields can be listed and edited by name.
pub trait Settings {
    /// The struct's name in Rust.
    fn type_name(&self) -> &'static str;

    /// Its fields, in order.
    fn fields(&self) -> &'static [Field];

    /// The value of `fields()[index]`.
    fn value(&mut self, index: usize) -> Option<Value<'_>>;

    /// Calls `visit` with each field and its value.
    fn for_each(&mut self, visit: &mut dyn FnMut(&'static Field, Value<'_>)) {
        for (index, field) in self.fields().iter().enumerate() {
            if let Some(value) = self.value(index) {
                visit(field, value);
            }
        }
    }
}

/// What is known about one setting.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    /// Its name in Rust and in preset files.
    pub name: &'static str,
    /// Its rustdoc.
    pub description: &'static str,
    /// The values allowed for a number, for each component of a vector, or for a list's length.
    pub range: RangeInclusive<f64>,
    /// What a number counts. Empty for factors, and for values that are not numbers.
    pub unit: &'static str,
}

/// One setting's value, borrowed for editing.
#[non_exhaustive]
pub enum Value<'a> {
    /// A real number.
    Number(&'a mut f32),
    /// A whole number.
    Count(&'a mut u32),
    /// On or off.
    Flag(&'a mut bool),
    /// Two numbers.
    Vec2(&'a mut Vec2),
    /// Three numbers.
    Vec3(&'a mut Vec3),
    /// A colour, which may be brighter than white.
    Color(&'a mut Color),
    /// A colour, or none.
    OptionalColor(&'a mut Option<Color>),
    /// Evenly spaced colours.
    Gradient(&'a mut Vec<Color>),
    /// An optional image.
    Texture(&'a mut Option<Handle<Image>>),
    /// One of a few names.
    Choice(&'a mut dyn Choice),
    /// More settings.
    Group(&'a mut dyn Settings),
    /// Any number of like groups, up to the end of the field's range.
    List(&'a mut dyn List),
}

/// A `Vec` of settings.
pub trait List {
    /// Its items, in order.
    fn items(&mut self) -> Vec<&mut dyn Settings>;

    /// An item at its defaults, which is not in the list.
    fn default_item(&self) -> Box<dyn Settings>;

    /// Appends an item at its defaults, and returns it.
    fn push_default(&mut self) -> &mut dyn Settings;

    /// Takes out the item at `index`, if there is one.
    fn remove_item(&mut self, index: usize);
}

impl<T: Settings + Default + 'static> List for Vec<T> {
    fn items(&mut self) -> Vec<&mut dyn Settings> {
        self.iter_mut().map(|item| item as &mut dyn Settings).collect()
    }

    fn default_item(&self) -> Box<dyn Settings> {
        Box::new(T::default())
    }

    fn push_default(&mut self) -> &mut dyn Settings {
        self.push_mut(T::default())
    }

    fn remove_item(&mut self, index: usize) {
        if index < self.len() {
            self.remove(index);
        }
    }
}

/// An enum without data.
pub trait Choice {
    /// The enum's name in Rust.
    fn type_name(&self) -> &'static str;

    /// The names of its variants.
    fn options(&self) -> &'static [&'static str];

    /// The index of this variant in `options()`.
    fn chosen(&self) -> usize;

    /// Becomes `options()[index]`, if there is one.
    fn choose(&mut self, index: usize);
}

/// A type that a setting can have.
pub(crate) trait AsValue {
    fn as_value(&mut self) -> Value<'_>;
}

impl<T: Settings + Default + 'static> AsValue for Vec<T> {
    fn as_value(&mut self) -> Value<'_> {
        Value::List(self)
    }
}

macro_rules! as_value {
    ($($type:ty => $variant:ident),*) => {$(
        impl AsValue for $type {
            fn as_value(&mut self) -> Value<'_> {
                Value::$variant(self)
            }
        }
    )*};
}

as_value!(
    f32 => Number, u32 => Count, bool => Flag, Vec2 => Vec2, Vec3 => Vec3, Color => Color,
    Option<Color> => OptionalColor, Vec<Color> => Gradient, Option<Handle<Image>> => Texture
);
