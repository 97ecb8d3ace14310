//! What every part of the plugin shares in a frame: its stages, whether it is awake, and warnings.

pub(crate) mod activity;
pub(crate) mod schedule;
pub(crate) mod warnings;

use bevy::prelude::*;

/// Present when the plugin was built into an app that has a renderer.
#[derive(Resource)]
pub(crate) struct Drawing;
