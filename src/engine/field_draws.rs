//! Queues each field's distortion, and gives both of its draws the scene to read. Bevy queues the
//! glow of a field that is a mesh, as it does any blended one. A shell's is queued here.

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
    companions::{
        draw::DrawCompanions,
        list::{CompanionKind, Companions, item_key},
        queue::{Queuer, Seen, Views, seen_companions},
    },
    culling::is_visible,
    distortion::{Distortion3d, DistortionPhases, Wall},
    materials::{self, MaterialEdits, Unedited, properties_mut, set_draw_functions},
    pipelines::{Drawable, KeyVariant},
    scene_copy::{SceneReaders, SceneReads, SetSceneGroup},
    second_draws::draw::DrawField,
};

type DrawShell = (SetMeshViewBindGroup<0>, SetSceneGroup, DrawCompanions);

/// In pixels. A field is not drawn a second time if both its shift and its radius are under these.
/// Over a larger area, even so slight a shift shows as a shimmer on hard edges.
const LEAST_SHIFT: f32 = 0.5;
const LEAST_RADIUS: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct VisibleField {
    /// Its key in a sorted phase.
    pub item: (Entity, MainEntity),
    pub material: UntypedAssetId,
    pub mesh: AssetId<Mesh>,
    pub entity_bits: MeshPipelineKey,
    pub wall: Wall,
    /// If it distorts: the keys for its front faces alone, and for both sides.
    pub distortion: Option<[KeyVariant; 2]>,
    /// How far it can shift the scene, in world units, and the radius of a sphere that holds it.
    pub greatest_shift: f32,
    pub radius: f32,
    pub has_contact_glow: bool,
}

/// This frame's fields. They are listed in `ExtractSchedule`.
#[derive(Resource, Default)]
pub(crate) struct VisibleFields(pub Vec<VisibleField>);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<VisibleFields>()
        .add_render_command::<Distortion3d, DrawField>()
        .add_render_command::<Transparent3d, DrawField>()
        .add_render_command::<Distortion3d, DrawShell>()
        .add_render_command::<Transparent3d, DrawShell>()
        .add_systems(
            Render,
            queue.in_set(RenderSystems::QueueMeshes).run_if(
                |visible: Res<VisibleFields>, companions: Res<Companions>| {
                    !(visible.0.is_empty() && companions.list.is_empty())
                },
            ),
        );
}

