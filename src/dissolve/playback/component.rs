//! The `Dissolve` component: what a game asks for, and where it has got to.

use bevy::prelude::*;

use crate::{dissolve::style::StyleSource, frame::warnings::Warnings};

/// Dissolves this entity's mesh and every mesh below it, including those that arrive later.
///
/// Force fields below it dissolve too, and lights fade. Each mesh keeps its own material handle and look. Remove the component to bring them back.
/// Inserting a new `vanish` or `appear` half-way carries on from the current progress.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn kill(mut commands: Commands, enemy: Entity) {
///     let burn = Dissolve::vanish(1.5).with_style(DissolveStyle::burn());
///     commands.entity(enemy).insert(burn.then_despawn());
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Default, Clone, Serialize, Deserialize)]
#[type_path = "bevy_material_fx"]
pub struct Dissolve {
    pub(crate) style: StyleSource,
    pub(crate) origin: Origin,
    pub(crate) seed: Option<u32>,
    pub(super) tint: Option<Color>,
    pub(super) seconds: f32,
    /// What is left of the delay.
    pub(super) delay: f32,
    pub(super) easing: EaseFunction,
    pub(super) repeat: Repeat,
    pub(super) appears: bool,
    pub(super) backwards: bool,
    pub(super) paused: bool,
    pub(super) finished: bool,
    pub(super) despawns: bool,
    /// Time through the run, from 0 to 1, before easing.
    pub(super) phase: f32,
    pub(super) progress: f32,
    /// It is past the moment at which it can be held.
    pub(super) has_started: bool,
    /// The last answer of [`MaterialFxReadiness`](crate::MaterialFxReadiness), for the game to read.
    pub(super) is_ready: bool,
}

#[cfg(feature = "inspector")]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Timing {
    pub seconds: f32,
    pub easing: EaseFunction,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Repeat {
    Once,
    Loop,
    PingPong,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    FromStyle,
    /// As given. It becomes `Local` as soon as the entity's transform is known.
    World(Vec3),
    Local(Vec3),
}

/// A dissolve has reached its end. One that loops, or is paused, has none.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// App::new().add_observer(|done: On<DissolveFinished>| info!("{} is gone", done.entity));
/// ```
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DissolveFinished {
    /// The entity with the [`Dissolve`].
    pub entity: Entity,
    /// Whether it ended gone. If it ended whole, its `Dissolve` has been removed.
    pub vanished: bool,
}

/// Holds the [`Dissolve`] beside it at this progress, so that an `AnimationClip` can drive it.
///
/// ```
/// # use bevy::{animation::{AnimationTargetId, animated_field}, prelude::*};
/// # use bevy_material_fx::prelude::*;
/// fn flicker_out(clip: &mut AnimationClip, ghost: AnimationTargetId) {
///     let keys = [(0.0, 0.0), (0.4, 0.6), (0.7, 0.3), (1.5, 1.0)];
///     let curve = AnimatableKeyframeCurve::new(keys).expect("there are two keys or more");
///     clip.add_curve_to_target(ghost, AnimatableCurve::new(animated_field!(DissolveProgress::0), curve));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(Dissolve = Dissolve::at(0.0))]
#[type_path = "bevy_material_fx"]
pub struct DissolveProgress(pub f32);

/// Leaves this entity, and all below it, out of a [`Dissolve`] or [`Cuttable`](crate::Cuttable)
/// above it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct NoDissolve;

impl Default for Dissolve {
    /// Vanishes in one second.
    fn default() -> Self {
        Self::vanish(1.0)
    }
}

impl Dissolve {
    /// Goes from whole to gone. The entity then stays, hidden and costing no draw.
    pub fn vanish(seconds: f32) -> Self {
        Self {
            style: StyleSource::default(),
            origin: Origin::FromStyle,
            seed: None,
            tint: None,
            seconds,
            delay: 0.0,
            easing: EaseFunction::Linear,
            repeat: Repeat::Once,
            appears: false,
            backwards: false,
            paused: false,
            finished: false,
            despawns: false,
            phase: 0.0,
            progress: 0.0,
            has_started: false,
            is_ready: false,
        }
    }

