//! One look as the artist works on it: where it came from, its history, and its other variant.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::util::undoer::{Settings, Undoer};

use super::{look::Look, state::Source};

#[derive(Clone, PartialEq)]
pub(super) struct Version<L> {
    pub look: L,
    pub source: Source,
}

struct Variant<L> {
    now: Version<L>,
    history: Undoer<Version<L>>,
}

impl<L: Look> Variant<L> {
    fn new(now: Version<L>) -> Self {
        let mut history = Undoer::with_settings(Settings { max_undos: 500, ..default() });
        history.add_undo(&now);
        Self { now, history }
    }
}

pub(super) struct Document<L> {
    shown: Variant<L>,
    /// Of A and B, the one that is not shown.
    parked: Option<Variant<L>>,
    pub is_b: bool,
    /// What each source held when it was last opened or saved.
    originals: HashMap<Source, L>,
    /// What the asset held when the panel last saw it.
    pub in_asset: L,
    /// Keeps the asset, and so the edits, when nothing else uses it.
    pub keeper: Option<UntypedHandle>,
}

impl<L: Look> Document<L> {
    pub fn new(look: L, source: Source) -> Self {
        Self {
            originals: [(source.clone(), look.clone())].into(),
            shown: Variant::new(Version { look: look.clone(), source }),
            parked: None,
            is_b: false,
            in_asset: look,
            keeper: None,
        }
    }

    pub fn now(&self) -> &Version<L> {
        &self.shown.now
    }

    pub fn look_mut(&mut self) -> &mut L {
        &mut self.shown.now.look
    }

    pub fn original(&self) -> &L {
        self.originals.get(&self.now().source).unwrap_or(&self.now().look)
    }

    fn differs(&self, version: &Version<L>) -> bool {
        self.originals.get(&version.source) != Some(&version.look)
    }

    pub fn is_edited(&self) -> bool {
        self.differs(self.now())
    }

    /// In either variant.
    pub fn has_unsaved_edits(&self) -> bool {
        self.is_edited() || self.parked.as_ref().is_some_and(|parked| self.differs(&parked.now))
    }

    /// Whether it holds anything that its asset does not.
    pub fn is_worth_keeping(&self) -> bool {
        self.is_edited() || self.parked.is_some() || self.can_undo_and_redo() != [false; 2]
    }

    /// Takes in what the game has put in the asset. Returns whether that has replaced edits.
    pub fn follow(&mut self, stored: L) -> bool {
        let was_edited = self.is_edited();
        if was_edited {
            *self.look_mut() = stored.clone();
        } else {
            self.adopt(stored.clone(), self.now().source.clone());
        }
        self.in_asset = stored;
        was_edited
    }

    /// Makes it a look that has just been read from `source`, or written there.
    pub fn adopt(&mut self, look: L, source: Source) {
        self.originals.insert(source.clone(), look.clone());
        self.shown.now = Version { look, source };
    }

    /// Ends one step of the history.
    pub fn commit(&mut self) {
        let Variant { now, history } = &mut self.shown;
        // This is what drops the steps that could have been redone.
        history.feed_state(0.0, now);
        history.add_undo(now);
    }

    pub fn can_undo_and_redo(&self) -> [bool; 2] {
        [self.shown.history.has_undo(self.now()), self.shown.history.has_redo(self.now())]
    }

    pub fn step(&mut self, is_forward: bool) {
        let Variant { now, history } = &mut self.shown;
        if let Some(restored) = if is_forward { history.redo(now) } else { history.undo(now) } {
            *now = restored.clone();
        }
    }

    /// B starts as a copy of A.
    pub fn flip(&mut self) {
        let other = self.parked.take().unwrap_or_else(|| Variant::new(self.now().clone()));
        self.parked = Some(core::mem::replace(&mut self.shown, other));
        self.is_b = !self.is_b;
    }
}
