//! Widgets for settings. Each returns whether the artist changed the value.

mod color;
mod form;
mod gradient;
mod image;
mod relevance;

pub use color::color_ui;
pub(super) use color::hue_ui;
pub(super) use form::Form;
pub use form::settings_ui;
pub use gradient::gradient_ui;
pub(super) use image::ImageShelf;
