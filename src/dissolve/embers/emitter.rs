//! What draws one part's embers. It follows the part, and outlives it.
//!
//! An emitter is no entity, so a game's queries, picking and saved scenes never meet one.

use std::sync::Arc;

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
    render::Extract,
    tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool},
};

use super::{EmberBase, Embers, Shedding, timeline::Timeline};
use crate::{
    dissolve::{
        Dissolve, DissolveFinished, DissolveStyle,
        fit::MASK_LINES,
        hierarchy::{Model, Part},
        playback::clock::Waiting,
        style::Styles,
        warm_up::Ticket,
    },
    engine::{
        particles::{DrawnEmitter, EmitterDraws, Joint},
        sorting::Glows,
    },
    model::pose::Poses,
    table::{InstanceRow, InstanceTable},
};

// After a copy of the part's lines.
const TIMELINE: usize = MASK_LINES;
const EMITTER: usize = TIMELINE + 2;
crate::shader_numbers::same_in_shader!("embers.wgsl": TIMELINE, EMITTER);

/// Gathering embers are already in flight when they start, and when they are called off.
const FADE_SECONDS: f32 = 0.15;

/// Enough skeletons to be worth a task.
const EMITTERS_PER_TASK: usize = 64;

#[derive(Resource, Default)]
pub(in crate::dissolve) struct Emitters(pub(super) Vec<Emitter>);

pub(super) struct Emitter {
    pub source: Source,
    /// Cleared once it has let go of its part, and only finishes the embers in flight.
    pub is_following: bool,
    pub row: InstanceRow,
    pub ticket: Arc<Ticket>,
    pub samples: Handle<Mesh>,
    /// The style's count, and this part's share of it.
    counts: (u32, u32),
    gathers: bool,
    timeline: Timeline,
    opacity: f32,
    /// Its dissolve was still to start when it was made, and so can wait for it.
    holds_the_clock: bool,
    /// The part as it was last seen.
    pub placement: Placement,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub part: Entity,
    pub root: Entity,
}

#[derive(Default)]
pub(super) struct Placement {
    is_visible: bool,
    /// How far an ember can be from the part, in world units.
    reach: f32,
    /// For each joint, what takes the rest pose to the world. A rigid part has one.
    pub pose: Vec<Joint>,
    /// Around all that its embers can reach.
    pub bounds: Sphere,
    pub layers: RenderLayers,
    pub range: Option<VisibilityRange>,
}

/// The models that vanished this frame. Their last embers are still to shed, and they may have been
/// despawned already.
#[derive(Resource, Default)]
pub(in crate::dissolve) struct JustVanished(EntityHashSet);

pub(super) fn note_vanished(done: On<DissolveFinished>, mut vanished: ResMut<JustVanished>) {
    if done.vanished {
        vanished.0.insert(done.entity);
    }
}

/// So that the first dissolve of a game does not start without its embers.
pub(super) fn hold_for_emitters(
    emitters: Res<Emitters>,
    parts: Query<&ViewVisibility>,
    mut waiting: ResMut<Waiting>,
) {
    for emitter in emitters.0.iter().filter(|each| each.is_following && !each.ticket.is_ready()) {
        let is_seen = parts.get(emitter.source.part).is_ok_and(|visibility| visibility.get());
        waiting.add(emitter.source.root, is_seen && emitter.holds_the_clock);
    }
}

pub(super) fn drop_spent(mut emitters: ResMut<Emitters>, mut table: ResMut<InstanceTable>) {
    for spent in emitters.0.extract_if(.., |emitter| !emitter.is_following && emitter.is_idle()) {
        spent.row.free(&mut table);
    }
}

impl Emitter {
    pub fn new(
        source: Source,
        dissolve: &Dissolve,
        row: InstanceRow,
        ticket: Arc<Ticket>,
        samples: Handle<Mesh>,
        counts: (u32, u32),
    ) -> Self {
        let gathers = dissolve.is_gathering();
        Self {
            source,
            is_following: true,
            row,
            ticket,
            samples,
            counts,
            gathers,
            timeline: Timeline::flat(dissolve.progress()),
            opacity: if gathers { 0.0 } else { 1.0 },
            holds_the_clock: !dissolve.is_ready() && !dissolve.is_under_way(),
            placement: default(),
        }
    }

