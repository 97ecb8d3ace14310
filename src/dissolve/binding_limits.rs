//! Fits a dissolve into the textures that its base and the camera leave free.
//!
//! Many devices allow a shader stage 16 textures and 16 samplers, and one too many ends the game.
//! Where ours do not all fit, the main pass gets a bind group with fewer, and every pass makes the
//! plainer cut that those allow. A bindless base takes up none, so it always leaves room.

use core::hash::Hash;

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
    ecs::system::{StaticSystemParam, SystemParam, SystemParamItem, lifetimeless::SRes},
    material::{
        MaterialProperties,
        key::ErasedMaterialKey,
        labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    },
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems, camera::DirtySpecializations,
        erased_render_asset::ErasedRenderAssets, render_phase::*, render_resource::*,
        renderer::RenderDevice, view::ExtractedView,
    },
};

use super::{
    Dissolving,
    material::is_custom,
    uniform::{FragmentTextures, StyleKey},
};
use crate::{
    engine::materials::{
        Extracted, MaterialEdits, MaterialsExtracted, Unedited, outdated, properties_mut,
        set_draw_functions,
    },
    frame::schedule::Extraction,
    textures::bindings::create_bind_group,
};

/// What the fragment stage binds.
#[derive(Clone, Copy, Default, PartialEq)]
struct Usage {
    textures: u32,
    samplers: u32,
}

impl Usage {
    fn of<'a>(entries: impl IntoIterator<Item = &'a BindGroupLayoutEntry>) -> Self {
        let mut usage = Self::default();
        // Arrays have limits of their own.
        let counted = (entries.into_iter()).filter(|entry| {
            entry.visibility.contains(ShaderStages::FRAGMENT) && entry.count.is_none()
        });
        for entry in counted {
            usage.textures += u32::from(matches!(entry.ty, BindingType::Texture { .. }));
            usage.samplers += u32::from(matches!(entry.ty, BindingType::Sampler(_)));
        }
        usage
    }
}

/// The most that a view and a mesh have bound so far. It never falls, so that looks do not flip.
#[derive(Resource, Default, PartialEq)]
struct SceneUsage(Usage);

#[derive(Resource, Default)]
struct HasLightmaps(bool);

/// The `M`s that are prepared and not bindless, to be fitted again when [`SceneUsage`] grows.
#[derive(Resource)]
struct Fitted<M: Material>(HashMap<AssetId<M>, M>);

#[derive(Resource, Default)]
struct ReducedGroups(HashMap<UntypedAssetId, BindGroup>);

type DrawReduced = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetReducedGroup,
    DrawMesh,
);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<SceneUsage>()
        .init_resource::<HasLightmaps>()
        .init_gpu_resource::<ReducedGroups>()
        .add_render_command::<Opaque3d, DrawReduced>()
        .add_render_command::<AlphaMask3d, DrawReduced>()
        .add_render_command::<Transmissive3d, DrawReduced>()
        .add_render_command::<Transparent3d, DrawReduced>()
        .add_systems(ExtractSchedule, note_lightmaps.in_set(Extraction))
        .add_systems(
            Render,
            measure_views
                .in_set(RenderSystems::PrepareAssets)
                .after(check_views_need_specialization),
        );
}

pub(super) fn material_plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    let has_work = |unedited: Res<Unedited<Dissolving<M>>>, usage: Res<SceneUsage>| {
        !unedited.is_empty() || usage.is_changed()
    };
    app.sub_app_mut(RenderApp)
        .insert_resource(Fitted::<Dissolving<M>>(default()))
        .add_systems(
            ExtractSchedule,
            forget_outdated::<Dissolving<M>>.in_set(Extraction).after(MaterialsExtracted),
        )
        .add_systems(Render, fit_materials::<M>.in_set(MaterialEdits).run_if(has_work));
}

fn note_lightmaps(lightmaps: Extract<Query<(), With<Lightmap>>>, mut has: ResMut<HasLightmaps>) {
    if !has.0 && !lightmaps.is_empty() {
        has.0 = true;
    }
}

fn measure_views(
    views: Query<&ExtractedView, With<Camera3d>>,
    keys: Res<ViewKeyCache>,
    dirty: Res<DirtySpecializations>,
    pipeline: Res<MeshPipeline>,
    has_lightmaps: Res<HasLightmaps>,
    mut usage: ResMut<SceneUsage>,
) {
    if dirty.views.is_empty() && !has_lightmaps.is_changed() {
        return;
    }
    let lightmap = u32::from(has_lightmaps.0);
    for &key in views.iter().filter_map(|view| keys.get(&view.retained_view_entity)) {
        let layout = pipeline.get_view_layout(key.into());
        let view = Usage::of(
            layout.main_layout.entries.iter().chain(&layout.binding_array_layout.entries),
        );
        usage.set_if_neq(SceneUsage(Usage {
            textures: usage.0.textures.max(view.textures + lightmap),
            samplers: usage.0.samplers.max(view.samplers + lightmap),
        }));
    }
}

fn forget_outdated<M: Material<Data: Eq + Hash + Clone>>(
    extracted: Res<Extracted<M>>,
    mut fitted: ResMut<Fitted<M>>,
    mut groups: ResMut<ReducedGroups>,
) {
    for id in outdated(&extracted) {
        fitted.0.remove(&id);
        groups.0.remove(&id.untyped());
    }
}

