//! Collects what is logged, for the tests to judge.

use std::{fmt::Write, sync::Mutex};

use bevy::log::{
    Level,
    tracing::{Event, Subscriber, field::Field, subscriber},
    tracing_subscriber::{Layer, Registry, layer::Context, prelude::*},
};

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static OTHER_WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Collector;

impl<S: Subscriber> Layer<S> for Collector {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let list = match *event.metadata().level() {
            Level::ERROR => &ERRORS,
            Level::WARN if event.metadata().target().starts_with("bevy_material_fx") => &WARNINGS,
            Level::WARN => &OTHER_WARNINGS,
            _ => return,
        };
        let mut text = String::new();
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            write!(text, "{value:?} ").unwrap()
        });
        list.lock().unwrap().push(text);
    }
}

pub fn install() {
    subscriber::set_global_default(Registry::default().with(Collector)).unwrap();
}

pub fn take_errors() -> Vec<String> {
    std::mem::take(&mut ERRORS.lock().unwrap())
}

pub fn take_warnings() -> Vec<String> {
    std::mem::take(&mut WARNINGS.lock().unwrap())
}

/// Those of Bevy and its dependencies.
pub fn take_other_warnings() -> Vec<String> {
    std::mem::take(&mut OTHER_WARNINGS.lock().unwrap())
}

/// Asserts that there has been exactly one warning, and that it says each of these things.
#[track_caller]
pub fn expect_warning(parts: &[&str]) {
    let warnings = take_warnings();
    assert!(
        warnings.len() == 1 && parts.iter().all(|part| warnings[0].contains(part)),
        "expected one warning with {parts:?}, got {warnings:#?}"
    );
}
