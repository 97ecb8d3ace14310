//! Ties rows to entities through `MeshTag`, and gives the game its own tag back afterwards.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    mesh::MeshTag,
    prelude::*,
};

use super::{InstanceTable, RowKind};
use crate::warnings::Warnings;

/// Owns a row of the table. A clone of the entity gets a row of its own.
#[derive(Component)]
#[component(immutable, clone_behavior = Ignore, on_discard = free_row)]
pub(crate) struct InstanceRow {
    pub address: u32,
    pub kind: RowKind,
}

impl InstanceRow {
    pub fn allocate(kind: RowKind, table: &mut InstanceTable, warnings: &Warnings) -> Option<Self> {
        let address = table.allocate(kind);
        if address.is_none() {
            warnings.once(
                "too many live effects: there is room for 523,000 dissolving meshes, 299,000 \
                 ember emitters or 79,000 force fields. The rest are not drawn with their effect"
                    .into(),
            );
        }
        address.map(|address| Self { address, kind })
    }
}

fn free_row(mut world: DeferredWorld, context: HookContext) {
    if let Some(&InstanceRow { address, kind }) = world.get(context.entity) {
        world.resource_mut::<InstanceTable>().free(kind, address);
    }
}

/// A command that frees an entity's row, unless another effect has claimed the entity since.
pub(crate) fn release_row(entity: Entity, kind: RowKind) -> impl Command<Out = ()> {
    move |world: &mut World| {
        if world.get::<InstanceRow>(entity).is_some_and(|row| row.kind == kind) {
            world.entity_mut(entity).remove::<InstanceRow>();
        }
    }
}

/// Remembers the game's `MeshTag` while ours stands in its place. Clones and saved scenes carry it.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_material_fx"]
pub(crate) struct DisplacedTag {
    game: Option<u32>,
    ours: u32,
}

/// The game's tag: the one it has set since we put ours in, or else the one we displaced.
fn game_tag(tag: Option<&MeshTag>, displaced: Option<&DisplacedTag>) -> Option<u32> {
    let tag = tag.map(|tag| tag.0);
    match displaced {
        Some(displaced) if tag == Some(displaced.ours) => displaced.game,
        _ => tag,
    }
}

pub(super) fn assign_tags(
    mut commands: Commands,
    rows: Query<
        (Entity, &InstanceRow, Option<&MeshTag>, Option<&DisplacedTag>),
        Or<(Changed<InstanceRow>, Changed<MeshTag>, Without<MeshTag>)>,
    >,
) {
    let tags = rows.iter().filter_map(|(entity, row, tag, displaced)| {
        let ours = row.address;
        let in_place = tag.is_some_and(|tag| tag.0 == ours)
            && displaced.is_some_and(|displaced| displaced.ours == ours);
        let game = game_tag(tag, displaced);
        (!in_place).then_some((entity, (MeshTag(ours), DisplacedTag { game, ours })))
    });
    let tags: Vec<_> = tags.collect();
    if !tags.is_empty() {
        commands.try_insert_batch(tags);
    }
}

pub(super) fn restore_tags(
    mut commands: Commands,
    released: Query<(Entity, Option<&MeshTag>, &DisplacedTag), Without<InstanceRow>>,
) {
    for (entity, tag, displaced) in &released {
        let mut entity = commands.entity(entity);
        match game_tag(tag, Some(displaced)) {
            Some(tag) => entity.try_insert(MeshTag(tag)).try_remove::<DisplacedTag>(),
            None => entity.try_remove::<(MeshTag, DisplacedTag)>(),
        };
    }
}
