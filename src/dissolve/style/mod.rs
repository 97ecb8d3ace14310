//! The look of a dissolve, as a game gives it.

mod drawn;
mod settings;
mod shape;
mod source;

pub(super) use settings::SCENERY_SIZE;
pub use settings::{Displacement, DissolveNoise, DissolveStyle, Edge, Interior, Scorch};
pub use shape::{Breakup, DissolveShape, MapProjection, Mapping, ShapeKind};
pub use source::StyleSource;
pub(super) use source::Styles;
