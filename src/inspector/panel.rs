//! The panel's window.

use bevy::{ecs::entity::EntityHashMap, prelude::*, window::WindowCloseRequested};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{
    editor::{Desk, Editor, Page, scrolled},
    effects::{effects_ui, trial},
    folder::AssetFolder,
    host::Host,
    list::{List, entity_name},
    look::View,
    place::{AnyPlace, Role},
    pointer::{Clicked, first_along, ray_through},
    quitting::QuitGuard,
    state::{Inspected, MaterialFxInspector, Source},
    thumbnails::take_back_unshown,
    timeline::{Timeline, material_progress},
};
use crate::{
    dissolve::{Dissolve, DissolveMaterial, DissolveStyle, Model, Origin, ShownTerm},
    force_field::{ForceFieldHit, ForceFieldMaterial, ForceFieldShell},
    mask::features::Term,
    preset::Preset,
};

const WIDTH: f32 = 372.0;
/// The timeline has this much room whatever is selected, so that nothing below it moves.
const TIMELINE_HEIGHT: f32 = 64.0;

#[derive(Resource, Default)]
pub(super) struct Panel {
    list: List,
    desk: Desk,
    role: Role,
    fields: Editor<ForceFieldMaterial>,
    styles: Editor<DissolveStyle>,
    /// The last look of each entity that has been selected. It outlives the entity's `Dissolve`, so
    /// that playing one to its end loses neither the artist's edits nor its place in the list.
    held: EntityHashMap<(Handle<DissolveStyle>, Dissolve)>,
    /// The panel's last duplicate, which nothing else may hold.
    duplicate: Option<UntypedHandle>,
    quit_guard: QuitGuard,
}

pub(super) fn guard_unsaved_edits(
    mut panel: ResMut<Panel>,
    mut requests: ResMut<Messages<WindowCloseRequested>>,
    mut inspector: ResMut<MaterialFxInspector>,
) {
    let is_unsaved = panel.fields.has_unsaved_edits() || panel.styles.has_unsaved_edits();
    if is_unsaved && panel.quit_guard.hold(&mut requests) {
        inspector.open = true;
    }
}

/// Gives the game back what the panel has borrowed.
pub(super) fn close(world: &mut World) {
    world.resource_scope(|world, mut panel: Mut<Panel>| panel.leave_all_but(world, None));
    take_back_unshown(world);
    world.resource_scope(|world, mut timeline: Mut<Timeline>| {
        timeline.release(world, None);
        timeline.restore_pace(world);
    });
}

pub(super) fn show<const PRIMARY: bool>(
    world: &mut World,
    hosts: &mut QueryState<(&mut EguiContext, Has<PrimaryEguiContext>), With<Host>>,
) {
    let mut state = world.resource::<MaterialFxInspector>().clone();
    let host = hosts.iter_mut(world).find(|(_, is_primary)| state.open && *is_primary == PRIMARY);
    let Some(context) = host.map(|(mut context, _)| context.get_mut().clone()) else {
        return;
    };
    world.resource_scope(|world, mut panel: Mut<Panel>| {
        world.resource_scope(|world, mut timeline: Mut<Timeline>| {
            let MaterialFxInspector { open, toggle_key, selected, request } = &mut state;
            panel.follow_click(&context, world, &mut timeline, selected);
            egui::Window::new(format!("Material FX ({toggle_key:?})"))
                .id(egui::Id::new("bevy_material_fx"))
                .open(open)
                .default_pos([8.0, 8.0])
                .default_size([WIDTH, context.content_rect().height() - 60.0])
                // Or a view that starts small would leave it collapsed.
                .min_height((context.content_rect().height() - 60.0).clamp(0.0, 560.0))
                .min_width(WIDTH)
                .max_width(WIDTH)
                .resizable([false, true])
                .show(&context, |ui| {
                    // Nothing inside can then widen the window.
                    let (room, _) =
                        ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
                    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(room));
                    ui.shrink_clip_rect(room.expand(3.0));
                    panel.contents(ui, world, &mut timeline, selected, request);
                });
            panel.quit_guard.ask(&context, world);
        });
    });
    take_back_unshown(world);
    let mut inspector = world.resource_mut::<MaterialFxInspector>();
    if (inspector.open, inspector.selected, &inspector.request)
        != (state.open, state.selected, &state.request)
    {
        *inspector = state;
    }
}

