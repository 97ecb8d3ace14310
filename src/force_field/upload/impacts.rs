//! Writes the hits and touches that a shield shows.

use super::common::{LookSpace, Material, set_counts};
use bevy::prelude::*;

use crate::{
    force_field::{
        claim::FieldRows,
        impacts::{Impact, Impacts, MAX_HITS, MAX_TOUCHES},
        material::ForceFieldMaterial,
        rows::{
            impacts::{ImpactsRow, pack},
            shield::FieldRow,
        },
        shape::placement::{Merged, Placement},
    },
    frame::warnings::Warnings,
    table::{InstanceRow, InstanceTable},
};

/// A shield shows its own impacts, and those of the fields that it is merged with.
pub(crate) fn write_impacts(
    mut shields: Query<(
        Entity,
        Material,
        Ref<Merged>,
        Ref<Placement>,
        Ref<Impacts>,
        &mut FieldRows,
        Option<&InstanceRow>,
    )>,
    sources: Query<(Ref<Impacts>, &Placement)>,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
    (mut touches, mut hits): (Local<Vec<(f32, UVec4)>>, Local<Vec<(f32, UVec4)>>),
) {
    for (entity, material, merged, placement, own, mut rows, of_mesh) in &mut shields {
        let has_changed = own.is_changed()
            || merged.is_changed()
            || placement.is_changed()
            || rows.is_added()
            || merged
                .others
                .iter()
                .any(|&other| sources.get(other).is_ok_and(|(impacts, _)| impacts.is_changed()));
        let (true, Some(main), Some(placed)) = (has_changed, rows.main(of_mesh), &placement.0)
        else {
            continue;
        };
        let (space, look) = (LookSpace { placed, unit: own.unit }, material.get(&materials));
        // A form says nothing of where a limb is.
        let look = look.filter(|_| !placed.build.deforms() && placed.form.half_size != Vec3::ZERO);
        touches.clear();
        hits.clear();
        for (impacts, source) in
            sources.iter_many([&entity].into_iter().chain(&merged.others)).matched()
        {
            let Some(source) = &source.0 else {
                continue;
            };
            let packed = |impact: &Impact, point: Vec3| {
                let age = impact.age / impacts.duration;
                let glow = impact.glow(impacts.duration);
                (glow, pack(space.of_field(point), age, impact.strength, own.unit / impacts.unit))
            };
            let to_field = |point: Vec3| placed.field_from_world.transform_point3(point);
            touches
                .extend(impacts.touches.iter().map(|touch| packed(touch, to_field(touch.point))));
            let is_own = core::ptr::eq(source, placed);
            for hit in
                impacts.hits.iter().filter(|hit| hit.has_landed && hit.age < impacts.duration)
            {
                let point = if is_own {
                    hit.point * placed.scale
                } else {
                    to_field(source.world_from_own(hit.point))
                };
                let (nearest, farthest) = placed.form.distances_from(point);
                let as_if_own = Impact { age: hit.age * (own.duration / impacts.duration), ..*hit };
                if look.is_none_or(|look| {
                    as_if_own.shows(look, nearest / impacts.unit, farthest / impacts.unit)
                }) {
                    hits.push(packed(hit, point));
                }
            }
        }
        for (list, limit) in [(&mut *touches, MAX_TOUCHES), (&mut *hits, MAX_HITS)] {
            if list.len() > limit {
                list.sort_by(|a, b| b.0.total_cmp(&a.0));
                list.truncate(limit);
            }
        }

        let row = table.keep_while(&mut rows.impacts, touches.len() + hits.len() > 0, &warnings);
        set_counts(&mut table, main, 0, row.map_or([0; 2], |_| [touches.len(), hits.len()]));
        if let Some(row) = row {
            table.set(main, FieldRow::impacts_row, row.address());
            for (index, &(_, packed)) in touches.iter().chain(&*hits).enumerate() {
                table.set(row, ImpactsRow::impacts.element(index), packed);
            }
        }
    }
}
