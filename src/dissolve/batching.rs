//! Lets meshes that dissolve in one style share a draw, whatever their base materials.
//!
//! Bevy draws many materials at once only if they are bindless, and a bindless group can hold
//! neither a uniform nor the table. So a bindless base keeps the material's group to itself, and
//! the style's bindings go in one more group, which equal styles share.

use core::hash::Hash;
use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::system::{ReadOnlySystemParam, SystemParamItem, SystemState, lifetimeless::SRes},
    material::labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    pbr::*,
    platform::collections::{HashMap, hash_map::Entry},
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, erased_render_asset::ErasedRenderAssets,
        render_phase::*, render_resource::*,
    },
};

use super::{
    Dissolving,
    uniform::{bind_style, style_entries},
};
use crate::{
    engine::materials::{
        Extracted, MaterialEdits, MaterialsExtracted, Unedited, any_unedited, outdated,
        properties_mut, set_draw_functions,
    },
    frame::schedule::Extraction,
    textures::{BindingParam, BoundResources, bindings::create_bind_group},
};

/// The first group that Bevy leaves free.
pub(super) const STYLE_GROUP: usize = MATERIAL_BIND_GROUP_INDEX + 1;

pub(super) fn style_layout() -> BindGroupLayoutDescriptor {
    BindGroupLayoutDescriptor::new("dissolve_style", &style_entries())
}

type Draws = [(InternedDrawFunctionLabel, DrawFunctionId); 7];

struct StyleGroup {
    bind_group: BindGroup,
    /// Bevy's batches know nothing of our group, but none spans two draw functions. So each style
    /// has its own copies of the same ones.
    draws: Draws,
}

#[derive(Resource, Default)]
struct StyleGroups {
    by_content: HashMap<BoundResources, Arc<StyleGroup>>,
    by_material: HashMap<UntypedAssetId, Arc<StyleGroup>>,
    /// A draw function cannot be unregistered, so those of a dropped style serve the next.
    spare_draws: Vec<Draws>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_gpu_resource::<StyleGroups>();
}

pub(super) fn material_plugin<M: Material<Data: Eq + Hash + Clone>>(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .add_systems(
            ExtractSchedule,
            forget_outdated::<Dissolving<M>>.in_set(Extraction).after(MaterialsExtracted),
        )
        .add_systems(
            Render,
            bind_styles::<M>.in_set(MaterialEdits).run_if(any_unedited::<Dissolving<M>>),
        );
}

fn forget_outdated<M: Material<Data: Eq + Hash + Clone>>(
    extracted: Res<Extracted<M>>,
    groups: ResMut<StyleGroups>,
) {
    let StyleGroups { by_content, by_material, spare_draws } = groups.into_inner();
    let before = by_material.len();
    for id in outdated(&extracted) {
        by_material.remove(&id.untyped());
    }
    if by_material.len() < before {
        let unused = by_content.extract_if(|_, group| Arc::strong_count(group) == 1);
        spare_draws.extend(unused.map(|(_, group)| group.draws));
    }
}

/// Exclusive, because a draw function is made from the whole world.
fn bind_styles<M: Material>(world: &mut World, textures: &mut SystemState<BindingParam>) {
    let ready = world.resource_scope(|world, mut unedited: Mut<Unedited<Dissolving<M>>>| {
        let prepared = world.resource::<ErasedRenderAssets<PreparedMaterial>>();
        let is_bindless = |id| prepared.get(id).is_some_and(|ready| ready.properties.bindless);
        unedited.extract_if(|&id, _| is_bindless(id)).collect::<Vec<_>>()
    });
    world.resource_scope(|world, groups: Mut<StyleGroups>| {
        let StyleGroups { by_content, by_material, spare_draws } = groups.into_inner();
        for (id, Dissolving { style, progress, .. }) in ready {
            let Some(Ok(entries)) =
                textures.get(world).ok().map(|textures| bind_style(&textures, &style, progress))
            else {
                continue;
            };
            let group = match by_content.entry(BoundResources::of(&entries)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(StyleGroup {
                    bind_group: create_bind_group(
                        world.resource(),
                        world.resource(),
                        &style_layout(),
                        entries,
                    ),
                    draws: spare_draws.pop().unwrap_or_else(|| register_draws(world)),
                })),
            };
            if let Some(properties) = properties_mut(&mut world.resource_mut(), id) {
                set_draw_functions(properties, &group.draws);
            }
            by_material.insert(id.untyped(), group.clone());
        }
    });
}

/// One for each phase that a forward-rendered material with its own prepass shader can be in.
fn register_draws(world: &mut World) -> Draws {
    fn register<
        P: PhaseItem,
        C: RenderCommand<P, Param: ReadOnlySystemParam> + Send + Sync + 'static,
    >(
        world: &mut World,
        label: impl DrawFunctionLabel,
    ) -> (InternedDrawFunctionLabel, DrawFunctionId) {
        let draw = RenderCommandState::<P, (SetStyleGroup, C)>::new(world);
        (label.intern(), world.resource::<DrawFunctions<P>>().write().add(draw))
    }
    [
        register::<Opaque3d, DrawMaterial>(world, MainPassOpaqueDrawFunction),
        register::<AlphaMask3d, DrawMaterial>(world, MainPassAlphaMaskDrawFunction),
        register::<Transmissive3d, DrawMaterial>(world, MainPassTransmissiveDrawFunction),
        register::<Transparent3d, DrawMaterial>(world, MainPassTransparentDrawFunction),
        register::<Opaque3dPrepass, DrawPrepass>(world, PrepassOpaqueDrawFunction),
        register::<AlphaMask3dPrepass, DrawPrepass>(world, PrepassAlphaMaskDrawFunction),
        register::<Shadow, DrawPrepass>(world, ShadowsDrawFunction),
    ]
}

struct SetStyleGroup;

impl<P: PhaseItem> RenderCommand<P> for SetStyleGroup {
    type Param = (SRes<StyleGroups>, SRes<RenderMaterialInstances>);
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
        let groups = &groups.into_inner().by_material;
        let Some(group) = material.and_then(|material| groups.get(&material.asset_id)) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(STYLE_GROUP, &group.bind_group, &[]);
        RenderCommandResult::Success
    }
}
