//! The list of what can be inspected.

use bevy::{asset::UntypedAssetId, platform::collections::HashMap, prelude::*};
use bevy_egui::egui;

use super::{place::Role, state::Inspected, thumbnails::InStudio};
use crate::{
    dissolve::{Cuttable, Cutter, Dissolve, DissolveMaterial, DissolveStyle, SeeThrough},
    force_field::{ForceField, ForceFieldMaterial},
};

/// Going through ten thousand entities takes too long to do often, so a long list waits longer.
const REFRESH_SECONDS: f64 = 0.5;
const SECONDS_PER_ROW: f64 = 2e-4;
const ROWS: f32 = 4.5;

#[derive(Default)]
pub(super) struct List {
    filter: String,
    rows: Vec<Inspected>,
    /// Each look's first user, and how many it has.
    users: HashMap<UntypedAssetId, (Entity, usize)>,
    pub refresh_at: f64,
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
        // Rows stay where they are while one is being aimed at.
        let area = egui::Rect::from_min_size(
            ui.cursor().min,
            egui::vec2(ui.available_width(), ROWS * ui.spacing().interact_size.y),
        );
        let is_due = now >= self.refresh_at && !ui.rect_contains_pointer(area);
        if filter.changed() || is_due || self.rows.is_empty() && self.filter.is_empty() {
            let mut rows = self.everything(world, also);
            self.refresh_at = now + REFRESH_SECONDS.max(rows.len() as f64 * SECONDS_PER_ROW);
            let filter = self.filter.trim().to_lowercase();
            rows.retain(|&row| {
                filter.is_empty() || self.label(world, row).to_lowercase().contains(&filter)
            });
            *selected = selected.or(rows.first().copied());
            self.rows = rows;
        }

        let scroll = egui::ScrollArea::vertical()
            .id_salt("list")
            .max_height(area.height())
            .auto_shrink(false);
        scroll.show_rows(ui, ui.spacing().interact_size.y, self.rows.len(), |ui, visible| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            for &row in self.rows.get(visible).unwrap_or_default() {
                ui.selectable_value(selected, Some(row), self.label(world, row));
            }
        });
    }

    fn everything(
        &mut self,
        world: &mut World,
        also: impl Iterator<Item = Entity>,
    ) -> Vec<Inspected> {
        let mut entities = world.query_filtered::<Entity, Or<(
            With<ForceField>,
            With<Dissolve>,
            With<Cuttable>,
            With<Cutter>,
            With<SeeThrough>,
            With<MeshMaterial3d<DissolveMaterial>>,
        )>>();
        let mut entities: Vec<_> = entities.iter(world).chain(also).collect();
        // Archetype order shifts as components come and go.
        entities.sort_unstable_by_key(|entity| entity.index_u32());
        entities.dedup();
        self.users.clear();
        for entity in entities.iter().filter_map(|&entity| world.get_entity(entity).ok()) {
            for place in Role::ALL.into_iter().filter_map(|role| role.place(entity)) {
                self.users.entry(place.id()).or_insert((entity.id(), 0)).1 += 1;
            }
        }
        let studio: Vec<_> = world.query_filtered::<Entity, With<InStudio>>().iter(world).collect();
        let is_games =
            |id: UntypedAssetId| self.users.get(&id).is_none_or(|(user, _)| !studio.contains(user));
        let fields = world
            .resource::<Assets<ForceFieldMaterial>>()
            .ids()
            .filter(|id| is_games(id.untyped()));
        let styles =
            world.resource::<Assets<DissolveStyle>>().ids().filter(|id| is_games(id.untyped()));
        (entities.into_iter().filter(|entity| !studio.contains(entity)).map(Inspected::Entity))
            .chain(fields.map(Inspected::ForceFieldMaterial))
            .chain(styles.map(Inspected::DissolveStyle))
            .collect()
    }

    fn label(&self, world: &World, row: Inspected) -> String {
        let (kind, name) = match row {
            Inspected::ForceFieldMaterial(id) => {
                ("Field material", self.look_name(world, id.untyped()))
            }
            Inspected::DissolveStyle(id) => ("Dissolve style", self.look_name(world, id.untyped())),
            Inspected::Entity(entity) => {
                let kinds = [
                    (world.get::<ForceField>(entity).is_some(), "Force field"),
                    (world.get::<Cutter>(entity).is_some(), "Cutter"),
                    (world.get::<Cuttable>(entity).is_some(), "Scenery"),
                    (world.get::<SeeThrough>(entity).is_some(), "See-through"),
                ];
                let kind =
                    kinds.into_iter().find(|(is, _)| *is).map_or("Dissolve", |(_, kind)| kind);
                (kind, entity_name(world, entity))
            }
        };
        format!("{kind}: {name}")
    }

    /// One that was made in code is named after the entities that use it.
    pub fn look_name(&self, world: &World, id: UntypedAssetId) -> String {
        match (world.resource::<AssetServer>().get_path(id), self.users.get(&id)) {
            (Some(path), _) => path.to_string(),
            (None, Some(&(user, 1))) => format!("{}'s look", entity_name(world, user)),
            (None, Some(&(user, count))) => {
                format!("{} and {} more", entity_name(world, user), count - 1)
            }
            (None, None) => "not in use".into(),
        }
    }
}

pub(super) fn entity_name(world: &World, entity: Entity) -> String {
    world.get::<Name>(entity).map_or_else(|| entity.to_string(), Name::to_string)
}
