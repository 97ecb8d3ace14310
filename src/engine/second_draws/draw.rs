//! The draw functions of a mesh that is drawn twice.

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::system::{SystemParam, SystemParamItem, lifetimeless::SRes},
    material::labels::DrawFunctionLabel,
    pbr::*,
    prelude::*,
    render::{
        RenderApp, erased_render_asset::ErasedRenderAssets,
        material_bind_groups::MaterialBindGroupAllocators, render_phase::*, render_resource::*,
    },
};

use super::list::SecondDraws;
use crate::engine::{
    bind_groups::MaterialGroups,
    materials::{properties_mut, set_draw_functions},
    scene_copy::SetSceneGroup,
};

pub(super) type DrawItem = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetItemMaterial,
    DrawMesh,
);
/// The same for a force field, which reads the scene where Bevy binds its light probes.
pub(in crate::engine) type DrawField = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetSceneGroup,
    SetMeshBindGroup<2>,
    SetItemMaterial,
    DrawMesh,
);
/// A command that skips ends its tuple, so the second draw comes last.
type DrawTwice = (DrawItem, SetSecondSide<true>, DrawMesh);
type DrawDepthTwice = (DrawPrepass, SetSecondSide<false>, DrawMesh);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .add_render_command::<Opaque3d, DrawTwice>()
        .add_render_command::<AlphaMask3d, DrawTwice>()
        .add_render_command::<Transmissive3d, DrawItem>()
        .add_render_command::<Transparent3d, DrawItem>()
        .add_render_command::<Opaque3dPrepass, DrawDepthTwice>()
        .add_render_command::<AlphaMask3dPrepass, DrawDepthTwice>()
        .add_render_command::<Shadow, DrawDepthTwice>();
}

pub(super) fn replace_draw_functions(
    draws: Res<SecondDraws>,
    mut prepared: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    main: (Res<DrawFunctions<Opaque3d>>, Res<DrawFunctions<AlphaMask3d>>),
    prepass: (Res<DrawFunctions<Opaque3dPrepass>>, Res<DrawFunctions<AlphaMask3dPrepass>>),
    shadow: Res<DrawFunctions<Shadow>>,
) {
    let functions = [
        (MainPassOpaqueDrawFunction.intern(), main.0.read().id::<DrawTwice>()),
        (MainPassAlphaMaskDrawFunction.intern(), main.1.read().id::<DrawTwice>()),
        (PrepassOpaqueDrawFunction.intern(), prepass.0.read().id::<DrawDepthTwice>()),
        (PrepassAlphaMaskDrawFunction.intern(), prepass.1.read().id::<DrawDepthTwice>()),
        (ShadowsDrawFunction.intern(), shadow.read().id::<DrawDepthTwice>()),
    ];
    // In every frame, since the material may have been prepared again.
    for kind in draws.kinds.keys() {
        if let Some(properties) = properties_mut(&mut prepared, kind.first) {
            set_draw_functions(properties, &functions);
        }
    }
}

#[derive(SystemParam)]
pub(in crate::engine) struct BindGroups<'w> {
    prepared: Res<'w, ErasedRenderAssets<PreparedMaterial>>,
    allocators: Res<'w, MaterialBindGroupAllocators>,
    reduced: Res<'w, MaterialGroups>,
}

impl<'w> BindGroups<'w> {
    /// For a material that is not bindless. Only its main pass can have a reduced group.
    fn of(self, material: UntypedAssetId, is_main_pass: bool) -> Option<&'w BindGroup> {
        let reduced = self.reduced.into_inner().get(&material).filter(|_| is_main_pass);
        reduced.map(|group| &**group).or_else(|| {
            let group = self.prepared.get(material)?.binding.group;
            self.allocators.into_inner().get(&material.type_id())?.get(group)?.bind_group()
        })
    }
}

/// In a main pass: binds the mesh's material, or its second one for a second item.
pub(in crate::engine) struct SetItemMaterial;

impl<P: PhaseItem> RenderCommand<P> for SetItemMaterial {
    type Param = (SRes<SecondDraws>, SRes<RenderMaterialInstances>, BindGroups<'static>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        (draws, instances, groups): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let mesh = item.main_entity();
        let material = match item.entity() == Entity::PLACEHOLDER {
            true => instances.instances.get(&mesh).map(|used| used.asset_id),
            false => draws.meshes.get(&mesh).map(|(kind, _)| kind.second.material),
        };
        let Some(group) = material.and_then(|material| groups.of(material, true)) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, group, &[]);
        RenderCommandResult::Success
    }
}

/// Changes to the second material and its pipeline. It skips if that is not drawn in this phase.
struct SetSecondSide<const IS_MAIN_PASS: bool>;

impl<P: CachedRenderPipelinePhaseItem, const IS_MAIN_PASS: bool> RenderCommand<P>
    for SetSecondSide<IS_MAIN_PASS>
{
    type Param = (SRes<SecondDraws>, SRes<PipelineCache>, BindGroups<'static>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _view: (),
        _entity: Option<()>,
        (draws, cache, groups): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let find = || {
            let (kind, _) = draws.meshes.get(&item.main_entity())?;
            let pairs = &draws.kinds.get(kind)?.as_ref()?.binned;
            let [_, second] = pairs.iter().find(|[first, _]| *first == item.cached_pipeline())?;
            let pipeline = cache.into_inner().get_render_pipeline(*second)?;
            Some((pipeline, groups.of(kind.second.material, IS_MAIN_PASS)?))
        };
        let Some((pipeline, group)) = find() else {
            return RenderCommandResult::Skip;
        };
        pass.set_render_pipeline(pipeline);
        pass.set_bind_group(MATERIAL_BIND_GROUP_INDEX, group, &[]);
        RenderCommandResult::Success
    }
}
