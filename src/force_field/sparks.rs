//! A shield's particles: sparks from each hit, and debris as it collapses.

use core::f32::consts::TAU;

use bevy::{
    camera::visibility::{RenderLayers, VisibilityRange},
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, query::QueryData},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    cells::cell_center,
    glow_color::glow_hue,
    impacts::Impacts,
    material::{FieldMaterial, ForceFieldMaterial, PatternKind},
    shape::{
        form::FormKind, front::FrontSphere, pieces::Pieces, placement::Placed, surfaces::Surfaces,
    },
    shell::look::ShellLook,
    shield::ForceField,
    upload::common::Material,
};
use crate::{
    engine::companions::list::ranged_from,
    frame::warnings::Warnings,
    particles::{Audience, CloudSupply, Clouds, EmberKind, Layers, Particle},
    table::InstanceTable,
    textures::read::random,
};

/// The numbers of a shield's layers.
const DEBRIS: usize = 0;
const SPARKS: usize = 1;
/// The most in one hit or collapse. Each piece of debris is a search of the shield's surface.
const MAX_COUNT: u32 = 4096;

/// The layers of each look that has been seen. `None` for one that has no particles.
#[derive(Resource, Default)]
pub(super) struct ParticleLooks(HashMap<AssetId<ForceFieldMaterial>, Option<Layers>>);

/// The shields that have particles and were not down as this frame began, with their last fronts.
#[derive(Resource, Default)]
pub(super) struct Standing(EntityHashMap<FrontSphere>);

pub(super) fn forget_edited(
    mut looks: ResMut<ParticleLooks>,
    mut events: MessageReader<AssetEvent<ForceFieldMaterial>>,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            looks.0.remove(id);
        }
    }
}

/// A new shield has an empty cloud for a while, so that its shaders are ready for the first hit.
pub(super) fn provide_clouds(
    shields: Query<
        (Entity, &ForceField, Material),
        Or<(Changed<Impacts>, Changed<ForceField>, Changed<FieldMaterial>, Added<ShellLook>)>,
    >,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut looks: ResMut<ParticleLooks>,
    mut standing: ResMut<Standing>,
    mut supply: CloudSupply,
    warnings: Res<Warnings>,
) {
    for (shield, field, material) in &shields {
        let Some((id, look)) = material.id().zip(material.get(&materials)) else {
            continue;
        };
        let layers = looks.0.entry(id).or_insert_with(|| {
            let ForceFieldMaterial { sparks, debris, .. } = warnings.repaired(look);
            (sparks.count + debris.count > 0).then(|| [debris, sparks].into())
        });
        if let Some(layers) = layers {
            supply.provide((shield, 0), shield, layers);
            if !field.is_down() {
                standing.0.entry(shield).or_default();
            }
        }
    }
}

/// One of `count` points that are spread evenly over a shield's form, or through it if it has no
/// ideal shape. In field space.
fn spread_point(placed: &Placed, number: u32, count: u32) -> Vec3 {
    let form = &placed.form;
    let share = (number as f32 + 0.5) / count as f32;
    let [golden, u, v] = [0.618_033_988_75, 0.754_877_666_2, 0.569_840_291]
        .map(|step: f64| (0.5 + step * f64::from(number)).fract() as f32);
    let unit = if form.kind == FormKind::Round {
        let height = 1.0 - 2.0 * share;
        (Vec2::from_angle(TAU * golden) * (1.0 - height * height).sqrt()).extend(height).xzy()
    } else {
        Vec3::new(u, share, v) * 2.0 - 1.0
    };
    form.center + unit * form.half_size
}

