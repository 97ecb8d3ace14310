//! The panel, driven by pointer events.

mod driver;
pub mod editing;
pub mod files;
pub mod hosting;
pub mod playing;
