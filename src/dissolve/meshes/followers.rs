//! Takes along the force fields below a model. Each gets a row, as a mesh would.

use std::sync::Arc;

use bevy::{camera::primitives::Aabb, prelude::*};

use super::{
    fitter::{Fit, Role},
    members::{Model, Ownership, Part},
};
use crate::{
    dissolve::{
        looks::{Look, LookWriter},
        playback::Dissolve,
    },
    mask::{
        features::{Cap, Features},
        follower::{IsDissolved, Maskable, Masking},
        rows::MeshRow,
    },
    readiness::Checks,
    table::InstanceTable,
    volumes::Volumes,
};

/// Beside a [`Masking`]. It counts as changed when it must be fitted again.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Follower {
    pub(super) fit: Fit,
    pub(super) role: Role,
    cut_layers: u32,
    look: Option<Arc<Look>>,
    mesh: Option<AssetId<Mesh>>,
}

/// It needs no renderer, so that a shield that has gone stops no ray on a server either.
pub(crate) fn note_dissolved(
    mut fields: Query<(Entity, &mut IsDissolved)>,
    dissolves: Query<&Dissolve>,
    ownership: Ownership,
    mut was_any_gone: Local<bool>,
) {
    let is_gone = |dissolve: &Dissolve| dissolve.progress() == 1.0;
    let is_any_gone = !fields.is_empty() && dissolves.iter().any(is_gone);
    if core::mem::replace(&mut *was_any_gone, is_any_gone) || is_any_gone {
        let found: Vec<_> = ownership.of(fields.iter().map(|(entity, _)| entity)).collect();
        for ((_, mut is_dissolved), (_, owners)) in fields.iter_mut().zip(found) {
            let dissolve = owners.dissolve.and_then(|root| dissolves.get(root).ok());
            is_dissolved.set_if_neq(IsDissolved(dissolve.is_some_and(is_gone)));
        }
    }
}

pub(crate) fn find_followers(
    mut commands: Commands,
    fields: Query<Entity, Or<(With<Maskable>, With<Masking>)>>,
    mut known: Query<
        (Has<Maskable>, Option<(&mut Masking, &mut Follower)>),
        Or<(With<Maskable>, With<Masking>)>,
    >,
    models: Query<(Ref<Model>, Option<&Dissolve>)>,
    ownership: Ownership,
    mut looks: LookWriter,
    mut checks: Checks,
) {
    if models.is_empty() && known.iter().all(|(_, follower)| follower.is_none()) {
        return;
    }
    for (entity, owners) in ownership.of(fields.iter()) {
        let Ok((is_maskable, current)) = known.get_mut(entity) else {
            continue;
        };
        let part = owners.part().filter(|_| is_maskable);
        let Some((Part { root, cut_layers, .. }, Ok((model, dissolve)))) =
            part.map(|part| (part, models.get(part.root)))
        else {
            if current.is_some() {
                commands.entity(entity).try_remove::<(Masking, Follower)>();
            }
            continue;
        };

        let style = model.style.id();
        let waits =
            looks.looks.parts(style).is_none() && checks.waits_for_look(root, style.untyped());
        let found = if waits { None } else { looks.get(&model.style) };
        let look = found.map(|(look, _)| look.clone());
        let recipe =
            found.map(|(_, parts)| parts.recipe(dissolve, cut_layers)).map(|mut recipe| {
                recipe.features = Features {
                    interior: false,
                    cap: Cap::None,
                    displaces: false,
                    ..recipe.features
                };
                recipe
            });
        match current {
            Some((mut masking, mut follower)) if masking.root == root => {
                masking.recipe = recipe;
                if model.is_changed() || follower.look.is_some() != look.is_some() {
                    follower.set_changed();
                }
                let follower = follower.bypass_change_detection();
                (follower.look, follower.cut_layers) = (look, cut_layers);
            }
            _ => {
                if let Some(row) = looks.table.allocate(&checks.warnings) {
                    let role = Role::InnerField;
                    commands.entity(entity).try_insert((
                        Masking { root, row, recipe, progress: 0.0, is_near_cutter: false },
                        Follower { fit: default(), role, cut_layers, look, mesh: None },
                    ));
                }
            }
        }
    }
}

pub(crate) fn write_followers(
    mut followers: Query<(
        Entity,
        &Maskable,
        &mut Masking,
        &mut Follower,
        &GlobalTransform,
        Option<&Aabb>,
    )>,
    dissolves: Query<&Dissolve>,
    volumes: Res<Volumes>,
    mut table: ResMut<InstanceTable>,
) {
    for (entity, maskable, mut masking, mut follower, transform, bounds) in &mut followers {
        let progress = dissolves.get(masking.root).map_or(0.0, Dissolve::progress);
        // A shield that rises or falls half-way must not make the front jump.
        let is_under_way = follower.mesh.is_some() && progress > 0.0 && progress < 1.0;
        let role = if maskable.stands_out { Role::OuterField } else { Role::InnerField };
        if follower.mesh != maskable.mesh || (follower.role != role && !is_under_way) {
            (follower.mesh, follower.role) = (maskable.mesh, role);
        }
        let round_bubble = maskable.own_from_mesh.map(|place| Aabb {
            center: place.translation,
            half_extents: place.matrix3.abs() * Vec3A::ONE,
        });
        let near = volumes.near(
            entity,
            round_bubble.as_ref().or(bounds),
            transform,
            follower.cut_layers,
            None,
        );
        (masking.progress, masking.is_near_cutter) = (progress, !near.is_empty());
        table.set(masking.row, MeshRow::progress, progress);
        table.set(masking.row, MeshRow::cutters, near.list);
        if let Some(look) = &follower.look {
            table.set(masking.row, MeshRow::look, look.row.address());
        }
    }
}
