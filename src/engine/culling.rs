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
    pbr::{MeshExtractionSystems, MeshesToReextractNextFrame},
    prelude::*,
    render::{Extract, RenderApp, sync_world::MainEntity, view::RenderVisibleEntities},
};

use super::overrides::{MeshOverride, local_margin};
use crate::frame::schedule::{Extraction, MaterialFxSystems, Stage, Turn};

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

/// One system for each marker, in any order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Concealing;

/// The meshes that we have stopped hiding. Bevy finds a mesh's morph weights only when it extracts
/// it in a second frame running, which never comes for one that stands still.
#[derive(Resource, Default)]
struct Revealed {
    to_extract_again: Vec<Entity>,
    shown_now: Vec<Entity>,
    shown_next: Vec<Entity>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(
        ExtractSchedule,
        extract_again.in_set(Extraction).before(MeshExtractionSystems),
    );
    app.init_resource::<Borrowed>()
        .init_resource::<Revealed>()
        .init_resource::<HiddenUnchecked>()
        .add_systems(
            Stage::Write,
            (widen_bounds, reveal_unchecked, advance_revealed)
                .in_set(Turn::Last)
                .before(Concealing),
        )
        .configure_sets(Stage::Write, Concealing.in_set(Turn::Last).ambiguous_with(Concealing))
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
    app.add_systems(Stage::Write, conceal::<Marker>.in_set(Concealing));
}

pub(crate) fn set_marker<Marker: Component + Default>(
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

fn advance_revealed(revealed: ResMut<Revealed>) {
    let Revealed { to_extract_again, shown_now, shown_next } = revealed.into_inner();
    *to_extract_again = core::mem::replace(shown_now, core::mem::take(shown_next));
}

/// The resource is absent where Bevy extracts every mesh in every frame.
fn extract_again(
    revealed: Extract<Res<Revealed>>,
    again: Option<ResMut<MeshesToReextractNextFrame>>,
) {
    if let Some(mut again) = again.filter(|_| !revealed.to_extract_again.is_empty()) {
        again.extend(revealed.to_extract_again.iter().copied().map(MainEntity::from));
    }
}

fn conceal<Marker: Component>(
    mut meshes: Query<
        (Entity, &mut InheritedVisibility, &mut ViewVisibility, Has<NoCpuCulling>),
        With<Marker>,
    >,
    mut borrowed: ResMut<Borrowed>,
    mut unchecked: ResMut<HiddenUnchecked>,
    mut unmarked: RemovedComponents<Marker>,
    mut revealed: ResMut<Revealed>,
) {
    revealed.shown_now.extend(unmarked.read());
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

/// Takes meshes out of this frame, once the check has let them in.
pub(crate) fn withhold(commands: &mut Commands, meshes: impl IntoIterator<Item = Entity>) {
    let meshes: EntityHashSet = meshes.into_iter().collect();
    if meshes.is_empty() {
        return;
    }
    commands.queue(move |world: &mut World| {
        for &mesh in &meshes {
            if let Some(mut in_view) = world.get_mut::<ViewVisibility>(mesh) {
                *in_view = ViewVisibility::HIDDEN;
            }
        }
        world.resource_mut::<HiddenUnchecked>().0.extend(&meshes);
        world.resource_mut::<Revealed>().shown_next.extend(&meshes);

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
    });
}

/// In the render world: whether a view's check let this mesh in.
pub(super) fn is_visible(visible: &RenderVisibleEntities, mesh: MainEntity) -> bool {
    visible.get::<Mesh3d>().is_some_and(|visible| {
        visible.entities_cpu_culling.binary_search_by_key(&mesh, |(_, entity)| *entity).is_ok()
            || visible.entities_gpu_culling.contains_key(&mesh)
    })
}
