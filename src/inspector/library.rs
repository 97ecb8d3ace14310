//! The built-in presets and the game's preset files, as pictures to click.

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Ui,
    text::{LayoutJob, TextWrapping},
};

use super::{
    files::read_source,
    folder::AssetFolder,
    look::Look,
    state::Source,
    thumbnails::{Thumbnail, Thumbnails, lend},
};

const COLUMNS: usize = 4;
const CARD: egui::Vec2 = egui::vec2(82.0, 98.0);

#[derive(Default)]
pub(super) struct Library {
    search: String,
}

impl Library {
    /// Returns the preset that was clicked.
    pub fn show<L: Look>(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        folder: &mut AssetFolder,
        current: &Source,
    ) -> Option<Source> {
        ui.add(
            egui::TextEdit::singleline(&mut self.search)
                .hint_text("Search the presets")
                .desired_width(f32::INFINITY),
        );
        let search = self.search.to_lowercase().replace('_', " ");
        let matches =
            |name: &str| search.split_whitespace().all(|word| name.to_lowercase().contains(word));
        let built_in = ["default"].into_iter().chain(L::BUILT_IN.iter().map(|(name, _)| *name));
        let built_in: Vec<_> = built_in.filter(|name| matches(name)).collect();
        let now = ui.input(|input| input.time);
        let files = folder.contents(now).presets.iter();
        let files = files.filter_map(|path| path.strip_suffix(L::EXTENSION)?.strip_suffix('.'));
        let files: Vec<String> = files.filter(|name| matches(name)).map(Into::into).collect();

        let (count, mut clicked) = (built_in.len() + files.len(), None);
        let area = egui::ScrollArea::vertical().id_salt("library").auto_shrink(false);
        area.show_rows(ui, CARD.y, count.div_ceil(COLUMNS), |ui, rows| {
            let mut pictures = Vec::new();
            for row in rows {
                ui.horizontal(|ui| {
                    for index in row * COLUMNS..count.min((row + 1) * COLUMNS) {
                        let (name, source) = match built_in.get(index) {
                            Some(&name) => (name, Source::BuiltIn(L::EXTENSION, name)),
                            None => {
                                let name = &*files[index - built_in.len()];
                                (
                                    name,
                                    Source::File(folder.file(format!("{name}.{}", L::EXTENSION))),
                                )
                            }
                        };
                        let server = world.resource::<AssetServer>().clone();
                        let read = || read_source::<L>(&source, folder, &server).map(L::into_any);
                        let thumbnail = world.resource_mut::<Thumbnails>().get(&source, now, read);
                        if card(ui, name, thumbnail, source == *current, &mut pictures) {
                            clicked = Some(source);
                        }
                    }
                });
            }
            // Last, so that all the cards under them are one draw.
            for (image, area) in pictures {
                egui::Image::new((lend(world, image), area.size())).paint_at(ui, area);
            }
        });
        clicked
    }
}

/// Its picture is left to the caller, in `pictures`.
fn card(
    ui: &mut Ui,
    name: &str,
    thumbnail: Thumbnail,
    is_current: bool,
    pictures: &mut Vec<(AssetId<Image>, egui::Rect)>,
) -> bool {
    let (area, click) = ui.allocate_exact_size(CARD, egui::Sense::click());
    let (style, painter) = (ui.style().interact_selectable(&click, is_current), ui.painter());
    painter.rect_filled(area, 3.0, style.weak_bg_fill);
    let picture = area.with_max_y(area.top() + CARD.x).shrink(2.0);
    let write = |center: egui::Pos2, text: &str, color| {
        let mut line =
            LayoutJob::simple_singleline(text.into(), egui::FontId::proportional(11.5), color);
        line.wrap = TextWrapping::truncate_at_width(CARD.x);
        let line = painter.layout_job(line);
        painter.galley(center - line.size() / 2.0, line, color);
    };
    let mut hint = name.to_owned();
    match thumbnail {
        Thumbnail::Drawn(image) => pictures.push((image, picture)),
        Thumbnail::Waiting => write(picture.center(), "…", style.text_color()),
        Thumbnail::Broken(error) => {
            write(picture.center(), "Cannot be read", ui.visuals().error_fg_color);
            hint = error;
        }
    }
    let short = name.rsplit('/').next().unwrap_or(name).replace('_', " ");
    write(area.center_bottom() - egui::vec2(0.0, 9.0), &short, style.text_color());
    click.on_hover_text(hint).clicked()
}
