//! Keeps each emitter in step with its part, and hands what it sheds to its cloud.

use bevy::{
    camera::{
        primitives::{Aabb, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::{
        entity::EntityHashSet, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
    tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool},
};

use super::{
    births::Frame,
    emitter::{Emitter, Emitters},
    paint::Paint,
    shedding::{Shedding, Supply},
};
use crate::{
    dissolve::{
        looks::Looks,
        meshes::members::Part,
        playback::{Dissolve, DissolveFinished},
        style::DissolveStyle,
    },
    engine::companions::list::ranged_from,
    frame::warnings::Warnings,
    mask::sample::Mask,
    model::{attributes::Attribute, pose::Poses, vertices::morph_targets},
    particles::{Audience, Clouds},
    table::{InstanceRow, InstanceTable},
    textures::read::TextureReader,
};

/// Enough to be worth a task.
const EMITTERS_PER_TASK: usize = 16;
/// How many samples all emitters may look at in a frame, and the least that each may.
const BUDGET: usize = 1 << 14;
const LEAST_BUDGET: usize = 192;

/// The models that vanished this frame. Their last embers are still to shed, and they may have been
/// despawned already.
#[derive(Resource, Default)]
pub(crate) struct JustVanished(EntityHashSet);

/// The model, or the style, that sheds even while it is held.
#[derive(Resource, Default)]
pub(crate) struct Previewed {
    pub root: Option<Entity>,
    pub style: Option<AssetId<DissolveStyle>>,
}

pub(super) fn note_vanished(done: On<DissolveFinished>, mut vanished: ResMut<JustVanished>) {
    if done.vanished {
        vanished.0.insert(done.entity);
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Shedder {
    shedding: &'static mut Shedding,
    part: &'static Part,
    row: &'static InstanceRow,
    visibility: &'static InheritedVisibility,
    is_disabled: Has<Disabled>,
    transform: &'static GlobalTransform,
    bounds: Option<&'static Aabb>,
    layers: Option<&'static RenderLayers>,
    range: Option<&'static VisibilityRange>,
    material: Option<&'static MeshMaterial3d<StandardMaterial>>,
}

impl ShedderItem<'_, '_> {
    fn sphere(&self) -> Sphere {
        // A part without bounds is never culled.
        let radius =
            self.bounds.map_or(1e9, |bounds| self.transform.radius_vec3a(bounds.half_extents));
        let center = self.bounds.map_or(Vec3A::ZERO, |bounds| bounds.center);
        Sphere { center: self.transform.affine().transform_point3a(center), radius }
    }
}

/// All that births depend on.
#[derive(SystemParam)]
pub(crate) struct Scene<'w, 's> {
    dissolves: Query<'w, 's, &'static Dissolve>,
    poses: Poses<'w, 's>,
    looks: Res<'w, Looks>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
    reader: TextureReader<'w>,
    previewed: Res<'w, Previewed>,
    time: Res<'w, Time<Virtual>>,
    warnings: Res<'w, Warnings>,
}

impl Scene<'_, '_> {
    /// Notes how its part stands now. False if the emitter must let go.
    fn follow(
        &self,
        emitter: &mut Emitter,
        parts: &mut Query<Shedder>,
        clouds: &mut Clouds,
        table: &InstanceTable,
    ) -> bool {
        let (id @ (entity, number), root) = (emitter.source.cloud, emitter.source.root);
        let part = parts.get_mut(entity).ok();
        let Some(mut part) = part.filter(|part| part.shedding.emitter == Supply::Present(number))
        else {
            return false;
        };
        let goes_on =
            part.part.root == root && self.dissolves.get(root).is_ok_and(|it| emitter.suits(it));
        let followed =
            part.row.get().filter(|_| goes_on).and_then(|row| Some((row, clouds.hold(id)?)));
        let Some((row, cloud)) = followed else {
            part.shedding.emitter = Supply::Wanted { since: None };
            return false;
        };
        let seen = &mut emitter.seen;
        seen.row = table.read(row);
        seen.is_visible = part.visibility.get() && !part.is_disabled;
        if seen.material.as_ref() != part.material.map(|material| &material.0) {
            seen.material = part.material.map(|material| material.0.clone());
        }
        let style = self.looks.parts(emitter.source.look.style.id());
        cloud.tint =
            if seen.row.tint == 0 { style.map_or(0, |it| it.numbers.tint) } else { seen.row.tint };
        cloud.audience = Audience {
            is_visible: seen.is_visible,
            layers: part.layers.cloned().unwrap_or_default(),
            range: part.range.map(|range| ranged_from(range, part.bounds, part.transform)),
        };
        if let Some(anchor) = &mut cloud.anchor {
            anchor.bounds = part.sphere();
        }
        true
    }

    fn pose(&self, emitter: &mut Emitter) {
        let seen = &mut emitter.seen;
        core::mem::swap(&mut seen.pose, &mut seen.earlier);
        self.poses.capture(emitter.source.cloud.0, &mut seen.pose, None);
        if seen.earlier.joints.is_empty() {
            seen.earlier = seen.pose.clone();
        }
    }

    fn shed(
        &self,
        emitter: &mut Emitter,
        has_vanished: bool,
        table: &InstanceTable,
        budget: usize,
    ) {
        let (source, seen) = (&emitter.source, &emitter.seen);
        let style = source.look.style.id();
        let Some(look) = self.looks.parts(style).filter(|_| !seen.pose.joints.is_empty()) else {
            return;
        };
        let mask = Mask::new(
            (seen.row, look.numbers),
            source.features,
            &look.textures,
            table,
            &self.reader,
        );
        if !mask.is_known() {
            return self.warnings.once(
                "a dissolve sheds no embers: its map must be uncompressed, and keep RenderAssetUsages::MAIN_WORLD".into(),
            );
        }
        let morphed =
            (!seen.pose.morph_weights.is_empty()).then(|| self.meshes.get(source.mesh)).flatten();
        let frame = Frame {
            mask,
            layers: &look.embers,
            paint: Paint::of(
                seen.material.as_ref().and_then(|it| self.materials.get(it)),
                &self.reader,
            ),
            morphs: morphed.map_or(&[], morph_targets),
            vertices: morphed.and_then(Attribute::positions).map_or(0, |positions| positions.len()),
            dissolve: self.dissolves.get(source.root).ok().filter(|_| !has_vanished),
            is_previewed: self.previewed.root == Some(source.root)
                || self.previewed.style == Some(style),
            now: self.time.elapsed_secs_f64(),
            seconds: self.time.delta_secs(),
            budget,
        };
        emitter.find_births(&frame);
    }
}

pub(crate) fn follow_parts(
    mut emitters: ResMut<Emitters>,
    mut parts: Query<Shedder>,
    scene: Scene,
    mut clouds: ResMut<Clouds>,
    mut table: ResMut<InstanceTable>,
    mut vanished: ResMut<JustVanished>,
) {
    let is_busy = |emitter: &&Emitter| {
        let dissolve = scene.dissolves.get(emitter.source.root);
        emitter.is_behind
            || dissolve.map_or(true, |it| it.is_playing() || it.progress() != emitter.progress)
    };
    let budget = (BUDGET / emitters.all.iter().filter(is_busy).count().max(1)).max(LEAST_BUDGET);
    emitters.all.retain_mut(|emitter| {
        let goes_on = scene.follow(emitter, &mut parts, &mut clouds, &table);
        if !goes_on && !emitter.gathers && vanished.0.contains(&emitter.source.root) {
            scene.shed(emitter, true, &table, budget);
            clouds.add(emitter.source.cloud, emitter.born.drain(..), &mut table, &scene.warnings);
        }
        goes_on
    });
    vanished.0.clear();

    let tasks = ComputeTaskPool::get_or_init(TaskPool::default);
    emitters.all.par_chunk_map_mut(tasks, EMITTERS_PER_TASK, |_, emitters| {
        for emitter in emitters {
            scene.pose(emitter);
            scene.shed(emitter, false, &table, budget);
        }
    });
    for Emitter { source, seen, born, gathers, .. } in &mut emitters.all {
        if *gathers
            && let Some(anchor) =
                clouds.get_mut(source.cloud).and_then(|cloud| cloud.anchor.as_mut())
        {
            anchor.joints.clone_from(&seen.pose.joints);
        }
        if !born.is_empty() {
            clouds.add(source.cloud, born.drain(..), &mut table, &scene.warnings);
        }
    }
}
