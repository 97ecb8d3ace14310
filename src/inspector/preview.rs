//! A picture of a noise, baked off the main thread.

use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready};
use bevy_egui::egui;

use crate::NoiseSettings;

const SIDE: usize = 160;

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
                let picture = egui::ColorImage::from_gray([SIDE; 2], &texels);
                (ui.ctx().clone(), ui.load_texture("noise", picture, egui::TextureOptions::LINEAR))
            });
        }
        if self.baking.is_none() && self.settings.as_ref() != Some(settings) {
            let settings = self.settings.insert(settings.clone()).clone();
            let bake = async move { settings.bake_2d(SIDE as u32).ok()?.data };
            self.baking = Some(AsyncComputeTaskPool::get().spawn(bake));
        }
        match &self.texture {
            Some((_, texture)) => ui.image(texture),
            None => ui.spinner(),
        };
    }
}
