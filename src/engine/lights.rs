//! Dims a game's lights, in the render world alone.
//!
//! Bevy extracts a light only when it changes. So its record is dimmed for the length of one frame's
//! rendering, and then put back.

use bevy::{
    pbr::{ExtractedDirectionalLight, ExtractedPointLight, ExtractedRectLight},
    prelude::*,
    render::{Extract, Render, RenderApp, RenderSystems, sync_world::RenderEntity},
};

use crate::frame::schedule::Extraction;

/// In the main world: lights, each with the share of its strength that it keeps in this frame.
#[derive(Resource, Default)]
pub(crate) struct DimmedLights(pub Vec<(Entity, f32)>);

/// The same for the render world's entities, with their full strength while they are dimmed.
#[derive(Resource, Default)]
struct Dimming(Vec<(Entity, f32, Option<f32>)>);

type Lights<'w, 's> = Query<
    'w,
    's,
    AnyOf<(
        &'static mut ExtractedPointLight,
        &'static mut ExtractedRectLight,
        &'static mut ExtractedDirectionalLight,
    )>,
>;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DimmedLights>()
        .sub_app_mut(RenderApp)
        .init_resource::<Dimming>()
        .add_systems(ExtractSchedule, extract.in_set(Extraction))
        .add_systems(
            Render,
            (
                dim.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareMeshes),
                restore.in_set(RenderSystems::Cleanup),
            )
                .run_if(|dimming: Res<Dimming>| !dimming.0.is_empty()),
        );
}

fn extract(
    dimmed: Extract<Res<DimmedLights>>,
    twins: Extract<Query<RenderEntity>>,
    mut dimming: ResMut<Dimming>,
) {
    dimming.0.clear();
    let twin = |&(light, share): &(Entity, f32)| Some((twins.get(light).ok()?, share, None));
    dimming.0.extend(dimmed.0.iter().filter_map(twin));
}

/// Returns the strength that it had.
fn change_strength(lights: &mut Lights, light: Entity, change: impl Fn(f32) -> f32) -> Option<f32> {
    let (point, rect, directional) = lights.get_mut(light).ok()?;
    let mut strength = (point.map(|it| it.map_unchanged(|it| &mut it.intensity)))
        .or(rect.map(|it| it.map_unchanged(|it| &mut it.intensity)))
        .or(directional.map(|it| it.map_unchanged(|it| &mut it.illuminance)))?;
    let strength = strength.bypass_change_detection();
    Some(core::mem::replace(strength, change(*strength)))
}

fn dim(mut dimming: ResMut<Dimming>, mut lights: Lights) {
    for (light, share, full) in &mut dimming.0 {
        *full = change_strength(&mut lights, *light, |full| full * *share);
    }
}

fn restore(mut dimming: ResMut<Dimming>, mut lights: Lights) {
    for (light, _, full) in dimming.0.drain(..) {
        full.and_then(|full| change_strength(&mut lights, light, |_| full));
    }
}
