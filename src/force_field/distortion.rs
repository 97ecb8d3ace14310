//! Queues each field's second draw, the one that bends the scene behind it.

use core::any::TypeId;

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::core_3d::TransparentSortingInfo3d,
    material::key::ErasedMaterialKey,
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        mesh::allocator::MeshAllocator,
        render_phase::{PhaseItemExtraIndex, ViewSortedRenderPhases},
        render_resource::*,
        sync_world::MainEntity,
        view::{ExtractedView, RenderVisibilityRanges, RenderVisibleEntities, RetainedViewEntity},
    },
};

use super::{
    ForceFieldMaterial,
    binding::{FieldKey, Pass},
    row::FieldForm,
};
use crate::{mesh_cache::unit_axes, pipelines::Drawable, schedule::Extraction};

/// Sorts distortion ahead of Bevy's glass, which it would otherwise paint over.
const BEFORE_GLASS: f32 = -1e5;

#[derive(Clone, Copy)]
struct Distorter {
    entity: MainEntity,
    material: UntypedAssetId,
    mesh: AssetId<Mesh>,
    center: Vec3,
    /// About how far its surface is from its centre. 0 for a flat one.
    radius: f32,
    is_sphere: bool,
}

#[derive(Resource, Default)]
struct Distorters(Vec<Distorter>);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Distorters>()
        .add_systems(ExtractSchedule, extract.in_set(Extraction))
        .add_systems(
            Render,
            (
                queue.in_set(RenderSystems::QueueMeshes).after(queue_material_meshes),
                merge_draws.in_set(RenderSystems::PrepareResourcesCollectPhaseBuffers),
            )
                .run_if(|distorters: Res<Distorters>| !distorters.0.is_empty()),
        );
}

fn extract(
    mut distorters: ResMut<Distorters>,
    materials: Extract<Res<Assets<ForceFieldMaterial>>>,
    fields: Extract<
        Query<(
            Entity,
            &ViewVisibility,
            &MeshMaterial3d<ForceFieldMaterial>,
            &Mesh3d,
            &FieldForm,
            &GlobalTransform,
        )>,
    >,
) {
    distorters.0.clear();
    for (entity, visibility, material, mesh, form, transform) in &fields {
        if visibility.get()
            && let Some(form) = form.0
            && materials.get(material).is_some_and(|material| material.distortion.strength > 0.0)
        {
            let is_sphere = form.is_closed && transform.affine().matrix3.determinant() > 0.0;
            distorters.0.push(Distorter {
                entity: entity.into(),
                material: material.id().untyped(),
                mesh: mesh.id(),
                center: transform.translation() + unit_axes(transform) * form.center,
                radius: if form.is_flat() { 0.0 } else { form.half_size.max_element() },
                is_sphere,
            });
        }
    }
}

struct ViewFields {
    view: RetainedViewEntity,
    key: MeshPipelineKey,
    eye: Vec3,
    fields: Vec<Distorter>,
}

