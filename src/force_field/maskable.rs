//! Offers fields to the dissolves above them. It needs no renderer.

use bevy::prelude::*;

use super::{
    material::FieldMaterial,
    shape::{
        pieces::Pieces,
        placement::{Build, OwnShape},
    },
    shell::members::{Owners, Shell},
};
use crate::mask::follower::{IsDissolved, Maskable};

/// Marks the fields that are meshes, the bubbles, and the meshes under skins.
pub(super) fn mark_maskables(
    mut commands: Commands,
    new_fields: Query<Entity, (With<FieldMaterial>, Without<Maskable>)>,
    changed_shells: Query<(Entity, &OwnShape, &Pieces), Changed<Shell>>,
    mut marked: Query<(Entity, &mut Maskable, Has<FieldMaterial>)>,
    (shells, owners): (Query<&OwnShape, With<Shell>>, Res<Owners>),
) {
    let is = |shell, build| shells.get(shell).is_ok_and(|own| own.build == build);
    for (entity, mut maskable, is_field) in &mut marked {
        if is_field
            || is(entity, Build::Bubble)
            || owners.of(entity).is_some_and(|root| is(root, Build::Skin))
        {
            maskable.set_if_neq(Maskable { is_field, ..*maskable });
        } else {
            commands.entity(entity).try_remove::<(Maskable, IsDissolved)>();
        }
    }
    let mut new: Vec<_> =
        new_fields.iter().map(|field| (field, Maskable { is_field: true, ..default() })).collect();
    for (root, own, pieces) in &changed_shells {
        let of_skin = pieces.iter().map(|piece| piece.entity).filter(|_| own.build == Build::Skin);
        let wanted = of_skin.chain((own.build == Build::Bubble).then_some(root));
        new.extend(
            wanted.filter(|&entity| !marked.contains(entity)).map(|entity| (entity, default())),
        );
    }
    if !new.is_empty() {
        commands.try_insert_batch(new);
    }
}
