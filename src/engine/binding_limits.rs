//! Fits a material into the textures that the camera leaves free.
//!
//! Many devices allow a shader stage 16 textures and 16 samplers, and one too many ends the game.
//! Where a material's do not all fit, its main pass gets a bind group with fewer. A bindless
//! material takes up none of them.

use std::sync::Arc;

use bevy::{
    core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
    ecs::system::{StaticSystemParam, SystemParam, SystemParamItem},
    material::{
        MaterialProperties,
        key::ErasedMaterialKey,
        labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    },
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems, camera::DirtySpecializations,
        erased_render_asset::ErasedRenderAssets, render_phase::*, render_resource::*,
        renderer::RenderDevice, view::ExtractedView,
    },
};

use super::own_depth::{DrawMasked, LayOwnDepth};
use super::{
    bind_groups::{GroupMaker, MaterialGroups, SetMaterialGroup},
    materials::{
        Extracted, MaterialEdits, MaterialsExtracted, PluginMaterial, Unedited, outdated,
        properties_mut, set_draw_functions,
    },
};
use crate::frame::schedule::Extraction;

/// A material that can do without some of its textures.
pub(crate) trait Reducible: PluginMaterial {
    /// Its pipeline key and its part of the `full` layout, if `room` is too little for it all.
    fn reduced(
        &self,
        room: Usage,
        full: &BindGroupLayoutDescriptor,
        device: &RenderDevice,
    ) -> Option<(Self::Data, BindGroupLayoutDescriptor)>;
}

/// What the fragment stage binds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Usage {
    pub textures: u32,
    pub samplers: u32,
}

impl Usage {
    /// What is left of this once `used` is taken.
    pub fn minus(self, used: Self) -> Self {
        Self {
            textures: self.textures.saturating_sub(used.textures),
            samplers: self.samplers.saturating_sub(used.samplers),
        }
    }

    pub fn of<'a>(entries: impl IntoIterator<Item = &'a BindGroupLayoutEntry>) -> Self {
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

type DrawReduced = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialGroup<MATERIAL_BIND_GROUP_INDEX>,
    LayOwnDepth,
    DrawMesh,
);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<SceneUsage>()
        .init_resource::<HasLightmaps>()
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

pub(super) fn material_plugin<M: Reducible>(app: &mut App) {
    let has_work = |unedited: Res<Unedited<M>>, usage: Res<SceneUsage>| {
        !unedited.is_empty() || usage.is_changed()
    };
    app.sub_app_mut(RenderApp)
        .insert_resource(Fitted::<M>(default()))
        .add_systems(
            ExtractSchedule,
            forget_outdated::<M>.in_set(Extraction).after(MaterialsExtracted),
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

fn forget_outdated<M: Reducible>(extracted: Res<Extracted<M>>, mut fitted: ResMut<Fitted<M>>) {
    for id in outdated(&extracted) {
        fitted.0.remove(&id);
    }
}

#[derive(SystemParam)]
struct Reducer<'w> {
    usage: Res<'w, SceneUsage>,
    maker: GroupMaker<'w>,
    groups: ResMut<'w, MaterialGroups>,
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
    fn reduce<M: Reducible>(
        &mut self,
        id: AssetId<M>,
        material: &M,
        properties: &mut MaterialProperties,
        param: &mut SystemParamItem<M::Param>,
    ) -> Option<()> {
        let GroupMaker { device, pipelines, .. } = &self.maker;
        let limits = device.limits();
        let limits = Usage {
            textures: limits.max_sampled_textures_per_shader_stage,
            samplers: limits.max_samplers_per_shader_stage,
        };
        let full = properties.material_layout.as_ref()?;
        let (key, layout) = material.reduced(limits.minus(self.usage.0), full, device)?;
        let (full_layout, mut bindings) = (pipelines.get_bind_group_layout(full), default());
        material.build_bind_group(&full_layout, device, param, true, &mut bindings).ok()?;
        self.groups.insert(id.untyped(), Arc::new(self.maker.create(&layout, bindings)));
        properties.material_key = ErasedMaterialKey::new(key);
        set_draw_functions(properties, &self.draws());
        Some(())
    }
}

fn fit_materials<M: Reducible>(
    mut unedited: ResMut<Unedited<M>>,
    mut fitted: ResMut<Fitted<M>>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    mut reducer: Reducer,
    mut param: StaticSystemParam<M::Param>,
    instances: Res<RenderMaterialInstances>,
    mut dirty: ResMut<DirtySpecializations>,
) {
    let is_plain = |id| prepared.get(id).is_some_and(|ready| !ready.properties.bindless);
    let mut due: Vec<_> = unedited.extract_if(|&id, _| is_plain(id)).collect();
    if reducer.usage.is_changed() {
        due.extend(fitted.0.drain());
        let meshes =
            (instances.instances.iter()).filter(|(_, used)| used.asset_id.try_typed::<M>().is_ok());
        dirty.changed_renderables.extend(meshes.map(|(&mesh, _)| mesh));
    }
    for (id, material) in due {
        if let Some(properties) = properties_mut(&mut prepared, id) {
            let masked = reducer.masked.read().id::<DrawMasked>();
            set_draw_functions(properties, &[(MainPassAlphaMaskDrawFunction.intern(), masked)]);
            reducer.reduce(id, &material, properties, &mut param);
        }
        fitted.0.insert(id, material);
    }
}
