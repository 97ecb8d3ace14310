//! What draws one part's embers. It follows the part, and outlives it.
//!
//! An emitter is no entity, so a game's queries, picking and saved scenes never meet one.

use std::sync::Arc;

use bevy::{
    camera::{
        primitives::Sphere,
        visibility::{RenderLayers, VisibilityRange},
    },
    math::Affine3A,
    prelude::*,
    render::Extract,
};

use super::{material::EmberMaterial, row::EmitterRow, timeline::Timeline};
use crate::{
    dissolve::{looks::Look, playback::Dissolve},
    engine::{
        companions::list::{Companion, CompanionKind, Companions, Piece},
        sorting::Glows,
    },
    table::{InstanceTable, Row},
};

/// Gathering embers are already in flight when they start, and when they are called off.
const FADE_SECONDS: f32 = 0.15;

#[derive(Resource, Default)]
pub(crate) struct Emitters(pub(super) Vec<Emitter>);

pub(super) struct Emitter {
    pub source: Source,
    /// Cleared once it has let go of its part, and only finishes the embers in flight.
    pub is_following: bool,
    pub row: Row<EmitterRow>,
    pub material: Handle<EmberMaterial>,
    pub is_compiled: bool,
    pub samples: Handle<Mesh>,
    /// This part's share of the model's embers.
    count: u32,
    pub gathers: bool,
    pub timeline: Timeline,
    opacity: f32,
    /// The part as it was last seen.
    pub placement: Placement,
}

pub(super) struct Source {
    pub part: Entity,
    pub root: Entity,
    pub look: Arc<Look>,
}

#[derive(Default)]
pub(super) struct Placement {
    pub is_visible: bool,
    /// How far an ember can be from the part, in world units.
    pub reach: f32,
    /// For each joint, what takes the rest pose to the world. A rigid part has one.
    pub pose: Vec<Affine3A>,
    /// Around all that its embers can reach.
    pub bounds: Sphere,
    pub layers: RenderLayers,
    pub range: Option<VisibilityRange>,
}

pub(crate) fn drop_spent(mut emitters: ResMut<Emitters>, mut table: ResMut<InstanceTable>) {
    for spent in emitters.0.extract_if(.., |emitter| !emitter.is_following && emitter.is_idle()) {
        table.free(spent.row);
    }
}

impl Emitter {
    pub fn new(
        source: Source,
        dissolve: &Dissolve,
        row: Row<EmitterRow>,
        material: Handle<EmberMaterial>,
        samples: Handle<Mesh>,
        count: u32,
    ) -> Self {
        let gathers = dissolve.is_gathering();
        Self {
            source,
            is_following: true,
            row,
            material,
            is_compiled: false,
            samples,
            count,
            gathers,
            timeline: Timeline::flat(dissolve.progress()),
            opacity: if gathers { 0.0 } else { 1.0 },
            placement: default(),
        }
    }

    /// Has it also shed for what went since this progress, while it was being made.
    pub fn catch_up_from(&mut self, progress: Option<f32>) {
        if let Some(progress) = progress.filter(|&then| !self.gathers && then < self.timeline.now())
        {
            self.timeline = Timeline::flat(progress);
        }
    }

    fn is_idle(&self) -> bool {
        self.timeline.is_flat() || self.opacity <= 0.0
    }

    pub fn is_drawn(&self) -> bool {
        self.is_compiled && self.placement.is_visible && !self.is_idle()
    }

    /// Ends the embers in flight. A dissolve that plays on sheds new ones.
    pub fn clear(&mut self) {
        if self.gathers || !self.is_following {
            self.opacity = 0.0;
        }
        self.timeline = Timeline::flat(self.timeline.now());
    }

    /// Whether it can go on with this dissolve.
    pub fn suits(&self, dissolve: &Dissolve) -> bool {
        let (progress, before) = (dissolve.progress(), self.timeline.now());
        // Turning back would cut short the embers in flight.
        let turned = if self.gathers {
            progress > before
        } else {
            progress < before && !self.timeline.is_flat()
        };
        dissolve.is_gathering() == self.gathers && !dissolve.is_finished() && !turned
    }

    pub fn advance(&mut self, dissolve: Option<&Dissolve>, seconds: f32, lifetime: f32) {
        let progress = dissolve.map_or(self.timeline.now(), Dissolve::progress);
        match dissolve {
            Some(dissolve) if self.gathers => {
                if dissolve.has_started() {
                    self.timeline.foresee(dissolve, seconds, lifetime);
                    self.opacity = (self.opacity + seconds / FADE_SECONDS).min(1.0);
                }
            }
            None if self.gathers => self.opacity -= seconds / FADE_SECONDS,
            _ if progress < self.timeline.now() => self.timeline = Timeline::flat(progress),
            _ => self.timeline.record(progress, seconds / lifetime),
        }
    }

    pub fn write(&self, table: &mut InstanceTable) {
        let (timeline, first_step) = self.timeline.packed();
        table.set(self.row, EmitterRow::timeline, timeline);
        table.set(self.row, EmitterRow::count, self.count);
        table.set(self.row, EmitterRow::first_step, first_step);
        table.set(self.row, EmitterRow::opacity, self.opacity);
        table.set(self.row, EmitterRow::gathers, self.gathers.into());
    }
}

pub(super) fn extract(
    emitters: Extract<Res<Emitters>>,
    mut companions: ResMut<Companions>,
    mut glows: ResMut<Glows>,
) {
    for emitter in emitters.0.iter().filter(|emitter| emitter.is_drawn()) {
        let Placement { pose, bounds, layers, range, .. } = &emitter.placement;
        let joints = companions.add_poses(pose.iter().copied());
        companions.add_piece(Piece {
            mesh: emitter.samples.id(),
            vertex_data: None,
            joints,
            extras: 0,
            mask_row: 0,
            is_mirrored: false,
            bounds: *bounds,
            layers: layers.clone(),
            range: range.clone().map(|range| (range, bounds.center)),
        });
        let companion = Companion {
            kind: CompanionKind::Particles,
            row: emitter.row.address(),
            material: emitter.material.id().untyped(),
            center: bounds.center.into(),
            radius: bounds.radius,
            depth_bias: 0.0,
        };
        companions.add(companion, &mut glows);
    }
}
