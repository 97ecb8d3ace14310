//! The entities that draw embers. Each follows one part, and outlives it.

use std::sync::Arc;

use bevy::{
    camera::primitives::Aabb, ecs::entity::EntityHashSet, mesh::skinning::SkinnedMesh, prelude::*,
};

use super::{Embers, Shedding, timeline::Timeline};
use crate::{
    dissolve::{
        Dissolve, DissolveFinished, LengthUnit,
        clock::Waiting,
        hierarchy::{Model, Part},
        style_source::Styles,
        warm_up::Ticket,
    },
    instance::{InstanceRow, InstanceTable, RowKind},
};

// After a copy of the part's row.
const TIMELINE: usize = RowKind::Dissolve.lines();
const EMITTER: usize = TIMELINE + 2;
crate::shader_numbers::same_in_shader!("embers.wgsl": TIMELINE, EMITTER);

/// Gathering embers are already in flight when they start, and when they are called off.
const FADE_SECONDS: f32 = 0.15;

#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(in crate::dissolve) struct Emitter {
    /// `None` once it has let go, and only finishes the embers in flight.
    part: Option<Entity>,
    root: Entity,
    ticket: Arc<Ticket>,
    /// The style's count, and this part's share of it.
    counts: (u32, u32),
    gathers: bool,
    timeline: Timeline,
    opacity: f32,
    is_visible: bool,
    /// Its dissolve was still to start when it was made, and so can wait for it.
    holds_the_clock: bool,
    /// The last pose, for when the model is despawned.
    transform: GlobalTransform,
    joints: Vec<GlobalTransform>,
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
    emitters: Query<&Emitter>,
    parts: Query<&ViewVisibility>,
    mut waiting: ResMut<Waiting>,
) {
    for emitter in emitters.iter().filter(|emitter| !emitter.ticket.is_ready()) {
        if let Some(part) = emitter.part {
            let is_seen = parts.get(part).is_ok_and(|visibility| visibility.get());
            waiting.add(emitter.root, is_seen && emitter.holds_the_clock);
        }
    }
}

pub(super) fn despawn_spent(mut commands: Commands, emitters: Query<(Entity, &Emitter)>) {
    for (entity, _) in
        emitters.iter().filter(|(_, emitter)| emitter.part.is_none() && emitter.is_idle())
    {
        commands.entity(entity).try_despawn();
    }
}

impl Emitter {
    pub(super) fn new(
        (part, root): (Entity, Entity),
        dissolve: &Dissolve,
        ticket: Arc<Ticket>,
        counts: (u32, u32),
    ) -> Self {
        let gathers = dissolve.is_gathering();
        Self {
            part: Some(part),
            root,
            ticket,
            counts,
            gathers,
            timeline: Timeline::flat(dissolve.progress()),
            opacity: if gathers { 0.0 } else { 1.0 },
            is_visible: false,
            holds_the_clock: !dissolve.is_ready() && !dissolve.is_under_way(),
            transform: default(),
            joints: Vec::new(),
        }
    }

