//! The entities that draw embers. Each follows one part, and outlives it.

use std::sync::Arc;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers, VisibilityRange},
    },
    ecs::{entity::EntityHashMap, system::SystemParam},
    mesh::skinning::SkinnedMesh,
    prelude::*,
};

use super::{
    EmberBase, Embers,
    samples::{Surface, ember_mesh},
    timeline::Timeline,
};
use crate::{
    dissolve::{
        Dissolve, DissolveStyle, Dissolving, LengthUnit,
        clock::Waiting,
        derived::Deriver,
        hierarchy::{Model, Part},
        warm_up::{Ticket, Tickets, entity_key_bits},
    },
    instance::{InstanceRow, InstanceTable, RowKind},
    mesh_cache::{MeshCache, Poses},
    warnings::Warnings,
};

// After a copy of the part's row. `embers.wgsl` has the same numbers.
const TIMELINE: usize = RowKind::Dissolve.lines();
const EMITTER: usize = TIMELINE + 2;

const MAX_COUNT: u32 = 100_000;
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
    /// World units to each of the style's lengths.
    unit: f32,
    is_visible: bool,
    /// The last pose, for when the joints are despawned.
    joints: Vec<GlobalTransform>,
}

#[derive(SystemParam)]
pub(super) struct EmberMeshes<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    surfaces: ResMut<'w, MeshCache<Surface>>,
}

impl EmberMeshes<'_> {
    fn area(&mut self, mesh: AssetId<Mesh>) -> Option<f32> {
        self.surfaces.get_or(mesh, &self.meshes, Surface::of)?.area
    }

    /// A mesh of at least `count` samples. Sizes are rounded up so that near counts share one.
    fn get(&mut self, source: AssetId<Mesh>, count: u32) -> Option<Handle<Mesh>> {
        let count = count.next_multiple_of((count.next_power_of_two() / 8).max(8));
        let built = &mut self.surfaces.get_or(source, &self.meshes, Surface::of)?.built;
        built.retain(|(_, id)| self.meshes.contains(*id));
        if let Some((_, id)) = built.iter().find(|(samples, _)| *samples == count) {
            return self.meshes.get_strong_handle(*id);
        }
        let mesh = ember_mesh(self.meshes.get(source)?, count)?;
        let handle = self.meshes.add(mesh);
        built.push((count, handle.id()));
        Some(handle)
    }
}

pub(super) fn spawn_emitters(
    mut commands: Commands,
    mut parts: Query<(
        NameOrEntity,
        &mut Part,
        &Mesh3d,
        Option<&RenderLayers>,
        Option<&VisibilityRange>,
    )>,
    models: Query<(&Model, &Dissolve)>,
    (poses, mut meshes): (Poses, EmberMeshes),
    (mut deriver, mut tickets): (Deriver<EmberBase>, ResMut<Tickets>),
    (mut table, warnings): (ResMut<InstanceTable>, Res<Warnings>),
) {
    let lacks_emitter = |part: &Part| part.sheds && part.fitted && part.emitter.is_none();
    let mut model_areas: EntityHashMap<f32> = (parts.iter())
        .filter(|(_, part, ..)| lacks_emitter(part))
        .filter(|(_, part, ..)| {
            models.get(part.root).is_ok_and(|(_, dissolve)| !dissolve.is_finished())
        })
        .map(|(_, part, ..)| (part.root, 0.0))
        .collect();
    if model_areas.is_empty() {
        return;
    }
    let world_area = |meshes: &mut EmberMeshes, entity, mesh: &Mesh3d| {
        let scale = poses.rest_scale(entity).unwrap_or_default();
        Some(meshes.area(mesh.id())? * scale.dot(scale.yzx()) / 3.0)
    };
    for (name, part, mesh, ..) in &parts {
        if let Some(total) = model_areas.get_mut(&part.root) {
            *total += world_area(&mut meshes, name.entity, mesh).unwrap_or(0.0);
        }
    }

    for (name, mut part, mesh, layers, range) in &mut parts {
        let (true, Some(total), Ok((model, dissolve))) =
            (lacks_emitter(&part), model_areas.get(&part.root), models.get(part.root))
        else {
            continue;
        };
        // Until it has an emitter, so that a mesh which cannot shed is not tried every frame.
        part.sheds = false;
        let Some(area) = world_area(&mut meshes, name.entity, mesh) else {
            warnings.once_for(format!("embers {}", mesh.id()), || {
                format!(
                    "{name} dissolves without embers: its mesh needs RenderAssetUsages::MAIN_WORLD"
                )
            });
            continue;
        };
        let Some(style) = deriver.styles.get(&model.style) else {
            continue;
        };
        let unit = if style.unit == LengthUnit::World { 1.0 } else { model.size };
        let count = (style.embers.count.min(MAX_COUNT) as f32 * area / total).round() as u32;
        let counts = (style.embers.count, count);
        if count > 0
            && let Some(samples) = meshes.get(mesh.id(), count)
            && let Some(derived) = deriver.derive(AssetId::default(), &model.style)
            && let Some(row) = InstanceRow::allocate(RowKind::Embers, &mut table, &warnings)
        {
            let material = MeshMaterial3d::<Dissolving<EmberBase>>(derived.handle.clone().typed());
            let gathers = dissolve.is_gathering();
            let emitter = Emitter {
                part: Some(name.entity),
                root: part.root,
                ticket: tickets.request(derived, samples.id(), entity_key_bits(None, range)),
                counts,
                gathers,
                timeline: Timeline::flat(dissolve.progress()),
                opacity: if gathers { 0.0 } else { 1.0 },
                unit,
                is_visible: false,
                joints: Vec::new(),
            };
            let mut entity = commands.spawn((
                emitter,
                row,
                Mesh3d(samples),
                material,
                Aabb::default(),
                NoAutoAabb,
            ));
            if let Ok(skin) = poses.skins.get(name.entity) {
                entity.insert(skin.clone());
            }
            if let Some(layers) = layers {
                entity.insert(layers.clone());
            }
            if let Some(range) = range {
                entity.insert(range.clone());
            }
            (part.emitter, part.sheds) = (Some(entity.id()), true);
        }
    }
}

