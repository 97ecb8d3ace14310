//! The panel's window.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{
    controls,
    editor::Editor,
    host::Host,
    list::List,
    state::{Inspected, MaterialFxInspector},
};
use crate::{
    dissolve::{Dissolve, DissolveMaterial, DissolveStyle, Model},
    force_field::{ForceFieldMaterial, ShellLook},
};

#[derive(Resource, Default)]
pub(super) struct Panel {
    list: List,
    fields: Editor<ForceFieldMaterial>,
    styles: Editor<DissolveStyle>,
    /// The last look of each entity that has been selected. It outlives the entity's `Dissolve`, so
    /// that playing one to its end loses neither the artist's edits nor its place in the list.
    held: EntityHashMap<(Handle<DissolveStyle>, Dissolve)>,
}

pub(super) fn show<const PRIMARY: bool>(
    world: &mut World,
    hosts: &mut QueryState<(&mut EguiContext, Has<PrimaryEguiContext>), With<Host>>,
) {
    let MaterialFxInspector { mut open, mut selected, toggle_key } = *world.resource();
    let host = hosts.iter_mut(world).find(|(_, is_primary)| open && *is_primary == PRIMARY);
    let Some(context) = host.map(|(mut context, _)| context.get_mut().clone()) else {
        return;
    };
    world.resource_scope(|world, mut panel: Mut<Panel>| {
        egui::Window::new(format!("Material FX ({toggle_key:?})"))
            .id(egui::Id::new("bevy_material_fx"))
            .open(&mut open)
            .default_pos([8.0, 8.0])
            .default_size([350.0, context.content_rect().height() - 60.0])
            .show(&context, |ui| {
                let Panel { list, held, .. } = &mut *panel;
                held.retain(|entity, _| world.get_entity(*entity).is_ok());
                list.show(ui, world, held.keys().copied(), &mut selected);
                ui.separator();
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match selected {
                    Some(selected) => panel.edit(ui, world, selected),
                    None => drop(ui.weak("Pick something above.")),
                });
            });
    });
    let mut inspector = world.resource_mut::<MaterialFxInspector>();
    if (inspector.open, inspector.selected) != (open, selected) {
        (inspector.open, inspector.selected) = (open, selected);
    }
}

impl Panel {
    fn edit(&mut self, ui: &mut egui::Ui, world: &mut World, selected: Inspected) {
        match selected {
            Inspected::ForceFieldMaterial(id) => self.fields.edit_asset(ui, world, id, |look| look),
            Inspected::DissolveStyle(id) => self.styles.edit_asset(ui, world, id, |look| look),
            Inspected::Entity(entity) if world.get_entity(entity).is_ok() => {
                self.edit_entity(ui, world, entity)
            }
            Inspected::Entity(_) => drop(ui.weak("That entity has been despawned.")),
        }
    }

    fn edit_entity(&mut self, ui: &mut egui::Ui, world: &mut World, entity: Entity) {
        controls::cutter(ui, world, entity);
        controls::force_field(ui, world, entity);
        let own = world.get::<MeshMaterial3d<ForceFieldMaterial>>(entity).map(|own| own.id());
        if let Some(material) =
            own.or(world.get::<ShellLook>(entity).map(|look| look.material.id()))
        {
            self.fields.edit_asset(ui, world, material, |look| look);
        }

        if let Some(model) = world.get::<Model>(entity) {
            // A `Model` lasts one frame longer than a `Dissolve` that has ended.
            let last = self.held.remove(&entity).map(|(_, dissolve)| dissolve);
            let dissolve = world.get::<Dissolve>(entity).cloned().or(last).unwrap_or_default();
            self.held
                .insert(entity, (model.style.clone(), dissolve.with_style(model.style.clone())));
        }
        let held = self.held.get(&entity);
        let own = world.get::<MeshMaterial3d<DissolveMaterial>>(entity).map(|own| own.id());
        if let Some((_, dissolve)) = held {
            controls::dissolve(ui, world, entity, dissolve);
        } else if let Some(own) = own {
            controls::material_progress(ui, world, own);
        }
        if let Some(own) = own {
            self.styles.edit_asset(ui, world, own, |material| &mut material.style);
        } else if let Some((style, _)) = held {
            self.styles.edit_asset(ui, world, style.id(), |look| look);
        }
    }
}