    fn is_idle(&self) -> bool {
        self.timeline.is_flat() || self.opacity <= 0.0
    }

    pub fn is_drawn(&self) -> bool {
        self.placement.is_visible && !self.is_idle()
    }

    /// Ends the embers in flight. A dissolve that plays on sheds new ones.
    pub fn clear(&mut self) {
        if self.gathers || !self.is_following {
            self.opacity = 0.0;
        }
        self.timeline = Timeline::flat(self.timeline.now());
    }

    /// Whether its embers are still the ones that this dissolve wants.
    fn suits(&self, model: &Model, dissolve: &Dissolve, embers: &Embers) -> bool {
        let (progress, before) = (dissolve.progress(), self.timeline.now());
        // Turning back would cut short the embers in flight.
        let turned = if self.gathers {
            progress > before
        } else {
            progress < before && !self.timeline.is_flat()
        };
        let derived = &self.ticket.derived;
        model.style == derived.style
            && !derived.is_superseded()
            && derived.source == EmberBase::id_for(embers.kind)
            && embers.count == self.counts.0
            && dissolve.is_gathering() == self.gathers
            && !dissolve.is_finished()
            && !turned
    }

    fn advance(&mut self, dissolve: Option<&Dissolve>, seconds: f32, lifetime: f32) {
        let progress = dissolve.map_or(self.timeline.now(), Dissolve::progress);
        match dissolve {
            Some(dissolve) if self.gathers => {
                if dissolve.is_ready() {
                    self.timeline.foresee(dissolve, seconds, lifetime);
                    self.opacity = (self.opacity + seconds / FADE_SECONDS).min(1.0);
                }
            }
            None if self.gathers => self.opacity -= seconds / FADE_SECONDS,
            _ if progress < self.timeline.now() => self.timeline = Timeline::flat(progress),
            _ => self.timeline.record(progress, seconds / lifetime),
        }
    }

    fn write(&self, table: &mut InstanceTable) {
        let (row, ([near, far], first_step)) = (self.row.address, self.timeline.packed());
        table.set(row, TIMELINE, near);
        table.set(row, TIMELINE + 1, far);
        table.set(
            row,
            EMITTER,
            [self.counts.1, first_step.to_bits(), self.opacity.to_bits(), self.gathers.into()],
        );
    }
}

#[derive(SystemParam)]
pub(in crate::dissolve) struct Placer<'w, 's> {
    parts: Query<
        'w,
        's,
        (
            &'static InheritedVisibility,
            &'static GlobalTransform,
            Option<&'static Aabb>,
            Option<&'static RenderLayers>,
            Option<&'static VisibilityRange>,
            Has<Disabled>,
        ),
    >,
    poses: Poses<'w, 's>,
}

impl Placer<'_, '_> {
    fn update(&self, placement: &mut Placement, part: Entity) {
        let Ok((visibility, transform, bounds, layers, range, is_disabled)) = self.parts.get(part)
        else {
            return;
        };
        placement.is_visible = visibility.get() && !is_disabled;
        let joints = self.poses.skins.get(part).map_or(1, |skin| skin.joints.len().max(1));
        let pose_of = self.poses.world_from_rest(part);
        placement.pose.clear();
        placement.pose.extend((0..joints).map(|joint| {
            let rows = Mat4::from(pose_of(joint).unwrap_or(transform.affine())).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis].map(Into::into)
        }));
        // A part without bounds is never culled.
        let radius = bounds.map_or(1e9, |bounds| transform.radius_vec3a(bounds.half_extents));
        let center = bounds.map_or(Vec3A::ZERO, |bounds| bounds.center);
        placement.bounds = Sphere {
            center: transform.affine().transform_point3a(center),
            radius: radius + placement.reach,
        };
        placement.layers = layers.cloned().unwrap_or_default();
        placement.range = range.cloned();
    }
}

