//! A slice of the noise that materials sample, baked off the main thread.

use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready};
use bevy_egui::egui;

use crate::noise::NoiseSettings;

const SHOWN_SIDE: f32 = 192.0;

#[derive(Default)]
pub(super) struct NoisePreview {
    /// What the latest bake was started from.
    settings: Option<NoiseSettings>,
    baking: Option<Task<Option<Vec<u8>>>>,
    texture: Option<(egui::Context, egui::TextureHandle)>,
}

impl NoisePreview {
    pub fn show(&mut self, ui: &mut egui::Ui, settings: &NoiseSettings) {
        // A texture belongs to one context, and the panel may have moved to another camera's.
        if self.texture.take_if(|(context, _)| context != ui.ctx()).is_some() {
            self.settings = None;
        }
        if let Some(texels) = self.baking.as_mut().and_then(check_ready) {
            self.baking = None;
            self.texture = texels.map(|texels| {
                let picture = egui::ColorImage::from_gray([texels.len().isqrt(); 2], &texels);
                (ui.ctx().clone(), ui.load_texture("noise", picture, egui::TextureOptions::LINEAR))
            });
        }
        if self.baking.is_none() && self.settings.as_ref() != Some(settings) {
            let settings = self.settings.insert(settings.clone()).clone();
            let bake = async move {
                let side = settings.side_for_materials();
                let mut texels = settings.bake_3d(side).ok()?.data?;
                texels.truncate((side * side) as usize);
                Some(texels)
            };
            self.baking = Some(AsyncComputeTaskPool::get().spawn(bake));
        }
        match &self.texture {
            Some((_, texture)) => ui.image((texture.id(), egui::Vec2::splat(SHOWN_SIDE))),
            None => ui.spinner(),
        };
    }
}
