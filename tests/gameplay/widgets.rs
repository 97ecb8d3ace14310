use bevy::{prelude::*, reflect::ReflectRef};
use bevy_material_fx::{
    Embers, bevy_egui::egui, inspector::settings_ui, prelude::*, settings::Settings,
};

use crate::server_with_assets;

/// The names of all fields, and how many of them are not groups of more fields.
fn reflected_fields(value: &dyn PartialReflect, names: &mut Vec<String>) -> usize {
    let is_ours = value.reflect_crate_name() == Some("bevy_material_fx");
    let (ReflectRef::Struct(fields), true) = (value.reflect_ref(), is_ours) else {
        // A list of groups has its own buttons.
        return usize::from(!value.represents::<Vec<Embers>>());
    };
    let leaves = (0..fields.field_len()).map(|index| {
        names.push(fields.name_at(index).unwrap().replace('_', " "));
        reflected_fields(fields.field_at(index).unwrap(), names)
    });
    leaves.sum()
}

fn check<T: Settings + Default + Reflect>() {
    let server = server_with_assets("assets").world().resource::<AssetServer>().clone();
    let context = egui::Context::default();
    context.memory_mut(|memory| memory.set_everything_is_visible(true));
    let input = egui::RawInput {
        screen_rect: Some(egui::Rect::from_min_size(default(), egui::vec2(800.0, 9000.0))),
        ..default()
    };
    let mut settings = T::default();
    let mut output = context.run_ui(input, |ui| assert!(!settings_ui(ui, &mut settings, &server)));
    output.textures_delta.clear();
    let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) => Some(text.galley.text()),
        _ => None,
    });
    let texts: Vec<_> = texts.collect();

    let mut names = Vec::new();
    let leaves = reflected_fields(&settings, &mut names);
    for name in &names {
        let count = names.iter().filter(|other| *other == name).count();
        assert!(
            texts.iter().filter(|text| *text == name).count() >= count,
            "no widget for `{name}`"
        );
    }
    assert_eq!(
        texts.iter().filter(|text| **text == "⟲").count(),
        leaves,
        "each has a reset button"
    );
}

#[test]
fn every_reflected_field_has_a_widget() {
    check::<ForceFieldMaterial>();
    check::<DissolveStyle>();
    check::<Cutter>();
}