/// So that the first dissolve of a game does not start without its embers.
pub(super) fn hold_for_emitters(
    emitters: Query<&Emitter>,
    parts: Query<&ViewVisibility>,
    dissolves: Query<&Dissolve>,
    mut waiting: ResMut<Waiting>,
) {
    for emitter in emitters.iter().filter(|emitter| !emitter.ticket.is_ready()) {
        if let Some(part) = emitter.part
            && let Ok(dissolve) = dissolves.get(emitter.root)
        {
            let is_seen = parts.get(part).is_ok_and(|visibility| visibility.get());
            waiting.add(emitter.root, is_seen && !dissolve.is_ready());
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
        (&mut Part, &InstanceRow, &InheritedVisibility, Option<&Aabb>),
        Without<Emitter>,
    >,
    transforms: Query<&GlobalTransform, Without<Emitter>>,
    (models, styles): (Query<(&Model, &Dissolve)>, Res<Assets<DissolveStyle>>),
    (mut table, time): (ResMut<InstanceTable>, Res<Time<Virtual>>),
) {
    let fallback = Embers::default();
    for ((entity, mut emitter, row, mut skin), (mut transform, mut bounds, mut visibility)) in
        &mut emitters
    {
        let embers =
            styles.get(&emitter.ticket.derived.style).map_or(&fallback, |style| &style.embers);
        let lifetime = if embers.lifetime > 0.01 { embers.lifetime.min(60.0) } else { 0.01 };
        let mut followed = None;

        if let Some(source) = emitter.part {
            let part = parts.get_mut(source).ok().filter(|(part, ..)| part.emitter == Some(entity));
            if let Some((mut part, part_row, part_visibility, part_bounds)) = part {
                let model = models.get(part.root).ok().filter(|_| part.root == emitter.root);
                // The frame that finishes a run still has embers to shed.
                if let Some((_, dissolve)) = model.filter(|(_, dissolve)| dissolve.is_finished())
                    && !emitter.gathers
                {
                    followed = Some(dissolve);
                }
                if let Some((_, dissolve)) =
                    model.filter(|(model, dissolve)| emitter.suits(model, dissolve, embers))
                {
                    followed = Some(dissolve);
                    for line in 0..TIMELINE {
                        let texel = table.get(part_row.address, line);
                        table.set(row.address, line, texel);
                    }
                    emitter.is_visible = part_visibility.get();
                    transform.set_if_neq(transforms.get(source).copied().unwrap_or_default());
                    let speed = embers.drift.length() * 1.5 + embers.turbulence * 2.0;
                    let reach = emitter.unit * (speed * lifetime + embers.size * 8.0);
                    bounds.set_if_neq(padded(part_bounds, &transform, reach));
                    let joints = skin.iter().flat_map(|skin| &skin.joints);
                    emitter.joints.clear();
                    emitter.joints.extend(
                        joints.map(|&joint| transforms.get(joint).copied().unwrap_or_default()),
                    );
                } else {
                    (part.emitter, emitter.part) = (None, None);
                }
            } else {
                emitter.part = None;
            }
            if emitter.part.is_none()
                && let Some(skin) = &mut skin
            {
                freeze_joints(&mut commands, entity, skin, &emitter.joints);
            }
        }

        emitter.advance(followed, time.delta_secs(), lifetime);
        let is_drawn = emitter.is_visible && !emitter.is_idle();
        visibility.set_if_neq(if is_drawn {
            InheritedVisibility::VISIBLE
        } else {
            InheritedVisibility::HIDDEN
        });
        emitter.write(row.address, &mut table);
    }
}

/// The part's bounds, grown by `reach` world units. A part without any is never culled.
fn padded(bounds: Option<&Aabb>, transform: &GlobalTransform, reach: f32) -> Aabb {
    let bounds =
        bounds.copied().unwrap_or(Aabb { center: Vec3A::ZERO, half_extents: Vec3A::splat(1e9) });
    let padding = Vec3A::from(reach / transform.scale().abs()).min(Vec3A::splat(1e9));
    Aabb { center: bounds.center, half_extents: bounds.half_extents + padding }
}
