//! Adds an entity's effects, edits them, and takes them away.

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui::{self, DragValue, Slider, Ui};

use super::widgets::{Form, color_ui, hue_ui};
use crate::{
    dissolve::{
        CapMaterial, Cuttable, Cutter, Dissolve, DissolveInto, DissolveStyle, NoDissolve,
        SeeThrough,
    },
    force_field::{
        ForceField, ForceFieldGroup, ForceFieldMaterial, ForceFieldShell, NoForceFieldShell,
        ShellKind,
    },
    preset::Source,
};

pub(super) fn trial() -> Dissolve {
    Dissolve::vanish(2.0).ping_pong()
}

struct Sheet<'a> {
    ui: &'a mut Ui,
    world: &'a mut World,
    entity: Entity,
}

impl Sheet<'_> {
    /// A tick box for a component, and under it `edit`, which returns whether it changed the copy that it is given.
    fn component<C: Component<Mutability = Mutable> + Clone>(
        &mut self,
        label: &str,
        new: impl FnOnce(&mut World) -> C,
        edit: impl FnOnce(&mut Ui, &mut World, &mut C) -> bool,
    ) {
        let Self { ui, world, entity } = self;
        let current = world.get::<C>(*entity).cloned();
        let is_toggled = ui.checkbox(&mut current.is_some(), label).changed();
        let replacement = match current {
            Some(_) if is_toggled => {
                world.entity_mut(*entity).remove::<C>();
                None
            }
            Some(mut copy) => {
                ui.indent(label, |ui| edit(ui, world, &mut copy)).inner.then_some(copy)
            }
            None => is_toggled.then(|| new(world)),
        };
        if let Some(component) = replacement {
            world.entity_mut(*entity).insert(component);
        }
    }
}

fn layers_ui(ui: &mut Ui, layers: &mut u32) -> bool {
    ui.add(DragValue::new(layers).speed(0.1).prefix("layers ")).changed()
}

fn slider(ui: &mut Ui, label: &str, value: &mut f32, most: f32) -> bool {
    ui.add(Slider::new(value, 0.0..=most).clamping(egui::SliderClamping::Never).text(label))
        .changed()
}

fn new_stone(world: &mut World) -> Handle<StandardMaterial> {
    world.add_asset(StandardMaterial {
        perceptual_roughness: 0.9,
        ..Color::srgb(0.45, 0.44, 0.42).into()
    })
}

/// Edits the asset, so the component stays as it is.
fn material_ui(ui: &mut Ui, world: &mut World, id: AssetId<StandardMaterial>) -> bool {
    let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
    if let Some(mut material) = materials.get(id).cloned() {
        let changed = ui.horizontal(|ui| color_ui(ui, &mut material.base_color)).inner
            | slider(ui, "roughness", &mut material.perceptual_roughness, 1.0)
            | slider(ui, "metallic", &mut material.metallic, 1.0);
        if changed {
            _ = materials.insert(id, material);
        }
    }
    false
}

fn shell_ui(ui: &mut Ui, _: &mut World, shell: &mut ForceFieldShell) -> bool {
    let before = (shell.kind, shell.thickness);
    ui.horizontal(|ui| {
        ui.selectable_value(&mut shell.kind, ShellKind::Skin, "Skin");
        ui.selectable_value(&mut shell.kind, ShellKind::Bubble, "Bubble");
        if ui.checkbox(&mut shell.thickness.is_some(), "own thickness").changed() {
            shell.thickness = shell.thickness.xor(Some(0.03));
        }
        if let Some(thickness) = &mut shell.thickness {
            ui.add(
                DragValue::new(thickness)
                    .range(0.0..=1000.0)
                    .clamp_existing_to_range(false)
                    .speed(0.002),
            );
        }
    });
    before != (shell.kind, shell.thickness)
}

fn see_through_ui(ui: &mut Ui, world: &mut World, sight: &mut SeeThrough) -> bool {
    let changed = slider(ui, "radius", &mut sight.radius, 5.0)
        | slider(ui, "softness", &mut sight.softness, 1.0)
        | slider(ui, "seconds to open", &mut sight.duration, 2.0)
        | layers_ui(ui, &mut sight.layers);
    let look = match &sight.style.0 {
        Source::Default => DissolveStyle::see_through(),
        Source::Value(look) => DissolveStyle::clone(look),
        _ => return changed,
    };
    let is_asked = ui.button("Edit its look").clicked();
    if is_asked {
        sight.style = world.add_asset::<DissolveStyle>(look).into();
    }
    changed || is_asked
}

pub(super) fn effects_ui(ui: &mut Ui, world: &mut World, entity: Entity) {
    let mut sheet = Sheet { ui, world, entity };
    sheet.component(
        "Dissolves",
        |_| trial(),
        |ui, _, dissolve| {
            let mut tint = dissolve.tint();
            let changed = ui.horizontal(|ui| hue_ui(ui, "own tint", &mut tint)).inner;
            dissolve.set_tint(tint);
            changed
        },
    );
    sheet.component(
        "Into a material",
        |world| DissolveInto(new_stone(world)),
        |ui, world, into| material_ui(ui, world, into.id()),
    );
    let hologram = |world: &mut World| {
        DissolveInto::<ForceFieldMaterial>(world.add_asset(ForceFieldMaterial::hologram()))
    };
    sheet.component("Into a force field", hologram, |_, _, _| false);
    sheet.component("Left out of a dissolve above it", |_| NoDissolve, |_, _, _| false);
    sheet.ui.separator();

    sheet.component("Has a shell", |_| ForceFieldShell::skin(ForceFieldMaterial::hex()), shell_ui);
    if let Some(mut field) = sheet.world.get_mut::<ForceField>(entity) {
        let mut tint = field.tint;
        if sheet.ui.horizontal(|ui| hue_ui(ui, "Team tint", &mut tint)).inner {
            field.tint = tint;
        }
        sheet.component(
            "Merges with a group",
            |_| ForceFieldGroup(1),
            |ui, _, group| {
                ui.add(DragValue::new(&mut group.0).speed(0.1).prefix("group ")).changed()
            },
        );
    }
    sheet.component("Left out of a shell above it", |_| NoForceFieldShell, |_, _, _| false);
    sheet.ui.separator();

    sheet.component(
        "Can be cut",
        |_| Cuttable::default(),
        |ui, _, scenery| layers_ui(ui, &mut scenery.layers),
    );
    sheet.component(
        "Capped with a material",
        |world| CapMaterial(new_stone(world)),
        |ui, world, cap| material_ui(ui, world, cap.0.id()),
    );
    sheet.component(
        "Cuts scenery",
        |_| Cutter::default(),
        |ui, world, cutter| {
            Form { server: world.resource(), shelf: None, shows_all: false }.show(
                ui,
                cutter,
                &mut Cutter::default(),
            )
        },
    );
    sheet.component("Seen through scenery", |_| SeeThrough::default(), see_through_ui);
}
