//! Finds the samples that the front has passed in one frame, and makes their particles.

use bevy::{mesh::morph::MorphAttributes, prelude::*};

use super::{
    emitter::{Emitter, Seen},
    paint::Paint,
    samples::Sample,
};
use crate::{
    dissolve::playback::Dissolve,
    mask::sample::{Mask, Place},
    model::pose::Pose,
    particles::{Embers, Particle},
    textures::read::random,
};

/// Every sample's estimate is renewed in this long.
const RENEWAL_SECONDS: f32 = 0.25;
/// A held edge sheds from this share of the surface behind it, as fast as a run of so many seconds.
const PREVIEW_BAND: f32 = 0.04;
const PREVIEW_SECONDS: f32 = 2.0;
/// In lengths a second. A surface that moves faster has been put somewhere else, and leaves no trail.
const MAX_SPEED: f32 = 200.0;

/// One frame of one emitter.
pub(super) struct Frame<'a> {
    pub mask: Mask<'a>,
    pub layers: &'a [Embers],
    pub paint: Paint<'a>,
    pub morphs: &'a [MorphAttributes],
    pub vertices: usize,
    /// `None` if it has just vanished.
    pub dissolve: Option<&'a Dissolve>,
    pub is_previewed: bool,
    pub now: f64,
    pub seconds: f32,
    /// The most samples to look at.
    pub budget: usize,
}

impl Frame<'_> {
    /// A sample in the rest pose. Blocks go whole, so there it is the middle of its block.
    fn rest_point(&self, sample: &Sample) -> Vec3 {
        if !self.mask.features.cut.has_blocks() {
            return sample.position;
        }
        let tiles = self.mask.tiles(sample.position);
        let offset = (self.mask.block_center(tiles) - tiles) / self.mask.frequency();
        sample.position + if offset.is_finite() { offset } else { Vec3::ZERO }
    }

    fn morphed(&self, sample: &Sample, point: Vec3, pose: &Pose) -> Vec3 {
        point + sample.morph_offset(pose, self.morphs, self.vertices)
    }

    fn in_world(&self, sample: &Sample, point: Vec3, pose: &Pose) -> Vec3 {
        sample.skinned(self.morphed(sample, point, pose), pose)
    }

    fn mask_of(&self, (sample, rest): (&Sample, Vec3), number: usize, pose: &Pose) -> f32 {
        let place = Place {
            tiles: self.mask.tiles(rest),
            world: self.in_world(sample, rest, pose),
            uv: sample.uv,
            normal: sample.normal / self.mask.mesh.rest_scale.max(Vec3::splat(1e-12)),
        };
        self.mask.value_at(place, random(number as u32).x).min(0.9999)
    }

    /// One that leaves the surface `delay` seconds from now, or that arrives then if it `gathers`.
    fn particle(
        &self,
        (sample, rest): (&Sample, Vec3),
        seed: u32,
        embers: &Embers,
        seen: &Seen,
        delay: f32,
        gathers: bool,
    ) -> Particle {
        let unit = seen.row.length_unit;
        let seed = seed.wrapping_add(seen.row.seed);
        let axes = seen.pose.joint(sample.joints[0].into()).matrix3;
        let normal = (axes.inverse().transpose() * sample.normal).normalize_or_zero();
        let mut particle = Particle {
            place: self.morphed(sample, rest, &seen.pose),
            joint: sample.joints[0].min(255) as u8,
            moment: self.now + f64::from(delay),
            normal,
            velocity: embers.thrown(normal, seed) * unit,
            unit,
            seed,
            color: if embers.takes_color { self.paint.at(sample) } else { Vec3::ONE },
        };
        if !gathers {
            let [now, earlier] =
                [&seen.pose, &seen.earlier].map(|pose| self.in_world(sample, rest, pose));
            let velocity = (now - earlier) / self.seconds;
            let velocity =
                if velocity.length() <= MAX_SPEED * unit { velocity } else { Vec3::ZERO };
            let displacement =
                if self.mask.features.displaces { self.mask.look.displacement } else { Vec3::ZERO };
            // A model that has vanished was last seen a frame ago.
            let since_seen = delay + if self.dissolve.is_none() { self.seconds } else { 0.0 };
            particle.place = now + velocity * since_seen + displacement * unit;
            particle.velocity += velocity * embers.inherit;
        }
        particle
    }
}

