//! Finds the pipelines of second draws, and queues those that are sorted.

use bevy::{
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    material::RenderPhaseType,
    pbr::*,
    prelude::*,
    render::{
        camera::DirtySpecializations,
        erased_render_asset::ErasedRenderAssets,
        mesh::RenderMesh,
        render_asset::RenderAssets,
        render_phase::*,
        sync_world::MainEntity,
        view::{ExtractedView, RenderVisibleEntities},
    },
};

use super::{
    draw::{DrawField, DrawItem},
    list::{Kind, Pipelines, SecondDraws, second_item},
};
use crate::engine::{
    culling::is_visible,
    pipelines::{Drawable, Pass},
    precompile::SharedReport,
};

/// `None` until both materials and the mesh are prepared.
fn pipelines_of(world: &mut World, kind: &Kind, passes: &[Pass]) -> Option<Pipelines> {
    let first = Drawable::find(world, kind.first, kind.mesh).ok()?;
    let second = Drawable::find(world, kind.second.material, kind.mesh).ok()?;
    let is_sorted = matches!(
        second.properties.render_phase_type,
        RenderPhaseType::Transmissive | RenderPhaseType::Transparent
    );
    let mut found = Pipelines::default();
    for &pass in
        passes.iter().filter(|pass| !(kind.second.shares_depth && pass.writes_depth_alone()))
    {
        if let (Pass::Main(view), true) = (pass, is_sorted) {
            let pipeline =
                second.main_pass(world, view | kind.entity_bits, second.material_key(None));
            found.sorted.extend(pipeline.map(|pipeline| (view, pipeline)));
            continue;
        }
        for (pass, key) in first.permutations(pass, kind.entity_bits, default()) {
            let pair = first.pipeline(world, pass, key).zip(second.pipeline(
                world,
                pass,
                second.material_key(None),
            ));
            found.binned.extend(pair.map(<[_; 2]>::from));
        }
    }
    Some(found)
}

/// Exclusive, because Bevy specialises materials through the whole world.
pub(super) fn find_pipelines(world: &mut World) {
    world.resource_scope(|world, draws: Mut<SecondDraws>| {
        let SecondDraws { meshes, kinds, passes } = draws.into_inner();
        let now = world.resource::<SharedReport>().lock().passes.clone();
        if core::mem::replace(passes, now) != *passes {
            kinds.values_mut().for_each(|pipelines| *pipelines = None);
        }
        let changed = &world.resource::<DirtySpecializations>().changed_renderables;
        for (kind, _) in changed.iter().filter_map(|mesh| meshes.get(mesh)) {
            kinds.insert(*kind, None);
        }
        for (kind, pipelines) in kinds.iter_mut().filter(|(_, pipelines)| pipelines.is_none()) {
            *pipelines = pipelines_of(world, kind, passes);
        }
    });
}

pub(super) fn add_sorted_items(
    draws: Res<SecondDraws>,
    (views, view_keys): (Query<(&ExtractedView, &RenderVisibleEntities)>, Res<ViewKeyCache>),
    materials: Res<ErasedRenderAssets<PreparedMaterial>>,
    meshes: Res<RenderAssets<RenderMesh>>,
    mut transparent: (
        ResMut<ViewSortedRenderPhases<Transparent3d>>,
        Res<DrawFunctions<Transparent3d>>,
    ),
    mut transmissive: (
        ResMut<ViewSortedRenderPhases<Transmissive3d>>,
        Res<DrawFunctions<Transmissive3d>>,
    ),
) {
    if draws.kinds.values().flatten().all(|pipelines| pipelines.sorted.is_empty()) {
        return;
    }
    let (blended, glass) =
        (transparent.1.read().id::<DrawItem>(), transmissive.1.read().id::<DrawItem>());
    let field = transparent.1.read().get_id::<DrawField>();
    for (ExtractedView { retained_view_entity: view, .. }, visible) in &views {
        let mut add = |entity, kind: &Kind, transform: &GlobalTransform| {
            let sorted = &draws.kinds.get(kind)?.as_ref()?.sorted;
            let &(key, pipeline) =
                sorted.iter().find(|(key, _)| Some(key) == view_keys.get(view))?;
            let properties = &materials.get(kind.second.material)?.properties;
            let mesh = meshes.get(kind.mesh).filter(|_| is_visible(visible, entity))?;
            let sorting_info = TransparentSortingInfo3d::Sorted {
                mesh_center: transform.transform_point(mesh.aabb_center),
                depth_bias: properties.depth_bias,
            };
            let (entity, indexed) = (second_item(entity), mesh.indexed());
            let (distance, batch_range, extra_index) = (0.0, 0..1, PhaseItemExtraIndex::None);
            if properties.reads_view_transmission_texture
                && key.contains(MeshPipelineKey::VIEW_TRANSMISSION_TEXTURE)
            {
                transmissive.0.get_mut(view)?.add_retained(Transmissive3d {
                    sorting_info,
                    distance,
                    pipeline,
                    entity,
                    draw_function: glass,
                    batch_range,
                    extra_index,
                    indexed,
                });
            } else {
                let own = properties.get_draw_function(MainPassTransparentDrawFunction);
                let draw_function = own.filter(|_| own == field).unwrap_or(blended);
                transparent.0.get_mut(view)?.add_retained(Transparent3d {
                    sorting_info,
                    distance,
                    pipeline,
                    entity,
                    draw_function,
                    batch_range,
                    extra_index,
                    indexed,
                });
            }
            Some(())
        };
        for (&entity, (kind, transform)) in &draws.meshes {
            add(entity, kind, transform);
        }
    }
}

/// Bevy's own removal swaps items about, which would make the game's coplanar meshes flicker.
pub(super) fn forget_sorted_items(
    mut transparent: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut transmissive: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
) {
    let stays = |key: &(Entity, MainEntity)| *key != second_item(key.1);
    for phase in transparent.values_mut() {
        phase.items.retain(|key, _| stays(key));
    }
    for phase in transmissive.values_mut() {
        phase.items.retain(|key, _| stays(key));
    }
}
