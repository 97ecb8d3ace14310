//! The mouse and the keyboard, less what the inspector has taken.

use bevy::{ecs::system::SystemParam, prelude::*};
#[cfg(feature = "inspector")]
use bevy_material_fx::bevy_egui::input::EguiWantsInput;

#[derive(SystemParam)]
pub struct Pointer<'w> {
    pub buttons: Res<'w, ButtonInput<MouseButton>>,
    #[cfg(feature = "inspector")]
    egui: Option<Res<'w, EguiWantsInput>>,
}

impl Pointer<'_> {
    pub fn is_on_panel(&self) -> bool {
        #[cfg(feature = "inspector")]
        return self.egui.as_ref().is_some_and(|egui| egui.wants_any_pointer_input());
        #[cfg(not(feature = "inspector"))]
        false
    }
}

#[derive(SystemParam)]
pub struct Keys<'w> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    #[cfg(feature = "inspector")]
    egui: Option<Res<'w, EguiWantsInput>>,
}

impl Keys<'_> {
    /// False while a text field is being typed in.
    pub fn just_pressed(&self, key: KeyCode) -> bool {
        #[cfg(feature = "inspector")]
        if self.egui.as_ref().is_some_and(|egui| egui.wants_keyboard_input()) {
            return false;
        }
        self.keys.just_pressed(key)
    }
}
