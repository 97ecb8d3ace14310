//! The list of what can be inspected.

use bevy::prelude::*;
use bevy_egui::egui;

use super::state::Inspected;
use crate::{
    dissolve::{Cuttable, Cutter, Dissolve, DissolveMaterial, DissolveStyle},
    force_field::{ForceField, ForceFieldMaterial},
    preset::Preset,
};

/// Naming ten thousand entities takes too long to do every frame.
const REFRESH_SECONDS: f64 = 0.5;

#[derive(Default)]
pub(super) struct List {
    filter: String,
    rows: Vec<Inspected>,
    refresh_at: f64,
}

impl List {
    /// `also` are entities to list even if they have no effect now.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        also: impl Iterator<Item = Entity>,
        selected: &mut Option<Inspected>,
    ) {
        let hint = format!("Filter {} items", self.rows.len());
        let filter = ui.add(
            egui::TextEdit::singleline(&mut self.filter)
                .hint_text(hint)
                .desired_width(f32::INFINITY),
        );
        let now = ui.input(|input| input.time);
        if filter.changed()
            || now >= self.refresh_at
            || self.rows.is_empty() && self.filter.is_empty()
        {
            self.refresh_at = now + REFRESH_SECONDS;
            self.rows = everything(world, also);
            let filter = self.filter.trim().to_lowercase();
            if !filter.is_empty() {
                self.rows.retain(|&row| label(world, row).to_lowercase().contains(&filter));
            }
            *selected = selected.or(self.rows.first().copied());
        }

        let height = ui.spacing().interact_size.y;
        let area = egui::ScrollArea::vertical()
            .id_salt("list")
            .max_height(6.0 * height)
            .auto_shrink([false, true]);
        area.show_rows(ui, height, self.rows.len(), |ui, visible| {
            for &row in self.rows.get(visible).unwrap_or_default() {
                ui.selectable_value(selected, Some(row), label(world, row));
            }
        });
    }
}

fn everything(world: &mut World, also: impl Iterator<Item = Entity>) -> Vec<Inspected> {
    let mut entities = world.query_filtered::<Entity, Or<(
        With<ForceField>,
        With<Dissolve>,
        With<Cuttable>,
        With<Cutter>,
        With<MeshMaterial3d<DissolveMaterial>>,
    )>>();
    let mut entities: Vec<_> = entities.iter(world).chain(also).collect();
    // Archetype order shifts as components come and go.
    entities.sort_unstable_by_key(|entity| entity.index_u32());
    entities.dedup();
    let fields = world.resource::<Assets<ForceFieldMaterial>>().ids();
    let styles = world.resource::<Assets<DissolveStyle>>().ids();
    (entities.into_iter().map(Inspected::Entity))
        .chain(fields.map(Inspected::ForceFieldMaterial))
        .chain(styles.map(Inspected::DissolveStyle))
        .collect()
}

fn label(world: &World, row: Inspected) -> String {
    let (kind, name) = match row {
        Inspected::ForceFieldMaterial(id) => ("Field material", asset_name(world, id)),
        Inspected::DissolveStyle(id) => ("Dissolve style", asset_name(world, id)),
        Inspected::Entity(entity) => {
            let kinds = [
                (world.get::<ForceField>(entity).is_some(), "Force field"),
                (world.get::<Cutter>(entity).is_some(), "Cutter"),
                (world.get::<Cuttable>(entity).is_some(), "Scenery"),
            ];
            let kind = kinds.into_iter().find(|(is, _)| *is).map_or("Dissolve", |(_, kind)| kind);
            (kind, world.get::<Name>(entity).map_or_else(|| entity.to_string(), Name::to_string))
        }
    };
    format!("{kind}: {name}")
}

fn asset_name<P: Preset>(world: &World, id: AssetId<P>) -> String {
    match (world.resource::<AssetServer>().get_path(id), id) {
        (Some(path), _) => path.to_string(),
        (None, AssetId::Index { index, .. }) => {
            format!("made in code, no. {}", index.to_bits() as u32)
        }
        (None, AssetId::Uuid { uuid }) => uuid.to_string(),
    }
}
