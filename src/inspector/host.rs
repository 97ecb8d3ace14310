//! Picks the camera that the panel is drawn on.

use bevy::{camera::RenderTarget, ecs::schedule::ScheduleLabel, prelude::*};
use bevy_egui::{EguiContext, EguiSchedule, PrimaryEguiContext};

/// The panel's pass when the game's primary context is somewhere that nobody can click.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct InspectorPass;

/// The inspector added `EguiPlugin`, so the primary context is its to place.
#[derive(Resource)]
pub(super) struct OwnsEgui;

#[derive(Component)]
pub(super) struct Host {
    /// Whether the camera's context is ours, to take away again.
    lent_context: bool,
}

/// Prefers a camera on a window, then the game's own context, then the largest view, so as not to
/// land in a minimap, and then the camera that draws last.
pub(super) fn choose_host(
    mut commands: Commands,
    cameras: Query<(
        Entity,
        &Camera,
        &RenderTarget,
        Option<&Host>,
        Has<PrimaryEguiContext>,
        Has<EguiContext>,
    )>,
    owns_egui: Option<Res<OwnsEgui>>,
) {
    let candidates = cameras.iter().filter(|&(_, camera, _, host, is_primary, has_context)| {
        camera.is_active && (host.is_some() || is_primary || !has_context)
    });
    let best = candidates.max_by_key(|&(entity, camera, target, host, is_primary, _)| {
        let is_games = is_primary && !host.is_some_and(|host| host.lent_context);
        let area = (camera.viewport.as_ref())
            .map_or(u64::MAX, |view| view.physical_size.as_u64vec2().element_product());
        (
            matches!(target, RenderTarget::Window(_)),
            is_games,
            area,
            camera.order,
            host.is_some(),
            entity,
        )
    });
    let Some((best, _, _, None, is_primary, _)) = best else {
        return;
    };

    for (former, _, _, host, ..) in &cameras {
        if host.is_some_and(|host| host.lent_context) {
            commands.entity(former).try_remove::<(PrimaryEguiContext, EguiSchedule, EguiContext)>();
        }
        commands.entity(former).try_remove::<Host>();
    }
    let mut camera = commands.entity(best);
    camera.try_insert(Host { lent_context: !is_primary });
    let has_other_primary = (cameras.iter())
        .any(|(.., host, is_primary, _)| is_primary && !host.is_some_and(|host| host.lent_context));
    if owns_egui.is_some() && !has_other_primary {
        camera.try_insert(PrimaryEguiContext);
    } else if !is_primary {
        camera.try_insert(EguiSchedule::new(InspectorPass));
    }
}
