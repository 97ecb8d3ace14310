//! Finds text on an egui panel, so that tests and benchmarks can click it.

use bevy::prelude::*;
use bevy_material_fx::bevy_egui::{EguiContext, EguiFullOutput, EguiPostUpdateSet, egui};

/// Every piece of text in the last frame and where it was, and the last text that was copied.
#[derive(Resource, Default)]
pub struct Labels {
    pub all: Vec<(String, egui::Pos2)>,
    pub copied: String,
}

impl Labels {
    /// The one drawn last, which is on top.
    pub fn find(&self, text: &str) -> Option<egui::Pos2> {
        self.all.iter().rfind(|(label, _)| label == text).map(|(_, at)| *at)
    }
}

fn read_labels(
    outputs: Query<&mut EguiFullOutput>,
    contexts: Query<&mut EguiContext>,
    mut labels: ResMut<Labels>,
) {
    // Time mostly stands still here, so a window would never finish fading in.
    for mut context in contexts {
        context.get_mut().all_styles_mut(|style| style.animation_time = 1e-6);
    }
    // A panel that rests has no output, and shows what it did.
    if outputs.iter().any(|output| output.0.is_some()) {
        labels.all.clear();
    }
    for output in outputs.into_iter().filter_map(|output| output.into_inner().0.as_mut()) {
        for clipped in &output.shapes {
            if let egui::Shape::Text(text) = &clipped.shape {
                labels
                    .all
                    .push((text.galley.text().to_owned(), text.visual_bounding_rect().center()));
            }
        }
        // They are taken, so that the real clipboard is left alone.
        for command in output.platform_output.commands.drain(..) {
            if let egui::OutputCommand::CopyText(text) = command {
                labels.copied = text;
            }
        }
    }
}

/// They are read for as long as the [`Labels`] resource is there.
pub fn install(app: &mut App) {
    let between =
        read_labels.after(EguiPostUpdateSet::EndPass).before(EguiPostUpdateSet::ProcessOutput);
    app.init_resource::<Labels>()
        .add_systems(PostUpdate, between.run_if(resource_exists::<Labels>));
}

pub fn button(pos: egui::Pos2, pressed: bool) -> egui::Event {
    egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: default(),
    }
}
