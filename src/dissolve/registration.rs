//! Checks that a registered material can dissolve, and says why a mesh does not.
//!
//! A pipeline that does not validate ends the game, so a material that would make one is refused.

use core::{any::TypeId, marker::PhantomData};

use bevy::{
    ecs::{archetype::Archetype, component::Components, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
    render::renderer::RenderDevice,
    shader::{ShaderImport, ShaderRef},
    utils::TypeIdMap,
};

use super::{material::is_custom, uniform::style_entries};
use crate::warnings::Warnings;

/// Why a type of material cannot dissolve, by the type of its `MeshMaterial3d`.
#[derive(Resource, Default)]
pub(super) struct Refusals(TypeIdMap<String>);

impl Refusals {
    pub fn contains<M: Material>(&self) -> bool {
        self.0.contains_key(&TypeId::of::<MeshMaterial3d<M>>())
    }

    pub fn insert<M: Material>(&mut self, reason: String) {
        self.0.insert(TypeId::of::<MeshMaterial3d<M>>(), reason);
    }
}

/// The shaders of the game's own that are still to be checked, each with the call that it needs.
/// `None` until there is an `M`, so that an unused material loads nothing.
#[derive(Resource)]
pub(super) struct Unchecked<M>(Option<Vec<(Handle<Shader>, &'static str)>>, PhantomData<M>);

impl<M> Default for Unchecked<M> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<M> Unchecked<M> {
    pub fn is_loading(&self) -> bool {
        self.0.as_ref().is_some_and(|shaders| !shaders.is_empty())
    }
}

fn own_shaders<M: Material>(server: &AssetServer) -> Vec<(Handle<Shader>, &'static str)> {
    let has_depth_pass = M::enable_prepass() || M::enable_shadows();
    let shaders = [
        (M::vertex_shader(), true, "dissolve_input"),
        (M::prepass_vertex_shader(), has_depth_pass, "dissolve_input"),
        (M::fragment_shader(), true, "dissolve_cut"),
    ];
    let own = shaders.into_iter().filter(|(shader, is_used, _)| *is_used && is_custom(shader));
    let own = own.filter_map(|(shader, _, call)| match shader {
        ShaderRef::Default => None,
        ShaderRef::Handle(handle) => Some((handle, call)),
        ShaderRef::Path(path) => Some((server.load(path), call)),
    });
    own.collect()
}

/// Whether it imports this crate, itself or through shaders of the game's.
fn imports_ours(
    shader: &Shader,
    shaders: &Assets<Shader>,
    seen: &mut HashSet<ShaderImport>,
) -> bool {
    shader.imports.iter().any(|import| {
        import.module_name().starts_with("bevy_material_fx::")
            || (seen.insert(import.clone())
                && shaders.iter().any(|(_, other)| {
                    other.import_path == *import && imports_ours(other, shaders, seen)
                }))
    })
}

pub(super) fn check<M: Material>(
    mut unchecked: ResMut<Unchecked<M>>,
    mut refusals: ResMut<Refusals>,
    shaders: Res<Assets<Shader>>,
    server: Res<AssetServer>,
    device: Res<RenderDevice>,
    materials: Res<Assets<M>>,
) {
    if materials.is_empty() {
        return;
    }
    let unchecked = unchecked.0.get_or_insert_with(|| {
        let is_taken = |binding| style_entries().iter().any(|ours| ours.binding == binding);
        let entries = M::bind_group_layout_entries(&device, true);
        if let Some(entry) = entries.iter().find(|entry| is_taken(entry.binding)) {
            let reason = format!("a dissolve needs its binding {}. Renumber that", entry.binding);
            refusals.insert::<M>(reason);
        }
        own_shaders::<M>(&server)
    });
    unchecked.retain(|(handle, call)| {
        let state = server.get_recursive_dependency_load_state(handle);
        if state.is_some_and(|state| state.is_loading()) {
            return true;
        }
        let shader = shaders.get(handle);
        if !shader.is_some_and(|shader| imports_ours(shader, &shaders, &mut default())) {
            let name = handle.path().map_or_else(|| handle.id().to_string(), ToString::to_string);
            refusals.insert::<M>(format!(
                "its shader {name} does not call `{call}`. Add the call, as the manual's page on \
                 custom materials shows"
            ));
        }
        false
    });
}

/// Explains why meshes stay whole.
#[derive(SystemParam)]
pub(super) struct Explainer<'w, 's> {
    meshes: Query<'w, 's, (NameOrEntity, &'static Archetype), With<Mesh3d>>,
    components: &'w Components,
    types: Res<'w, AppTypeRegistry>,
    refusals: Res<'w, Refusals>,
    warnings: Res<'w, Warnings>,
}

impl Explainer<'_, '_> {
    /// Once for each type of material. A mesh with no material is not drawn, and needs no word.
    pub fn warn(&self, mesh: Entity) -> Option<()> {
        let (name, archetype) = self.meshes.get(mesh).ok()?;
        let types = self.types.read();
        let (type_id, material) = archetype.components().iter().find_map(|&component| {
            let type_id = self.components.get_info(component)?.type_id()?;
            let path = types.get(type_id)?.type_info().type_path_table().short_path();
            Some((type_id, path.strip_prefix("MeshMaterial3d<")?.strip_suffix('>')?))
        })?;
        self.warnings.once_for(format!("cannot dissolve {type_id:?}"), || {
            let reason = self.refusals.0.get(&type_id).cloned().unwrap_or_else(|| {
                format!(
                    "it is not registered. Add DissolvePlugin::<{material}>::default() to the app"
                )
            });
            format!(
                "{name} stays whole until the rest has gone, as does any mesh whose material is a \
                 {material}: {reason}, or put NoDissolve on the entity"
            )
        });
        Some(())
    }
}