/// For each material `M` of fields.
pub(crate) fn material_plugin<M: Material>(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(
        Render,
        bind_scene_for_glows::<M>.in_set(MaterialEdits).run_if(materials::any_unedited::<M>),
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
    companion_views: &mut Views,
) {
    let shells =
        seen_companions(world, companion_views, |kind| matches!(kind, CompanionKind::Shell(_)));
    let mut seen = Vec::new();
    for (entity, view, visible, target, transmission) in views.iter(world) {
        let Some(&key) = world.resource::<ViewKeyCache>().get(&view.retained_view_entity) else {
            continue;
        };
        let can_copy = transmission.is_none_or(|transmission| transmission.steps > 0)
            && target.main_texture().usage().contains(TextureUsages::COPY_SRC);
        let fields: Vec<_> = (world.resource::<VisibleFields>().0.iter())
            .filter(|field| is_visible(visible, field.item.1))
            .copied()
            .collect();
        let shells: Vec<_> = shells.iter().filter(|shell| shell.camera == entity).collect();
        if !(fields.is_empty() && shells.is_empty()) {
            let eye = Eye {
                key,
                position: view.world_from_view.translation(),
                rangefinder: view.rangefinder3d(),
                clip_from_view: view.clip_from_view,
                height: view.viewport.w as f32,
                can_copy,
            };
            seen.push((entity, view.retained_view_entity, eye, fields, shells));
        }
    }

    let mut queuer = Queuer::default();
    for (entity, view, eye, fields, shells) in seen {
        let mut phase = distortion_phase(world, &eye, &fields);
        let mut depth = fields.iter().any(|field| field.has_contact_glow);
        for shell in shells {
            depth |= queue_shell(world, &mut queuer, &eye, shell, &mut phase);
        }
        let color = !phase.items.is_empty();
        world
            .resource_mut::<SceneReaders>()
            .add(entity, SceneReads { depth: depth || color, color });
        if color {
            world.resource_mut::<DistortionPhases>().insert(view, phase);
        }
    }
}

struct Eye {
    key: MeshPipelineKey,
    position: Vec3,
    rangefinder: ViewRangefinder3d,
    clip_from_view: Mat4,
    /// In pixels.
    height: f32,
    /// Whether its picture can be copied, to be bent.
    can_copy: bool,
}

impl Eye {
    /// The `nearness` of a field's item, and whether its front faces are enough.
    fn view_of(&self, wall: Wall) -> (f32, bool) {
        // The margin keeps the near plane from cutting the front faces away first.
        let [.., near, is_orthographic] = self.clip_from_view.w_axis.to_array();
        let margin = if is_orthographic == 1.0 { 0.0 } else { 2.0 * near.abs() };
        let is_outside =
            |(center, radius): (Vec3, f32)| self.position.distance(center) > radius * 1.05 + margin;
        // The wall that is seen is the near one from outside, and else the far one.
        let to_wall =
            if is_outside((wall.center, wall.radius)) { wall.radius } else { -wall.radius };
        (
            self.rangefinder.distance(&wall.center) + to_wall,
            wall.shows_only_front_outside.is_some_and(is_outside),
        )
    }

    /// Whether a shift, in world units, can be seen anywhere within a sphere.
    fn sees_shift(&self, shift: f32, center: Vec3, radius: f32) -> bool {
        let nearest = Vec4::new(0.0, 0.0, self.rangefinder.distance(&center) + radius, 1.0);
        let pixel = 2.0 * (self.clip_from_view * nearest).w
            / (self.clip_from_view.y_axis.y.abs() * self.height);
        shift > 0.0 && (shift > LEAST_SHIFT * pixel || radius > LEAST_RADIUS * pixel)
    }
}

/// Returns whether its glow reads the scene's depth.
fn queue_shell(
    world: &mut World,
    queuer: &mut Queuer,
    eye: &Eye,
    seen: &Seen,
    phase: &mut SortedRenderPhase<Distortion3d>,
) -> bool {
    let (companion, _) = &world.resource::<Companions>().list[seen.index];
    let CompanionKind::Shell(shell) = companion.kind else {
        return false;
    };
    let shows = eye.sees_shift(shell.greatest_shift, companion.center, companion.radius);
    let glow = world.resource::<DrawFunctions<Transparent3d>>().read().id::<DrawShell>();
    let calm = shell.keys.also.filter(|_| shell.is_calm);
    queuer.add_glow(world, seen, calm.or(shell.keys.instead), glow);

    let (nearness, is_front_enough) = eye.view_of(shell.wall);
    if let Some([front, both_sides]) = shell.keys.distortion.filter(|_| eye.can_copy && shows)
        && let variant = if is_front_enough { front } else { both_sides }
        && let Some((pipeline, batch_range)) = queuer.item(world, seen, Some(variant))
    {
        phase.add_retained(Distortion3d {
            key: item_key(seen.index),
            nearness,
            pipeline,
            draw_function: world.resource::<DrawFunctions<Distortion3d>>().read().id::<DrawShell>(),
            indexed: false,
            batch_range,
            extra_index: PhaseItemExtraIndex::None,
        });
    }
    shell.has_contact_glow
}

fn distortion_phase(
    world: &mut World,
    eye: &Eye,
    fields: &[VisibleField],
) -> SortedRenderPhase<Distortion3d> {
    let mut phase = SortedRenderPhase::default();
    let mut draws = HashMap::new();
    let draw_function = world.resource::<DrawFunctions<Distortion3d>>().read().id::<DrawField>();
    for field in fields.iter().filter(|field| eye.can_copy && field.distortion.is_some()) {
        // A mesh can have a material of another type as well, and Bevy binds whichever it met last.
        let drawn_with = world.resource::<RenderMaterialInstances>().instances.get(&field.item.1);
        let is_second = field.item.0 != Entity::PLACEHOLDER;
        if drawn_with.is_none_or(|used| used.asset_id != field.material && !is_second) {
            continue;
        }
        let key = eye.key | field.entity_bits;
        let draw = draws.entry((field.material, field.mesh, key));
        let Some(draw) = draw.or_insert_with(|| Draw::new(world, field, key)) else {
            continue;
        };
        // Only now, so that the pipelines are there when it comes closer.
        if !eye.sees_shift(field.greatest_shift, field.wall.center, field.radius) {
            continue;
        }
        let (nearness, is_front_enough) = eye.view_of(field.wall);
        phase.add_retained(Distortion3d {
            key: field.item,
            nearness,
            pipeline: if is_front_enough { draw.front } else { draw.both_sides },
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