/// The most needed of our textures that fit beside `used`, or `None` if they all do.
fn choose(
    used: Usage,
    limits: Usage,
    style: StyleKey,
    has_own_shader: bool,
) -> Option<FragmentTextures> {
    let mut room = limits.textures.saturating_sub(used.textures);
    let has_sampler = limits.samplers > used.samplers;
    let mut take = |is_wanted: bool| {
        let fits = is_wanted && room > 0;
        room -= u32::from(fits);
        fits
    };
    let all_fit = has_sampler && limits.textures >= used.textures + 3;
    // A game's own shader may read the table for `mesh_tag`.
    let table = take(style.cutters || has_own_shader);
    let map = take(style.map && has_sampler);
    (!all_fit).then(|| FragmentTextures { table, map, noise: take(has_sampler) })
}

#[derive(SystemParam)]
struct Reducer<'w> {
    usage: Res<'w, SceneUsage>,
    device: Res<'w, RenderDevice>,
    pipelines: Res<'w, PipelineCache>,
    groups: ResMut<'w, ReducedGroups>,
    opaque: Res<'w, DrawFunctions<Opaque3d>>,
    masked: Res<'w, DrawFunctions<AlphaMask3d>>,
    transmissive: Res<'w, DrawFunctions<Transmissive3d>>,
    transparent: Res<'w, DrawFunctions<Transparent3d>>,
}

impl Reducer<'_> {
    fn draws(&self) -> [(InternedDrawFunctionLabel, DrawFunctionId); 4] {
        [
            (MainPassOpaqueDrawFunction.intern(), self.opaque.read().id::<DrawReduced>()),
            (MainPassAlphaMaskDrawFunction.intern(), self.masked.read().id::<DrawReduced>()),
            (
                MainPassTransmissiveDrawFunction.intern(),
                self.transmissive.read().id::<DrawReduced>(),
            ),
            (MainPassTransparentDrawFunction.intern(), self.transparent.read().id::<DrawReduced>()),
        ]
    }

    /// `None` if there is room for everything.
    fn reduce<M: Material<Data: Eq + Hash + Clone>>(
        &mut self,
        id: AssetId<Dissolving<M>>,
        material: &Dissolving<M>,
        properties: &mut MaterialProperties,
        param: &mut SystemParamItem<<Dissolving<M> as AsBindGroup>::Param>,
    ) -> Option<()> {
        let base = Usage::of(&M::bind_group_layout_entries(&self.device, true));
        let used = Usage {
            textures: base.textures + self.usage.0.textures,
            samplers: base.samplers + self.usage.0.samplers,
        };
        let limits = self.device.limits();
        let limits = Usage {
            textures: limits.max_sampled_textures_per_shader_stage,
            samplers: limits.max_samplers_per_shader_stage,
        };
        let (base_key, style) = material.bind_group_data();
        let kept = choose(used, limits, style, is_custom(&M::fragment_shader()))?;
        if (style.cutters && !kept.table && material.progress == 0.0) || (style.map && !kept.map) {
            warn_once!(
                "this device has too few texture bindings left beside {} and the camera's effects, \
                 so cutters or a dissolve's map may not act on it",
                M::short_type_path()
            );
        }

        let full = properties.material_layout.as_ref()?;
        let full_layout = self.pipelines.get_bind_group_layout(full);
        let bindings =
            material.unprepared_bind_group(&full_layout, &self.device, param, true).ok()?;
        let layout = kept.reduce(full);
        let group = create_bind_group(&self.device, &self.pipelines, &layout, bindings.bindings);
        self.groups.0.insert(id.untyped(), group);
        properties.material_key = ErasedMaterialKey::new((base_key, style.reduced_to(kept)));
        set_draw_functions(properties, &self.draws());
        Some(())
    }
}

fn fit_materials<M: Material<Data: Eq + Hash + Clone>>(
    mut unedited: ResMut<Unedited<Dissolving<M>>>,
    mut fitted: ResMut<Fitted<Dissolving<M>>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    mut reducer: Reducer,
    mut param: StaticSystemParam<<Dissolving<M> as AsBindGroup>::Param>,
    instances: Res<RenderMaterialInstances>,
    mut dirty: ResMut<DirtySpecializations>,
) {
    let is_plain = |id| prepared.get(id).is_some_and(|ready| !ready.properties.bindless);
    let mut due: Vec<_> = unedited.extract_if(|&id, _| is_plain(id)).collect();
    if reducer.usage.is_changed() {
        due.extend(fitted.0.drain());
        let meshes = (instances.instances.iter())
            .filter(|(_, used)| used.asset_id.try_typed::<Dissolving<M>>().is_ok());
        dirty.changed_renderables.extend(meshes.map(|(&mesh, _)| mesh));
    }
    for (id, material) in due {
        if let Some(properties) = properties_mut(&mut prepared, id) {
            reducer.reduce(id, &material, properties, &mut param);
        }
        fitted.0.insert(id, material);
    }
}

struct SetReducedGroup;

impl<P: PhaseItem> RenderCommand<P> for SetReducedGroup {
    type Param = (SRes<ReducedGroups>, SRes<RenderMaterialInstances>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        (groups, materials): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let material = materials.instances.get(&item.main_entity());
        let Some(group) = material.and_then(|used| groups.into_inner().0.get(&used.asset_id))
        else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, group, &[]);
        RenderCommandResult::Success
    }
}