/// The seconds until an appearing surface reaches this mask value, if that is within `limit`.
fn arrival(dissolve: &Dissolve, mask: f32, limit: f32) -> f32 {
    (1..=12).fold(0.0, |seconds: f32, bit| {
        let later = seconds + limit * 0.5_f32.powi(bit);
        if dissolve.progress_in(later) > mask { later } else { seconds }
    })
}

impl Emitter {
    pub fn find_births(&mut self, frame: &Frame) {
        let progress = frame.dissolve.map_or(1.0, Dissolve::progress);
        let played = frame.dissolve.map_or(1.0, Dissolve::played);
        let has_turned = if self.gathers { played < self.played } else { progress < self.progress };
        self.played = played;
        if has_turned {
            self.start_over(progress);
        }
        let before = core::mem::replace(&mut self.progress, progress);
        let is_gathering = self.gathers && frame.dissolve.is_some_and(Dissolve::has_started);
        if progress != before || is_gathering || self.is_behind {
            if !self.is_behind {
                self.renew_estimates(frame);
            }
            self.pass_samples(frame, before);
        } else if frame.is_previewed && frame.dissolve.is_some_and(Dissolve::is_paused) {
            self.preview(frame);
        }
        if !self.seen.is_visible {
            self.born.clear();
        }
    }

    /// The numbers of the samples whose turn it is, if each has one in so many seconds.
    fn take_turns(&mut self, frame: &Frame, period: f32) -> impl Iterator<Item = usize> + use<> {
        let (first, total) = (self.cursor, self.due.len());
        let count = ((total as f32 * frame.seconds / period).ceil() as usize)
            .min(total)
            .min(frame.budget / 2);
        self.cursor = (first + count) % total.max(1);
        (first..first + count).map(move |number| number % total)
    }

    fn renew_estimates(&mut self, frame: &Frame) {
        for number in self.take_turns(frame, RENEWAL_SECONDS) {
            if self.due[number].is_finite() {
                self.due[number] = f32::MIN;
            }
        }
    }

    fn pass_samples(&mut self, frame: &Frame, before: f32) {
        let Self { source, seen, due, born, gathers, progress, start, .. } = self;
        // Gathering runs from 1 down to 0, so it is turned round.
        let sign = if *gathers { -1.0 } else { 1.0 };
        let (mut first, mut is_behind, total) = (0, false, due.len().max(1));
        for (layer, (embers, count)) in frame.layers.iter().zip(&source.counts).enumerate() {
            let ahead = frame.dissolve.filter(|_| *gathers);
            let front =
                sign * ahead.map_or(*progress, |dissolve| dissolve.progress_in(embers.lifetime));
            let own = due.iter_mut().enumerate().skip(first).take(*count);
            first += count;
            let mut budget = (frame.budget * count).div_ceil(total);
            for (number, due) in own.filter(|(_, due)| **due < front).take(budget) {
                budget -= 1;
                let sample = (&source.samples[number], frame.rest_point(&source.samples[number]));
                let mask = frame.mask_of(sample, number, &seen.pose);
                *due = sign * mask;
                if *due < front {
                    if *due >= sign * *start {
                        let delay = match ahead {
                            Some(dissolve) => arrival(dissolve, mask, embers.lifetime),
                            None => {
                                -frame.seconds
                                    * ((*progress - mask) / (*progress - before)).min(1.0)
                            }
                        };
                        born.push((
                            layer,
                            frame.particle(sample, number as u32, embers, seen, delay, *gathers),
                        ));
                    }
                    *due = f32::INFINITY;
                }
            }
            is_behind |= budget == 0 && *count > 0;
        }
        self.is_behind = is_behind;
    }

    /// Sheds from just behind an edge that stands still.
    fn preview(&mut self, frame: &Frame) {
        for number in self.take_turns(frame, PREVIEW_BAND * PREVIEW_SECONDS) {
            let sample = &self.source.samples[number];
            let sample = (sample, frame.rest_point(sample));
            let gone_by = self.progress - frame.mask_of(sample, number, &self.seen.pose);
            let mut ends = self.source.counts.iter().scan(0, |end, count| {
                *end += count;
                Some(*end)
            });
            if (0.0..PREVIEW_BAND).contains(&gone_by)
                && let Some(layer) = ends.position(|end| number < end)
                && let Some(embers) = frame.layers.get(layer)
            {
                let seed = number as u32 ^ (frame.now * 1e4) as u32;
                self.born
                    .push((layer, frame.particle(sample, seed, embers, &self.seen, 0.0, false)));
            }
        }
    }
}
