//! Decides what each mesh is drawn with in this frame. [`update_swaps`] is the only writer of that.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    appearance::{Appearance, Target},
    cut::NearCutter,
    dormant::{self, Dormant},
    members::Part,
    own_material::OwnMaterial,
};
use crate::{
    dissolve::{
        playback::Dissolve,
        second_look::{SecondLook, State},
    },
    engine::culling::set_marker,
    mask::rows::{MeshRow, pack_tint},
    readiness::MaterialFxReadiness,
    table::{InstanceRow, InstanceTable},
};

#[derive(Component, Clone, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) enum Swap {
    /// Drawn with the material that the game gave it.
    #[default]
    Own,
    /// Drawn with a material that makes the cut. Its pipelines exist.
    StandIn(Appearance),
    /// Wholly in its second look.
    Transformed(Appearance),
    /// It may not be seen whole, and cannot be cut yet. Bevy checks its visibility, which tells us
    /// whether anyone is waiting to see it, and it is then taken out of the frame.
    Withheld,
    /// Wholly dissolved. It is culled, and costs no draw.
    Gone,
}

/// Conceals a mesh that is [`Swap::Gone`].
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Vanished;

/// Whether any mesh is [`Swap::Withheld`], which saves looking at them all.
#[derive(Resource, Default)]
pub(crate) struct AnyWithheld(pub bool);

#[derive(Clone, Copy, Default)]
struct Situation {
    progress: f32,
    is_playing: bool,
    /// Its dissolve is being held at its start.
    is_held: bool,
    is_near_cutter: bool,
    has_second_look: bool,
}

impl Swap {
    pub fn appearance(&self) -> Option<&Appearance> {
        match self {
            Self::StandIn(shown) | Self::Transformed(shown) => Some(shown),
            Self::Own | Self::Withheld | Self::Gone => None,
        }
    }

    /// `None` if it stays as it is.
    fn next(&self, target: &Target, now: Situation) -> Option<Self> {
        let is_whole = now.progress == 0.0;
        let stays_to_the_end = now.has_second_look && *target != Target::OwnMaterial;
        let next = match (target, self) {
            (Target::Ready(new), _) if now.progress == 1.0 && new.second.is_some() => {
                if matches!(self, Self::Transformed(shown) if shown == new) {
                    return None;
                }
                Self::Transformed(new.clone())
            }
            (Target::Pending { .. }, Self::Transformed(_)) if !is_whole && stays_to_the_end => {
                return None;
            }
            (Target::Pending { .. }, Self::StandIn(shown))
                if now.progress == 1.0 && stays_to_the_end && shown.second.is_some() =>
            {
                return None;
            }
            (Target::Pending { was_on_screen: true, .. }, Self::Own) if stays_to_the_end => {
                Self::Own
            }
            _ if now.progress == 1.0 && now.is_held => Self::Withheld,
            _ if now.progress == 1.0 => Self::Gone,
            // An untouched model costs nothing extra.
            _ if is_whole && !now.is_playing && !now.is_near_cutter => Self::Own,
            (Target::OwnMaterial, _) => Self::Own,
            (Target::Ready(new), Self::StandIn(shown)) if new == shown => return None,
            (Target::Ready(new), _) => Self::StandIn(new.clone()),
            // While it waits, what was on screen stays there, so that nothing blinks.
            (Target::Pending { .. }, Self::StandIn(_)) => return None,
            (Target::Pending { was_on_screen: true, .. }, Self::Own) => Self::Own,
            (Target::Pending { .. }, _) if is_whole => Self::Own,
            (Target::Pending { .. }, _) => Self::Withheld,
        };
        (next != *self).then_some(next)
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Swapped {
    entity: Entity,
    swap: &'static mut Swap,
    /// A mesh whose own material dissolves need not be a part.
    part: Option<(&'static Part, Ref<'static, Target>, &'static NearCutter)>,
    own: Option<&'static OwnMaterial>,
    row: Option<&'static InstanceRow>,
    is_concealed: Has<Vanished>,
}

pub(crate) fn update_swaps(
    mut commands: Commands,
    mut meshes: Query<Swapped, Without<Dormant>>,
    dissolves: Query<&Dissolve>,
    second_looks: Query<&SecondLook>,
    readiness: Res<MaterialFxReadiness>,
    mut table: ResMut<InstanceTable>,
    mut any_withheld: ResMut<AnyWithheld>,
) {
    let any_withheld = &mut any_withheld.0;
    *any_withheld = false;
    for SwappedItem { entity, mut swap, part, own, row, is_concealed } in &mut meshes {
        if let (Some((part, target, near)), Swap::Own, None) = (part, &*swap, own)
            && matches!(*target, Target::Ready(_))
            && part.is_scenery
            && near.is_empty()
            && !target.is_changed()
            && row.and_then(InstanceRow::get::<MeshRow>).is_some()
        {
            dormant::put_to_sleep(&mut commands, entity);
            continue;
        }
        let root = part.map(|(part, ..)| part.root);
        let dissolve = root.and_then(|root| dissolves.get(root).ok());
        let now = Situation {
            progress: dissolve.map_or(0.0, Dissolve::progress),
            is_playing: dissolve.is_some_and(Dissolve::is_playing),
            is_held: root.is_some_and(|root| readiness.is_holding(root)),
            is_near_cutter: part.is_some_and(|(.., near)| !near.is_empty()),
            has_second_look: root.is_some_and(|root| {
                second_looks.get(root).is_ok_and(|second| second.state != State::Unusable)
            }),
        };
        if let Some(next) =
            swap.next(part.map_or(&Target::OwnMaterial, |(_, target, _)| target.into_inner()), now)
        {
            *swap = next;
        }
        *any_withheld |= matches!(*swap, Swap::Withheld);
        set_marker::<Vanished>(&mut commands, entity, is_concealed, matches!(*swap, Swap::Gone));
        if let Some(row) = row.and_then(InstanceRow::get) {
            let own = own.filter(|_| dissolve.is_none());
            table.set(row, MeshRow::progress, own.map_or(now.progress, |own| own.progress));
            table.set(row, MeshRow::tint, pack_tint(dissolve.and_then(Dissolve::tint)));
        }
    }
}

#[cfg(test)]
mod tests;