    /// Goes from gone to whole, and then removes itself.
    pub fn appear(seconds: f32) -> Self {
        Self { appears: true, progress: 1.0, ..Self::vanish(seconds) }
    }

    /// Holds at `progress`, for the game to drive with [`set_progress`](Self::set_progress).
    pub fn at(progress: f32) -> Self {
        let mut held = Self { paused: true, ..default() };
        held.set_progress(progress);
        held
    }

    /// Compiles the shaders that this model needs in order to dissolve, and changes nothing on
    /// screen. Put it on a hidden copy during a loading screen, with the game's camera and lights
    /// in place, and wait for [`is_ready`](Self::is_ready).
    pub fn warm_up() -> Self {
        Self::at(0.0)
    }

    /// Sets the look, from a [`DissolveStyle`](crate::DissolveStyle) or a handle to one.
    pub fn with_style(self, style: impl Into<StyleSource>) -> Self {
        Self { style: style.into(), ..self }
    }

    /// Sets the pace. The default is linear.
    pub fn with_easing(mut self, easing: EaseFunction) -> Self {
        self.easing = easing;
        self.set_progress(self.progress);
        self
    }

    /// Waits this many seconds before it starts.
    pub fn with_delay(self, seconds: f32) -> Self {
        Self { delay: seconds, ..self }
    }

    /// Spreads from a point in world space, such as where a shot landed, whatever the style's
    /// shape. A shrinking sphere shrinks to it. The point then moves with the entity.
    pub fn with_origin(self, world_point: Vec3) -> Self {
        Self { origin: Origin::World(world_point), ..self }
    }

