//! What one part needs in order to shed embers.

use std::sync::Arc;

use bevy::prelude::*;

use super::samples::Sample;
use crate::{
    dissolve::{looks::Look, playback::Dissolve},
    mask::{features::Features, rows::MeshRow},
    model::pose::Pose,
    particles::{CloudId, Particle},
};

#[derive(Resource, Default)]
pub(crate) struct Emitters {
    pub(super) all: Vec<Emitter>,
    /// Numbers their clouds.
    pub(super) made: u32,
}

pub(super) struct Source {
    /// It names the part.
    pub cloud: CloudId,
    pub root: Entity,
    pub look: Arc<Look>,
    pub features: Features,
    pub mesh: AssetId<Mesh>,
    pub samples: Arc<[Sample]>,
    /// This part's share of each layer's embers. The layers take the samples in turn.
    pub counts: Vec<usize>,
}

/// The part as it was last seen, since its last embers may be shed once it has been despawned.
#[derive(Default)]
pub(super) struct Seen {
    pub row: MeshRow,
    pub pose: Pose,
    /// The pose of the frame before.
    pub earlier: Pose,
    pub material: Option<Handle<StandardMaterial>>,
    pub is_visible: bool,
}

pub(super) struct Emitter {
    pub source: Source,
    pub seen: Seen,
    pub gathers: bool,
    /// When it last looked for births.
    pub progress: f32,
    pub played: f32,
    /// Where it started. What had gone by then sheds nothing, and what was there gathers nothing.
    pub start: f32,
    /// For each sample, how far the front has to get before it is worth another look. Masks change
    /// as limbs move and noise scrolls, so that is only an estimate. Infinite once it has been used.
    pub due: Vec<f32>,
    /// Whether it ran out of time before it had looked at all that were due.
    pub is_behind: bool,
    /// The next sample to have its estimate renewed.
    pub cursor: usize,
    /// This frame's, with the numbers of their layers.
    pub born: Vec<(usize, Particle)>,
}

impl Emitter {
    /// It also sheds for what went `since` that progress, while it was being made.
    pub fn new(source: Source, dissolve: &Dissolve, since: Option<f32>) -> Self {
        let (gathers, now) = (dissolve.is_gathering(), dissolve.progress());
        let progress = since.filter(|&then| !gathers && then < now).unwrap_or(now);
        Self {
            due: vec![f32::MIN; source.counts.iter().sum()],
            source,
            seen: default(),
            gathers,
            progress,
            played: dissolve.played(),
            start: progress,
            is_behind: false,
            cursor: 0,
            born: Vec::new(),
        }
    }

    /// Whether it can go on with this dissolve.
    pub fn suits(&self, dissolve: &Dissolve) -> bool {
        dissolve.is_gathering() == self.gathers && !dissolve.is_finished()
    }

    /// For a dissolve that has looped, or has been set back.
    pub fn start_over(&mut self, progress: f32) {
        self.due.fill(f32::MIN);
        (self.start, self.progress, self.is_behind) = (progress, progress, false);
    }
}
