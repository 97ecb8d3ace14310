//! What a look's lengths count.

use super::macros::choice;

choice! {
    /// What the lengths in a look count.
    pub enum LengthUnit {
        /// They follow the size of what they are on, so that one look suits a coin and a dragon.
        ///
        /// For a [`DissolveStyle`](crate::DissolveStyle), a length of 1 is the longest side of the
        /// model when the dissolve starts. [`Cuttable`](crate::Cuttable) scenery counts as 2 world
        /// units long.
        ///
        /// For a [`ForceFieldMaterial`](crate::ForceFieldMaterial), it is a world unit on a field 2
        /// to 4 units across, and shrinks or grows with one that is smaller or larger.
        ModelSize,
        /// World units.
        World,
    }
}

impl LengthUnit {
    /// `of_model` is the length of 1 that suits the model.
    pub(crate) fn in_world_units(self, of_model: f32) -> f32 {
        if self == Self::World { 1.0 } else { of_model }
    }
}
