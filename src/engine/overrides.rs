//! Gives a mesh another material and tag, in the render world alone.
//!
//! Marking `Mesh3d` changed would also have Bevy look at a mesh again, but it would then replace a
//! hand-set `Aabb`, and the game's own change detection would fire.

use core::hash::Hash;

use bevy::{
    asset::UntypedAssetId,
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    pbr::*,
    platform::collections::HashSet,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        camera::{DirtySpecializationSystems, DirtySpecializations},
        erased_render_asset::{AssetExtractionSystems, ExtractedAssets},
        render_resource::AtomicPod,
        sync_world::{MainEntity, MainEntityHashMap, MainEntityHashSet},
    },
};

/// What the renderer uses in place of the mesh's own components.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct MeshOverride {
    pub material: Option<UntypedAssetId>,
    /// What shaders get from `get_tag`.
    pub tag: Option<u32>,
    /// How far the vertex shader may move the mesh out of its `Aabb`, in world units.
    pub margin: f32,
}

impl MeshOverride {
    pub fn tagged(tag: u32) -> Self {
        Self { tag: Some(tag), ..default() }
    }

    fn is_active(&self) -> bool {
        self.material.is_some() || self.tag.is_some()
    }

    pub fn is_displaced(&self) -> bool {
        self.tag.is_some() && self.margin > 0.0
    }
}

struct Applied {
    values: MeshOverride,
    /// What `values.material` replaced.
    own_material: Option<UntypedAssetId>,
    is_lightmapped: bool,
}

/// In the render world.
#[derive(Resource, Default)]
pub(crate) struct Overrides {
    applied: MainEntityHashMap<Applied>,
    /// The meshes whose override has changed. A disabled one waits here, as Bevy would skip it.
    dirty: EntityHashSet,
    /// The meshes whose override was applied or dropped this frame.
    changed: MainEntityHashSet,
    /// The materials that are prepared again this frame without Bevy knowing who uses them.
    pub(super) reprepared: HashSet<UntypedAssetId>,
    /// Whether some override may be one of the game's own materials.
    lends_materials: bool,
}

impl Overrides {
    pub(super) fn is_in_use(&self) -> bool {
        !(self.applied.is_empty() && self.changed.is_empty())
    }

    /// Whether the mesh is drawn with an effect, or was until this frame.
    pub(super) fn affects(&self, mesh: MainEntity) -> bool {
        self.applied.contains_key(&mesh) || self.changed.contains(&mesh)
    }
}

/// The systems in `ExtractSchedule` that apply overrides.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct OverrideSystems;

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Overrides>()
        .configure_sets(
            ExtractSchedule,
            OverrideSystems
                .after(late_sweep_material_instances)
                .after(DirtySpecializationSystems::Clear)
                .before(MeshExtractionSystems),
        )
        .add_systems(
            ExtractSchedule,
            (
                (note_changes, restore_substitutes::<ViewVisibility>)
                    .in_set(crate::frame::schedule::Extraction),
                apply_changes.run_if(|overrides: Res<Overrides>| !overrides.dirty.is_empty()),
            )
                .chain()
                .in_set(OverrideSystems),
        )
        .add_systems(
            Render,
            (
                replace_tags
                    .in_set(RenderSystems::PrepareMeshes)
                    .before(collect_meshes_for_gpu_building),
                (|mut overrides: ResMut<Overrides>| overrides.changed.clear())
                    .in_set(RenderSystems::Cleanup),
            )
                .run_if(|overrides: Res<Overrides>| overrides.is_in_use()),
        );
}

/// Needed for each type of material that an override can replace, or be.
pub(crate) fn material_plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    let note_edits = |extracted: Option<Res<ExtractedAssets<MeshMaterial3d<M>>>>,
                      mut overrides: ResMut<Overrides>| {
        if let Some(extracted) = extracted.filter(|_| overrides.lends_materials) {
            overrides.reprepared.extend(extracted.added.iter().map(|id| id.untyped()));
        }
    };
    app.sub_app_mut(RenderApp).add_systems(
        ExtractSchedule,
        (
            note_edits.after(AssetExtractionSystems).before(note_changes),
            restore_substitutes::<MeshMaterial3d<M>>,
        )
            .in_set(OverrideSystems)
            .in_set(crate::frame::schedule::Extraction)
            .before(apply_changes),
    );
}

impl Applied {
    /// `drawn_with` is Bevy's record of the mesh's material.
    fn substitute(&mut self, values: MeshOverride, drawn_with: Option<&mut UntypedAssetId>) {
        if let Some(drawn_with) = drawn_with {
            if Some(*drawn_with) != self.values.material {
                self.own_material = Some(*drawn_with);
            }
            *drawn_with = values.material.or(self.own_material).unwrap_or(*drawn_with);
        }
        self.values = values;
    }
}

fn note_changes(
    changed: Extract<
        Query<
            Entity,
            (
                With<MeshOverride>,
                Or<(Changed<MeshOverride>, Changed<Lightmap>, Added<Mesh3d>)>,
                Allow<Disabled>,
            ),
        >,
    >,
    mut removed: Extract<RemovedComponents<MeshOverride>>,
    overrides: ResMut<Overrides>,
    materials: Res<RenderMaterialInstances>,
) {
    let Overrides { applied, dirty, reprepared, .. } = overrides.into_inner();
    dirty.extend(changed.iter().chain(removed.read()));
    if !reprepared.is_empty() {
        let users = applied.keys().filter(|mesh| {
            materials.instances.get(*mesh).is_some_and(|used| reprepared.contains(&used.asset_id))
        });
        dirty.extend(users.map(|mesh| mesh.id()));
        reprepared.clear();
    }
}

