//! Opens scenes of format version 1, which can hold components that no longer exist. Each is read,
//! has its effect undone, and is removed.

use core::{any::TypeId, fmt};

use bevy::{mesh::MeshTag, prelude::*, reflect::Typed};
use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

use crate::frame::{
    activity,
    schedule::{Stage, Turn},
};

/// Kept a camera from being given a depth prepass.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_material_fx"]
struct NoAutoDepthPrepass;

/// On a mesh saved during an effect, whose `MeshTag` then held a row of the table.
#[derive(Component, Clone, Copy, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_material_fx"]
struct DisplacedTag {
    game: Option<u32>,
    ours: u32,
}

/// The material of an emitter of embers, which was then an entity.
#[derive(Component, Clone, Deserialize, Reflect)]
#[reflect(opaque, type_path = false, Component, Clone, Deserialize)]
#[serde(transparent)]
struct EmitterMaterial(IgnoredAny);

impl TypePath for EmitterMaterial {
    fn type_path() -> &'static str {
        "bevy_pbr::mesh_material::MeshMaterial3d<bevy_material_fx::Dissolving<bevy_material_fx::dissolve::embers::EmberBase>>"
    }

    fn short_type_path() -> &'static str {
        "MeshMaterial3d<Dissolving<EmberBase>>"
    }
}

/// Reads a `MeshTag` as Bevy writes it, and as the bare number that it was in Bevy 0.19.
struct TagVisitor;

impl<'de> Visitor<'de> for TagVisitor {
    type Value = u32;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a MeshTag")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<u32, A::Error> {
        let value = fields.next_element()?.ok_or_else(|| Error::missing_field("value"))?;
        while fields.next_element::<Option<IgnoredAny>>()?.is_some() {}
        Ok(value)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<u32, A::Error> {
        #[derive(Deserialize)]
        struct Named {
            value: u32,
        }
        Ok(Named::deserialize(MapAccessDeserializer::new(fields))?.value)
    }
}

fn read_tag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MeshTag, D::Error> {
    let value = if deserializer.is_human_readable() {
        deserializer.deserialize_any(TagVisitor)
    } else {
        // A debug build of Bevy has a second field.
        let fields = MeshTag::type_info().as_struct().map_or(1, |tag| tag.field_len());
        deserializer.deserialize_tuple(fields, TagVisitor)
    };
    value.map(MeshTag::new)
}

pub(crate) fn plugin(app: &mut App) {
    let types = app.register_type::<MeshTag>().world().resource::<AppTypeRegistry>();
    if let Some(tag) = types.write().get_mut(TypeId::of::<MeshTag>()) {
        tag.insert(ReflectDeserialize { func: |from| Ok(Box::new(read_tag(from)?)) });
    }
    app.register_type::<NoAutoDepthPrepass>()
        .register_type::<DisplacedTag>()
        .register_type::<EmitterMaterial>()
        .add_plugins(activity::wake_for::<EmitterMaterial>)
        .add_systems(Stage::Claim, despawn_emitters.in_set(Turn::First))
        .add_observer(|loaded: On<Add<NoAutoDepthPrepass>>, mut commands: Commands| {
            commands.entity(loaded.entity).try_remove::<NoAutoDepthPrepass>();
        })
        // A scene's components arrive one by one, in either order.
        .add_observer(restore_tag::<DisplacedTag>)
        .add_observer(restore_tag::<MeshTag>);
}

/// Not from an observer, because the scene goes on writing to the entity.
fn despawn_emitters(mut commands: Commands, emitters: Query<Entity, With<EmitterMaterial>>) {
    for emitter in &emitters {
        commands.entity(emitter).try_despawn();
    }
}

fn restore_tag<C: Component>(
    loaded: On<Add<C>>,
    meshes: Query<(&DisplacedTag, &MeshTag)>,
    mut commands: Commands,
) {
    let Ok((displaced, tag)) = meshes.get(loaded.entity) else {
        return;
    };
    let mut mesh = commands.entity(loaded.entity);
    mesh.try_remove::<DisplacedTag>();
    // Any other tag is one that the game set after ours.
    if tag.value == displaced.ours {
        match displaced.game {
            Some(own) => mesh.try_insert(MeshTag::new(own)),
            None => mesh.try_remove::<MeshTag>(),
        };
    }
}
