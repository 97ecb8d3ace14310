//! A dissolve's progress over one ember lifetime: the past for embers that are shed, and the future
//! for embers that gather.

use bevy::math::UVec4;

use crate::dissolve::playback::Dissolve;

const KNOTS: usize = 16;
const STEPS_PER_LIFETIME: f32 = 14.0;
crate::shader_checks::same_in_shader!("embers.wesl": KNOTS, STEPS_PER_LIFETIME);

/// Knot 0 is now. The rest lie on a fixed grid of time, so that ages do not jitter as it moves.
pub(super) struct Timeline {
    knots: [f32; KNOTS],
    /// The steps since the grid last ticked.
    since_tick: f32,
}

impl Timeline {
    pub fn flat(progress: f32) -> Self {
        Self { knots: [progress; KNOTS], since_tick: 0.0 }
    }

    pub fn now(&self) -> f32 {
        self.knots[0]
    }

    /// Whether no ember can be alive.
    pub fn is_flat(&self) -> bool {
        self.knots.iter().all(|knot| *knot >= self.now())
    }

    /// Moves on by `lifetimes`, during which the progress went steadily to `progress`.
    pub fn record(&mut self, progress: f32, lifetimes: f32) {
        let (before, steps) =
            (self.now(), (lifetimes * STEPS_PER_LIFETIME).min(KNOTS as f32 + 1.0));
        self.since_tick += steps;
        while self.since_tick >= 1.0 {
            self.since_tick -= 1.0;
            self.knots.copy_within(1..KNOTS - 1, 2);
            self.knots[1] = progress + (before - progress) * self.since_tick / steps;
        }
        self.knots[0] = progress;
    }

    /// Moves on by `seconds`, and looks ahead.
    pub fn foresee(&mut self, dissolve: &Dissolve, seconds: f32, lifetime: f32) {
        let step = lifetime / STEPS_PER_LIFETIME;
        // Counting down, as the next tick draws nearer.
        self.since_tick = (self.since_tick - seconds / step).rem_euclid(1.0);
        self.knots = core::array::from_fn(|knot| match knot {
            0 => dissolve.progress(),
            _ => dissolve.progress_in((self.since_tick + knot as f32 - 1.0) * step),
        });
    }

    /// The knots in 16 bits each, and the steps from knot 0 to knot 1.
    pub fn packed(&self) -> ([UVec4; 2], f32) {
        let bits = |knot: usize| (self.knots[knot] * 65535.0).round() as u32;
        let texel = |first: usize| {
            UVec4::from(core::array::from_fn(|word| {
                bits(first + 2 * word) | bits(first + 2 * word + 1) << 16
            }))
        };
        ([texel(0), texel(8)], self.since_tick)
    }
}
