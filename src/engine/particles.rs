//! Draws emitters in the transparent phase. Having no entity, they bring their own poses.

use bevy::{
    asset::UntypedAssetId,
    camera::{
        primitives::{Frustum, Sphere},
        visibility::{RenderLayers, VisibilityRange},
    },
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    mesh::VertexBufferLayout,
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        erased_render_asset::ErasedRenderAssets,
        mesh::allocator::MeshAllocator,
        render_phase::*,
        render_resource::{binding_types::texture_2d, *},
        renderer::{RenderDevice, RenderQueue},
        sync_world::MainEntity,
        texture::TextureCache,
        view::ExtractedView,
    },
};

use super::{
    pipelines::Drawable,
    sorting::{Glow, GlowExtraction, Glows},
};
use crate::frame::schedule::Extraction;

/// Where a mesh's pipeline has its transforms and joints.
const POSE_GROUP: usize = 2;
const POSE_BINDING: u32 = 100;
const JOINTS_PER_LINE: usize = 512;
/// The tallest texture that WebGL2 guarantees.
const MAX_JOINTS: usize = JOINTS_PER_LINE * 2048;
crate::shader_checks::same_in_shader!("../dissolve/embers/embers.wgsl": JOINTS_PER_LINE);

/// The rows of a joint's matrix.
pub(crate) type Joint = [[f32; 4]; 3];

/// An emitter's row, and the first and last of its joints.
type Instance = [u32; 3];
type Phases = ViewSortedRenderPhases<Transparent3d>;

pub(crate) struct DrawnEmitter {
    /// Its address in the table.
    pub row: u32,
    pub material: UntypedAssetId,
    pub mesh: AssetId<Mesh>,
    pub bounds: Sphere,
    pub layers: RenderLayers,
    pub range: Option<VisibilityRange>,
}

/// This frame's emitters. They are added in `ExtractSchedule`, in [`GlowExtraction`].
#[derive(Resource)]
pub(crate) struct EmitterDraws {
    emitters: Vec<(DrawnEmitter, Instance)>,
    joints: Vec<Joint>,
    /// In the order of drawing, view after view.
    instances: RawBufferVec<Instance>,
    poses: Option<BindGroup>,
}

impl Default for EmitterDraws {
    fn default() -> Self {
        let instances = RawBufferVec::new(BufferUsages::VERTEX);
        Self { emitters: Vec::new(), joints: Vec::new(), instances, poses: None }
    }
}

type DrawParticles =
    (SetItemPipeline, SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>, DrawEmitters);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<EmitterDraws>()
        .add_render_command::<Transparent3d, DrawParticles>()
        .add_systems(ExtractSchedule, clear.in_set(Extraction).before(GlowExtraction))
        .add_systems(
            Render,
            (
                queue.in_set(RenderSystems::QueueMeshes),
                (batch, upload_poses).in_set(RenderSystems::PrepareResources),
                dequeue.in_set(RenderSystems::Cleanup),
            )
                .run_if(|draws: Res<EmitterDraws>| !draws.emitters.is_empty()),
        );
}

fn pose_layout() -> BindGroupLayoutDescriptor {
    let joints = texture_2d(TextureSampleType::Float { filterable: false });
    BindGroupLayoutDescriptor::new(
        "emitter_poses",
        &[joints.build(POSE_BINDING, ShaderStages::VERTEX)],
    )
}

/// Turns a mesh's pipeline into an emitter's.
pub(crate) fn specialize(descriptor: &mut RenderPipelineDescriptor) {
    descriptor.layout[POSE_GROUP] = pose_layout();
    let instance =
        VertexAttribute { format: VertexFormat::Uint32x3, offset: 0, shader_location: 8 };
    descriptor.vertex.buffers.push(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: vec![instance],
    });
}

/// An emitter's key in the phase: its place in the list, and no mesh.
fn item_key(index: usize) -> (Entity, MainEntity) {
    (Entity::from_raw_u32(index as u32).unwrap_or(Entity::PLACEHOLDER), Entity::PLACEHOLDER.into())
}

fn clear(mut draws: ResMut<EmitterDraws>) {
    draws.emitters.clear();
    draws.joints.clear();
}

impl EmitterDraws {
    pub fn add(&mut self, emitter: DrawnEmitter, pose: &[Joint], glows: &mut Glows) {
        let first = self.joints.len();
        if pose.is_empty() || first + pose.len() > MAX_JOINTS {
            return;
        }
        self.joints.extend_from_slice(pose);
        let Sphere { center, radius } = emitter.bounds;
        let item = item_key(self.emitters.len());
        glows.push(Glow { item, center: center.into(), radius, depth_bias: 0.0 });
        let instance = [emitter.row, first as u32, self.joints.len() as u32 - 1];
        self.emitters.push((emitter, instance));
    }
}

impl DrawnEmitter {
    fn is_seen(&self, view: &ExtractedView, frustum: &Frustum, layers: &RenderLayers) -> bool {
        let distance = view.world_from_view.translation_vec3a().distance(self.bounds.center);
        layers.intersects(&self.layers)
            && frustum.intersects_sphere(&self.bounds, false)
            && self.range.as_ref().is_none_or(|range| range.is_visible_at_all(distance))
    }
}

