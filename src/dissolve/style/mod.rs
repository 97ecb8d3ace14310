//! The look of a dissolve, as a game gives it.

mod embers;
mod settings;
mod source;

pub use embers::{EmberKind, Embers};
pub(super) use settings::SCENERY_SIZE;
pub use settings::{
    Cut, Displacement, DissolveNoise, DissolveShape, DissolveStyle, Edge, Interior, Scorch,
    ShapeKind,
};
pub use source::StyleSource;
pub(super) use source::Styles;