    fn is_idle(&self) -> bool {
        self.timeline.is_flat() || self.opacity <= 0.0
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
        model.style == self.ticket.derived.style
            && !self.ticket.derived.is_superseded()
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

    fn write(&self, row: u32, table: &mut InstanceTable) {
        let ([near, far], first_step) = self.timeline.packed();
        table.set(row, TIMELINE, near);
        table.set(row, TIMELINE + 1, far);
        table.set(
            row,
            EMITTER,
            [self.counts.1, first_step.to_bits(), self.opacity.to_bits(), self.gathers.into()],
        );
    }
}

/// Swaps the skin's joints for still copies, since the real ones may be despawned or move on.
fn freeze_joints(
    commands: &mut Commands,
    emitter: Entity,
    skin: &mut SkinnedMesh,
    pose: &[GlobalTransform],
) {
    for (joint, transform) in skin.joints.iter_mut().zip(pose) {
        *joint = commands.spawn((*transform, ChildOf(emitter))).id();
    }
}

pub(in crate::dissolve) fn follow_parts(
    mut commands: Commands,
    mut emitters: Query<(
        (Entity, &mut Emitter, &InstanceRow, Option<&mut SkinnedMesh>),
        (&mut GlobalTransform, &mut Aabb, &mut InheritedVisibility),
    )>,
    mut parts: Query<
        (&mut Shedding, (&Part, &InstanceRow, &InheritedVisibility, Option<&Aabb>)),
        Without<Emitter>,
    >,
    transforms: Query<&GlobalTransform, Without<Emitter>>,
    (models, styles): (Query<(&Model, &Dissolve)>, Styles),
    (mut table, time): (ResMut<InstanceTable>, Res<Time<Virtual>>),
    mut vanished: ResMut<JustVanished>,
) {
    let pose_of = |entity: Entity| transforms.get(entity).copied().unwrap_or_default();
    for ((entity, mut emitter, row, mut skin), (mut transform, mut bounds, mut visibility)) in
        &mut emitters
    {
        let style = styles.get(&emitter.ticket.derived.style);
        let embers = &style.embers;
        let lifetime = if embers.lifetime > 0.01 { embers.lifetime.min(60.0) } else { 0.01 };
        let has_ended =
            emitter.part.is_some() && !emitter.gathers && vanished.0.contains(&emitter.root);

        let followed = emitter.part.and_then(|source| {
            let (mut shedding, (part, part_row, part_visibility, part_bounds)) =
                parts.get_mut(source).ok().filter(|(by, _)| **by == Shedding::By(entity))?;
            let Some((model, dissolve)) =
                (models.get(part.root).ok()).filter(|(model, dissolve)| {
                    part.root == emitter.root && emitter.suits(model, dissolve, embers)
                })
            else {
                *shedding = Shedding::Wanted;
                return None;
            };
            for line in 0..TIMELINE {
                let texel = table.get(part_row.address, line);
                table.set(row.address, line, texel);
            }
            emitter.is_visible = part_visibility.get();
            emitter.transform = pose_of(source);
            emitter.joints.clear();
            emitter.joints.extend(skin.iter().flat_map(|skin| &skin.joints).copied().map(pose_of));

            let speed = embers.drift.length() * 1.5 + embers.turbulence * 2.0;
            let unit = if style.unit == LengthUnit::World { 1.0 } else { model.measure.size };
            let reach = unit * (speed * lifetime + embers.size * 8.0);
            bounds.set_if_neq(padded(part_bounds, &emitter.transform, reach));
            Some(dissolve)
        });
        if followed.is_none()
            && emitter.part.take().is_some()
            && let Some(skin) = &mut skin
        {
            freeze_joints(&mut commands, entity, skin, &emitter.joints);
        }

        if has_ended {
            emitter.timeline.record(1.0, time.delta_secs() / lifetime);
        } else {
            emitter.advance(followed, time.delta_secs(), lifetime);
        }
        // Every frame, because Bevy resets it when the frozen joints are added below it.
        transform.set_if_neq(emitter.transform);
        let is_drawn = emitter.is_visible && !emitter.is_idle();
        visibility.set_if_neq(if is_drawn {
            InheritedVisibility::VISIBLE
        } else {
            InheritedVisibility::HIDDEN
        });
        emitter.write(row.address, &mut table);
    }
    vanished.0.clear();
}

/// The part's bounds, grown by `reach` world units. A part without any is never culled.
fn padded(bounds: Option<&Aabb>, transform: &GlobalTransform, reach: f32) -> Aabb {
    let bounds =
        bounds.copied().unwrap_or(Aabb { center: Vec3A::ZERO, half_extents: Vec3A::splat(1e9) });
    let padding = Vec3A::from(reach / transform.scale().abs()).min(Vec3A::splat(1e9));
    Aabb { center: bounds.center, half_extents: bounds.half_extents + padding }
}
