//! An image, picked from the assets or typed in.

use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState, io::AssetReaderError},
    prelude::*,
};
use bevy_egui::egui::{self, Ui};

use super::color::committed_text;
use crate::{inspector::folder::AssetFolder, preset::resolve_image_path};

const SIDE: usize = 40;

/// The images that there are to pick from.
pub(crate) struct ImageShelf<'a> {
    pub folder: &'a mut AssetFolder,
    pub images: &'a Assets<Image>,
}

#[derive(Clone)]
enum Miniature {
    Loading(Handle<Image>),
    Made(egui::TextureHandle),
}

/// It is drawn on the CPU, since egui cannot sample every format. A compressed image is blank.
fn miniature(image: Option<&Image>) -> egui::ColorImage {
    let pixels = (0..(SIDE * SIDE) as u32).map(|index| {
        let color = image.and_then(|image| {
            let at = uvec2(index % SIDE as u32, index / SIDE as u32) * image.size() / SIDE as u32;
            image.get_color_at(at.x, at.y).ok()
        });
        let [red, green, blue, alpha] = color.unwrap_or(Color::NONE).to_srgba().to_u8_array();
        egui::Color32::from_rgba_unmultiplied(red, green, blue, alpha)
    });
    egui::ColorImage::new([SIDE; 2], pixels.collect())
}

impl ImageShelf<'_> {
    fn pick(&mut self, ui: &mut Ui, server: &AssetServer) -> Option<AssetPath<'static>> {
        let (paths, mut picked) =
            (&self.folder.contents(ui.input(|input| input.time)).images, None);
        if paths.is_empty() {
            ui.weak("There are no images in the assets folder.");
        }
        ui.set_min_width(240.0);
        let rows = egui::ScrollArea::vertical().max_height(300.0).min_scrolled_height(300.0);
        rows.show_rows(ui, SIDE as f32, paths.len(), |ui, visible| {
            for name in paths.get(visible).unwrap_or_default() {
                let (id, path) =
                    (egui::Id::new(("miniature", name)), AssetPath::from_path_buf(name.into()));
                let known = ui.data(|data| data.get_temp(id));
                let mut state = known.unwrap_or_else(|| Miniature::Loading(server.load(&path)));
                if let Miniature::Loading(image) = &state
                    && !server.load_state(image).is_loading()
                {
                    state = Miniature::Made(ui.load_texture(
                        name,
                        miniature(self.images.get(image)),
                        default(),
                    ));
                }
                let texture =
                    if let Miniature::Made(texture) = &state { texture.id() } else { default() };
                let button =
                    egui::Button::image_and_text((texture, egui::Vec2::splat(SIDE as f32)), name);
                if ui.add(button.frame_when_inactive(false)).clicked() {
                    picked = Some(path);
                }
                ui.data_mut(|data| data.insert_temp(id, state));
            }
        });
        picked
    }
}

fn typed_path(typed: &str, shelf: Option<&ImageShelf>) -> Result<AssetPath<'static>, String> {
    let shelf = shelf.filter(|_| !typed.contains("://"));
    let path = shelf.map_or(Ok(typed.into()), |shelf| shelf.folder.interpret(typed))?;
    match resolve_image_path(&AssetPath::default(), &path) {
        Ok(path) if !path.is_unapproved() => Ok(path),
        Ok(_) => Err(format!("`{typed}` is outside the assets folder")),
        Err(error) => Err(format!("`{typed}` is not an asset path: {error}")),
    }
}

fn load_error(image: &Handle<Image>, server: &AssetServer) -> Option<String> {
    let LoadState::Failed(error) = server.load_state(image) else {
        return None;
    };
    Some(match *error {
        AssetLoadError::AssetReaderError(AssetReaderError::NotFound(_)) => {
            "No such file in the assets".into()
        }
        _ => error.to_string(),
    })
}

pub(super) fn image_ui(
    ui: &mut Ui,
    image: &mut Option<Handle<Image>>,
    server: &AssetServer,
    mut shelf: Option<&mut ImageShelf>,
) -> bool {
    let (before, id) = (image.clone(), ui.id().with("refusal"));
    let stored = image.as_ref().and_then(Handle::path).map_or_default(ToString::to_string);
    let hint = if image.is_some() { "made in code" } else { "asset path" };
    let mut refusal = ui.data_mut(|data| data.remove_temp::<String>(id));
    ui.vertical(|ui| {
        ui.horizontal(|ui| {
            let typed = committed_text(ui, &stored, hint, 105.0);
            let picked = shelf
                .as_mut()
                .and_then(|shelf| ui.menu_button("Pick", |ui| shelf.pick(ui, server)).inner?);
            let remove = ui.add_enabled(image.is_some(), egui::Button::new("✖").small());
            if remove.on_hover_text("Use no image").clicked() || typed.as_deref() == Some("") {
                *image = None;
            } else if let Some(path) =
                picked.map(Ok).or(typed.map(|typed| typed_path(&typed, shelf.as_deref())))
            {
                refusal = path.map(|path| *image = Some(server.load(path))).err();
            }
        });
        // The line is always there, so that an error moves nothing.
        let error = refusal.clone().or(image.as_ref().and_then(|image| load_error(image, server)));
        let error =
            egui::RichText::new(error.unwrap_or(" ".into())).color(ui.visuals().error_fg_color);
        ui.add(egui::Label::new(error).truncate());
    });
    if let Some(refusal) = refusal.filter(|_| *image == before) {
        ui.data_mut(|data| data.insert_temp(id, refusal));
    }
    *image != before
}
