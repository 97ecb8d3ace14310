//! One description of each setting, from which come its rustdoc, default, validation, preset
//! syntax and inspector widget.

mod description;
mod macros;
mod unit;
mod validate;

pub(crate) use description::AsValue;
pub use description::{Choice, Field, MAX_GRADIENT_COLORS, Settings, Value};
pub(crate) use macros::{choice, settings};
pub use unit::LengthUnit;
#[cfg(feature = "inspector")]
pub(crate) use validate::MAX_BRIGHTNESS;
pub(crate) use validate::{fingerprint, problem_with, repair, repaired};
