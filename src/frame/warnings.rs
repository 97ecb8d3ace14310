//! Warnings that are logged once, however many frames or entities repeat their cause.

use std::sync::{Mutex, PoisonError};

use bevy::{platform::collections::HashSet, prelude::*};

use crate::settings::{Settings, repaired};

#[derive(Resource, Default)]
pub(crate) struct Warnings(Mutex<HashSet<String>>);

impl Warnings {
    pub fn once(&self, message: String) {
        self.once_for(message.clone(), || message);
    }

    /// For a message that has details, such as an entity, which differ between repeats.
    pub fn once_for(&self, cause: String, message: impl FnOnce() -> String) {
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.insert(cause) {
            warn!("{}", message());
        }
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    /// A copy of `settings` with every field in range.
    pub fn repaired<T: Settings + Clone>(&self, settings: &T) -> T {
        repaired(settings, &mut |problem| {
            self.once(format!("{problem}; using the nearest allowed value"));
        })
    }

    /// `value` if it is finite and not negative, else zero.
    pub fn amount(&self, field: &str, value: f32) -> f32 {
        if value.is_finite() && value >= 0.0 {
            return value;
        }
        self.once(format!("{field} must be finite and not negative; using 0"));
        0.0
    }

    /// `value` within 0 to 1. Games overshoot these as a matter of course, so only NaN warns.
    pub fn share(&self, field: &str, value: f32, fallback: f32) -> f32 {
        if value.is_nan() {
            self.once(format!("{field} is NaN; ignoring it"));
            return fallback;
        }
        value.clamp(0.0, 1.0)
    }

    /// `point`, if it is finite.
    pub fn point(&self, field: &str, point: Vec3) -> Option<Vec3> {
        if !point.is_finite() {
            self.once(format!("{field} is not finite; ignoring it"));
        }
        point.is_finite().then_some(point)
    }
}
