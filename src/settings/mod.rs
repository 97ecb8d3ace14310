//! One description of each setting, from which come its rustdoc, default, validation, preset
//! syntax and inspector widget.

mod description;
mod gradient;
mod macros;
mod unit;
mod validate;

pub(crate) use description::AsValue;
pub use description::{Choice, Field, List, Settings, Value};
pub use gradient::MAX_GRADIENT_COLORS;
pub(crate) use gradient::gradient_roots;
pub(crate) use macros::{choice, settings};
pub use unit::LengthUnit;
#[cfg(feature = "inspector")]
pub(crate) use validate::MAX_BRIGHTNESS;
pub(crate) use validate::{fingerprint, problem_with, repair, repaired};
