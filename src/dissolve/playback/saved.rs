//! A [`Dissolve`] as scenes hold it. These types are the format, so that the component's own fields
//! are free to change. A new field needs a default here, and any other change a new version.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::component::{self, Dissolve};
use crate::dissolve::style::StyleSource;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Dissolve", deny_unknown_fields)]
struct Saved {
    /// Release 0.1.0 wrote version 1 without saying so.
    #[serde(default, deserialize_with = "known_version")]
    version: u32,
    style: StyleSource,
    #[serde(with = "Origin")]
    origin: component::Origin,
    seed: Option<u32>,
    #[serde(default)]
    tint: Option<Color>,
    seconds: f32,
    delay: f32,
    easing: EaseFunction,
    #[serde(with = "Repeat")]
    repeat: component::Repeat,
    appears: bool,
    backwards: bool,
    paused: bool,
    finished: bool,
    despawns: bool,
    phase: f32,
    progress: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "component::Origin")]
enum Origin {
    FromStyle,
    World(Vec3),
    Local(Vec3),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "component::Repeat")]
enum Repeat {
    Once,
    Loop,
    PingPong,
}

/// It is read first, so that a newer scene fails here and not on one of its new fields.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!(
            "this Dissolve has format version {other}, and this release of bevy_material_fx reads \
             version {VERSION}"
        ))),
    }
}

impl Serialize for Dissolve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = Saved {
            version: VERSION,
            style: self.style.clone(),
            origin: self.origin,
            seed: self.seed,
            tint: self.tint,
            seconds: self.seconds,
            delay: self.delay,
            easing: self.easing,
            repeat: self.repeat,
            appears: self.appears,
            backwards: self.backwards,
            paused: self.paused,
            finished: self.finished,
            despawns: self.despawns,
            phase: self.phase,
            progress: self.progress,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Dissolve {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        Ok(Self {
            style: saved.style,
            origin: saved.origin,
            seed: saved.seed,
            tint: saved.tint,
            seconds: saved.seconds,
            delay: saved.delay,
            easing: saved.easing,
            repeat: saved.repeat,
            appears: saved.appears,
            backwards: saved.backwards,
            paused: saved.paused,
            finished: saved.finished,
            despawns: saved.despawns,
            phase: saved.phase,
            progress: saved.progress,
            ..default()
        })
    }
}
