//! The light that effects throw on their surroundings.
//!
//! Each light is an entity for the end of one frame alone, so a game's own systems never meet one.

use bevy::{
    camera::{primitives::Sphere, visibility::RenderLayers},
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

/// One that an effect asks for in this frame.
pub(crate) struct Glow {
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
            self.0.push(Glow { place, light, layers: layers.cloned() });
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

fn shine(
    mut commands: Commands,
    mut glows: ResMut<Glows>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    budget: Res<CastLightBudget>,
) {
    let prominence = |glow: &Glow| {
        let eyes = cameras.iter().filter(|(camera, _)| camera.is_active);
        let apart = eyes.map(|(_, eye)| eye.translation().distance_squared(glow.place));
        glow.light.intensity / (apart.fold(f32::MAX, f32::min) + glow.light.range.powi(2))
    };
    let mut ranked: Vec<_> = glows.0.drain(..).map(|glow| (prominence(&glow), glow)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best_left_out = ranked.get(budget.0).map(|(prominence, _)| *prominence);
    for (prominence, Glow { place, mut light, layers }) in ranked.into_iter().take(budget.0) {
        // It dims as it nears the end of the list, so that it does not pop when it is overtaken.
        light.intensity *=
            best_left_out.map_or(1.0, |next| (8.0 * (1.0 - next / prominence)).min(1.0));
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