/// A flat shield has two sides, and `dice` picks one.
fn outward(placed: &Placed, world_point: Vec3, dice: f32) -> Vec3 {
    let (form, point) = (&placed.form, placed.field_from_world.transform_point3(world_point));
    let normal = match form.kind {
        FormKind::Round | FormKind::Box => return placed.normal_at(world_point),
        FormKind::Other => (point - form.center) / form.half_size.powf(2.0),
        _ => Vec3::AXES[form.half_size.min_position()] * (dice - 0.5),
    };
    placed.world_from_field.transform_vector3(normal).normalize_or(Vec3::Y)
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Shield {
    field: &'static ForceField,
    impacts: &'static mut Impacts,
    material: Material,
    pieces: &'static Pieces,
    visibility: Option<&'static InheritedVisibility>,
    is_disabled: Has<Disabled>,
}

type Viewing =
    (Option<&'static RenderLayers>, Option<&'static VisibilityRange>, &'static GlobalTransform);

#[expect(clippy::too_many_arguments, reason = "a system's parameters")]
pub(super) fn throw_particles(
    mut shields: Query<Shield>,
    viewing: Query<Viewing>,
    surfaces: Surfaces,
    (materials, looks): (Res<Assets<ForceFieldMaterial>>, Res<ParticleLooks>),
    (mut clouds, mut table): (ResMut<Clouds>, ResMut<InstanceTable>),
    time: Res<Time<Virtual>>,
    warnings: Res<Warnings>,
    mut standing: ResMut<Standing>,
) {
    for (entity, before) in core::mem::take(&mut standing.0) {
        let Ok(mut shield) = shields.get_mut(entity) else {
            continue;
        };
        let layers = shield.material.id().and_then(|id| looks.0.get(&id)?.as_ref());
        let (Some(layers), Some(look), Some(placed), Some(cloud)) = (
            layers,
            shield.material.get(&materials),
            surfaces.placed(entity),
            clouds.get_mut((entity, 0)),
        ) else {
            continue;
        };
        // A shell shows where its model's meshes do.
        let shown =
            shield.pieces.iter().find(|piece| piece.is_shown).map_or(entity, |piece| piece.entity);
        // A shield may be pooled as soon as it is down, and its debris flies on.
        let is_visible = shield.visibility.is_none_or(|it| it.get()) && !shield.is_disabled;
        let is_visible = is_visible || (shield.field.is_down() && cloud.audience.is_visible);
        cloud.audience = viewing.get(shown).map_or_default(|(layers, range, transform)| Audience {
            is_visible,
            layers: layers.cloned().unwrap_or_default(),
            range: range
                .filter(|_| shown == entity)
                .map(|range| ranged_from(range, None, transform)),
        });

        let (field, unit, now) = (shield.field, shield.impacts.unit, time.elapsed_secs_f64());
        let color = glow_hue(look, field, &warnings);
        let particle = |layer: usize, place: Vec3, seed: u32, speed: f32| {
            let normal = outward(placed, place, random(seed).z);
            let velocity = layers[layer].thrown(normal, seed) * unit * speed;
            let color = if layers[layer].takes_color { color } else { Vec3::ONE };
            (layer, Particle { place, joint: 0, moment: now, normal, velocity, unit, color, seed })
        };

        let Impacts { sparked, hits, .. } = shield.impacts.bypass_change_detection();
        for hit in hits.iter().filter(|hit| hit.is_new() && hit.has_landed) {
            *sparked = sparked.wrapping_add(1);
            let (seed, speed) = (sparked.wrapping_mul(0x9e37_79b9), hit.strength.sqrt());
            let place = placed.world_from_own(hit.point);
            let count =
                ((layers[SPARKS].count as f32 * hit.strength).round() as u32).min(MAX_COUNT);
            let sparks =
                (0..count).map(|number| particle(SPARKS, place, seed.wrapping_add(number), speed));
            clouds.add((entity, 0), sparks, &mut table, &warnings);
        }

        if field.health <= 0.0 {
            let count = layers[DEBRIS].count.min(MAX_COUNT);
            let are_cells = layers[DEBRIS].kind == EmberKind::Cell
                && look.pattern.kind == PatternKind::Hexagons
                && !placed.build.deforms();
            let (cell_size, mut taken) = (look.pattern.size * unit, HashSet::new());
            let debris = (0..count).filter_map(|number| {
                let mut point = spread_point(placed, number, count);
                if are_cells {
                    point = cell_center(&placed.form, point, cell_size);
                    // Odd steps, so that no cell lies where rounding could count it twice.
                    taken.insert((point * (3.7 / cell_size)).round().as_ivec3()).then_some(())?;
                }
                let is_left = !field.is_down() && placed.front.has_reached(point);
                (before.has_reached(point) && !is_left).then_some(())?;
                let (place, _) =
                    surfaces.nearest(entity, placed.world_from_field.transform_point3(point))?;
                Some(particle(DEBRIS, place, number, 1.0))
            });
            clouds.add((entity, 0), debris, &mut table, &warnings);
        }
        if !field.is_down() {
            standing.0.insert(entity, placed.front);
        }
    }
}
