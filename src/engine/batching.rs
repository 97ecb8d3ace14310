//! Lets materials that add the same bindings to different bases share a draw.
//!
//! Bevy draws many materials at once only if they are bindless, and a bindless group can hold
//! neither a uniform nor the table. So a bindless base keeps the material's group to itself, and
//! the added bindings go in one more group, which is shared wherever they are equal.

use std::sync::Arc;

use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::system::{ReadOnlySystemParam, StaticSystemParam, SystemParamItem, SystemState},
    material::labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    pbr::*,
    platform::collections::{HashMap, hash_map::Entry},
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        erased_render_asset::ErasedRenderAssets, render_phase::*, render_resource::*,
    },
};

use super::{
    bind_groups::{GroupMaker, MaterialGroups, SetMaterialGroup, add_bindings},
    materials::{
        MaterialEdits, PluginMaterial, Unedited, any_unedited, properties_mut, set_draw_functions,
    },
    own_depth::DrawMasked,
};

/// The first group that Bevy leaves free.
pub(crate) const ADDED_GROUP: usize = MATERIAL_BIND_GROUP_INDEX + 1;

/// A material that is another one with some bindings added.
pub(crate) trait AddsBindings: PluginMaterial {
    fn added_layout() -> BindGroupLayoutDescriptor;

    fn added_bindings(
        &self,
        param: &SystemParamItem<Self::Param>,
    ) -> Result<BindingResources, AsBindGroupError>;
}

type Draws = [(InternedDrawFunctionLabel, DrawFunctionId); 7];

struct SharedGroup {
    bind_group: Arc<BindGroup>,
    /// Bevy's batches know nothing of our group, but none spans two draw functions. So each group
    /// has its own copies of the same ones.
    draws: Draws,
}

#[derive(Resource, Default)]
struct SharedGroups {
    by_content: HashMap<BoundResources, SharedGroup>,
    /// A draw function cannot be unregistered, so those of a dropped group serve the next.
    spare_draws: Vec<Draws>,
}

/// Equal for entries that could share a bind group. The sampler goes with the noise.
#[derive(Default, PartialEq, Eq, Hash)]
struct BoundResources {
    uniform: Vec<u8>,
    textures: Vec<TextureViewId>,
}

impl BoundResources {
    fn of(entries: &BindingResources) -> Self {
        let mut bound = Self::default();
        for (_, resource) in entries.iter() {
            match resource {
                OwnedBindingResource::Data(bytes) => bound.uniform.extend(bytes.iter()),
                OwnedBindingResource::TextureView(_, view) => bound.textures.push(view.id()),
                _ => {}
            }
        }
        bound
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_gpu_resource::<SharedGroups>().add_systems(
        Render,
        drop_unused.in_set(RenderSystems::Cleanup).run_if(resource_changed::<MaterialGroups>),
    );
}

pub(super) fn material_plugin<M: AddsBindings>(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .add_systems(Render, share_groups::<M>.in_set(MaterialEdits).run_if(any_unedited::<M>));
}

fn drop_unused(groups: ResMut<SharedGroups>) {
    let SharedGroups { by_content, spare_draws } = groups.into_inner();
    let unused = by_content.extract_if(|_, group| Arc::strong_count(&group.bind_group) == 1);
    spare_draws.extend(unused.map(|(_, group)| group.draws));
}

/// Exclusive, because a draw function is made from the whole world.
fn share_groups<M: AddsBindings>(
    world: &mut World,
    param: &mut SystemState<StaticSystemParam<'static, 'static, M::Param>>,
    maker: &mut SystemState<GroupMaker<'static>>,
) {
    let ready = world.resource_scope(|world, mut unedited: Mut<Unedited<M>>| {
        let prepared = world.resource::<ErasedRenderAssets<PreparedMaterial>>();
        let is_bindless = |id| prepared.get(id).is_some_and(|ready| ready.properties.bindless);
        unedited.extract_if(|&id, _| is_bindless(id)).collect::<Vec<_>>()
    });
    world.resource_scope(|world, groups: Mut<SharedGroups>| {
        let SharedGroups { by_content, spare_draws } = groups.into_inner();
        for (id, material) in ready {
            let Ok(Ok(entries)) = param.get_mut(world).map(|param| material.added_bindings(&param))
            else {
                continue;
            };
            let group = match by_content.entry(BoundResources::of(&entries)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let (Ok(maker), mut bindings) = (maker.get(world), default()) else {
                        continue;
                    };
                    add_bindings(&mut bindings, entries);
                    let bind_group = Arc::new(maker.create(&M::added_layout(), bindings));
                    let draws = spare_draws.pop().unwrap_or_else(|| register_draws(world));
                    new.insert(SharedGroup { bind_group, draws })
                }
            };
            if let Some(properties) = properties_mut(&mut world.resource_mut(), id) {
                set_draw_functions(properties, &group.draws);
            }
            world.resource_mut::<MaterialGroups>().insert(id.untyped(), group.bind_group.clone());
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
        let draw = RenderCommandState::<P, (SetMaterialGroup<ADDED_GROUP>, C)>::new(world);
        (label.intern(), world.resource::<DrawFunctions<P>>().write().add(draw))
    }
    [
        register::<Opaque3d, DrawMaterial>(world, MainPassOpaqueDrawFunction),
        register::<AlphaMask3d, DrawMasked>(world, MainPassAlphaMaskDrawFunction),
        register::<Transmissive3d, DrawMaterial>(world, MainPassTransmissiveDrawFunction),
        register::<Transparent3d, DrawMaterial>(world, MainPassTransparentDrawFunction),
        register::<Opaque3dPrepass, DrawPrepass>(world, PrepassOpaqueDrawFunction),
        register::<AlphaMask3dPrepass, DrawPrepass>(world, PrepassAlphaMaskDrawFunction),
        register::<Shadow, DrawPrepass>(world, ShadowsDrawFunction),
    ]
}