    /// Fixes which part of the noise is used. Otherwise each entity gets its own.
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Recolours the edge, the interior's glow and the embers, and keeps their brightness. It takes
    /// the place of the style's own tint. Models in any number of tints still share a draw.
    pub fn with_tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: Some(tint.into()), ..self }
    }

    /// Starts over each time it ends.
    pub fn looping(self) -> Self {
        Self { repeat: Repeat::Loop, ..self }
    }

    /// Turns round each time it ends.
    pub fn ping_pong(self) -> Self {
        Self { repeat: Repeat::PingPong, ..self }
    }

    /// Despawns the entity once it has vanished, after [`DissolveFinished`].
    pub fn then_despawn(self) -> Self {
        Self { despawns: true, ..self }
    }

    /// The share of the surface that is gone, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.progress.is_nan() { 0.0 } else { self.progress }
    }

    /// Jumps to `progress`. Unless it is paused, it plays on from there.
    pub fn set_progress(&mut self, progress: f32) {
        // NaN is kept, so that the next frame can warn of it.
        self.progress = progress.clamp(0.0, 1.0);
        let eased = if self.appears { 1.0 - self.progress() } else { self.progress() };
        self.phase = if self.easing == EaseFunction::Linear || eased == 0.0 || eased == 1.0 {
            eased
        } else {
            (1..=20).fold(0.0, |phase: f32, bit| {
                let further = phase + 0.5_f32.powi(bit);
                if self.easing.sample_clamped(further) <= eased { further } else { phase }
            })
        };
        self.finished &= self.progress == 1.0;
    }

    /// What [`with_tint`](Self::with_tint) or [`set_tint`](Self::set_tint) gave it.
    pub fn tint(&self) -> Option<Color> {
        self.tint
    }

    /// Changes the tint, or with `None` goes back to the style's colours.
    pub fn set_tint(&mut self, tint: impl Into<Option<Color>>) {
        self.tint = tint.into();
    }

    /// Turns round where it is, with no jump. On a vanished entity, this brings it back.
    pub fn reverse(&mut self) {
        self.backwards = !self.backwards;
        self.finished = false;
    }

    /// Holds it where it is.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Plays on. One made with [`at`](Self::at) takes a second for the whole way.
    pub fn resume(&mut self) {
        self.paused = false;
    }

    /// Whether it is held, by [`pause`](Self::pause) or [`at`](Self::at).
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether it has played to the end and vanished.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether its shaders and textures are ready. If a camera sees the entity, its start waits for
    /// that, for at most [`max_wait`](crate::MaterialFxPlugin::max_wait).
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// With the look and pace of `other`, and its own playback.
    #[cfg(feature = "inspector")]
    pub(crate) fn looking_like(self, other: &Self) -> Self {
        let Self { origin, seed, tint, .. } = *other;
        Self { origin, seed, tint, ..self }
            .with_timing(other.timing())
            .with_style(other.style.clone())
    }

    #[cfg(feature = "inspector")]
    pub(crate) fn timing(&self) -> Timing {
        Timing { seconds: self.seconds, easing: self.easing, repeat: self.repeat }
    }

    #[cfg(feature = "inspector")]
    pub(crate) fn with_timing(self, Timing { seconds, easing, repeat }: Timing) -> Self {
        Self { seconds, repeat, ..self }.with_easing(easing)
    }

    pub(crate) fn has_origin(&self) -> bool {
        self.origin != Origin::FromStyle
    }

    pub(crate) fn has_started(&self) -> bool {
        self.has_started
    }

    pub(crate) fn is_playing(&self) -> bool {
        !self.paused && !self.finished
    }

    /// Whether it is playing towards whole.
    pub(crate) fn is_gathering(&self) -> bool {
        self.is_playing() && self.appears != self.backwards
    }

    /// How much of this leg has been played. Unlike the progress, no easing makes it turn back.
    pub(crate) fn played(&self) -> f32 {
        if self.backwards { 1.0 - self.phase } else { self.phase }
    }

    /// The progress this many seconds from now, up to the end of this leg.
    pub(crate) fn progress_in(&self, seconds: f32) -> f32 {
        self.progress_at(self.phase + self.phase_step((seconds - self.delay).max(0.0)))
    }

    fn phase_step(&self, seconds: f32) -> f32 {
        let step = if self.seconds > 0.0 { seconds / self.seconds } else { 1.0 };
        if self.backwards { -step } else { step }
    }

    fn progress_at(&self, phase: f32) -> f32 {
        let phase = phase.clamp(0.0, 1.0);
        let eased = self.easing.sample_clamped(phase);
        let is_end = phase == 0.0 || phase == 1.0;
        let eased = if is_end || eased.is_nan() { phase } else { eased.clamp(0.0, 1.0) };
        if self.appears { 1.0 - eased } else { eased }
    }

    pub(crate) fn repair(&mut self, warnings: &Warnings) {
        self.progress = warnings.share("Dissolve's progress", self.progress, 0.0);
        self.seconds = warnings.amount("Dissolve's seconds", self.seconds);
        self.delay = warnings.amount("Dissolve's delay", self.delay);
    }

    pub(crate) fn needs_repair(&self) -> bool {
        !(self.progress + self.seconds + self.delay).is_finite()
            || self.seconds.min(self.delay) < 0.0
    }

    /// Plays for `seconds`, and returns whether that finished the run.
    pub(crate) fn advance(&mut self, seconds: f32) -> bool {
        let waited = seconds.min(self.delay);
        self.delay -= waited;
        if self.delay > 0.0 {
            return false;
        }
        let phase = self.phase + self.phase_step(seconds - waited).clamp(-1e6, 1e6);
        let at_end = if self.backwards { phase <= 0.0 } else { phase >= 1.0 };
        self.phase = match self.repeat {
            _ if !at_end => phase,
            Repeat::Once => {
                self.finished = true;
                phase.clamp(0.0, 1.0)
            }
            Repeat::Loop => phase.rem_euclid(1.0),
            Repeat::PingPong => {
                let folded = phase.rem_euclid(2.0);
                let on_return = folded >= 1.0;
                self.backwards ^= on_return || folded == 0.0;
                if on_return { 2.0 - folded } else { folded }
            }
        };
        self.progress = self.progress_at(self.phase);
        self.finished
    }
}
