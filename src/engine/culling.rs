//! Steers Bevy's visibility check: hides single meshes, and keeps displaced ones in view.
//!
//! The check reads `InheritedVisibility` and `Aabb`, which are the game's. So they are changed just
//! before it and put back just after, without change detection.

use core::any::TypeId;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{
            CascadesVisibleEntities, CubemapVisibleEntities, NoCpuCulling, VisibilitySystems,
            VisibleEntities, VisibleMeshEntities,
        },
    },
    ecs::entity::EntityHashSet,
    light::SimulationLightSystems,
    prelude::*,
};

use super::overrides::{MeshOverride, local_margin};
use crate::frame::schedule::{MaterialFxSystems, Stage};

/// What must be put back after the check.
#[derive(Resource, Default)]
struct Borrowed {
    hidden: Vec<Entity>,
    /// With the game's half extents, and ours.
    widened: Vec<(Entity, Vec3A, Vec3A)>,
}

/// The meshes with `NoCpuCulling` that we hid. Bevy checks those only when something changes.
#[derive(Resource, Default)]
struct HiddenUnchecked(Vec<Entity>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Borrowed>()
        .init_resource::<HiddenUnchecked>()
        .add_systems(Stage::Cull, (widen_bounds, reveal_unchecked))
        .add_systems(
            PostUpdate,
            give_back
                .after(MaterialFxSystems::Upload)
                .after(SimulationLightSystems::CheckLightVisibility)
                .before(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible)
                .run_if(|lent: Res<Borrowed>| !(lent.hidden.is_empty() && lent.widened.is_empty())),
        );
}

/// Makes `Marker` hide the mesh that it is on, shadow included, and not its children. Each effect
/// has its own marker, so that one cannot reveal what the other hid.
pub(crate) fn plugin_for<Marker: Component>(app: &mut App) {
    app.add_systems(Stage::Cull, conceal::<Marker>.after(reveal_unchecked));
}

pub(crate) fn set_concealed<Marker: Component + Default>(
    commands: &mut Commands,
    entity: Entity,
    is: bool,
    should_be: bool,
) {
    if should_be && !is {
        commands.entity(entity).try_insert(Marker::default());
    } else if is && !should_be {
        commands.entity(entity).try_remove::<Marker>();
    }
}

/// Those that are still to be hidden are hidden again before anything is extracted.
fn reveal_unchecked(
    mut unchecked: ResMut<HiddenUnchecked>,
    mut meshes: Query<(&InheritedVisibility, &mut ViewVisibility), With<NoCpuCulling>>,
) {
    for entity in unchecked.0.drain(..) {
        if let Ok((inherited, mut in_view)) = meshes.get_mut(entity)
            && inherited.get()
        {
            *in_view = ViewVisibility::VISIBLE;
        }
    }
}

fn conceal<Marker: Component>(
    mut meshes: Query<
        (Entity, &mut InheritedVisibility, &mut ViewVisibility, Has<NoCpuCulling>),
        With<Marker>,
    >,
    mut borrowed: ResMut<Borrowed>,
    mut unchecked: ResMut<HiddenUnchecked>,
) {
    for (entity, mut inherited, mut in_view, is_unchecked) in &mut meshes {
        if inherited.get() {
            *inherited.bypass_change_detection() = InheritedVisibility::HIDDEN;
            borrowed.hidden.push(entity);
            if is_unchecked {
                *in_view = ViewVisibility::HIDDEN;
                unchecked.0.push(entity);
            }
        }
    }
}

fn widen_bounds(
    mut meshes: Query<(Entity, &MeshOverride, &GlobalTransform, &mut Aabb)>,
    mut borrowed: ResMut<Borrowed>,
) {
    for (entity, values, transform, mut bounds) in &mut meshes {
        if values.is_displaced() {
            let own = bounds.half_extents;
            let wide = own + Vec3A::from(local_margin(values.margin, &transform.affine().matrix3));
            bounds.bypass_change_detection().half_extents = wide;
            borrowed.widened.push((entity, own, wide));
        }
    }
}

/// Through the world, which also finds an entity that has been disabled meanwhile.
fn give_back(world: &mut World) {
    let Borrowed { hidden, widened } = core::mem::take(&mut *world.resource_mut());
    for entity in hidden {
        if let Some(mut inherited) = world.get_mut::<InheritedVisibility>(entity) {
            *inherited.bypass_change_detection() = InheritedVisibility::VISIBLE;
        }
    }
    for (entity, own, wide) in widened {
        if let Some(mut bounds) = world.get_mut::<Aabb>(entity)
            && bounds.half_extents == wide
        {
            bounds.bypass_change_detection().half_extents = own;
        }
    }
}

/// A command that takes meshes out of this frame, once the check has let them in.
pub(crate) fn withhold(meshes: EntityHashSet) -> impl Command<Out = ()> {
    move |world: &mut World| {
        for &mesh in &meshes {
            if let Some(mut in_view) = world.get_mut::<ViewVisibility>(mesh) {
                *in_view = ViewVisibility::HIDDEN;
            }
        }
        world.resource_mut::<HiddenUnchecked>().0.extend(&meshes);

        let prune = |list: &mut Vec<Entity>| list.retain(|mesh| !meshes.contains(mesh));
        for mut camera in world.query::<&mut VisibleEntities>().iter_mut(world) {
            camera.entities.get_mut(&TypeId::of::<Mesh3d>()).map(prune);
        }
        for mut spot_light in world.query::<&mut VisibleMeshEntities>().iter_mut(world) {
            prune(&mut spot_light.entities);
        }
        for mut point_light in world.query::<&mut CubemapVisibleEntities>().iter_mut(world) {
            point_light.iter_mut().for_each(|face| prune(&mut face.entities));
        }
        for mut sun in world.query::<&mut CascadesVisibleEntities>().iter_mut(world) {
            sun.entities.values_mut().flatten().for_each(|cascade| prune(&mut cascade.entities));
        }
    }
}