fn lifetime(embers: &Embers) -> f32 {
    if embers.lifetime > 0.01 { embers.lifetime.min(60.0) } else { 0.01 }
}

/// How far an ember can get from the surface, in world units.
fn reach(style: &DissolveStyle, model_size: f32) -> f32 {
    let embers = &style.embers;
    let speed = embers.drift.length() * 1.5 + embers.turbulence * 2.0;
    let lengths = speed * lifetime(embers) + embers.size * 8.0 + style.displacement.greatest();
    // Also where a setting is negative or NaN.
    (lengths * style.unit.in_world_units(model_size)).max(0.0)
}

#[derive(SystemParam)]
pub(in crate::dissolve) struct Sources<'w, 's> {
    parts: Query<'w, 's, (&'static mut Shedding, &'static Part, &'static InstanceRow)>,
    models: Query<'w, 's, (&'static Model, &'static Dissolve)>,
}

impl Sources<'_, '_> {
    /// The row of the emitter's part, and its model. `None` if the emitter must let go.
    fn of(&mut self, emitter: &Emitter, embers: &Embers) -> Option<(u32, &Model, &Dissolve)> {
        let Source { part, root } = emitter.source;
        let (mut shedding, part, row) = (self.parts.get_mut(part).ok())
            .filter(|(by, ..)| emitter.is_following && **by == Shedding::By(emitter.row.address))?;
        let model = (self.models.get(root).ok()).filter(|(model, dissolve)| {
            part.root == root && emitter.suits(model, dissolve, embers)
        });
        if model.is_none() {
            *shedding = Shedding::Wanted;
        }
        model.map(|(model, dissolve)| (row.address, model, dissolve))
    }
}

pub(in crate::dissolve) fn follow_parts(
    mut emitters: ResMut<Emitters>,
    mut sources: Sources,
    placer: Placer,
    styles: Styles,
    mut table: ResMut<InstanceTable>,
    time: Res<Time<Virtual>>,
    mut vanished: ResMut<JustVanished>,
) {
    for emitter in &mut emitters.0 {
        let style = styles.get(&emitter.ticket.derived.style);
        let lifetime = lifetime(&style.embers);
        let has_ended =
            emitter.is_following && !emitter.gathers && vanished.0.contains(&emitter.source.root);

        let followed = sources.of(emitter, &style.embers);
        emitter.is_following = followed.is_some();
        if let Some((part_row, model, _)) = followed {
            for line in 0..MASK_LINES {
                let texel = table.get(part_row, line);
                table.set(emitter.row.address, line, texel);
            }
            emitter.placement.reach = reach(style, model.measure.size);
        }
        if has_ended {
            emitter.timeline.record(1.0, time.delta_secs() / lifetime);
        } else {
            emitter.advance(followed.map(|(.., dissolve)| dissolve), time.delta_secs(), lifetime);
        }
        emitter.write(&mut table);
    }
    vanished.0.clear();

    let tasks = ComputeTaskPool::get_or_init(TaskPool::default);
    emitters.0.par_chunk_map_mut(tasks, EMITTERS_PER_TASK, |_, emitters| {
        for emitter in emitters.iter_mut().filter(|emitter| emitter.is_following) {
            placer.update(&mut emitter.placement, emitter.source.part);
        }
    });
}

pub(super) fn extract(
    emitters: Extract<Res<Emitters>>,
    mut draws: ResMut<EmitterDraws>,
    mut glows: ResMut<Glows>,
) {
    for emitter in emitters.0.iter().filter(|emitter| emitter.is_drawn()) {
        let Placement { pose, bounds, layers, range, .. } = &emitter.placement;
        let drawn = DrawnEmitter {
            row: emitter.row.address,
            material: emitter.ticket.derived.handle.id(),
            mesh: emitter.samples.id(),
            bounds: *bounds,
            layers: layers.clone(),
            range: range.clone(),
        };
        draws.add(drawn, pose, &mut glows);
    }
}
