//! Keeps each emitter in step with its part: its pose, its mask and its progress.

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
    tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool},
};

use super::{
    emitter::{Emitter, Emitters, Placement},
    row::EmitterRow,
    shedding::{Shedding, Supply},
};
use crate::{
    dissolve::{
        meshes::members::Part,
        playback::{Dissolve, DissolveFinished},
        style::{DissolveStyle, Embers, Styles},
    },
    mask::rows::MeshRow,
    model::pose::Poses,
    table::{InstanceRow, InstanceTable, Row},
};

/// Enough skeletons to be worth a task.
const EMITTERS_PER_TASK: usize = 64;

/// The models that vanished this frame. Their last embers are still to shed, and they may have been
/// despawned already.
#[derive(Resource, Default)]
pub(crate) struct JustVanished(EntityHashSet);

pub(super) fn note_vanished(done: On<DissolveFinished>, mut vanished: ResMut<JustVanished>) {
    if done.vanished {
        vanished.0.insert(done.entity);
    }
}

#[derive(SystemParam)]
pub(crate) struct Placer<'w, 's> {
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
        self.poses.joints(part, &mut placement.pose);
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

/// How far an ember can get from the surface, in the style's lengths.
fn reach(style: &DissolveStyle) -> f32 {
    let embers = &style.embers;
    let speed = embers.drift.length() * 1.5 + embers.turbulence * 2.0;
    let lengths = speed * lifetime(embers) + embers.size * 8.0 + style.displacement.greatest();
    // Also where a setting is negative or NaN.
    lengths.max(0.0)
}

#[derive(SystemParam)]
pub(crate) struct Sources<'w, 's> {
    parts: Query<'w, 's, (&'static mut Shedding, &'static Part, &'static InstanceRow)>,
    dissolves: Query<'w, 's, &'static Dissolve>,
}

impl Sources<'_, '_> {
    /// The row of the emitter's part, and its dissolve. `None` if the emitter must let go.
    fn of(&mut self, emitter: &Emitter) -> Option<(Row<MeshRow>, &Dissolve)> {
        let (mut shedding, part, row) = self.parts.get_mut(emitter.source.part).ok()?;
        if !emitter.is_following || shedding.emitter != Supply::Present(emitter.row.address()) {
            return None;
        }
        let dissolve = self.dissolves.get(part.root).ok();
        let dissolve =
            dissolve.filter(|dissolve| part.root == emitter.source.root && emitter.suits(dissolve));
        let followed = row.get().zip(dissolve);
        if followed.is_none() {
            shedding.emitter = Supply::Wanted { since: None };
        }
        followed
    }
}

pub(crate) fn follow_parts(
    mut emitters: ResMut<Emitters>,
    mut sources: Sources,
    placer: Placer,
    styles: Styles,
    mut table: ResMut<InstanceTable>,
    time: Res<Time<Virtual>>,
    mut vanished: ResMut<JustVanished>,
) {
    for emitter in &mut emitters.0 {
        let style = styles.get(&emitter.source.look.style);
        let lifetime = lifetime(&style.embers);
        let has_ended =
            emitter.is_following && !emitter.gathers && vanished.0.contains(&emitter.source.root);

        let followed = sources.of(emitter);
        emitter.is_following = followed.is_some();
        if let Some((row, _)) = followed {
            let mesh = MeshRow { look: emitter.source.look.row.address(), ..table.read(row) };
            table.set(emitter.row, EmitterRow::mesh, mesh);
            emitter.placement.reach = reach(style) * mesh.length_unit;
        }
        if has_ended {
            emitter.timeline.record(1.0, time.delta_secs() / lifetime);
        } else {
            emitter.advance(followed.map(|(_, dissolve)| dissolve), time.delta_secs(), lifetime);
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