/// Exclusive, because Bevy specialises materials through the whole world.
fn queue(
    world: &mut World,
    views: &mut QueryState<(&ExtractedView, &Frustum, Option<&RenderLayers>), With<Camera3d>>,
) {
    let mut seen = Vec::new();
    for (view, frustum, layers) in views.iter(world) {
        let Some(&key) = world.resource::<ViewKeyCache>().get(&view.retained_view_entity) else {
            continue;
        };
        for (index, (emitter, _)) in world.resource::<EmitterDraws>().emitters.iter().enumerate() {
            if emitter.is_seen(view, frustum, layers.unwrap_or_default()) {
                seen.push((
                    view.retained_view_entity,
                    index,
                    (key, emitter.material, emitter.mesh),
                ));
            }
        }
    }

    let draw_function =
        world.resource::<DrawFunctions<Transparent3d>>().read().id::<DrawParticles>();
    let mut pipelines = HashMap::new();
    for (view, index, draw @ (key, material, mesh)) in seen {
        let pipeline = *pipelines.entry(draw).or_insert_with(|| {
            let drawable = Drawable::find(world, material, mesh).ok()?;
            drawable.main_pass(world, key, drawable.properties.material_key.clone())
        });
        if let Some(pipeline) = pipeline
            && let Some(phase) = world.resource_mut::<Phases>().get_mut(&view)
        {
            phase.add_retained(Transparent3d {
                // `place_glows` sets it.
                sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
                distance: 0.0,
                pipeline,
                entity: item_key(index),
                draw_function,
                batch_range: 0..0,
                extra_index: PhaseItemExtraIndex::None,
                indexed: false,
            });
        }
    }
}

/// Bevy's own removal swaps items about, which would make the game's coplanar meshes flicker.
fn dequeue(mut phases: ResMut<Phases>, functions: Res<DrawFunctions<Transparent3d>>) {
    let ours = functions.read().id::<DrawParticles>();
    for phase in phases.values_mut() {
        phase.items.retain(|_, item| item.draw_function != ours);
    }
}

/// Joins each run of like emitters into one draw.
fn batch(
    mut phases: ResMut<Phases>,
    draws: ResMut<EmitterDraws>,
    functions: Res<DrawFunctions<Transparent3d>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let EmitterDraws { emitters, instances, .. } = draws.into_inner();
    let ours = functions.read().id::<DrawParticles>();
    instances.clear();
    for phase in phases.values_mut() {
        let mut run: Option<(&mut Transparent3d, _)> = None;
        for item in phase.items.values_mut() {
            if item.draw_function != ours {
                run = None;
                continue;
            }
            let (emitter, instance) = &emitters[item.entity.0.index_u32() as usize];
            let index = instances.push(*instance) as u32;
            let draw = (item.pipeline, emitter.material, emitter.mesh);
            match &mut run {
                Some((first, like)) if *like == draw => first.batch_range.end = index + 1,
                _ => {
                    item.batch_range = index..index + 1;
                    run = Some((item, draw));
                }
            }
        }
    }
    instances.write_buffer(&device, &queue);
}

fn upload_poses(
    mut draws: ResMut<EmitterDraws>,
    mut textures: ResMut<TextureCache>,
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let lines = draws.joints.len().div_ceil(JOINTS_PER_LINE);
    draws.joints.resize(lines * JOINTS_PER_LINE, default());
    let size = |lines: usize| Extent3d {
        width: 3 * JOINTS_PER_LINE as u32,
        height: lines as u32,
        depth_or_array_layers: 1,
    };
    let descriptor = TextureDescriptor {
        label: Some("emitter_poses"),
        size: size(lines.next_power_of_two()),
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let poses = textures.get(&device, descriptor);
    let bytes_per_row = Some(size_of::<[Joint; JOINTS_PER_LINE]>() as u32);
    queue.write_texture(
        poses.texture.as_image_copy(),
        bytemuck::cast_slice(&draws.joints),
        TexelCopyBufferLayout { bytes_per_row, ..default() },
        size(lines),
    );
    let entries = BindGroupEntries::with_indices(((POSE_BINDING, &poses.default_view),));
    let layout = pipelines.get_bind_group_layout(&pose_layout());
    draws.poses = Some(device.create_bind_group("emitter_poses", &layout, &entries));
}

struct DrawEmitters;

impl RenderCommand<Transparent3d> for DrawEmitters {
    type Param = (
        SRes<EmitterDraws>,
        SRes<MeshAllocator>,
        SRes<ErasedRenderAssets<PreparedMaterial>>,
        SRes<MaterialBindGroupAllocators>,
    );
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &Transparent3d,
        _view: (),
        _entity: Option<()>,
        (draws, meshes, materials, allocators): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let (draws, meshes, allocators) =
            (draws.into_inner(), meshes.into_inner(), allocators.into_inner());
        let mut draw = || {
            let (emitter, _) = draws.emitters.get(item.entity.0.index_u32() as usize)?;
            let group = materials.get(emitter.material)?.binding.group;
            let slab = allocators.get(&emitter.material.type_id())?.get(group)?;
            let vertices = meshes.mesh_vertex_slice(&emitter.mesh)?;
            pass.set_bind_group(POSE_GROUP, draws.poses.as_ref()?, &[]);
            pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, slab.bind_group()?, &[]);
            pass.set_vertex_buffer(0, vertices.buffer.slice(..));
            pass.set_vertex_buffer(1, draws.instances.buffer()?.slice(..));
            pass.draw(vertices.range, item.batch_range.clone());
            Some(RenderCommandResult::Success)
        };
        draw().unwrap_or(RenderCommandResult::Skip)
    }
}
