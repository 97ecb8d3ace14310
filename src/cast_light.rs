//! The light that effects throw on their surroundings.
//!
//! Each light is an entity for the end of one frame alone, so a game's own systems never meet one.

use bevy::{
    camera::{primitives::Sphere, visibility::RenderLayers},
    ecs::entity::EntityHashMap,
    math::FloatOrd,
    prelude::*,
};

use crate::{
    frame::schedule::{Stage, Turn},
    settings::settings,
};

settings! {
    /// Light that an effect throws on its surroundings: from a dissolve's edge, or from a shield's
    /// hits and collapse. It casts no shadows, and [`CastLightBudget`] limits how many shine at once.
    pub struct CastLight {
        /// Its brightness. At 1 it shows well by night, and at 0 it costs nothing.
        intensity: f32 = 0.0; 0.0..=1000.0 "",
        /// How far it reaches.
        range: f32 = 4.0; 0.0..=1000.0 "lengths",
        /// A colour of its own, in place of the edge's or the field's.
        color: Option<Color> = None,
    }
}

/// The most [`CastLight`]s that shine at once. Those that are brightest from a camera are chosen.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_material_fx"]
pub struct CastLightBudget(
    /// Default: 8.
    pub usize,
);

impl Default for CastLightBudget {
    fn default() -> Self {
        Self(8)
    }
}

/// At an intensity of 1, for a length of one world unit.
const LUMENS: f32 = 40_000.0;
/// How long one light takes to give way, and the next to come up.
const HANDOVER_SECONDS: f32 = 0.15;
/// A light gives way only to one that is this many times as prominent.
const TENURE: f32 = 1.25;

/// One that an effect asks for in this frame.
pub(crate) struct Glow {
    effect: Entity,
    place: Vec3,
    light: PointLight,
    layers: Option<RenderLayers>,
}

#[derive(Resource, Default)]
pub(crate) struct Glows(Vec<Glow>);

impl Glows {
    /// `light` is the effect's colour, at the share of its full strength that it has now.
    pub fn add(
        &mut self,
        effect: Entity,
        settings: &CastLight,
        light: Vec3,
        (place, unit): (Vec3, f32),
        layers: Option<&RenderLayers>,
    ) {
        let strength = light.max_element();
        let light = PointLight {
            color: settings.color.unwrap_or(LinearRgba::from_vec3(light / strength).into()),
            intensity: LUMENS * settings.intensity * strength * unit * unit,
            range: settings.range * unit,
            // It stands for a glowing area, so it leaves no pinpoint of a highlight.
            radius: 0.1 * unit,
            ..default()
        };
        let amount = light.intensity * light.range;
        if amount > 0.0 && amount.is_finite() && place.is_finite() {
            self.0.push(Glow { effect, place, light, layers: layers.cloned() });
        }
    }
}

#[derive(Component)]
struct Shining;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Glows>()
        .add_systems(Stage::Write, shine.in_set(Turn::Last))
        .add_systems(First, put_out.run_if(any_with_component::<Shining>));
}

/// For each effect that asked for light in the last frame: how far its light was up, if it had one.
type Shares = EntityHashMap<Option<f32>>;

/// The next frame's, for effects in order of prominence. `step` is how far a handover moves.
fn hand_over(ranked: &[Entity], last: &Shares, budget: usize, step: f32) -> Shares {
    let mut shares: Shares = ranked.iter().map(|&effect| (effect, None)).collect();
    let shining = ranked.iter().enumerate().filter_map(|(rank, &effect)| {
        let share = (*last.get(&effect)?)?;
        if rank < budget {
            Some((effect, (share + step).min(1.0)))
        } else {
            (share > step).then_some((effect, share - step))
        }
    });
    let newcomers = ranked.iter().take(budget).filter_map(|&effect| match last.get(&effect) {
        Some(Some(_)) => None,
        Some(None) => Some((effect, step.min(1.0))),
        // A flash cannot wait.
        None => Some((effect, 1.0)),
    });
    shares.extend(shining.chain(newcomers).take(budget).map(|(effect, up)| (effect, Some(up))));
    shares
}

fn shine(
    mut commands: Commands,
    mut glows: ResMut<Glows>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    (budget, time): (Res<CastLightBudget>, Res<Time<Real>>),
    mut shares: Local<Shares>,
) {
    let prominence = |glow: &Glow| {
        let eyes = cameras.iter().filter(|(camera, _)| camera.is_active);
        let apart = eyes.map(|(_, eye)| eye.translation().distance_squared(glow.place));
        let tenure = if let Some(Some(_)) = shares.get(&glow.effect) { TENURE } else { 1.0 };
        tenure * glow.light.intensity / (apart.fold(f32::MAX, f32::min) + glow.light.range.powi(2))
    };
    glows.0.sort_by_cached_key(|glow| FloatOrd(-prominence(glow)));
    let ranked: Vec<_> = glows.0.iter().map(|glow| glow.effect).collect();
    *shares = hand_over(&ranked, &shares, budget.0, time.delta_secs() / HANDOVER_SECONDS);
    let chosen = glows.0.drain(..).filter_map(|glow| Some((shares[&glow.effect]?, glow)));
    for (share, Glow { place, mut light, layers, .. }) in chosen.take(budget.0) {
        light.intensity *= share;
        commands.spawn((
            (Shining, light, layers.unwrap_or_default()),
            // Bevy has worked these out for this frame already.
            (Transform::from_translation(place), GlobalTransform::from_translation(place)),
            (InheritedVisibility::VISIBLE, Sphere { center: place.into(), radius: light.range }),
        ));
    }
}

fn put_out(mut commands: Commands, lights: Query<Entity, With<Shining>>) {
    for light in &lights {
        commands.entity(light).despawn();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_light_goes_out_before_the_next_comes_up() {
        let [first, second] = [1, 2].map(|index| Entity::from_raw_u32(index).unwrap());
        let mut shares = hand_over(&[first, second], &default(), 1, 0.5);
        let mut seen = vec![[shares[&first], shares[&second]]];
        for _ in 0..3 {
            shares = hand_over(&[second, first], &shares, 1, 0.5);
            seen.push([shares[&first], shares[&second]]);
        }
        assert_eq!(
            seen,
            [[Some(1.0), None], [Some(0.5), None], [None, Some(0.5)], [None, Some(1.0)]]
        );
    }
}