/// Exclusive, because Bevy specialises materials through the whole world.
fn queue(
    world: &mut World,
    views: &mut QueryState<(&ExtractedView, &RenderVisibleEntities, &ScreenSpaceTransmission)>,
) {
    let views: Vec<_> = (views.iter(world))
        .filter(|(_, _, transmission)| transmission.steps > 0)
        .filter_map(|(view, visible, _)| {
            let visible = visible.get::<Mesh3d>()?;
            let fields = world.resource::<Distorters>().0.iter().filter(|field| {
                let culled_on_cpu = &visible.entities_cpu_culling;
                culled_on_cpu.binary_search_by_key(&field.entity, |(_, entity)| *entity).is_ok()
                    || visible.entities_gpu_culling.contains_key(&field.entity)
            });
            Some(ViewFields {
                view: view.retained_view_entity,
                key: *world.resource::<ViewKeyCache>().get(&view.retained_view_entity)?,
                eye: view.world_from_view.translation(),
                fields: fields.copied().collect(),
            })
        })
        .collect();

    world.resource_scope(|world, mut phases: Mut<ViewSortedRenderPhases<Transmissive3d>>| {
        for view in views {
            let Some(phase) = phases.get_mut(&view.view) else {
                continue;
            };
            let mut draws = HashMap::new();
            for field in view.fields {
                let ranges = world.resource::<RenderVisibilityRanges>();
                let mut key = view.key;
                key.set(
                    MeshPipelineKey::VISIBILITY_RANGE_DITHER,
                    ranges.entity_has_crossfading_visibility_ranges(field.entity),
                );
                let draw = draws.entry((field.material, field.mesh, key));
                let Some(draw) = draw.or_insert_with(|| Draw::new(world, &field, key)) else {
                    continue;
                };
                // The margin keeps the near plane from cutting the front faces away first.
                let outside = view.eye.distance(field.center) > field.radius * 1.05 + 0.2;
                phase.add_transient(Transmissive3d {
                    sorting_info: TransparentSortingInfo3d::Sorted {
                        mesh_center: field.center,
                        // By the wall that is seen: the near one from outside, and else the far one.
                        depth_bias: BEFORE_GLASS
                            + if outside { field.radius } else { -field.radius },
                    },
                    distance: 0.0,
                    pipeline: if outside && field.is_sphere { draw.front } else { draw.both_sides },
                    entity: (Entity::PLACEHOLDER, field.entity),
                    draw_function: draw.function,
                    batch_range: 0..1,
                    extra_index: PhaseItemExtraIndex::None,
                    indexed: draw.indexed,
                });
            }
        }
    });
}

struct Draw {
    front: CachedRenderPipelineId,
    both_sides: CachedRenderPipelineId,
    function: bevy::render::render_phase::DrawFunctionId,
    indexed: bool,
}

impl Draw {
    /// Both pipelines are asked for together, so that walking into a field compiles nothing.
    fn new(world: &mut World, field: &Distorter, key: MeshPipelineKey) -> Option<Self> {
        let drawable = Drawable::find(world, field.material, field.mesh)?;
        let glow_key: FieldKey = drawable.properties.material_key.to_key();
        let mut pipeline = |pass| {
            let mut field_key = glow_key;
            field_key.pass = pass;
            drawable.main_pass(world, key, ErasedMaterialKey::new(field_key))
        };
        Some(Self {
            front: pipeline(Pass::DistortFront)?,
            both_sides: pipeline(Pass::DistortBothSides)?,
            function: drawable.properties.get_draw_function(MainPassTransmissiveDrawFunction)?,
            indexed: world
                .resource::<MeshAllocator>()
                .mesh_slabs(&field.mesh)?
                .index_slab_id
                .is_some(),
        })
    }
}

/// Bevy never batches the transmissive phase. This joins each run of like fields into one draw.
fn merge_draws(
    mut phases: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    meshes: Res<RenderMeshInstances>,
    materials: Res<RenderMaterialInstances>,
) {
    let likeness = |item: &Transmissive3d| {
        let material = materials.instances.get(&item.entity.1)?.asset_id;
        let mesh = meshes.render_mesh_queue_data(item.entity.1)?;
        (material.type_id() == TypeId::of::<ForceFieldMaterial>() && mesh.should_batch())
            .then(|| (item.pipeline, material, mesh.mesh_asset_id()))
    };
    for phase in phases.values_mut() {
        let mut run: Option<(&mut Transmissive3d, _)> = None;
        for item in phase.items.values_mut() {
            let like = likeness(item);
            let joined = (run.as_mut())
                .is_some_and(|(first, others)| like == Some(*others) && join(first, item));
            if !joined {
                run = like.map(|like| (item, like));
            }
        }
    }
}

/// Has `first` draw `next` as well, if their data lie side by side on the GPU.
fn join(first: &mut Transmissive3d, next: &mut Transmissive3d) -> bool {
    use PhaseItemExtraIndex::IndirectParametersIndex as Indirect;

    if first.batch_range.end != next.batch_range.start {
        return false;
    }
    match (&mut first.extra_index, &next.extra_index) {
        (Indirect { range, .. }, Indirect { range: more, .. }) if range.end == more.start => {
            range.end = more.end;
        }
        (first, next) if first == next => {}
        _ => return false,
    }
    first.batch_range.end = core::mem::take(&mut next.batch_range).end;
    true
}
