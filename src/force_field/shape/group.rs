//! Finds the fields of a group that overlap, and so are one shape.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
    shape::{BoundingSphere, BoundingVolume, IntersectsVolume},
};

use super::placement::{Merged, Placement, Reach};
use crate::frame::warnings::Warnings;

/// One bit of a `u16` each.
pub(crate) const MAX_MEMBERS: usize = 16;

/// Fields with the same number become one shape where they overlap. Walls inside another member
/// vanish, the seam glows, and ripples and rays treat what is left as one surface.
///
/// It is for spheres, domes, boxes and bubbles, 16 to a group. Each keeps its own look, health and
/// events.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn link(mut commands: Commands, domes: &[Entity]) {
///     for &dome in domes {
///         commands.entity(dome).insert(ForceFieldGroup(1));
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_material_fx"]
pub struct ForceFieldGroup(pub u32);

struct Member {
    group: u32,
    entity: Entity,
    bounds: BoundingSphere,
    has_changed: bool,
}

/// A member's [`Merged`] counts as changed whenever its group's shape does.
pub(crate) fn merge_groups(
    grouped: Query<(Entity, Ref<ForceFieldGroup>, Ref<Placement>, Ref<Reach>), Without<Disabled>>,
    mut merged: Query<&mut Merged>,
    mut before: Local<Vec<(u32, Entity)>>,
    warnings: Res<Warnings>,
) {
    let mut members = Vec::new();
    for (entity, group, placement, reach) in &grouped {
        let Some(placed) = placement.0.as_ref().filter(|_| reach.is_present()) else {
            continue;
        };
        if !placed.is_solid() {
            warnings.once_for("ungroupable".into(), || format!(
                "{entity} has a ForceFieldGroup, but only spheres, domes, boxes and bubbles merge. \
                 It stands apart"
            ));
            continue;
        }
        let has_changed = group.is_changed() || placement.is_changed() || reach.is_changed();
        // Not `reach`, which for a dome leaves out the rest of its sphere.
        let Reach { center, radius } = placed.reach();
        members.push(Member {
            group: group.0,
            entity,
            bounds: BoundingSphere::new(center, radius),
            has_changed,
        });
    }
    members.sort_unstable_by_key(|member| (member.group, member.entity.index_u32()));

    let mut now = Vec::with_capacity(members.len());
    for group in members.chunk_by(|a, b| a.group == b.group) {
        let number = group[0].group;
        if group.len() > MAX_MEMBERS {
            warnings.once_for("large group".into(), || format!(
                "ForceFieldGroup({number}) has {} raised fields, and the limit is {MAX_MEMBERS}. \
                 The rest stand apart",
                group.len()
            ));
        }
        let group = &group[..group.len().min(MAX_MEMBERS)];
        now.extend(group.iter().map(|member| (number, member.entity)));
        let [first, end] = [false, true].map(|or_equal| {
            before.partition_point(|&(other, _)| other < number || (or_equal && other == number))
        });
        if group.iter().any(|member| member.has_changed)
            || before[first..end] != now[now.len() - group.len()..]
        {
            for (member, found) in group.iter().zip(merge(group)) {
                if let Ok(mut merged) = merged.get_mut(member.entity)
                    && !(merged.others.is_empty() && found.others.is_empty())
                {
                    *merged = found;
                }
            }
        }
    }
    if *before != now {
        let current: EntityHashSet = now.iter().map(|(_, entity)| *entity).collect();
        for (_, former) in core::mem::replace(&mut *before, now) {
            if !current.contains(&former)
                && let Ok(mut merged) = merged.get_mut(former)
            {
                merged.set_if_neq(default());
            }
        }
    }
}

fn merge(group: &[Member]) -> impl Iterator<Item = Merged> {
    let in_set = |set: u16| (0..group.len()).filter(move |index| set >> index & 1 == 1);
    let touching: Vec<u16> = (group.iter())
        .map(|member| {
            let near =
                in_set(u16::MAX).filter(|&other| member.bounds.intersects(&group[other].bounds));
            near.map(|other| 1 << other).sum()
        })
        .collect();
    // Warshall's closure: those that are linked through any others.
    let mut linked = touching.clone();
    for through in 0..group.len() {
        for member in 0..group.len() {
            if linked[member] >> through & 1 == 1 {
                linked[member] |= linked[through];
            }
        }
    }
    (0..group.len()).map(move |member| {
        let near = touching[member] & !(1 << member);
        let others = in_set(near).chain(in_set(linked[member] & !touching[member]));
        let bounds =
            in_set(linked[member]).map(|each| group[each].bounds).reduce(|a, b| a.merge(&b));
        Merged {
            others: others.map(|other| group[other].entity).collect(),
            touching: near.count_ones() as usize,
            reach: bounds.filter(|_| near != 0).map_or(Reach::NONE, Reach::from),
        }
    })
}