fn wants_field(request: &Source) -> bool {
    match request {
        Source::BuiltIn(extension, _) => *extension == ForceFieldMaterial::EXTENSION,
        Source::File(file) => ForceFieldMaterial::is_kind_of(file),
        Source::Code => false,
    }
}

impl Panel {
    pub fn new(folder: AssetFolder) -> Self {
        let mut panel = Self::default();
        (panel.desk.folder, panel.desk.bars_height) = (folder, 110.0);
        panel
    }

    fn leave_all_but(&mut self, world: &mut World, shown: Option<AnyPlace>) {
        let mut term = None;
        match shown {
            Some(AnyPlace::Style(place)) => {
                let views = [(View::Mask, Term::Mask), (View::Noise, Term::Noise)];
                let wanted = views.into_iter().find(|(view, _)| *view == self.desk.view);
                term = place.id.try_typed().ok().zip(wanted.map(|(_, term)| term));
            }
            _ => self.styles.leave(world),
        }
        if !matches!(shown, Some(AnyPlace::Field(_))) {
            self.fields.leave(world);
        }
        world.resource_mut::<ShownTerm>().set_if_neq(ShownTerm(term));
    }

    fn follow_click(
        &mut self,
        context: &egui::Context,
        world: &mut World,
        timeline: &mut Timeline,
        selected: &mut Option<Inspected>,
    ) {
        let click = context.input(|input| {
            input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked())
        });
        // A click that closes a menu, or that a game's own widget takes, is not meant for the scene.
        let Some(click) =
            click.filter(|_| !context.is_pointer_over_egui() && !context.any_popup_open())
        else {
            return;
        };
        let pixel = vec2(click.x, click.y) * context.pixels_per_point();
        let ray = world.run_system_cached_with(ray_through, pixel).ok().flatten();
        let Some(Clicked { entity, point, is_on_shield }) =
            ray.and_then(|ray| world.run_system_cached_with(first_along, ray).ok()?)
        else {
            return;
        };
        if core::mem::take(&mut timeline.sets_origin) {
            if let Some(Inspected::Entity(entity)) = *selected
                && let Some(mut dissolve) = world.get_mut::<Dissolve>(entity)
            {
                dissolve.origin = Origin::World(point);
            }
            return;
        }
        if is_on_shield {
            world.trigger(ForceFieldHit::new(entity, point));
            self.role = Role::Field;
        }
        *selected = Some(Inspected::Entity(entity));
    }

    fn roles(&mut self, world: &World, selected: Inspected) -> Vec<(Role, AnyPlace)> {
        let entity = match selected {
            Inspected::ForceFieldMaterial(id) => {
                return vec![(Role::Field, AnyPlace::Field(id.into()))];
            }
            Inspected::DissolveStyle(id) => {
                return vec![(Role::Dissolve, AnyPlace::Style(id.into()))];
            }
            Inspected::Entity(entity) => world.entity(entity),
        };
        if let Some(Model { style, .. }) = entity.get() {
            // A `Model` lasts one frame longer than a `Dissolve` that has ended.
            let last = self.held.remove(&entity.id()).map(|(_, dissolve)| dissolve);
            let dissolve = entity.get::<Dissolve>().cloned().or(last).unwrap_or_default();
            self.held.insert(entity.id(), (style.clone(), dissolve.with_style(style.clone())));
        }
        let held = self.held.get(&entity.id()).map(|(style, _)| AnyPlace::Style(style.id().into()));
        let place = |role: Role| role.place(entity).or(held.filter(|_| role == Role::Dissolve));
        Role::ALL.into_iter().filter_map(|role| Some((role, place(role)?))).collect()
    }

    /// Turns to a look of the request's kind. An entity that has none is given one, for the next frame.
    fn make_room_for(
        &mut self,
        request: &Source,
        world: &mut World,
        selected: &mut Inspected,
        roles: &[(Role, AnyPlace)],
    ) -> bool {
        let is_field = wants_field(request);
        let fitting =
            roles.iter().filter(|(_, place)| matches!(place, AnyPlace::Field(_)) == is_field);
        if let Some((role, _)) = fitting.min_by_key(|(role, _)| *role != self.role) {
            self.role = *role;
            return true;
        }
        match (*selected, is_field) {
            (Inspected::Entity(entity), true) => {
                _ = world.entity_mut(entity).insert(ForceFieldShell::default())
            }
            (Inspected::Entity(entity), false) => _ = world.entity_mut(entity).insert(trial()),
            (_, true) => self.duplicate = Some(Role::Field.give_field(world, selected, default())),
            (_, false) => {
                self.duplicate = Some(Role::Dissolve.give_style(world, selected, default()))
            }
        }
        false
    }

    fn contents(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        timeline: &mut Timeline,
        selected: &mut Option<Inspected>,
        request: &mut Option<Source>,
    ) {
        self.held.retain(|entity, _| world.get_entity(*entity).is_ok());
        self.list.show(ui, world, self.held.keys().copied(), selected);
        ui.separator();
        let entity =
            if let Some(Inspected::Entity(entity)) = *selected { Some(entity) } else { None };
        timeline.release(world, entity);
        let is_despawned = entity.is_some_and(|entity| world.get_entity(entity).is_err());
        let Some(selected) = selected.as_mut().filter(|_| !is_despawned) else {
            ui.weak(if is_despawned {
                "That entity has been despawned."
            } else {
                "Pick something above."
            });
            return self.leave_all_but(world, None);
        };

        let roles = self.roles(world, *selected);
        let request =
            request.take_if(|request| self.make_room_for(request, world, selected, &roles));
        let shown = roles.iter().copied().min_by_key(|(role, _)| *role != self.role);
        ui.horizontal(|ui| {
            if let Some(entity) = entity.filter(|_| roles.is_empty()) {
                ui.label(format!("{} has no look", entity_name(world, entity)));
            }
            for &(role, _) in &roles {
                let is_shown = shown.is_some_and(|shown| shown.0 == role);
                if ui.selectable_label(is_shown, role.label()).clicked() {
                    self.role = role;
                }
            }
        });
        ui.vertical(|ui| self.timeline_ui(ui, world, timeline, entity, shown));
        timeline.pace_ui(ui, world);
        ui.separator();

        if let Some((role, place)) = shown {
            let name = self.list.look_name(world, place.id());
            let duplicate = match place {
                AnyPlace::Field(place) => {
                    (self.fields.show(ui, world, &mut self.desk, (place, &name), request))
                        .map(|copy| role.give_field(world, selected, copy))
                }
                AnyPlace::Style(place) => {
                    (self.styles.show(ui, world, &mut self.desk, (place, &name), request))
                        .map(|copy| role.give_style(world, selected, copy))
                }
            };
            if duplicate.is_some() {
                (self.duplicate, self.list.refresh_at) = (duplicate, 0.0);
            }
        }
        self.leave_all_but(world, shown.map(|(_, place)| place));
        if shown.is_none() {
            // The page stays, and stays in its place, when an effect is added and brings a look.
            ui.add_space(self.desk.bars_height);
            if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
                self.desk.page = Page::Effects;
            }
        }
        if shown.is_none() || self.desk.page == Page::Effects {
            effects_page(ui, world, entity);
        }
    }

    fn timeline_ui(
        &self,
        ui: &mut egui::Ui,
        world: &mut World,
        timeline: &mut Timeline,
        entity: Option<Entity>,
        shown: Option<(Role, AnyPlace)>,
    ) {
        ui.set_min_height(TIMELINE_HEIGHT);
        match (entity, shown) {
            (Some(entity), Some((Role::Field, _))) => timeline.shield_ui(ui, world, entity),
            (Some(entity), _) if let Some((_, model)) = self.held.get(&entity) => {
                timeline.dissolve_ui(ui, world, entity, model)
            }
            (_, Some((_, place))) if let Ok(own) = place.id().try_typed::<DissolveMaterial>() => {
                material_progress(ui, world, own)
            }
            _ => {}
        }
    }
}

fn effects_page(ui: &mut egui::Ui, world: &mut World, entity: Option<Entity>) {
    if let Some(entity) = entity {
        ui.push_id(entity, |ui| scrolled(ui, |ui| effects_ui(ui, world, entity)));
    } else {
        ui.weak("Effects belong to entities. Pick one above, or click it in the scene.");
    }
}
