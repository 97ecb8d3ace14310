//! The look of a dissolve, as a game gives it.

mod embers;
mod saved;
mod settings;
mod shared;
mod source;

pub use embers::{EmberKind, Embers};
pub(super) use settings::SCENERY_SIZE;
pub use settings::{
    Cut, Displacement, DissolveNoise, DissolveShape, DissolveStyle, Edge, Interior, LengthUnit,
    Scorch, ShapeKind,
};
pub(super) use shared::{SharedStyles, Styles, drop_unused_styles};
pub use source::StyleSource;
