//! Finds the looks that a selection has, and the assets that they are kept in.

use bevy::{asset::UntypedAssetId, prelude::*};

use super::state::Inspected;
use crate::{
    dissolve::{
        Cuttable, Dissolve, DissolveInto, DissolveMaterial, DissolveStyle, Model, SeeThrough,
    },
    force_field::{ForceFieldMaterial, ForceFieldShell, ShellLook},
    preset::Source,
};

/// An asset that is an `L`, or has one in it.
pub(super) struct Place<L> {
    pub id: UntypedAssetId,
    get: fn(&World, UntypedAssetId) -> Option<&L>,
    set: fn(&mut World, UntypedAssetId, L) -> Option<UntypedHandle>,
}

impl<L> Clone for Place<L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Place<L> {}

impl<L> Place<L> {
    pub fn get(self, world: &World) -> Option<&L> {
        (self.get)(world, self.id)
    }

    /// Returns a handle that keeps the asset.
    pub fn set(self, world: &mut World, look: L) -> Option<UntypedHandle> {
        (self.set)(world, self.id, look)
    }
}

fn edit<A: Asset>(
    world: &mut World,
    id: UntypedAssetId,
    edit: impl FnOnce(&mut A),
) -> Option<UntypedHandle> {
    let (mut assets, id) = (world.resource_mut::<Assets<A>>(), id.typed());
    edit(&mut *assets.get_mut(id)?);
    assets.get_strong_handle(id).map(Handle::untyped)
}

impl<L: Asset> From<AssetId<L>> for Place<L> {
    fn from(id: AssetId<L>) -> Self {
        Self {
            id: id.untyped(),
            get: |world, id| world.resource::<Assets<L>>().get(id.typed()),
            set: |world, id, look| edit(world, id, |stored| *stored = look),
        }
    }
}

fn within_material(id: AssetId<DissolveMaterial>) -> Place<DissolveStyle> {
    Place {
        id: id.untyped(),
        get: |world, id| Some(&world.resource::<Assets<DissolveMaterial>>().get(id.typed())?.style),
        set: |world, id, look| edit(world, id, |stored: &mut DissolveMaterial| stored.style = look),
    }
}

/// One of the uses that an entity has for a look.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Dissolve,
    Field,
    SecondLook,
    SeeThrough,
}

#[derive(Clone, Copy)]
pub(super) enum AnyPlace {
    Field(Place<ForceFieldMaterial>),
    Style(Place<DissolveStyle>),
}

impl AnyPlace {
    pub fn id(self) -> UntypedAssetId {
        match self {
            Self::Field(place) => place.id,
            Self::Style(place) => place.id,
        }
    }
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Dissolve, Self::Field, Self::SecondLook, Self::SeeThrough];

    pub fn label(self) -> &'static str {
        ["Dissolve", "Force field", "Second look", "See-through"][self as usize]
    }

    pub fn place(self, entity: EntityRef) -> Option<AnyPlace> {
        Some(match self {
            Self::Dissolve => {
                let own = entity
                    .get::<MeshMaterial3d<DissolveMaterial>>()
                    .map(|own| within_material(own.id()));
                AnyPlace::Style(own.or_else(|| Some(entity.get::<Model>()?.style.id().into()))?)
            }
            Self::Field => {
                let own = entity.get::<MeshMaterial3d<ForceFieldMaterial>>().map(|own| own.id());
                AnyPlace::Field(
                    own.or_else(|| Some(entity.get::<ShellLook>()?.material.id()))?.into(),
                )
            }
            Self::SecondLook => {
                AnyPlace::Field(entity.get::<DissolveInto<ForceFieldMaterial>>()?.id().into())
            }
            Self::SeeThrough => match &entity.get::<SeeThrough>()?.style.0 {
                Source::Asset(style) => AnyPlace::Style(style.id().into()),
                _ => return None,
            },
        })
    }

    /// Gives the selection a new asset for this role, or selects that asset if it is no entity.
    pub fn give_field(
        self,
        world: &mut World,
        selected: &mut Inspected,
        look: ForceFieldMaterial,
    ) -> UntypedHandle {
        let look = world.add_asset(look);
        match *selected {
            Inspected::Entity(entity) => {
                let mut entity = world.entity_mut(entity);
                if self == Self::SecondLook {
                    entity.insert(DissolveInto(look.clone()));
                } else if let Some(mut shell) = entity.get_mut::<ForceFieldShell>() {
                    shell.look = look.clone().into();
                } else {
                    entity.insert(MeshMaterial3d::<ForceFieldMaterial>(look.clone()));
                }
            }
            _ => *selected = Inspected::ForceFieldMaterial(look.id()),
        }
        look.untyped()
    }

    /// The same for a style.
    pub fn give_style(
        self,
        world: &mut World,
        selected: &mut Inspected,
        look: DissolveStyle,
    ) -> UntypedHandle {
        let Inspected::Entity(entity) = *selected else {
            let look = world.add_asset(look);
            *selected = Inspected::DissolveStyle(look.id());
            return look.untyped();
        };
        let own = world
            .get::<MeshMaterial3d<DissolveMaterial>>(entity)
            .filter(|_| self == Self::Dissolve);
        if let Some(own) = own.and_then(|own| world.resource::<Assets<DissolveMaterial>>().get(own))
        {
            let copy = DissolveMaterial { style: look, ..own.clone() };
            let copy = world.add_asset::<DissolveMaterial>(copy);
            world.entity_mut(entity).insert(MeshMaterial3d(copy.clone()));
            return copy.untyped();
        }
        let look = world.add_asset::<DissolveStyle>(look);
        let mut entity = world.entity_mut(entity);
        if let Some(mut sight) = entity.get_mut::<SeeThrough>().filter(|_| self == Self::SeeThrough)
        {
            sight.style = look.clone().into();
        } else if let Some(mut dissolve) = entity.get_mut::<Dissolve>() {
            dissolve.style = look.clone().into();
        } else if let Some(scenery) = entity.get::<Cuttable>().cloned() {
            entity.insert(Cuttable { style: look.clone().into(), ..scenery });
        } else {
            entity.insert(Dissolve::at(0.0).with_style(look.clone()));
        }
        look.untyped()
    }
}
