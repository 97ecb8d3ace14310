//! The macros that declare settings.
//!
//! Both pin the reflected type path to the crate root, because saved scenes name types by it.

/// Declares a struct of settings. A field reads `name: Type = default; min..=max "unit",` and
/// the part from the semicolon on is for numbers only.
macro_rules! settings {
    (
        $(#[doc = $type_doc:literal])+
        $(#[derive($($derive:ident),*)])?
        $(#[reflect($reflect:ident)])?
        $(#[require($require:ident)])?
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])+
            $field:ident: $type:ty = $default:expr $(; $min:literal..=$max:literal $unit:literal)?,
        )*}
    ) => {
        $(#[doc = $type_doc])+
        #[derive(Clone, Debug, PartialEq, bevy::reflect::Reflect $($(, $derive)*)?)]
        #[reflect(Default, Clone $(, $reflect)?)]
        $(#[require($require)])?
        #[type_path = "bevy_material_fx"]
        pub struct $name {$(
            $(#[doc = $doc])+
            #[doc = ""]
            $(#[doc = concat!(" Range: ", $min, " to ", $max, " ", $unit)])?
            #[doc = ""]
            #[doc = concat!(" Default: `", stringify!($default), "`")]
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::settings::Settings for $name {
            fn type_name(&self) -> &'static str {
                stringify!($name)
            }

            fn fields(&self) -> &'static [$crate::settings::Field] {
                const FIELDS: &[$crate::settings::Field] = &[$($crate::settings::Field {
                    name: stringify!($field),
                    description: concat!($($doc),+).trim_ascii_start(),
                    range: [$($min as f64,)? 0.0][0]..=[$($max as f64,)? 0.0][0],
                    unit: concat!($($unit)?),
                }),*];
                FIELDS
            }

            fn value(&mut self, index: usize) -> Option<$crate::settings::Value<'_>> {
                use $crate::settings::AsValue;
                let values = [$(&mut self.$field as &mut dyn AsValue),*];
                values.into_iter().nth(index).map(AsValue::as_value)
            }
        }

        impl $crate::settings::AsValue for $name {
            fn as_value(&mut self) -> $crate::settings::Value<'_> {
                $crate::settings::Value::Group(self)
            }
        }
    };
}

/// Declares an enum that a setting chooses from.
macro_rules! choice {
    (
        $(#[doc = $type_doc:literal])+
        pub enum $name:ident {$($(#[doc = $doc:literal])+ $variant:ident,)*}
    ) => {
        $(#[doc = $type_doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bevy::reflect::Reflect)]
        #[type_path = "bevy_material_fx"]
        #[non_exhaustive]
        pub enum $name {$($(#[doc = $doc])+ $variant,)*}

        impl $crate::settings::Choice for $name {
            fn type_name(&self) -> &'static str {
                stringify!($name)
            }

            fn options(&self) -> &'static [&'static str] {
                &[$(stringify!($variant)),*]
            }

            fn chosen(&self) -> usize {
                *self as usize
            }

            fn choose(&mut self, index: usize) {
                *self = [$(Self::$variant),*].get(index).copied().unwrap_or(*self);
            }
        }

        impl $crate::settings::AsValue for $name {
            fn as_value(&mut self) -> $crate::settings::Value<'_> {
                $crate::settings::Value::Choice(self)
            }
        }
    };
}

pub(crate) use choice;
pub(crate) use settings;
