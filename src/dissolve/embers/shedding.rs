//! Notes on each part which embers its style asks for.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    dissolve::{
        looks::{Look, Looks},
        meshes::{appearance::Target, dormant::Dormant, members::Part},
        playback::Dissolve,
        second_look::SecondLook,
    },
    frame::warnings::Warnings,
    mask::features::Features,
    readiness::{MaterialFxReadiness, Obstacle},
};

/// On a part whose style has embers.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Shedding {
    pub(super) look: Arc<Look>,
    pub(super) features: Features,
    /// Of each layer, for the whole model.
    pub(super) counts: Vec<u32>,
    pub(super) emitter: Supply,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Supply {
    /// With the progress at which it was asked for, unless it takes over from another.
    Wanted { since: Option<f32> },
    /// The one whose cloud has this number.
    Present(u32),
    /// Its share is none, or its mesh cannot be sampled. It is not tried again in every frame.
    Impossible,
}

pub(crate) fn request_emitters(
    mut commands: Commands,
    mut parts: Query<
        (Entity, &Part, &Target, Option<&mut Shedding>),
        (Changed<Target>, Without<Dormant>),
    >,
    former: Query<Entity, (With<Shedding>, Without<Part>)>,
    dissolves: Query<&Dissolve>,
    second_looks: Query<&SecondLook>,
    looks: Res<Looks>,
    (mut readiness, warnings): (ResMut<MaterialFxReadiness>, Res<Warnings>),
) {
    for entity in &former {
        commands.entity(entity).try_remove::<Shedding>();
    }
    for (entity, part, target, current) in &mut parts {
        let wanted = target.appearance().and_then(|appearance| {
            let (look, dissolve) = (&appearance.look, dissolves.get(part.root).ok()?);
            let parts = looks.parts(look.style.id()).filter(|parts| !parts.embers.is_empty())?;
            let mut features = parts.features.with_origin(dissolve.has_origin());
            features.displaces &= !second_looks.get(part.root).is_ok_and(SecondLook::is_usable);
            Some(Shedding {
                look: look.clone(),
                features,
                counts: parts.embers.iter().map(|layer| layer.count).collect(),
                emitter: Supply::Wanted { since: Some(dissolve.progress()) },
            })
        });
        match (wanted, current) {
            (Some(wanted), Some(current))
                if matches!(current.emitter, Supply::Present(_))
                    && Arc::ptr_eq(&wanted.look, &current.look)
                    && (wanted.features, &wanted.counts) == (current.features, &current.counts) => {
            }
            (Some(wanted), _) => {
                readiness.report(part.root, Obstacle::Refining, &warnings);
                commands.entity(entity).try_insert(wanted);
            }
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<Shedding>(),
            (None, None) => {}
        }
    }
}
