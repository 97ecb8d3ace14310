//! The styles that are in use, each with its row of the table.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};

use super::{
    playback::Dissolve,
    style::{DissolveStyle, Styles},
};
use crate::{
    cast_light::CastLight,
    frame::warnings::Warnings,
    mask::{
        derive::{EditedLooks, Recipe},
        features::{Features, Term},
        rows::LookRow,
        textures::MaskTextures,
    },
    particles::Layers,
    table::{InstanceTable, Row},
};

/// A style as it is drawn. Its row lasts as long as something holds this.
pub(crate) struct Look {
    pub style: Handle<DissolveStyle>,
    pub row: Row<LookRow>,
}

/// What is worked out from a style, until it is edited.
#[derive(PartialEq)]
pub(crate) struct LookParts {
    pub numbers: LookRow,
    pub features: Features,
    pub textures: MaskTextures,
    pub embers: Layers,
    pub keeps_detail: bool,
    pub light: CastLight,
}

impl LookParts {
    fn of(style: &DissolveStyle, warnings: &Warnings) -> Self {
        let style = warnings.repaired(style);
        Self {
            numbers: LookRow::new(&style),
            features: Features::of(&style),
            textures: MaskTextures::of(&style),
            keeps_detail: style.keeps_detail,
            light: style.light.clone(),
            embers: style.layers_in_use().cloned().collect(),
        }
    }

    /// For a mesh that the cutters in `cut_layers` act on.
    pub fn recipe(&self, dissolve: Option<&Dissolve>, cut_layers: u32) -> Recipe {
        let features = self.features.with_origin(dissolve.is_some_and(Dissolve::has_origin));
        Recipe {
            features: Features { cutters: cut_layers != 0, ..features },
            textures: self.textures.clone(),
            pinned_style: None,
            pair: None,
        }
    }
}

/// A style that is drawn as one of its terms, for the inspector.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(crate) struct ShownTerm(pub Option<(AssetId<DissolveStyle>, Term)>);

#[derive(Resource, Default)]
pub(crate) struct Looks {
    in_use: HashMap<AssetId<DissolveStyle>, (Arc<Look>, LookParts)>,
}

impl Looks {
    pub fn any_casts_light(&self) -> bool {
        self.in_use.values().any(|(_, parts)| parts.light.intensity > 0.0)
    }

    pub fn parts(&self, style: AssetId<DissolveStyle>) -> Option<&LookParts> {
        self.in_use.get(&style).map(|(_, parts)| parts)
    }
}

#[derive(SystemParam)]
pub(super) struct LookWriter<'w, 's> {
    pub looks: ResMut<'w, Looks>,
    pub table: ResMut<'w, InstanceTable>,
    styles: Styles<'w, 's>,
    warnings: Res<'w, Warnings>,
}

impl LookWriter<'_, '_> {
    /// `None` if the table is full.
    pub fn get(&mut self, style: &Handle<DissolveStyle>) -> Option<(&Arc<Look>, &LookParts)> {
        if !self.looks.in_use.contains_key(&style.id()) {
            let row = self.table.allocate(&self.warnings)?;
            let parts = LookParts::of(self.styles.get(style), &self.warnings);
            self.table.write(row, &parts.numbers);
            self.looks
                .in_use
                .insert(style.id(), (Arc::new(Look { style: style.clone(), row }), parts));
        }
        self.looks.in_use.get(&style.id()).map(|(look, parts)| (look, parts))
    }
}

pub(super) fn follow_edits(
    writer: LookWriter,
    mut edited: ResMut<EditedLooks>,
    mut events: MessageReader<AssetEvent<DissolveStyle>>,
    shown: Res<ShownTerm>,
) {
    let LookWriter { looks, mut table, styles, warnings } = writer;
    let Looks { in_use } = looks.into_inner();
    edited.clear();
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = *event
            && let Some((look, parts)) = in_use.get_mut(&id)
        {
            let now = LookParts::of(styles.get(id), &warnings);
            // A new style's look is often made before its `Added` event is sent.
            if now != *parts || event.is_modified(id) {
                table.write(look.row, &now.numbers);
                edited.insert(id.untyped(), now.numbers);
                *parts = now;
            }
        }
    }
    if shown.is_changed() || shown.0.is_some() {
        for (id, (_, parts)) in in_use {
            let term = shown.0.filter(|(style, _)| style == id).map(|(_, term)| term);
            if core::mem::replace(&mut parts.features.shown, term) != term {
                edited.insert(id.untyped(), parts.numbers);
            }
        }
    }
}

pub(super) fn drop_unused(mut looks: ResMut<Looks>, mut table: ResMut<InstanceTable>) {
    for (_, (look, _)) in looks.in_use.extract_if(|_, (look, _)| Arc::strong_count(look) == 1) {
        table.free(look.row);
    }
}