/// Bevy records the mesh's own material again whenever `C` changes.
fn restore_substitutes<C: Component>(
    changed: Extract<Query<Entity, (With<MeshOverride>, Changed<C>)>>,
    mut overrides: ResMut<Overrides>,
    mut materials: ResMut<RenderMaterialInstances>,
) {
    for mesh in changed.iter().map(MainEntity::from) {
        if let Some(applied) = overrides.applied.get_mut(&mesh) {
            let drawn_with = materials.instances.get_mut(&mesh).map(|used| &mut used.asset_id);
            applied.substitute(applied.values, drawn_with);
        }
    }
}

/// Has Bevy treat a mesh as changed.
#[derive(SystemParam)]
struct Invalidator<'w> {
    specializations: ResMut<'w, DirtySpecializations>,
    /// Absent where Bevy extracts every mesh in every frame.
    reextract: Option<ResMut<'w, MeshesToReextractNextFrame>>,
}

impl Invalidator<'_> {
    fn invalidate(&mut self, mesh: MainEntity) {
        self.specializations.changed_renderables.insert(mesh);
        if let Some(reextract) = &mut self.reextract {
            reextract.insert(mesh);
        }
    }
}

fn apply_changes(
    meshes: Extract<Query<(Option<&MeshOverride>, Has<Lightmap>), With<Mesh3d>>>,
    world: Extract<&World>,
    overrides: ResMut<Overrides>,
    mut materials: ResMut<RenderMaterialInstances>,
    mut invalidator: Invalidator,
) {
    let Overrides { applied, dirty, changed, lends_materials, .. } = overrides.into_inner();
    dirty.retain(|&entity| {
        let mesh = MainEntity::from(entity);
        let Ok((values, is_lightmapped)) = meshes.get(entity) else {
            let is_disabled = world.get::<Mesh3d>(entity).is_some();
            if !is_disabled && applied.remove(&mesh).is_some() {
                changed.insert(mesh);
            }
            return is_disabled;
        };
        let own = Applied { values: default(), own_material: None, is_lightmapped };
        let mut now = Applied { is_lightmapped, ..applied.remove(&mesh).unwrap_or(own) };
        let before = now.values;
        let drawn_with = materials.instances.get_mut(&mesh).map(|used| &mut used.asset_id);
        now.substitute(values.copied().unwrap_or_default(), drawn_with);
        if before.is_active() || now.values.is_active() {
            invalidator.invalidate(mesh);
            changed.insert(mesh);
        }
        if now.values.is_active() {
            *lends_materials |= now.values.tag.is_none();
            applied.insert(mesh, now);
        }
        false
    });
    *lends_materials &= !applied.is_empty();
}

impl Applied {
    fn write(&self, shared: &RenderMeshInstanceSharedFlatBlob) {
        let Some(tag) = self.values.tag else {
            return;
        };
        shared.set_tag(tag);
        // Bevy's alpha-mask phase would batch it with meshes whose lightmaps are bound elsewhere.
        if self.is_lightmapped {
            shared.set_flags(shared.flags() - RenderMeshInstanceFlags::AUTOMATIC_BATCHING);
        }
    }
}

/// Edits each mesh that Bevy has just extracted, on its way to the GPU.
fn replace_tags(
    overrides: Res<Overrides>,
    instances: Res<RenderMeshInstances>,
    queues: Option<ResMut<RenderMeshInstanceGpuQueues>>,
) {
    if let RenderMeshInstances::CpuBuilding(instances) = &*instances {
        for (mesh, applied) in &overrides.applied {
            instances.get(mesh).inspect(|instance| applied.write(&instance.shared));
        }
    }
    let edit = |mesh: &MainEntity, builder: &mut RenderMeshInstanceGpuBuilder| {
        let applied = overrides.applied.get(mesh)?;
        let shared = RenderMeshInstanceSharedFlatBlob::from(&builder.shared);
        applied.write(&shared);
        builder.shared = AtomicPod::read_from_blob(&shared);
        Some(applied.values)
    };
    for queue in queues.into_iter().flat_map(|queues| queues.into_inner().iter_mut()) {
        match queue {
            RenderMeshInstanceGpuQueue::None => {}
            RenderMeshInstanceGpuQueue::CpuCulling { changed, .. } => {
                for (mesh, builder) in changed {
                    edit(mesh, builder);
                }
            }
            RenderMeshInstanceGpuQueue::GpuCulling {
                changed_cpu_culling,
                changed_gpu_culling,
                ..
            } => {
                for (mesh, builder, bounds) in
                    changed_cpu_culling.iter_mut().chain(changed_gpu_culling)
                {
                    if let Some(values) = edit(mesh, builder).filter(MeshOverride::is_displaced) {
                        let axes = builder.world_from_local.matrix3.into();
                        bounds.aabb_half_extents += local_margin(values.margin, &axes).extend(0.0);
                    }
                }
            }
        }
    }
}

/// A margin in world units, along each of a mesh's own axes.
pub(super) fn local_margin(margin: f32, world_from_local: &Mat3A) -> Vec3 {
    // Finite even along an axis that is scaled to nothing.
    (margin / crate::axes::axis_lengths(world_from_local)).min(Vec3::splat(1e9))
}
