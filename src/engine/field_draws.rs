//! Queues each field's distortion, and gives both of its draws the scene to read. Bevy queues the
//! glow, as it does any blended mesh.

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::core_3d::Transparent3d,
    material::labels::DrawFunctionLabel,
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        erased_render_asset::ErasedRenderAssets,
        mesh::allocator::MeshAllocator,
        render_phase::*,
        render_resource::*,
        sync_world::MainEntity,
        view::{ExtractedView, RenderVisibleEntities, ViewTarget},
    },
};

use super::{
    distortion::{Distortion3d, DistortionPhases},
    materials::{self, MaterialEdits, Unedited, properties_mut, set_draw_functions},
    pipelines::{Drawable, KeyVariant},
    scene_copy::{SceneReaders, SceneReads, SetSceneGroup},
};

type DrawField = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetSceneGroup,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawMesh,
);

#[derive(Clone, Copy)]
pub(crate) struct VisibleField {
    pub entity: MainEntity,
    pub material: UntypedAssetId,
    pub mesh: AssetId<Mesh>,
    pub entity_bits: MeshPipelineKey,
    pub center: Vec3,
    /// About how far its surface is from its centre. 0 for a flat one.
    pub radius: f32,
    pub is_sphere: bool,
    /// If it distorts: the keys for its front faces alone, and for both sides.
    pub distortion: Option<[KeyVariant; 2]>,
    pub has_contact_glow: bool,
}

/// This frame's fields. They are listed in `ExtractSchedule`.
#[derive(Resource, Default)]
pub(crate) struct VisibleFields(pub Vec<VisibleField>);

/// For the material `M` of fields.
pub(crate) fn plugin<M: Material>(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<VisibleFields>()
        .add_render_command::<Distortion3d, DrawField>()
        .add_render_command::<Transparent3d, DrawField>()
        .add_systems(
            Render,
            (
                bind_scene_for_glows::<M>
                    .in_set(MaterialEdits)
                    .run_if(materials::any_unedited::<M>),
                queue
                    .in_set(RenderSystems::QueueMeshes)
                    .run_if(|visible: Res<VisibleFields>| !visible.0.is_empty()),
            ),
        );
}

/// Bevy's draw function would bind its light probes where a field's pipeline wants the scene.
fn bind_scene_for_glows<M: Material>(
    mut unedited: ResMut<Unedited<M>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    functions: Res<DrawFunctions<Transparent3d>>,
) {
    let draw = (MainPassTransparentDrawFunction.intern(), functions.read().id::<DrawField>());
    unedited.retain(|&id, _| {
        properties_mut(&mut prepared, id).map(|ready| set_draw_functions(ready, &[draw])).is_none()
    });
}

/// Exclusive, because Bevy specialises materials through the whole world.
fn queue(
    world: &mut World,
    views: &mut QueryState<(
        Entity,
        &ExtractedView,
        &RenderVisibleEntities,
        &ViewTarget,
        Option<&ScreenSpaceTransmission>,
    )>,
) {
    let mut seen = Vec::new();
    for (entity, view, visible, target, transmission) in views.iter(world) {
        let (Some(visible), Some(&key)) = (
            visible.get::<Mesh3d>(),
            world.resource::<ViewKeyCache>().get(&view.retained_view_entity),
        ) else {
            continue;
        };
        let can_copy = transmission.is_none_or(|transmission| transmission.steps > 0)
            && target.main_texture().usage().contains(TextureUsages::COPY_SRC);
        let fields: Vec<_> = (world.resource::<VisibleFields>().0.iter())
            .filter(|field| {
                let culled_on_cpu = &visible.entities_cpu_culling;
                culled_on_cpu.binary_search_by_key(&field.entity, |(_, entity)| *entity).is_ok()
                    || visible.entities_gpu_culling.contains_key(&field.entity)
            })
            .map(|field| VisibleField {
                distortion: field.distortion.filter(|_| can_copy),
                ..*field
            })
            .collect();
        if !fields.is_empty() {
            let eye = Eye {
                key,
                position: view.world_from_view.translation(),
                rangefinder: view.rangefinder3d(),
            };
            seen.push((entity, view.retained_view_entity, eye, fields));
        }
    }

    for (entity, view, eye, fields) in seen {
        let phase = distortion_phase(world, &eye, &fields);
        let color = !phase.items.is_empty();
        let depth = color || fields.iter().any(|field| field.has_contact_glow);
        world.resource_mut::<SceneReaders>().add(entity, SceneReads { depth, color });
        if color {
            world.resource_mut::<DistortionPhases>().insert(view, phase);
        }
    }
}

struct Eye {
    key: MeshPipelineKey,
    position: Vec3,
    rangefinder: ViewRangefinder3d,
}

fn distortion_phase(
    world: &mut World,
    eye: &Eye,
    fields: &[VisibleField],
) -> SortedRenderPhase<Distortion3d> {
    let mut phase = SortedRenderPhase::default();
    let mut draws = HashMap::new();
    let draw_function = world.resource::<DrawFunctions<Distortion3d>>().read().id::<DrawField>();
    for field in fields.iter().filter(|field| field.distortion.is_some()) {
        // A mesh can have a material of another type as well, and Bevy binds whichever it met last.
        let drawn_with = world.resource::<RenderMaterialInstances>().instances.get(&field.entity);
        if drawn_with.is_none_or(|used| used.asset_id != field.material) {
            continue;
        }
        let key = eye.key | field.entity_bits;
        let draw = draws.entry((field.material, field.mesh, key));
        let Some(draw) = draw.or_insert_with(|| Draw::new(world, field, key)) else {
            continue;
        };
        // The margin keeps the near plane from cutting the front faces away first.
        let outside = eye.position.distance(field.center) > field.radius * 1.05 + 0.2;
        phase.add_retained(Distortion3d {
            field: field.entity,
            // Of the wall that is seen: the near one from outside, and else the far one.
            nearness: eye.rangefinder.distance(&field.center)
                + if outside { field.radius } else { -field.radius },
            pipeline: if outside && field.is_sphere { draw.front } else { draw.both_sides },
            draw_function,
            indexed: draw.indexed,
            batch_range: 0..0,
            extra_index: PhaseItemExtraIndex::None,
        });
    }
    phase
}

struct Draw {
    front: CachedRenderPipelineId,
    both_sides: CachedRenderPipelineId,
    indexed: bool,
}

impl Draw {
    /// Both pipelines are asked for together, so that walking into a field compiles nothing.
    fn new(world: &mut World, field: &VisibleField, key: MeshPipelineKey) -> Option<Self> {
        let drawable = Drawable::find(world, field.material, field.mesh).ok()?;
        let [front, both_sides] = field.distortion?.map(|each| drawable.material_key(Some(each)));
        Some(Self {
            front: drawable.main_pass(world, key, front)?,
            both_sides: drawable.main_pass(world, key, both_sides)?,
            indexed: world
                .resource::<MeshAllocator>()
                .mesh_slabs(&field.mesh)?
                .index_slab_id
                .is_some(),
        })
    }
}
