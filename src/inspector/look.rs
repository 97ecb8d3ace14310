//! What the panel needs to know about each kind of look.

use bevy::prelude::*;

use crate::{
    dissolve::{Breakup, DissolveStyle, ShapeKind},
    force_field::{Contact, ForceFieldMaterial, PatternKind},
    noise::NoiseSettings,
    particles::{EmberKind, Embers},
    preset::Preset,
};

/// What is drawn on the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum View {
    #[default]
    Look,
    Mask,
    Noise,
    Contact,
}

pub(super) enum AnyLook {
    Field(Box<ForceFieldMaterial>),
    Style(Box<DissolveStyle>),
}

pub(super) trait Look: Preset {
    const VIEWS: &[View];

    fn into_any(self) -> AnyLook;

    fn noise(&self) -> &NoiseSettings;

    /// Switches on what is needed to show each image that is new since `before`.
    fn use_new_images(&mut self, before: &Self);

    /// What to put in its asset to show this view, if that is how it is shown.
    fn seen_as(&self, _view: View) -> Option<Self> {
        None
    }
}

fn is_new(image: &Option<Handle<Image>>, before: &Option<Handle<Image>>) -> bool {
    image.is_some() && image != before
}

fn use_new_sprite(layer: &mut Embers, before: &Embers) {
    if is_new(&layer.image, &before.image) {
        layer.kind = EmberKind::Image;
    }
}

impl Look for ForceFieldMaterial {
    const VIEWS: &[View] = &[View::Look, View::Contact];

    fn into_any(self) -> AnyLook {
        AnyLook::Field(self.into())
    }

    fn noise(&self) -> &NoiseSettings {
        &self.noise.bake
    }

    fn use_new_images(&mut self, before: &Self) {
        if is_new(&self.pattern.image, &before.pattern.image) {
            self.pattern.kind = PatternKind::Texture;
            self.pattern.intensity = self.pattern.intensity.max(0.5);
        }
        use_new_sprite(&mut self.sparks, &before.sparks);
        use_new_sprite(&mut self.debris, &before.debris);
    }

    fn seen_as(&self, view: View) -> Option<Self> {
        (view == View::Contact).then(|| {
            let contact = Contact { intensity: 1.0, color: None, ..self.contact };
            let mut alone = Self {
                unit: self.unit,
                color: Color::WHITE,
                base_glow: 0.0,
                contact,
                ..Self::heat_haze()
            };
            (alone.distortion.strength, alone.damage.color) = (0.0, Color::WHITE);
            alone
        })
    }
}

impl Look for DissolveStyle {
    const VIEWS: &[View] = &[View::Look, View::Mask, View::Noise];

    fn into_any(self) -> AnyLook {
        AnyLook::Style(self.into())
    }

    fn noise(&self) -> &NoiseSettings {
        &self.noise.bake
    }

    fn use_new_images(&mut self, before: &Self) {
        let shape = &mut self.shape;
        if is_new(&shape.map.image, &before.shape.map.image) && !shape.uses_map() {
            if shape.kind == ShapeKind::Noise {
                (shape.kind, shape.noise_amount) = (ShapeKind::Texture, 0.0);
            } else {
                (shape.breakup, shape.noise_amount) = (Breakup::Map, shape.noise_amount.max(0.3));
            }
        }
        use_new_sprite(&mut self.embers, &before.embers);
        if self.ember_layers.len() == before.ember_layers.len() {
            for (layer, before) in self.ember_layers.iter_mut().zip(&before.ember_layers) {
                use_new_sprite(layer, before);
            }
        }
    }
}
